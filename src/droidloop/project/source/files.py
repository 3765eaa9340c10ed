"""The one walk over a project's own files. It follows no link and leaves out what builds produce."""

from __future__ import annotations

import os
import re
import stat
import sys
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from droidloop.core.textfile import open_text

MAX_SOURCE_BYTES = 4_000_000
BUILD_SCRIPTS = ("build.gradle.kts", "build.gradle")
_FOREIGN = ("node_modules", "Pods")
_OUTPUT = ("build", "out", "bin", "generated")
_TEST_SET = re.compile(r"(^test|Test)($|[A-Z])")


class ProjectFile(NamedTuple):
    path: str
    """From the project's root, with forward slashes."""
    source_set: str | None
    """`main` for everything below a `src/main`."""
    entry: os.DirEntry[str]

    @property
    def name(self) -> str:
        return self.entry.name

    def read(self) -> str | None:
        return read_source(Path(self.entry.path))


def walk(project: Path, under: str = "", *, tests: bool = True, resources: bool = True) -> Iterator[ProjectFile]:
    """The files in a folder of the project, each folder's own before those of its subfolders, by name."""
    pending: list[tuple[str, str, str | None]] = [(str(project / under), under and f"{under}/", None)]
    while pending:
        directory, prefix, source_set = pending.pop()
        files, folders = _entries(directory)
        if source_set and any(file.name in BUILD_SCRIPTS for file in files):
            # Some projects keep whole modules in a folder called src.
            source_set = None
        if source_set is None and any(folder.name == "intermediates" for folder in folders):
            # The Android plugin's build directory, wherever it was moved.
            continue
        for file in files:
            yield ProjectFile(prefix + file.name, source_set, file)
        holds_sets = source_set is None and f"/{prefix}".endswith("/src/")
        for folder in reversed(folders):
            name = folder.name
            if (
                name in _FOREIGN
                or (source_set is None and name in _OUTPUT and not _is_module(folder))
                or (holds_sets and not tests and _TEST_SET.search(name))
                or (not resources and name in ("res", "assets") and prefix.endswith(f"src/{source_set}/"))
            ):
                continue
            pending.append((folder.path, f"{prefix}{name}/", name if holds_sets else source_set))


def subfolders(directory: Path) -> list[str]:
    return [folder.name for folder in _entries(str(directory))[1]]


def inside(project: Path, path: Path) -> str | None:
    """The path from the project's root, if it stays in the project once links are followed."""
    real, root = Path(os.path.realpath(path)), Path(os.path.realpath(project))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None


def read_source(path: Path) -> str | None:
    """A source file's text with plain line ends, or None if it is missing, unreadable or over the size limit."""
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_SOURCE_BYTES:
            return None
        with open_text(path) as file:
            return file.read()
    except (OSError, UnicodeError):
        return None


def _entries(directory: str) -> tuple[list[os.DirEntry[str]], list[os.DirEntry[str]]]:
    """The regular files and the real folders in a directory, without the hidden ones."""
    files, folders = [], []
    try:
        with os.scandir(directory) as entries:
            for entry in sorted(entries, key=attrgetter("name")):
                if entry.name[0] == ".":
                    continue
                if entry.is_file(follow_symlinks=False):
                    files.append(entry)
                elif entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                    folders.append(entry)
    except OSError:
        # A folder that we may not enter, or that a build has just removed, holds nothing for us.
        return [], []
    return files, folders


def _is_junction(folder: os.DirEntry[str]) -> bool:
    return (
        sys.platform == "win32" and folder.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    )


def _is_module(folder: os.DirEntry[str]) -> bool:
    return any(file.name in BUILD_SCRIPTS for file in _entries(folder.path)[0])
