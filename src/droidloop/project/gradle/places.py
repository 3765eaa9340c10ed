"""Turning the paths that tools print into places in the project, each with its source line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from droidloop.formats.logs.stack import parse_frame
from droidloop.project.gradle.junit import FailingTest
from droidloop.project.gradle.model import CompileError, LintFinding
from droidloop.project.source.files import inside, read_source
from droidloop.project.source.frames import locate_frames, source_line

_AAPT_FOLDER = re.compile(r"[\w.]+-(\w+)-\d+:/(.+)")
_FRAMES_A_TEST = 30


def project_path(project: Path, file: str, module_folders: Sequence[Path] = ()) -> str:
    """From the project's root. Lint and AAPT2 name some files from their module's folder."""
    if "\0" in file:
        return file
    if Path(file).is_absolute():
        return inside(project, Path(file)) or file
    resource = _AAPT_FOLDER.fullmatch(file)
    tail = f"src/{resource[1]}/res/{resource[2]}" if resource else file
    found = [folder / tail for folder in module_folders if os.path.isfile(folder / tail)]  # noqa: PTH113
    return (inside(project, found[0]) if len(found) == 1 else None) or file


def add_source_lines(project: Path, messages: Iterable[CompileError | LintFinding]) -> None:
    """Only the project's own files are read, whatever path a tool printed."""
    located = sorted((message for message in messages if message.line), key=lambda message: message.file or "")
    for file, group in groupby(located, key=lambda message: message.file):
        path = inside(project, project / file) if file and "\0" not in file else None
        lines = (read_source(project / path) or "").split("\n") if path else []
        for message in group:
            if path and message.line and message.line <= len(lines):
                message.source_line = source_line(path, lines, message.line).text or message.source_line


def locate_tests(project: Path, tests: Sequence[FailingTest]) -> None:
    """Give each failure the first frame of its trace that lies in the project."""
    frames = [
        (test, frame)
        for test in tests
        for frame in filter(None, map(parse_frame, test.stack_trace.splitlines()[:_FRAMES_A_TEST]))
    ]
    places = locate_frames(project, ((frame.class_name or "", frame.file, frame.line) for _, frame in frames))
    for (test, _), place in zip(frames, places, strict=True):
        if place and test.file is None:
            test.file, test.line, test.source_line = place.path, place.line, place.text
