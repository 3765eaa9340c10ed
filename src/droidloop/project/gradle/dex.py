"""Single classes out of an APK, as ART wants them for redefinition: one dex file each."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.processes import Child
from droidloop.core.result import quoted
from droidloop.core.sdk import find_sdk
from droidloop.core.settings import Settings
from droidloop.project.gradle.jdk import find_jdk


def split_classes(
    settings: Settings, project: Path, apk: Path, dex_files: Collection[str], names: Collection[str], deadline: Deadline
) -> dict[str, bytes]:
    """These classes and the helpers that D8 made for them, from these dex files of the APK.

    Dexing a class file alone would name its lambdas differently from the build, and ART would refuse it.
    """
    with TemporaryDirectory() as scratch, zipfile.ZipFile(apk) as archive:
        output = Path(scratch, "split")
        output.mkdir()
        options = ["--debug", "--min-api", "26", "--intermediate", "--file-per-class", "--output", str(output)]
        command = [*_d8(settings, project), *options, *(archive.extract(name, scratch) for name in dex_files)]
        log = Path(scratch, "d8.log")
        with Child(command, cwd=Path(scratch), environ=dict(os.environ), log=log, deadline=deadline) as d8:
            said = "\n".join(d8.lines())
        if d8.exit_code:
            raise AndroidError(Code.UNSUPPORTED, f"D8 could not split the APK's code: {quoted(said, 200)}")
        files = {".".join(file.relative_to(output).with_suffix("").parts): file for file in output.rglob("*.dex")}
        found = {name: file.read_bytes() for name, file in files.items() if _owner(name) in names}
    if missing := set(names) - found.keys():
        raise AndroidError(Code.UNSUPPORTED, f"The APK's changed code lacks {min(missing)}.")
    return found


def _owner(name: str) -> str:
    return name.partition("$$ExternalSynthetic")[0]


def _d8(settings: Settings, project: Path) -> list[str]:
    sdk, jdk = find_sdk(settings, project), find_jdk(settings, project)
    jars = sorted(sdk.glob("build-tools/*/lib/d8.jar")) if sdk else []
    if not jars:
        raise AndroidError(Code.UNSUPPORTED, "The Android SDK's build tools, which have D8, were not found.")
    # A run lasts a second, so the optimising compiler would only cost time.
    java = str(jdk / "bin" / "java") if jdk else "java"
    return [java, "-XX:TieredStopAtLevel=1", "-cp", str(jars[-1]), "com.android.tools.r8.D8"]
