"""Whether an edit replaced one text by another, judged from the APKs before and after it."""

from __future__ import annotations

import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

_MAX_FILE_BYTES = 64 * 2**20
# A longer text's length takes two bytes.
_LONGEST_TEXT_BYTES = 127


class Renames:
    def __init__(self, project: Path, apk: Path) -> None:
        self._apk = apk
        self._earlier = project / ".gradle/droidloop-last-run.apk"
        self._answers: dict[tuple[str, str], bool] = {}

    def remember_build(self) -> None:
        """Compare later builds with this one."""
        # Without the copy, a resume merely stops at a renamed screen.
        with suppress(OSError):
            self._earlier.parent.mkdir(exist_ok=True)
            self._earlier.unlink(missing_ok=True)
            shutil.copyfile(self._apk, self._earlier)

    def was_renamed(self, old: str, new: str) -> bool:
        """Whether one file of code or resources has lost `old` and gained `new`.

        Neither holds for a title that comes from the app's data, or for that of another screen that was there before.
        """
        if (old, new) not in self._answers:
            try:
                self._answers[old, new] = self._compare(old, new)
            except (OSError, zipfile.BadZipFile, zlib.error):
                self._answers[old, new] = False
        return self._answers[old, new]

    def _compare(self, old: str, new: str) -> bool:
        with zipfile.ZipFile(self._earlier) as earlier, zipfile.ZipFile(self._apk) as current:
            files = {file.filename: file for file in earlier.infolist()}
            for file in current.infolist():
                was = files.get(file.filename)
                if not (was and was.CRC != file.CRC and file.filename.endswith((".dex", ".arsc", ".xml"))):
                    continue
                if max(was.file_size, file.file_size) <= _MAX_FILE_BYTES:
                    before, after = earlier.read(was), current.read(file)
                    if _has(before, old) and _has(after, new) and not (_has(after, old) or _has(before, new)):
                        return True
        return False


def _has(file: bytes, text: str) -> bool:
    """Code, resources and layouts all store a text as its length, its UTF-8 bytes and a zero."""
    encoded = text.encode(errors="replace")
    if len(encoded) > _LONGEST_TEXT_BYTES:
        return False
    # Code counts characters, and the others count bytes.
    return any(bytes([length]) + encoded + b"\0" in file for length in (len(text), len(encoded)))
