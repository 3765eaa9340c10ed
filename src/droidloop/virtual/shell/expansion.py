"""The last steps from a word to arguments: splitting at blanks, and matching file names."""

import fnmatch
import glob
import posixpath
import re

from droidloop.virtual.system.files import FileError, Files


class Fields:
    """Collects the arguments that one word gives, each as plain text and as a file name pattern."""

    def __init__(self) -> None:
        self._done: list[tuple[str, str]] = []
        self._current: tuple[str, str] | None = None

    def add(self, value: str, quoted: bool) -> None:
        if value or quoted:
            text, pattern = self._current or ("", "")
            self._current = text + value, pattern + (glob.escape(value) if quoted else value)

    def add_split(self, value: str) -> None:
        for index, piece in enumerate(re.split(r"[ \t\n]+", value)):
            if index:
                self.end_field()
            self.add(piece, quoted=False)

    def end_field(self) -> None:
        if self._current:
            self._done.append(self._current)
        self._current = None

    def arguments(self, files: Files, directory: str, uid: int) -> list[str]:
        self.end_field()
        arguments = []
        for text, pattern in self._done:
            has_wildcard = pattern != glob.escape(text)
            arguments += (has_wildcard and _matching(files, directory, uid, pattern)) or [text]
        return arguments


def _matching(files: Files, directory: str, uid: int, pattern: str) -> list[str]:
    paths = ["/" if pattern.startswith("/") else ""]
    for part in filter(None, pattern.split("/")):
        found = []
        for path in paths:
            try:
                names = files.names(posixpath.join(directory, path), uid) if glob.has_magic(part) else [part]
            except FileError:
                continue
            visible = (name for name in names if part.startswith(".") or not name.startswith("."))
            found += [posixpath.join(path, name) for name in visible if fnmatch.fnmatchcase(name, part)]
        paths = found
    return [path for path in paths if files.mode(posixpath.join(directory, path), uid)]
