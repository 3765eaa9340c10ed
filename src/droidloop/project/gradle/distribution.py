"""Gradle itself, for a project such as the example whose `gradlew` has no wrapper jar to download it."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from droidloop.core.sdk import which
from droidloop.core.settings import Settings
from droidloop.core.textfile import read_property
from droidloop.project.gradle.jdk import WRAPPER_PROPERTIES, gradle_version
from droidloop.project.gradle.wrapper import gradle_environ
from droidloop.virtual.jvm import jars

_VERSION_SECONDS = 60


def gradle_bin(settings: Settings, project: Path, progress: jars.Progress | None = None) -> Path:
    """The folder to put first on PATH: that of a suitable `gradle`, else of the one that the project pins.

    The download, of about 140 MB, is kept in the user's cache. It may raise `jars.DownloadError`.
    """
    installed = which(settings, "gradle")
    if installed and _suits(installed, settings, project):
        return installed.parent
    url = read_property(project / WRAPPER_PROPERTIES, "distributionUrl") or ""
    checksum = read_property(project / WRAPPER_PROPERTIES, "distributionSha256Sum") or ""
    home = jars.default_cache().parent / "gradle" / checksum[:16]
    if not home.is_dir():
        home.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=home.parent) as scratch:
            archive = Path(scratch, url.rpartition("/")[2])
            jars.download_file(archive.name, [url], checksum, archive, progress)
            with ZipFile(archive) as files:
                files.extractall(scratch)
            [script] = Path(scratch).glob("*/bin/gradle")
            script.chmod(0o755)
            if not home.is_dir():
                script.parents[1].rename(home)
    return home / "bin"


def _suits(gradle: Path, settings: Settings, project: Path) -> bool:
    """Whether it is the pinned version, or a later one of the same major version."""
    environ = gradle_environ(settings, project)
    try:
        done = subprocess.run([gradle, "--version"], env=environ, capture_output=True, timeout=_VERSION_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return False
    found, wanted = re.search(rb"^Gradle (\d+)\.(\d+)", done.stdout, re.MULTILINE), gradle_version(project)
    return bool(found and wanted and int(found[1]) == wanted[0] and int(found[2]) >= wanted[1])
