"""Single classes, as ART wants them for redefinition: one dex file each."""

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
        inputs = [archive.extract(name, scratch) for name in dex_files]
        output = _run_d8(settings, project, ["--intermediate", "--file-per-class", *inputs], Path(scratch), deadline)
        files = {".".join(file.relative_to(output).with_suffix("").parts): file for file in output.rglob("*.dex")}
        found = {name: file.read_bytes() for name, file in files.items() if _owner(name) in names}
    if missing := set(names) - found.keys():
        raise AndroidError(Code.UNSUPPORTED, f"The APK's changed code lacks {min(missing)}.")
    return found


def dex_class(settings: Settings, project: Path | None, class_file: bytes, deadline: Deadline) -> bytes:
    """For a class that has no lambdas."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "source.class")
        source.write_bytes(class_file)
        return (_run_d8(settings, project, [str(source)], Path(scratch), deadline) / "classes.dex").read_bytes()


def _run_d8(settings: Settings, project: Path | None, arguments: list[str], scratch: Path, deadline: Deadline) -> Path:
    """Returns the folder with its output."""
    output = scratch / "output"
    output.mkdir()
    command = [*_d8(settings, project), "--debug", "--min-api", "26", "--output", str(output), *arguments]
    with Child(command, cwd=scratch, environ=dict(os.environ), log=scratch / "d8.log", deadline=deadline) as d8:
        said = "\n".join(d8.lines())
    if d8.exit_code:
        raise AndroidError(Code.UNSUPPORTED, f"D8 failed: {quoted(said, 200)}")
    return output


def _owner(name: str) -> str:
    return name.partition("$$ExternalSynthetic")[0]


def _d8(settings: Settings, project: Path | None) -> list[str]:
    sdk, jdk = find_sdk(settings, project), find_jdk(settings, project)
    jars = sorted(sdk.glob("build-tools/*/lib/d8.jar")) if sdk else []
    if not jars:
        raise AndroidError(Code.UNSUPPORTED, "The Android SDK's build tools, which have D8, were not found.")
    # A run lasts a second, so the optimising compiler would only cost time.
    java = str(jdk / "bin" / "java") if jdk else "java"
    return [java, "-XX:TieredStopAtLevel=1", "-cp", str(jars[-1]), "com.android.tools.r8.D8"]
