"""Saved logs: logcat's threadtime, time, brief, tag and long formats, and what Android Studio copies."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import itemgetter

from droidloop.formats.logs.entry import Entry

_TIME = (
    r"(?P<time>(?:(?:\d\d\d\d-)?+\d\d-\d\d )?+\d\d:\d\d:\d\d\.\d{1,9}+|\d{1,12}+\.\d{1,9}+)"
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
    def __init__(self, head: str, *, repeats_head: bool = True) -> None:
        """Without `repeats_head`, a message's further lines stand alone."""
        self._head = head
        self.repeats_head = repeats_head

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
_LONG = _Format(rf"\[ ++{_TIME} ++(?:\w{{1,16}}+: *+)??{_PID}: *+{_TID} {_LEVEL}/{_TAG} *+\] *+$", repeats_head=False)
_STUDIO_LEVEL = rf"{_LEVEL}(?:  | ?$)"
_STUDIO = _Format(
    rf" *+{_TIME} ++{_PID}-{_TID} ++(?P<tag>\S.{{0,127}}?) ++(?P<process>\S++) ++{_STUDIO_LEVEL}", repeats_head=False
)
# Any column can be hidden, and a repeated tag or package left blank. `tag` takes all the columns that hold names.
_STUDIO_COLUMNS = _Format(
    rf" {{0,8}}+(?! )(?:{_TIME} ++)?+(?:{_PID}(?:-{_TID})?+ ++)?+(?:(?P<tag>\S.{{0,200}}?)  ++)??{_STUDIO_LEVEL}",
    repeats_head=False,
)
# Android Studio up to 2021, with any of its columns hidden. The shortest form is also logcat's tag format.
_OLD_STUDIO = _Format(
    rf" *+(?:{_TIME} ++)?+(?:{_PID}-{_TID}[/ ])?+(?:(?P<process>[\w.:?]++) )??"
    rf"{_LEVEL}/(?P<tag>[^:(\n]{{0,128}}?) *+:(?: |$)",
    repeats_head=False,
)
_FORMATS = (_THREADTIME, _Format(rf" *+(?:{_TIME} )?+{_BRIEF}"), _LONG, _STUDIO, _OLD_STUDIO, _STUDIO_COLUMNS)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_MAY_BE_HEAD = re.compile(r"[\[ ]*+\d\d*+[-.:]|[ \w.:?]{0,200}?\b[VDIWEFA]/|(?:.{0,300}? )?[VDIWEFA]  ")
_PACKAGE = re.compile(r"[a-z]\w*+(?:\.++[\w:]++)++|pid-\d++|system_\w++")
# Where the tags are hidden, these starts of a message give away the tags by which crashes are found.
_TAG_BY_START = {"FATAL EXCEPTION": "AndroidRuntime", "Fatal signal ": "libc", "ANR in ": "ActivityManager"}


def as_printed(text: str) -> str:
    """Without a terminal's colour codes, and without the no-break spaces of text copied from a web page."""
    return _COLOUR.sub("", text).replace("\xa0", " ")


class TextLog:
    """Parses one log, piece by piece. Its format may change at any line."""

    def __init__(self) -> None:
        self._format = _THREADTIME
        self._head: Entry | None = None
        self._follows_head = False
        self._indent: int | None = None
        self._has_text = self._has_tags = self._has_owners = False

    @property
    def has_unknown_format(self) -> bool:
        """Whether there was text, but no line of a known format."""
        return self._has_text and self._head is None

    @property
    def tells_apps_apart(self) -> bool:
        """False if the lines so far have neither a pid nor a package."""
        return self._head is None or self._has_owners

    def parse(self, text: str) -> list[Entry]:
        entries: list[Entry] = []
        self._add(self._format, as_printed(text), entries)
        return entries

    def _add(self, form: _Format, text: str, entries: list[Entry]) -> None:
        for time, pid, tid, level, tag, message, process, other in form.rows(text):
            if level:
                level = "F" if level == "A" else level
                entry = Entry(time, int(pid or 0), int(tid or 0), level, tag, message, False, process)
                if form is _STUDIO_COLUMNS:
                    self._fill_in(entry)
                elif form is _STUDIO:
                    self._has_tags = True
                self._format, self._head, self._indent = form, entry, None
                self._has_owners = self._has_owners or bool(pid or entry.process)
                # The long format gives its head a line of its own.
                if form is _LONG:
                    self._follows_head, self._indent = True, 0
                else:
                    entries.append(entry)
            elif other.strip() and not other.startswith(_BANNERS):
                self._add_other(other, entries)

    def _fill_in(self, entry: Entry) -> None:
        """Tell the tag from the package, and supply what was left blank."""
        names = entry.tag.split()
        while names and _PACKAGE.fullmatch(names[-1]) and (len(names) > 1 or not names[0].startswith("okhttp.")):
            entry.process = names.pop()
        entry.tag = " ".join(names)
        self._has_tags = self._has_tags or bool(entry.tag)
        previous = self._head
        if previous and not entry.process and entry.pid == previous.pid:
            entry.process = previous.process
        if previous and not entry.tag and self._has_tags:
            entry.tag = previous.tag
        elif not entry.tag:
            known = (tag for start, tag in _TAG_BY_START.items() if entry.message.startswith(start))
            entry.tag = next(known, "DEBUG" if entry.level == "F" else "")

    def _add_other(self, line: str, entries: list[Entry]) -> None:
        self._has_text = True
        for form in _FORMATS if _MAY_BE_HEAD.match(line) else ():
            # With no time, this one is so loose that the tables in a bug report would fit it.
            is_unlikely = form is _STUDIO_COLUMNS and self._head and self._format.repeats_head
            row = next(form.rows(line))
            if row[_FIELDS.index("level")] and not (is_unlikely and not row[_FIELDS.index("time")]):
                self._add(form, line, entries)
                return
        head = self._head
        if head and not self._format.repeats_head:
            # A message's further lines are indented alike, and any deeper indent is their own.
            spaces = len(line) - len(line.lstrip(" "))
            self._indent = spaces if self._indent is None else min(self._indent, spaces)
            message, continued = line[self._indent :], not self._follows_head
            entries.append(
                Entry(head.timestamp, head.pid, head.tid, head.level, head.tag, message, continued, head.process)
            )
            self._follows_head = False
        else:
            entries.append(Entry("", 0, 0, "", "", line))
