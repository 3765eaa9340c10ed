"""Bounds the artifacts directory by deleting the oldest of the files that droidloop itself made and named."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

MAX_FILES = 500
MAX_BYTES = 500 * 2**20
# A newer file may still be being written, or be named in a reply that has not been read.
_RECENT_SECONDS = 600
# No artifact's name or folder holds this.
_SEPARATOR = "+"


class DisposableFiles:
    """Each is known by an empty file in `index`, so processes need no lock. A file that was renamed is not known."""

    def __init__(self, artifacts_dir: Path, index: Path) -> None:
        self._artifacts_dir = artifacts_dir
        self._index = index

    def add(self, path: Path) -> None:
        self._index.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self._index / f"{path.parent.name}{_SEPARATOR}{path.name}").touch()

    def prune(self) -> None:
        files = []
        for marker in self._index.glob("*"):
            path = self._artifacts_dir.joinpath(*marker.name.split(_SEPARATOR))
            try:
                files.append((path.lstat(), path))
            except FileNotFoundError:
                marker.unlink(missing_ok=True)
        total = 0
        for count, (status, path) in enumerate(sorted(files, key=lambda file: -file[0].st_mtime), 1):
            total += status.st_size
            if (count > MAX_FILES or total > MAX_BYTES) and time.time() - status.st_mtime > _RECENT_SECONDS:
                # On Windows a file that is open in a viewer cannot be deleted.
                with suppress(OSError):
                    path.unlink()
