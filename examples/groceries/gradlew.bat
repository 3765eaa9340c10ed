@rem This repository holds no wrapper jar, so this runs the Gradle on PATH.
@gradle %*
