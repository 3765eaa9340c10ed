"""Leads from stack frames to the project's sources."""

from __future__ import annotations

from msgspec import structs

from droidloop.logs.stack import Frame
from droidloop.operation import Context
from droidloop.project.sources import locate_frames


def locate(ctx: Context, frames: list[Frame]) -> list[Frame]:
    """The same frames, with `path:line` and the source line on each that is in the project."""
    project = ctx.workspace.project_or_none
    if project is None:
        return frames
    places = locate_frames(project, [(frame.class_name or "", frame.file, frame.line) for frame in frames])
    return [
        structs.replace(frame, source=f"{place.path}:{place.line}", source_text=place.text) if place else frame
        for frame, place in zip(frames, places, strict=True)
    ]
