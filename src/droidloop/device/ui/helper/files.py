"""The helper's two files: our dex, and the jar that it is linked against."""

from __future__ import annotations

from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from droidloop.adb.client import Adb
from droidloop.core.errors import AndroidError, Code

DIRECTORY = "/data/local/tmp/droidloop"
DEX = Path(__file__).with_name("helper.dex")
JAR_SHA256 = "87c8ac9505970d42aa5922baa90114808fda6f47f9e5fbd4caa0f621c2c8d30d"
# Android 14 refuses to load code that could still be written to.
_READ_ONLY = 0o444


@cache
def version() -> str:
    """Changes with either file, so that a helper of another release is replaced."""
    return sha256(DEX.read_bytes() + JAR_SHA256.encode()).hexdigest()[:12]


def read_jar() -> bytes:
    # hatch_build.py puts this folder into the wheel.
    spec = find_spec("droidloop_u2")
    paths = [Path(folder, "u2.jar") for folder in (spec and spec.submodule_search_locations) or ()]
    jar = next((path.read_bytes() for path in paths if path.is_file()), b"")
    if sha256(jar).hexdigest() != JAR_SHA256:
        message = "u2.jar is missing from this installation, or is not the release that droidloop pins."
        raise AndroidError(Code.UIAUTOMATOR_FAILED, message, "Reinstall droidloop.")
    return jar


def install(adb: Adb) -> str:
    """Push what the device lacks, and return the class path."""
    files = {
        f"{DIRECTORY}/helper-{version()}.dex": DEX.read_bytes(),
        f"{DIRECTORY}/u2-{JAR_SHA256[:12]}.jar": read_jar(),
    }
    adb.script(f"mkdir -p {DIRECTORY} && chmod 700 {DIRECTORY}").checked("mkdir")
    for path, content in files.items():
        # A push that was cut short leaves a file of the right name.
        present = adb.stat(path)
        if present is None or present.size != len(content):
            adb.push(BytesIO(content), path, _READ_ONLY)
    return ":".join(files)
