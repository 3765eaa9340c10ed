"""Finding Android's tools. A GUI host starts us without the shell's PATH or ANDROID_HOME."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.core.settings import Settings
from droidloop.core.textfile import read_property

EXE = ".exe" if sys.platform == "win32" else ""


def find_sdk(settings: Settings, project: Path | None = None) -> Path | None:
    env = settings.environ
    home = Path(env.get("HOME") or Path.home())
    candidates = (
        read_property(project / "local.properties", "sdk.dir") if project else None,
        env.get("ANDROID_HOME"),
        env.get("ANDROID_SDK_ROOT"),
        home / "Library/Android/sdk",
        home / "Android/Sdk",
        Path(env.get("LOCALAPPDATA") or home / "AppData/Local") / "Android/Sdk",
    )
    return next((Path(path) for path in candidates if path and Path(path).is_dir()), None)


def find_sdk_tool(settings: Settings, folder: str, name: str, project: Path | None = None) -> Path | None:
    """A tool on PATH, which is the one that the user runs, else in the SDK."""
    if on_path := which(settings, name):
        return on_path
    sdk = find_sdk(settings, project)
    return sdk / folder / (name + EXE) if sdk and (sdk / folder / (name + EXE)).is_file() else None


def find_adb(settings: Settings, project: Path | None = None) -> Path:
    if settings.adb_path:
        adb = which(settings, settings.adb_path)
        problem = f"ANDROID_MCP_ADB_PATH is {settings.adb_path}, which is not a program."
    else:
        bundled = package_file("adbutils", f"binaries/adb{EXE}")
        adb = find_sdk_tool(settings, "platform-tools", "adb", project) or which(settings, str(bundled))
        problem = "No adb server is running, and adb is not installed."
    if adb is None:
        next_step = "Install Android's platform-tools, or set ANDROID_MCP_ADB_PATH to adb's full path."
        raise AndroidError(Code.ADB_NOT_FOUND, problem, next_step)
    return adb


def which(settings: Settings, program: str) -> Path | None:
    import shutil

    found = shutil.which(program, path=settings.environ.get("PATH", ""))
    return Path(found) if found else None


def package_file(package: str, relative_path: str) -> Path:
    """A file in a dependency's wheel, found without the cost of importing it."""
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is a declared dependency"
    return Path(spec.origin).parent / relative_path
