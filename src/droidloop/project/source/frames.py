"""Places in the project's sources, the one that a stack frame means, and when the sources last changed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from droidloop.core.credentials import redact
from droidloop.core.result import Record
from droidloop.project.source.files import ProjectFile, walk
from droidloop.project.source.lexer import SourceText, lex

MAX_LINE_CHARACTERS = 200
_BUILD_INPUTS = (".kt", ".java", ".gradle", ".gradle.kts", ".versions.toml", ".pro", "gradle.properties")
# Kotlin Multiplatform source sets whose code never runs on Android.
_OTHER_PLATFORM = re.compile(r"(ios|apple|macos|tvos|watchos|native|linux|mingw|js|wasm|web|desktop)\w*(Main|Test)$")

DefinitionKind = Literal["id", "test_tag", "resource", "literal"]


class SourceLine(Record):
    path: str
    """From the project's root, with forward slashes."""
    line: int
    text: str


class Definition(Record):
    kind: DefinitionKind
    match: str
    """`exact`, `ignoring_case`, or `formatted` for a text with placeholders."""
    path: str
    line: int
    text: str
    name: str | None = None
    """The resource, such as `string/title`, or the constant that holds the text."""
    uses: list[SourceLine] = []


def source_line(path: str, lines: list[str], number: int) -> SourceLine:
    return SourceLine(path, number, redact(lines[number - 1].strip()[: 10 * MAX_LINE_CHARACTERS])[:MAX_LINE_CHARACTERS])


def locate_frames(project: Path, frames: Iterable[tuple[str, str | None, int | None]]) -> list[SourceLine | None]:
    """The source of each (class name, file name, line), or None unless exactly one file of the project fits."""
    frames = list(frames)
    names = {name for _, name, _ in frames if name and name.endswith((".kt", ".java"))}
    files: defaultdict[str | None, list[tuple[ProjectFile, SourceText]]] = defaultdict(list)
    for file in walk(project, resources=False) if names else ():
        if file.name in names and not _OTHER_PLATFORM.match(file.source_set or "") and (text := file.read()):
            files[file.name].append((file, lex(text, file.name)))
    # A stack overflow repeats a few frames thousands of times.
    located = {frame: _locate(frame[0], frame[2], files[frame[1]]) for frame in set(frames)}
    return [located[frame] for frame in frames]


def newest_source_time(project: Path) -> float:
    """When a file that goes into an app last changed, or 0. Tests and documents do not count."""
    newest = 0.0
    for file in walk(project, tests=False):
        if (file.source_set or file.name.endswith(_BUILD_INPUTS)) and not file.name.endswith(("~", ".md")):
            # An editor may be replacing the file at this moment.
            with suppress(OSError):
                newest = max(newest, file.entry.stat().st_mtime)
    return newest


def _locate(class_name: str, line: int | None, candidates: list[tuple[ProjectFile, SourceText]]) -> SourceLine | None:
    package, _, name = class_name.rpartition(".")
    outer = name.removeprefix("ComposableSingletons$").partition("$")[0]
    fitting = [(file, code) for file, code in candidates if code.package == package and _compiles_to(file, code, outer)]
    if len(fitting) == 2 and any(_has(code, r"actual\s") for _, code in fitting):
        # What an `expect` declares has no code of its own.
        fitting = [(file, code) for file, code in fitting if not _has(code, r"expect\s")]
    if len(fitting) != 1:
        return None
    file, code = fitting[0]
    # Kotlin numbers inlined code past the end of the file.
    last = len(code.lines) - code.text.endswith("\n")
    return source_line(file.path, code.lines, line) if line and 0 < line <= last else None


def _compiles_to(file: ProjectFile, code: SourceText, class_name: str) -> bool:
    """Whether a file compiles to this top-level class. A library may share a package and a file name with it."""
    if file.name.endswith(".kt"):
        renamed = re.search(r'@file:[^"\n]{0,40}JvmName\s*\([^"\n]{0,20}"([^"\n]+)"', code.plain)
        facade = re.sub(r"\W", "_", file.name.removesuffix(".kt"))
        facade = f"{'_' if facade[:1].isdigit() else ''}{facade[:1].upper()}{facade[1:]}Kt"
        if class_name in ((renamed[1], f"{renamed[1]}__{facade}") if renamed else (facade,)):
            return True
    return _has(code, rf"(class|interface|object|enum|record)\s+`?{re.escape(class_name)}\b")


def _has(code: SourceText, pattern: str) -> bool:
    return re.search(rf"\b{pattern}", code.masked) is not None
