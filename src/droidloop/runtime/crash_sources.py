"""Leads from crashes and stack frames to the project's sources."""

from __future__ import annotations

from msgspec import structs

from droidloop.formats.logs.crash import Crash
from droidloop.formats.logs.events import Event
from droidloop.formats.logs.stack import Frame
from droidloop.runtime.operation import Context


def with_sources(ctx: Context, events: list[Event]) -> list[Event]:
    crashes = iter(crashes_with_sources(ctx, [event.crash for event in events if event.crash], retrace=True))
    return [structs.replace(event, crash=next(crashes)) if event.crash else event for event in events]


def crashes_with_sources(ctx: Context, crashes: list[Crash], *, retrace: bool) -> list[Crash]:
    """The crashes with `path:line` and the source line on each frame of the project.

    `retrace` first undoes obfuscation, with the mapping of the build that is on the device.
    """
    has_java_frames = any(frame.class_name for crash in crashes for frame in crash.all_frames)
    if not has_java_frames or not ctx.workspace.project_or_none:
        return crashes

    if retrace:
        from droidloop.runtime.installed_mapping import retrace_crash

        crashes = [retrace_crash(ctx, crash) if crash.kind == "java" else crash for crash in crashes]
    distinct = list({frame for crash in crashes for frame in crash.all_frames})
    sourced = dict(zip(distinct, frames_with_sources(ctx, distinct), strict=True))

    def replaced(frames: list[Frame]) -> list[Frame]:
        return [sourced[frame] for frame in frames]

    return [
        structs.replace(
            crash,
            frames=replaced(crash.frames),
            causes=[structs.replace(cause, frames=replaced(cause.frames)) for cause in crash.causes],
        )
        for crash in crashes
    ]


def retrace_saved_crashes(ctx: Context, crashes: list[Crash], given: str | None) -> tuple[list[Crash], list[str]]:
    """The crashes of a file or a paste with their original names, and notes on which mapping gave them."""
    from droidloop.runtime.installed_mapping import retrace_with
    from droidloop.runtime.saved_mapping import SavedMappings

    mappings = SavedMappings(ctx, given, [frame for crash in crashes for frame in crash.all_frames])
    paths = (mappings.choose(crash.all_frames, crash.version_code) for crash in crashes)
    retraced = [retrace_with(path, crash) if path else crash for crash, path in zip(crashes, paths, strict=True)]
    return retraced, mappings.notes


def frames_with_sources(ctx: Context, frames: list[Frame]) -> list[Frame]:
    project = ctx.workspace.project_or_none
    if project is None:
        return frames
    from droidloop.project.source.frames import locate_frames

    places = locate_frames(project, [(frame.class_name or "", frame.file, frame.line) for frame in frames])
    return [
        structs.replace(frame, source=f"{place.path}:{place.line}", source_text=place.text) if place else frame
        for frame, place in zip(frames, places, strict=True)
    ]
