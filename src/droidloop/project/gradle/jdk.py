"""Finding a JDK that the project's Gradle runs on. A GUI host starts us without the shell's JAVA_HOME."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from droidloop.core.sdk import which
from droidloop.core.settings import Settings
from droidloop.core.textfile import read_property

WRAPPER_PROPERTIES = "gradle/wrapper/gradle-wrapper.properties"
_JAVA = "bin/java.exe" if sys.platform == "win32" else "bin/java"
# The first Gradle that runs on each Java. One that is newer than these is given the benefit of the doubt.
_FIRST_GRADLE = {
    17: (7, 3),
    18: (7, 5),
    19: (7, 6),
    20: (8, 3),
    21: (8, 5),
    22: (8, 8),
    23: (8, 10),
    24: (8, 14),
    25: (9, 1),
}


def find_jdk(settings: Settings, project: Path | None) -> Path | None:
    """The project's own choice, else the first installed JDK that suits its Gradle, else the first of any kind."""
    if project and (chosen := next(filter(_is_jdk, _chosen_by(project)), None)):
        return chosen
    gradle = gradle_version(project) if project else None
    installed = installed_jdks(settings)
    return next((jdk for jdk in installed if _suits(jdk, gradle)), installed[0] if installed else None)


def installed_jdks(settings: Settings) -> list[Path]:
    return list(filter(_is_jdk, _installed(settings)))


def java_version(jdk: Path) -> int | None:
    found = re.match(r'"(?:1\.)?(\d{1,3})', read_property(jdk / "release", "JAVA_VERSION") or "")
    return int(found[1]) if found else None


def _is_jdk(folder: Path) -> bool:
    return (folder / _JAVA).is_file()


def _chosen_by(project: Path) -> Iterator[Path]:
    # The second is where Android Studio saves its "Gradle JDK" setting.
    for file, name in (("gradle.properties", "org.gradle.java.home"), (".gradle/config.properties", "java.home")):
        if value := read_property(project / file, name):
            yield project / value


def _installed(settings: Settings) -> Iterator[Path]:
    env = settings.environ
    home = Path(env.get("HOME") or Path.home())
    if java_home := env.get("JAVA_HOME"):
        yield Path(java_home.strip('"'))
    # On macOS /usr/bin/java is a stub that is there even when no JDK is.
    if (java := which(settings, "java")) and java.resolve().parent != Path("/usr/bin"):
        yield java.resolve().parent.parent
    for folder, pattern in (
        (home / "Applications", "Android Studio*.app/Contents/jbr/Contents/Home"),
        ("/Applications", "Android Studio*.app/Contents/jbr/Contents/Home"),
        (env.get("PROGRAMFILES"), "Android/Android Studio*/jbr"),
        (env.get("LOCALAPPDATA"), "Programs/Android Studio*/jbr"),
        (home, "android-studio/jbr"),
        (home, ".local/share/JetBrains/Toolbox/apps/android-studio/jbr"),
        ("/opt", "android-studio/jbr"),
        ("/usr/local", "android-studio/jbr"),
        ("/snap", "android-studio/current/jbr"),
        (home, ".jdks/*"),
        (home, "Library/Java/JavaVirtualMachines/*/Contents/Home"),
        ("/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
        ("/usr/lib/jvm", "*"),
    ):
        if folder:
            yield from sorted(Path(folder).glob(pattern))


def gradle_version(project: Path) -> tuple[int, int] | None:
    url = read_property(project / WRAPPER_PROPERTIES, "distributionUrl") or ""
    found = re.search(r"gradle-(\d{1,3})\.(\d{1,3})", url)
    return (int(found[1]), int(found[2])) if found else None


def _suits(jdk: Path, gradle: tuple[int, int] | None) -> bool:
    java = java_version(jdk)
    if java is None:
        return True
    if gradle and gradle < _FIRST_GRADLE.get(min(java, max(_FIRST_GRADLE)), (0, 0)):
        return False
    # The Android plugin has needed Java 17 since version 8, which came with Gradle 8.
    return java >= 17 or bool(gradle and gradle < (8, 0))
