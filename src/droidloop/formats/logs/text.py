"""Saved logs: logcat's threadtime, time, brief and long formats, and what Android Studio copies."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import itemgetter

from droidloop.formats.logs.entry import Entry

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
_LEVEL = r"(?P<level>[VDIWEFA])"
_BANNERS = ("--------- beginning of ", "--------- switch to ", "---------------------------- PROCESS ")
_FIELDS = ("time", "pid", "tid", "level", "tag", "message", "process", "other")
_Row = tuple[str, ...]


class _Format:
    def __init__(self, head: str, indent: str | None = None) -> None:
        """`indent` is the pattern before a message's further lines, in a format that does not repeat the head."""
        self._head = head
        self.indent = None if indent is None else re.compile(indent)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        other = r"(?P<other>.{0,8192}+).*+"
        return re.compile(rf"\n(?:{self._head}{_MESSAGE}|{other})(?P<absent>)", re.MULTILINE)

    @cached_property
    def _in_order(self) -> Callable[[_Row], _Row]:
        groups = self._pattern.groupindex
        return itemgetter(*(groups.get(name, groups["absent"]) - 1 for name in _FIELDS))

    def rows(self, text: str) -> Iterator[_Row]:
        """The _FIELDS of each line. A line of another format has only the last."""
        return map(self._in_order, self._pattern.findall(f"\n{text}"))


_BRIEF = rf"{_LEVEL}/{_TAG} *+\( *+{_UID}{_PID}\): ?"
_THREADTIME = _Format(rf" *+{_TIME} ++(?:\w{{1,16}}+ ++)??{_PID} ++{_TID} {_LEVEL} {_TAG} *+:(?: |$)")
_LONG = _Format(rf"\[ ++{_TIME} ++(?:\w{{1,16}}+: *+)??{_PID}: *+{_TID} {_LEVEL}/{_TAG} *+\] *+$", indent="")
_FORMATS = (
    _THREADTIME,
    _Format(rf" *+{_TIME} {_BRIEF}"),
    _Format(_BRIEF),
    _LONG,
    # Android Studio, and its versions up to 2021.
    _Format(rf"{_TIME} ++{_PID}-{_TID} ++{_TAG} ++(?P<process>\S++) ++{_LEVEL}(?:  | ?$)", indent=" *"),
    _Format(rf"{_TIME} ++{_PID}-{_TID}/(?P<process>\S++) {_LEVEL}/{_TAG}:(?: |$)", indent=" {0,4}"),
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_MAY_BE_HEAD = re.compile(r"[\[ ]*+\d\d++[-.]|[VDIWEFA]/")


class TextLog:
    """Parses one log, piece by piece. Its format may change at any line."""

    def __init__(self) -> None:
        self._format = _THREADTIME
        self._head: Entry | None = None
        self._follows_head = False
        self._has_text = False

    @property
    def is_foreign(self) -> bool:
        """Whether there was text, but no line of a known format."""
        return self._has_text and self._head is None

    def parse(self, text: str) -> list[Entry]:
        entries: list[Entry] = []
        self._add(self._format, _COLOUR.sub("", text), entries)
        return entries

    def _add(self, form: _Format, text: str, entries: list[Entry]) -> None:
        for time, pid, tid, level, tag, message, process, other in form.rows(text):
            if level:
                level = "F" if level == "A" else level
                self._format = form
                self._head = entry = Entry(time, int(pid), int(tid or 0), level, tag, message, False, process)
                # The long format gives its head a line of its own.
                if form is _LONG:
                    self._follows_head = True
                else:
                    entries.append(entry)
            elif other.strip() and not other.startswith(_BANNERS):
                # A log that was copied from a web page has no-break spaces.
                self._add_other(other.replace("\xa0", " "), entries)

    def _add_other(self, line: str, entries: list[Entry]) -> None:
        self._has_text = True
        for form in _FORMATS if _MAY_BE_HEAD.match(line) else ():
            if next(form.rows(line))[_FIELDS.index("level")]:
                self._add(form, line, entries)
                return
        head, indent = self._head, self._format.indent
        if head and indent:
            message, continued = indent.sub("", line, count=1), not self._follows_head
            entries.append(
                Entry(head.timestamp, head.pid, head.tid, head.level, head.tag, message, continued, head.process)
            )
            self._follows_head = False
        else:
            entries.append(Entry("", 0, 0, "", "", line))
