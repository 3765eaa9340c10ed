"""Builds the dex and jar that run inside an app: `uv run python injected/build.py`. It needs a JDK, 17 or later."""

import io
import runpy
import tempfile
import zipfile
from pathlib import Path

from droidloop.device.debugger import injected

HERE = Path(__file__).resolve().parent
TOOLS = runpy.run_path(str(HERE.parent / "helper" / "build.py"))


def build_dex() -> bytes:
    return TOOLS["build_dex"](HERE / "src", TOOLS["tools"]("okhttp"))


def build_jar() -> bytes:
    """For the JVM device. It is not compressed and has no dates, so every system gives the same bytes."""
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as classes, zipfile.ZipFile(content, "w") as jar:
        TOOLS["compile_java"](HERE / "src", Path(classes), TOOLS["tools"]("okhttp"))
        for file in sorted(Path(classes).rglob("*.class")):
            entry = zipfile.ZipInfo(file.relative_to(classes).as_posix())
            entry.create_system = 0
            jar.writestr(entry, file.read_bytes())
    return content.getvalue()


if __name__ == "__main__":
    injected.DEX.write_bytes(build_dex())
    injected.JAR.write_bytes(build_jar())
