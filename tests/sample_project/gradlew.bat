@rem In place of the wrapper, which would download a Gradle: this uses the one on PATH.
@gradle --project-dir "%~dp0." %*
