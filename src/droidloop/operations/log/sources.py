"""Leads from a crash to the project's sources."""

from __future__ import annotations

from pathlib import Path

from msgspec import structs

from droidloop.logs.crash import Crash
from droidloop.logs.events import Event
from droidloop.logs.stack import Frame
from droidloop.operation import Context


def with_sources(ctx: Context, events: list[Event]) -> list[Event]:
    crashes = iter(located(ctx, [event.crash for event in events if event.crash], retrace=True))
    return [structs.replace(event, crash=next(crashes)) if event.crash else event for event in events]


def located(ctx: Context, crashes: list[Crash], *, retrace: bool) -> list[Crash]:
    """The crashes with `path:line` and the source line on each frame of the project.

    `retrace` first undoes obfuscation, with the mapping of the build that is on the device.
    """
    if not any(crash.kind == "java" for crash in crashes) or not (project := ctx.workspace.project_or_none):
        return crashes
    if retrace:
        from droidloop.operations.diagnose.installed_mapping import retrace_crash

        crashes = [retrace_crash(ctx, crash) if crash.kind == "java" else crash for crash in crashes]
    sourced = _sourced(project, {frame for crash in crashes for frame in _java_frames(crash)})

    def replaced(frames: list[Frame]) -> list[Frame]:
        return [sourced.get(frame, frame) for frame in frames]

    return [
        structs.replace(
            crash,
            frames=replaced(crash.frames),
            causes=[structs.replace(cause, frames=replaced(cause.frames)) for cause in crash.causes],
        )
        for crash in crashes
    ]


def _java_frames(crash: Crash) -> list[Frame]:
    frames = (frame for thrown in crash.chain for frame in thrown.frames)
    return [frame for frame in frames if frame.class_name and frame.line]


def _sourced(project: Path, frames: set[Frame]) -> dict[Frame, Frame]:
    from droidloop.project.sources import locate_frames

    places = locate_frames(project, [(frame.class_name or "", frame.file, frame.line) for frame in frames])
    return {
        frame: structs.replace(frame, source=f"{place.path}:{place.line}", source_text=place.text)
        for frame, place in zip(frames, places, strict=True)
        if place
    }
