"""Where each module's build directory is, found in milliseconds and without Gradle."""

from __future__ import annotations

import os
from pathlib import Path

import msgspec
from msgspec import Struct

_BUILD_SCRIPTS = frozenset(("build.gradle", "build.gradle.kts"))
_BUILD_OUTPUT = frozenset(("outputs", "intermediates", "test-results", "reports"))
_SKIPPED = frozenset(("src", "node_modules", "tmp", "generated", "classes", "kotlin"))
_MAX_DEPTH = 7


class GradleModule(Struct):
    """A module as Gradle itself described it."""

    path: str
    build_dir: str
    app_variants: list[str]


def answer_file(project: Path) -> Path:
    """Gradle's last answer is kept with Gradle's own caches, which every project ignores."""
    return project / ".gradle" / "droidloop-modules.json"


def answered_modules(project: Path) -> list[GradleModule]:
    try:
        return msgspec.json.decode(answer_file(project).read_bytes(), type=list[GradleModule])
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return []


def module_path(name: str) -> str:
    """`app`, `:app` and `feature/login` as Gradle spells them."""
    return ":" + name.replace("/", ":").strip(":")


def build_directories(project: Path) -> list[tuple[str, Path]]:
    """Each build directory that holds output, with its module. A module whose directory has moved may have two."""
    modules: list[Path] = []
    directories: list[Path] = []
    _scan(project, _MAX_DEPTH, modules, directories)
    if (project.parent / "pubspec.yaml").is_file():
        # Flutter moves every build directory out of android/.
        _scan(project.parent / "build", 1, [], directories)
    names = {folder: module_path("/".join(folder.parts[len(project.parts) :])) for folder in modules}
    found = {directory: _owner(directory, project, names) for directory in directories}
    found |= {Path(module.build_dir): module.path for module in answered_modules(project)}
    return [(module, directory) for directory, module in found.items()]


def _scan(folder: Path, depth: int, modules: list[Path], directories: list[Path]) -> None:
    try:
        with os.scandir(folder) as scan:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
    except OSError:
        return
    is_module = not _BUILD_SCRIPTS.isdisjoint(entries)
    if is_module:
        modules.append(folder)
    elif not _BUILD_OUTPUT.isdisjoint(entries):
        directories.append(folder)
    if folder.name == "build" and not is_module:
        # The root's build directory may hold those of the modules, but nothing deeper is of interest.
        depth = min(depth, 2 if folder.parent in modules[:1] or not modules else 0)
    for name, is_folder in entries.items():
        if depth and is_folder and name not in _SKIPPED and name not in _BUILD_OUTPUT and not name.startswith("."):
            _scan(folder / name, depth - 1, modules, directories)


def _owner(directory: Path, project: Path, names: dict[Path, str]) -> str:
    """A build directory lies in its module, or has been moved to a folder that is named after it."""
    around = next((folder for folder in directory.parents if folder in names), project)
    if around != project or directory == project / "build":
        return names.get(around, ":")
    tail = ":" + ":".join(part for part in directory.parts if part != "build")
    by_path = [name for name in names.values() if tail.endswith(name)]
    by_name = [name for name in names.values() if name.endswith(f":{directory.name}")]
    return max(by_path or by_name, key=len, default=":")
