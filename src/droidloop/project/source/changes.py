"""Whether a project has been edited."""

from __future__ import annotations

import sys
from pathlib import Path

from droidloop.project.source.files import walk

# A Flutter or React Native app keeps its code beside its Gradle project.
_OUTER_MANIFESTS = ("pubspec.yaml", "package.json")


def changed_since(project: Path, moment: float) -> bool:
    """Whether any file was written or moved, or a source file removed. Tests and flows count, and build output not."""
    root = project.parent if any((project.parent / name).is_file() for name in _OUTER_MANIFESTS) else project
    paths: set[Path] = set()
    for file in (*walk(root), *walk(project, ".maestro")):
        path = Path(file.entry.path)
        if path.suffix != ".log":
            paths.add(path)
        # A removal shows only in a folder's time. Folders outside a source set change in every build.
        for folder in path.parents if file.source_set else ():
            if folder in paths or folder.name == "src":
                break
            paths.add(folder)
    return any(_change_time(path) > moment for path in paths)


def _change_time(path: Path) -> float:
    try:
        status = path.stat()
    except OSError:
        return float("inf")  # It has just gone.
    # Moving a file keeps its mtime, and an unpacked one may have an mtime in the future. Windows has no change time.
    return status.st_mtime if sys.platform == "win32" else status.st_ctime
