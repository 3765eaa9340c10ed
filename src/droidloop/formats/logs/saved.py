"""The text of a log or trace that someone saved: a file, or the files in a bug report's zip."""

from __future__ import annotations

import re
from collections.abc import Iterator
from io import TextIOWrapper
from itertools import chain
from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.core.textfile import as_text, check_size, chunks_of, open_text

# The files of a bug report besides its main text, as patterns.
TOMBSTONES = r"FS/data/tombstones/tombstone_\d+"
_ANR_TRACES = r"FS/data/anr/(?:anr_|traces)[^/]*"
_SECTION_HEADING = re.compile(r"^(------ .*|DUMP OF SERVICE .*)\n", re.MULTILINE)
_ANR_SECTIONS = ("------ VM TRACES AT LAST ANR", "------ HISTORICAL ANR", "DUMP OF SERVICE dropbox")
# Follows each file of a zip. To a reader of lines it is an empty one.
END_OF_FILE = "\n\f\n"


def saved_chunks(path: Path, members: str | None = None, *, main_text: bool = True) -> Iterator[str]:
    """Pieces of whole lines. Of a zip: its main text, then each file whose name matches `members`."""
    with path.open("rb") as file:
        is_zip = file.read(4) == b"PK\x03\x04"
    if not is_zip:
        with open_text(path) as text:
            yield from _in_one_encoding(text, path.name)
        return
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive:
            files = {each.filename: each.file_size for each in archive.infolist() if not each.is_dir()}
            others = sorted(name for name in files if members and re.search(rf"(?:^|/){members}$", name))
            for name in others if others and not main_text else [_main_text(files, path.name), *others]:
                with as_text(archive.open(name)) as text:
                    yield from _in_one_encoding(text, name)
                yield END_OF_FILE
    # zipfile raises RuntimeError for an encrypted file and an unknown compression.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        message = f"{path.name} cannot be read as a zip: {error}."
        raise AndroidError(Code.INVALID_INPUT, message, "Unpack it, and give the text file.") from None


def saved_text(path: Path, max_bytes: int) -> str:
    return _joined(saved_chunks(path), path.name, max_bytes)


def saved_anr_text(path: Path, max_bytes: int) -> str:
    """A file's whole text. Of a bug report, its ANR files, or else the sections of its main text that hold ANRs."""
    return _joined(_without_other_sections(saved_chunks(path, _ANR_TRACES, main_text=False)), path.name, max_bytes)


def _joined(pieces: Iterator[str], name: str, max_bytes: int) -> str:
    chunks, size = [], 0
    for chunk in pieces:
        size += len(chunk)
        check_size(name, size, max_bytes, "Give only the part with the trace.")
        chunks.append(chunk)
    return "".join(chunks)


def _without_other_sections(chunks: Iterator[str]) -> Iterator[str]:
    """A bug report also dumps the threads of every process as they are now, which is no ANR."""
    first = next(chunks, "")
    if not re.search(r"^== dumpstate: ", first, re.MULTILINE):
        yield first
        yield from chunks
        return
    is_wanted = False
    for chunk in chain([first], chunks):
        rest, *pieces = _SECTION_HEADING.split(chunk)
        if is_wanted:
            yield rest
        for heading, body in zip(pieces[::2], pieces[1::2], strict=True):
            is_wanted = heading.startswith(_ANR_SECTIONS)
            if is_wanted:
                yield END_OF_FILE + body


def _main_text(sizes: dict[str, int], zip_name: str) -> str:
    """Android calls it `bugreport-….txt`, and Samsung `dumpstate-….txt`. A zip of one file is taken for that file."""
    names = [name for name in sizes if not name.startswith("__MACOSX/")]
    reports = [name for name in names if re.search(r"(?:^|/)(?:bugreport|dumpstate)(?!_)[^/]*\.txt$", name)]
    if not reports and len(names) != 1:
        message = f"{zip_name} is not a bug report: it has no bugreport-….txt."
        raise AndroidError(Code.INVALID_INPUT, message, "Unpack it, and give the file with the log.")
    return max(reports or names, key=sizes.__getitem__)


def _in_one_encoding(text: TextIOWrapper, name: str) -> Iterator[str]:
    """PowerShell's `>>` adds UTF-16 to any file. The part in the other encoding would pass for lines of no interest."""
    is_utf16 = text.encoding.startswith("utf-16")
    byte_order = "utf-16-be" if text.encoding.endswith("be") else "utf-16-le"
    lines = 1
    for chunk in chunks_of(text):
        position = None
        if is_utf16 and not chunk.isascii():
            found = re.search(rb"(?<=[ -~]{20})\r?\n[\t -~]{20}", chunk.encode(byte_order, "replace"))
            position = found.start() // 2 if found else None
        elif "\0" in chunk:
            nuls = re.search(r"(?:[ -~]\0){20}", chunk)
            position = nuls.start() if nuls else None
        if position is not None:
            line = lines + chunk.count("\n", 0, position)
            message = f"{name} mixes UTF-8 and UTF-16, from line {line}."
            raise AndroidError(Code.INVALID_INPUT, message, "Split it there, or save the log again in one encoding.")
        lines += chunk.count("\n")
        yield chunk
