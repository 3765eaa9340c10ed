"""Saved logs: logcat's threadtime, time, brief and long formats, and what Android Studio copies."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from operator import itemgetter
from typing import TextIO

from msgspec import Struct

from droidloop.logs.entry import Entry

_CHUNK_CHARACTERS = 256 * 1024
_TIME = (
    r"(?P<time>(?:\d\d\d\d-)?+\d\d-\d\d \d\d:\d\d:\d\d\.\d{1,9}+|\d{1,12}+\.\d{1,9}+)"
    r"(?: [+-]\d\d\d\d| UTC)?+"
)
_PID = r"(?P<pid>\d{1,9}+)"
_TID = r"(?P<tid>\d{1,9}+)"
_TAG = r"(?P<tag>.{0,128}?)"
_UID = r"(?:\w{1,16}+: *+)?+"
# Twice what logcat can hold: the rest of a longer line is dropped.
_MESSAGE = r"(?P<message>.{0,8192}+).*+"
_ANY_LEVEL = "[VDIWEFA]"
# Lines of a low level that say whose a process is, or that tell of an error.
_LOW_BUT_NEEDED = "[VDIW](?=.(?:am_|ActivityManager|flutter))"
_BANNERS = ("--------- beginning of ", "--------- switch to ", "---------------------------- PROCESS ")
_FIELDS = ("time", "pid", "tid", "level", "tag", "message", "process", "other")
_Row = tuple[str, ...]


class _Format(Struct, frozen=True):
    head: str
    """The pattern of all that precedes a message. LEVEL stands for the level's."""
    repeats_head: bool = True
    """Whether each line of a message has the head, or only the first."""


_BRIEF = rf"LEVEL/{_TAG} *+\( *+{_UID}{_PID}\): ?"
_LONG = _Format(rf"\[ ++{_TIME} ++(?:\w{{1,16}}+: *+)??{_PID}: *+{_TID} LEVEL/{_TAG} *+\]$", repeats_head=False)
_FORMATS = (
    _Format(rf" *+{_TIME} ++(?:\w{{1,16}}+ ++)??{_PID} ++{_TID} LEVEL {_TAG} *+:(?: |$)"),
    _Format(rf" *+{_TIME} {_BRIEF}"),
    _Format(_BRIEF),
    _LONG,
    # Android Studio up to 2021, and since.
    _Format(rf"{_TIME} ++{_PID}-{_TID}/(?P<process>\S++) LEVEL/{_TAG}:(?: |$)", repeats_head=False),
    _Format(rf"{_TIME} ++{_PID}-{_TID} ++{_TAG} ++(?P<process>\S++) ++LEVEL(?:  | ?$)", repeats_head=False),
)


def read_chunks(stream: TextIO) -> Iterator[str]:
    """A text in pieces of whole lines."""
    while chunk := stream.read(_CHUNK_CHARACTERS):
        yield chunk if chunk.endswith("\n") else chunk + stream.readline(_CHUNK_CHARACTERS)


class TextLog:
    """Parses one log, piece by piece. Its first known line decides the format."""

    def __init__(self, *, errors_only: bool = False) -> None:
        """`errors_only` lets it skip, at a third of the cost, most lines below level E."""
        self._format: _Format | None = None
        self._errors_only = errors_only
        self._head: Entry | None = None
        self._lines_of_head = 0
        self._has_text = False

    @property
    def is_foreign(self) -> bool:
        """Whether there was text, but no line of a known format."""
        return self._has_text and self._format is None

    def parse(self, text: str) -> list[Entry]:
        text = f"\n{text}".removesuffix("\n")
        if self._format is None:
            self._format = _detect(text)
            self._has_text |= any(line.strip() and not line.startswith(_BANNERS) for line in text.split("\n"))
        form = self._format or _FORMATS[0]
        pattern, order = _pattern(form, errors_only=self._errors_only and form.repeats_head)
        rows = map(order, pattern.findall(text))
        if not form.repeats_head:
            return list(self._with_shared_heads(rows))
        return [
            Entry(time, int(pid or 0), int(tid or 0), "F" if level == "A" else level, tag, message or other)
            for time, pid, tid, level, tag, message, _, other in rows
            if level or (other and not other.startswith(_BANNERS))
        ]

    def _with_shared_heads(self, rows: Iterable[_Row]) -> Iterator[Entry]:
        for time, pid, tid, level, tag, message, process, other in rows:
            if level:
                level = "F" if level == "A" else level
                self._head = Entry(time, int(pid), int(tid), level, tag, message, False, process)
                self._lines_of_head = int(self._format is not _LONG)
                if self._lines_of_head:
                    yield self._head
            elif not other or other.startswith(_BANNERS):
                continue
            elif head := self._head:
                # Android Studio pads a further line out to the message column.
                line = other if self._format is _LONG else other.lstrip(" ")
                continued = self._lines_of_head > 0
                yield Entry(head.timestamp, head.pid, head.tid, head.level, head.tag, line, continued, head.process)
                self._lines_of_head += 1
            else:
                yield Entry("", 0, 0, "", "", other)


def _detect(text: str) -> _Format | None:
    found, end = None, len(text)
    for form in _FORMATS:
        if match := re.compile("\n" + _with_level(form, _ANY_LEVEL), re.MULTILINE).search(text, 0, end):
            found, end = form, match.start()
    return found


def _with_level(form: _Format, level: str) -> str:
    return form.head.replace("LEVEL", f"(?P<level>{level})")


@cache
def _pattern(form: _Format, *, errors_only: bool) -> tuple[re.Pattern[str], Callable[[_Row], _Row]]:
    """The pattern of a line, and what puts its groups in the order of _FIELDS."""
    line = _with_level(form, f"[EFA]|{_LOW_BUT_NEEDED}" if errors_only else _ANY_LEVEL) + _MESSAGE
    other = "" if errors_only else "|(?P<other>.{0,8192}+).*+"
    pattern = re.compile(f"\n(?:{line}{other})(?P<absent>)", re.MULTILINE)
    groups = pattern.groupindex
    return pattern, itemgetter(*(groups.get(name, groups["absent"]) - 1 for name in _FIELDS))
