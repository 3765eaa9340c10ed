"""Where each module and its build directory are, found in milliseconds and without running Gradle."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path

import msgspec
from msgspec import Struct

from droidloop.project.source.files import BUILD_SCRIPTS

_BUILD_OUTPUT = frozenset(("outputs", "intermediates", "test-results", "reports"))
_SKIPPED = _BUILD_OUTPUT | {"src", "node_modules", "tmp", "generated", "classes"}
_MAX_DEPTH = 8


class ModuleFolders(Struct):
    name: str
    folder: Path
    build_dirs: list[Path] = []
    """Those that hold output. A module whose build directory has moved may have two."""


class AnsweredModule(Struct):
    """A module as Gradle itself described it."""

    name: str
    folder: str
    build_dir: str
    is_app: bool
    variants: list[str]


def answer_file(project: Path) -> Path:
    """Gradle's last answer is kept with Gradle's own caches, which every project ignores."""
    return project / ".gradle" / "droidloop-modules.json"


def answered_modules(project: Path) -> list[AnsweredModule]:
    try:
        return msgspec.json.decode(answer_file(project).read_bytes(), type=list[AnsweredModule])
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return []


def module_path(name: str) -> str:
    """`app`, `:app` and `feature/login` as Gradle spells them."""
    return ":" + name.replace("/", ":").strip(":")


def find_modules(project: Path, wanted: Collection[str] = ()) -> dict[str, ModuleFolders]:
    """Modules by name. They are named after their folders; the settings are read only to find a `wanted` one."""
    scan = _Scan(project)
    scan.visit(project, _MAX_DEPTH)
    if (project.parent / "pubspec.yaml").is_file():
        # Flutter moves every build directory out of android/.
        scan.visit(project.parent / "build", 1)
    answered = answered_modules(project)
    names = {folder: module_path("/".join(folder.parts[len(project.parts) :])) for folder in scan.module_folders}
    names |= {Path(module.folder): module.name for module in answered if Path(module.folder) in names}
    if not set(names.values()).issuperset(wanted):
        from droidloop.project.scripts.structure import read_structure

        declared = read_structure(project).modules
        names |= {project / module.relative_path: module.name for module in declared if module.relative_path}

    modules = {name: ModuleFolders(name, folder) for folder, name in names.items()}
    owners = {directory: _owner(directory, project, names) for directory in scan.build_dirs}
    owners |= {Path(module.build_dir): module.name for module in answered if module.name in modules}
    for directory, name in owners.items():
        modules.setdefault(name, ModuleFolders(name, project)).build_dirs.append(directory)
    return modules


def build_directories(project: Path, wanted: Collection[str] = ()) -> list[tuple[str, Path]]:
    """Each build directory that holds output, after its module's name."""
    return [(name, folder) for name, module in find_modules(project, wanted).items() for folder in module.build_dirs]


class _Scan:
    def __init__(self, project: Path) -> None:
        self._project = project
        self.module_folders = [project]
        self.build_dirs: list[Path] = []

    def visit(self, folder: Path, depth: int, *, in_build: bool = False) -> None:
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
        except OSError:
            return
        has_script = any(script in entries for script in BUILD_SCRIPTS)
        # The root's script may configure a module that has none of its own.
        if has_script or (entries.get("build") and not in_build):
            self.module_folders.append(folder)
        elif folder != self._project and not _BUILD_OUTPUT.isdisjoint(entries):
            self.build_dirs.append(folder)
        if folder.name == "build" and not has_script:
            # The root's build directory may hold those of the modules. Nothing else in one is of interest.
            in_build, depth = True, min(depth, 2 if folder.parent in (self._project, self._project.parent) else 0)
        for name, is_folder in entries.items() if depth else ():
            if is_folder and not name.startswith(".") and (name not in _SKIPPED or self._holds_module(folder, name)):
                self.visit(folder / name, depth - 1, in_build=in_build)

    def _holds_module(self, parent: Path, name: str) -> bool:
        """A module may be called `reports`, and some projects keep all of theirs in `src`."""
        if name == "src":
            return parent == self._project and not (parent / "src/main").is_dir()
        return any((parent / name / script).is_file() for script in BUILD_SCRIPTS)


def _owner(directory: Path, project: Path, names: dict[Path, str]) -> str:
    """A build directory lies in its module, or has been moved to a folder that is named after it."""
    around = next((folder for folder in directory.parents if folder in names), project)
    if around != project or directory == project / "build":
        return names[around]
    tail = ":" + ":".join(part for part in directory.parts if part != "build")
    by_path = [name for name in names.values() if tail.endswith(name)]
    by_name = [name for name in names.values() if name.endswith(f":{directory.name}")]
    return max(by_path or by_name, key=len, default=":")
