"""Which packages hold the project's own code, and which source file a short path means."""

from __future__ import annotations

import re
from pathlib import Path

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.result import quoted
from droidloop.project.source.files import ProjectFile, walk

_PACKAGE = re.compile(r"^[ \t]*package[ \t]+([\w.`]+)", re.MULTILINE)


def code_files(project: Path) -> list[ProjectFile]:
    files = walk(project, tests=False, resources=False)
    return [file for file in files if file.source_set and file.name.endswith((".kt", ".java"))]


def package_of(file: ProjectFile) -> str:
    found = _PACKAGE.search(file.read() or "")
    return found[1].replace("`", "") if found else ""


def root_packages(files: list[ProjectFile]) -> tuple[str, ...]:
    """Those that are not inside another. One file stands for its folder."""
    one_per_folder = {file.path.rpartition("/")[0]: file for file in files}
    roots: list[str] = []
    for package in sorted({package_of(file) for file in one_per_folder.values()} - {""}):
        if not (roots and package.startswith(f"{roots[-1]}.")):
            roots.append(package)
    return tuple(roots)


def find_files(files: list[ProjectFile], path: str) -> list[ProjectFile]:
    """The files that a name or the end of a path means. Several are one class's versions in different source sets."""
    ending = "/" + path.replace("\\", "/").removeprefix("./")
    found = [file for file in files if f"/{file.path}".endswith(ending) or ending.endswith(f"/{file.path}")]
    if not found:
        hint = did_you_mean(ending.rpartition("/")[2], {file.name for file in files})
        raise AndroidError(Code.NOT_FOUND, f"The project has no {quoted(path, 200)}.", hint or "Check the name.")
    if len({package_of(file) for file in found}) > 1:
        paths = ", ".join(file.path for file in found[:5])
        raise AndroidError(Code.INVALID_INPUT, f"Several files fit: {paths}.", "Pass more of the path.")
    return found
