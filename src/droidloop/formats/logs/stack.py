"""Stack frames, and Java stack traces as `printStackTrace` writes them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct, structs

from droidloop.core.result import Record, counted

_FRAMEWORK = (
    *("android.", "androidx.", "com.android.", "com.google.android.", "dalvik.", "libcore."),
    *("java.", "javax.", "jdk.", "sun.", "kotlin.", "kotlinx.", "org.junit.", "junit."),
    *("okhttp3.", "okio.", "retrofit2.", "io.ktor.", "io.reactivex.", "dagger."),
    *("com.facebook.react.", "com.facebook.jni.", "io.flutter."),
)
# ART's thread dumps have the second spelling.
_NATIVE = ("Native Method", "Native method")
_NO_FILE = ("Unknown Source", "", *_NATIVE)
_SHOWN_FRAMES = 12
_METHOD = r"(?P<name>[\w$]++(?:\.[\w$<>-]++)++)"
_PLACE = r"[^\s():]{0,200}+:\d{1,9}+|[\w$]++\.(?:java|kt)|SourceFile|Native [Mm]ethod|Unknown Source(?::\d{1,9}+)?"
_PASTED_FRAMES = (
    r"(?<!\S)at (?P<name>[^\s(]++)(?: \+ \d++)? ?\((?P<place>[^()]*+)\)",
    rf"(?<!\S)(?<!\S ){_METHOD}(?: \+ \d++)? ?\((?P<place>{_PLACE})\)(?=\s*+$)",
    rf"(?<!\S)(?<!\S )at {_METHOD}(?P<place>)(?=\s*+$)",
)
# R8 puts this and a mapping's id, of 64 characters, where a frame's file name was.
MAP_ID_PREFIX = "r8-map-id-"


class Frame(Struct, kw_only=True, frozen=True, omit_defaults=True):
    class_name: str | None = None
    """None in a native frame."""
    method: str
    file: str | None = None
    """The source file's name, or a native frame's library."""
    line: int | None = None
    native: bool = False
    """A Java method that is implemented in native code."""
    pc: str | None = None
    """A native frame's offset in its library, which addr2line takes."""
    source: str | None = None
    """`path:line` in the project."""
    source_text: str | None = None

    def __str__(self) -> str:
        if self.class_name is None:
            library = (self.file or "").rpartition("/")[2]
            return f"{self.method} ({library} pc {self.pc})".lstrip()
        place = "Native Method" if self.native else self.file or "Unknown Source"
        return f"{self.class_name}.{self.method}({place}{'' if self.line is None else f':{self.line}'})"

    def is_framework(self, package: str | None = None) -> bool:
        if self.class_name is None:
            return not (self.file or "").startswith("/data/")
        own = self.source or (package and self.class_name.startswith(f"{package}."))
        return not own and self.class_name.startswith(_FRAMEWORK)


class Thrown(Record, kw_only=True):
    exception: str
    message: str
    frames: list[Frame]


def is_class_name(text: str) -> bool:
    return text.replace(".", "_").replace("$", "_").isidentifier()


def parse_frame(line: str) -> Frame | None:
    """The frame of a line such as `at a.B.c(B.kt:12)`, or None if the line is something else."""
    text = line.strip()
    if not text.startswith("at "):
        return None
    name, _, rest = text[3:].partition("(")
    # The JVM puts a module or a class loader before the class: `java.base/java.lang.Thread`.
    class_name, _, method = name.strip().rpartition("/")[2].rpartition(".")
    place, closed, _ = rest.rpartition(")")
    if not closed or not class_name or " " in class_name:
        return None
    file, colon, number = place.rpartition(":")
    if not (colon and number.isdecimal() and len(number) < 10):
        file, number = place, ""
    return Frame(
        class_name=class_name,
        method=method,
        file=None if file in _NO_FILE else file,
        line=int(number) if number else None,
        native=file in _NATIVE,
    )


class FoundFrame(NamedTuple):
    frame: Frame
    start: int
    end: int


def find_frame(line: str) -> FoundFrame | None:
    """A frame anywhere in a line, also as crash reporters write one: with no `at`, or with no place."""
    for pattern in _PASTED_FRAMES:
        found = re.search(pattern, line)
        if found and (frame := parse_frame(f"at {found['name']}({found['place']})")):
            return FoundFrame(frame, *found.span())
    return None


def parse_stack(lines: Iterable[str]) -> list[Thrown]:
    """The exception that the first line names, then its causes. Suppressed exceptions are left out."""
    parts: list[tuple[list[str], list[Frame]]] = []
    suppressed_at: int | None = None
    in_heading = True
    for line in lines:
        text = line.lstrip()
        indent = len(line) - len(text)
        if not parts:
            parts.append(([text], []))
        elif text.startswith("Suppressed: ") and not in_heading:
            suppressed_at = indent if suppressed_at is None else min(indent, suppressed_at)
        elif text.startswith("Caused by: ") and (suppressed_at is None or indent < max(suppressed_at, 1)):
            parts.append(([text.removeprefix("Caused by: ")], []))
            suppressed_at, in_heading = None, True
        elif suppressed_at is not None:
            continue
        elif frame := parse_frame(text):
            parts[-1][1].append(frame)
            in_heading = False
        elif text.startswith("... ") and text.rstrip().endswith(" more"):
            in_heading = False
        elif in_heading:
            parts[-1][0].append(line)
    return [_thrown("\n".join(heading), frames) for heading, frames in parts]


def fold_frames(frames: list[Frame], package: str | None = None) -> Iterator[str]:
    """Lines for a reply: the app's frames, with each run of framework frames as a count."""
    # With none of the app's frames, the top ones are all that says where it happened.
    top = 4 if all(frame.is_framework(package) for frame in frames) else 0
    yield from map(_frame_line, frames[:top])
    shown = position = top
    for framework, group in groupby(frames[top:], lambda frame: frame.is_framework(package)):
        run = list(group)
        if framework:
            yield f"  ({counted(len(run), 'framework frame')})"
        else:
            room = _SHOWN_FRAMES - shown
            yield from map(_frame_line, run[:room])
            if len(run) > room:
                yield f"  ({counted(len(frames) - position - room, 'more frame')})"
                return
            shown += len(run)
        position += len(run)


def _frame_line(frame: Frame) -> str:
    if frame.source:
        return f"  at {frame.source}  {frame.source_text or ''}".rstrip()
    shown = structs.replace(frame, file="SourceFile") if (frame.file or "").startswith(MAP_ID_PREFIX) else frame
    return f"  at {shown}"[:300]


def _thrown(heading: str, frames: list[Frame]) -> Thrown:
    exception, _, message = heading.partition(":")
    return Thrown(exception=exception.strip(), message=message.strip(), frames=frames)
