"""Small typed values that outlive a call."""

from __future__ import annotations

import os
import sys
import threading
import time
from hashlib import blake2b
from pathlib import Path
from typing import Protocol, TypeVar

import msgspec

T = TypeVar("T")
_REPLACE_SECONDS = 2


class Store(Protocol):
    def read(self, name: str, kind: type[T]) -> T | None: ...

    def write(self, name: str, value: object) -> None: ...


class FileStore:
    """One file a value, in a private directory. Writes are atomic, and a corrupt file counts as absent."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.make_directory()

    def make_directory(self) -> None:
        """A cleaner or the user may remove it while a server runs."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)

    def read(self, name: str, kind: type[T]) -> T | None:
        try:
            return msgspec.json.decode((self.directory / f"{name}.json").read_bytes(), type=kind)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return None

    def write(self, name: str, value: object) -> None:
        self.make_directory()
        write_atomically(self.directory / f"{name}.json", msgspec.json.encode(value))


class MemoryStore:
    """Values are kept as JSON, so that a change counts only once it is written, exactly as with a `FileStore`."""

    def __init__(self) -> None:
        self._values: dict[str, bytes] = {}

    def read(self, name: str, kind: type[T]) -> T | None:
        data = self._values.get(name, b"null")
        return None if data == b"null" else msgspec.json.decode(data, type=kind)

    def write(self, name: str, value: object) -> None:
        self._values[name] = msgspec.json.encode(value)


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        draft.write_bytes(data)
        _replace(draft, path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        # A failed write names no file, and the user has to know which disk is full.
        error.filename = str(path)
        raise


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while another call or a virus scanner is reading either file."""
    give_up = time.monotonic() + _REPLACE_SECONDS
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > give_up:
                raise
            time.sleep(0.01)


def short_hash(text: str) -> str:
    """A file name or key that stands for any text."""
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
