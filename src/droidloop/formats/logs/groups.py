"""Error lines, each with the stack trace or further lines that belong to it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection, Iterable

from droidloop.formats.logs.binary import EVENT_NAMES
from droidloop.formats.logs.entry import Entry, Writer, levels_from
from droidloop.formats.logs.reports import is_report_heading

# The graphics stack complains on every emulator.
NOISY_TAGS = ("Choreographer", "EGL_emulation", "OpenGLRenderer", "BLASTBufferQueue", "SurfaceFlinger")
_MAX_LINES = 200
_MAX_WRITERS = 1000
# Flutter prints what its framework catches at level I.
_FLUTTER_CAUGHT = ("══╡ EXCEPTION CAUGHT", "Another exception was thrown: ")
_STACK_STARTS = ("at ", "Caused by: ", "Suppressed: ", "... ", "<asynchronous suspension>")
# A Dart or native frame, or a JavaScript one such as `render@12:34`.
_OTHER_FRAME = re.compile(r"#\d+ |[^\s@]*+@(?:\S{0,500}:)?\d{1,9}:\d{1,9}$")
_EXCEPTION = r"(?:[\w$]++\.)++[\w$]{0,200}?(?:Exception|Error|Violation|Throwable)[\w$]*+(?::|$)"


class ErrorGroups:
    """Keeps the latest `limit` groups. Give it every entry, in order."""

    def __init__(self, level: str, excluded_tags: Collection[str], limit: int) -> None:
        self.groups: deque[list[Entry]] = deque(maxlen=limit)
        self.total = 0
        self._levels = levels_from(level) - {""}
        self._excluded = {*NOISY_TAGS, *EVENT_NAMES, *excluded_tags}
        self._open: dict[Writer, list[Entry]] = {}

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            wanted = entry.level in self._levels
            if not (wanted or entry.tag == "flutter") or entry.tag in self._excluded:
                continue
            writer = entry.writer
            group = self._open.get(writer)
            if group and entry.level == group[0].level and _continues(group, entry):
                # A full group replaces its last line, which `_continues` needs to see where the group ends.
                group[_MAX_LINES - 1 :] = []
                group.append(entry)
            elif entry.message.strip() and (wanted or entry.message.startswith(_FLUTTER_CAUGHT)):
                if len(self._open) > _MAX_WRITERS:
                    self._open.clear()
                self._open[writer] = group = [entry]
                self.groups.append(group)
                self.total += 1


def is_stack_line(message: str) -> bool:
    return message.lstrip().startswith(_STACK_STARTS) or _OTHER_FRAME.match(message) is not None


def _continues(group: list[Entry], entry: Entry) -> bool:
    """Whether the line belongs to the group. In text formats each line has its own head, so its words decide."""
    first, last, message = group[0], group[-1], entry.message
    if entry.continued or not message or message.startswith(("\t", "  ")) or is_stack_line(message):
        return True
    if entry.tag == "DEBUG":
        return not message.startswith("*** *** ")
    if is_report_heading(entry):
        return False
    if entry.tag == "AndroidRuntime" and is_report_heading(first):
        return True
    if first.message.startswith(_FLUTTER_CAUGHT[0]):
        return not last.message.startswith("═══")
    if entry.nanoseconds or entry.timestamp != last.timestamp:
        return False
    return (
        is_report_heading(first)
        or message.startswith(("* ", "This error is located at"))
        or (first.message.startswith("[ERROR:flutter/") and not message.startswith("[ERROR:"))
        or (len(group) == 1 and re.match(_EXCEPTION, message) is not None)
    )
