"""Original names for the stack trace of a minified build."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from droidloop.core.credentials import redact
from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import HostPath
from droidloop.core.result import Reply, Result, counted
from droidloop.formats.logs.saved import saved_text
from droidloop.formats.logs.text import as_printed
from droidloop.formats.retrace.frames import map_id_of
from droidloop.formats.retrace.mapping import is_mapping_of, read_mapping
from droidloop.formats.retrace.trace_text import class_names, retrace_lines, split_trace
from droidloop.runtime.crash_sources import frames_with_sources
from droidloop.runtime.installed_mapping import project_mappings
from droidloop.runtime.operation import Context, Effect, ProjectOperation
from droidloop.runtime.saved_mapping import from_another_build

_MAX_TRACE_BYTES = 2 * 2**20


class Deobfuscated(Result, kw_only=True):
    stacktrace: str
    mapping: str
    mapped_frames: int
    ambiguous_frames: int
    sources: list[str] = []
    """The frames that are in the project, as `path:line` and the line's text."""

    def describe(self, reply: Reply) -> None:
        reply.line(f"{counted(self.mapped_frames, 'frame')} retraced with {self.mapping}")
        if not self.mapped_frames:
            reply.line("the mapping has none of the frames' classes; it may be another build's")
        if self.ambiguous_frames:
            reply.line(f"{counted(self.ambiguous_frames, 'frame')} ambiguous: <OR> starts another reading")
        reply.verbatim(self.stacktrace)
        reply.lines(f"at {source}" for source in self.sources)


class DeobfuscateStacktrace(ProjectOperation[Deobfuscated], kw_only=True):
    """Rewrite an R8 or ProGuard trace with its original names. For its cause and source lines, use get_app_errors.

    The trace may be part of a log or a thread dump. Without `mapping`, the project's is used: the one whose id the
    frames carry, else its only one.
    """

    effect = Effect.READ

    stacktrace: Annotated[str, Meta(min_length=1, max_length=_MAX_TRACE_BYTES)] | None = None
    file: HostPath | None = None
    mapping: Annotated[HostPath, Meta(description="mapping.txt; default: the project's")] | None = None

    def __post_init__(self) -> None:
        if (self.stacktrace is None) == (self.file is None):
            raise AndroidError(Code.INVALID_INPUT, "The trace must be given once.", "Pass stacktrace or file.")

    def run(self, ctx: Context) -> Deobfuscated:

        text = self.stacktrace or saved_text(ctx.workspace.readable(self.file or ""), _MAX_TRACE_BYTES)
        lines = split_trace(as_printed(text).rstrip())
        frames = [line.frame for line in lines if line.frame]
        if not frames:
            raise AndroidError(
                Code.INVALID_INPUT,
                "The text holds no Java stack frame.",
                "Give lines such as `at a.b.c(SourceFile:4)`.",
            )
        path = _choose_mapping(ctx, self.mapping, map_id_of(frames))
        retraced = retrace_lines(read_mapping(path, set(class_names(lines))), lines)
        located = frames_with_sources(ctx, [line.frame for line in retraced.lines if line.frame])
        return Deobfuscated(
            stacktrace=redact("\n".join(map(str, retraced.lines))),
            mapping=str(path),
            mapped_frames=retraced.mapped_frames,
            ambiguous_frames=retraced.ambiguous_frames,
            sources=list(dict.fromkeys(f"{frame.source}  {frame.source_text}" for frame in located if frame.source)),
        )


def _choose_mapping(ctx: Context, given: str | None, map_id: str | None) -> Path:

    project = ctx.workspace.project_or_none
    known = [ctx.workspace.readable(given)] if given else project_mappings(project) if project else []
    if not known:
        raise AndroidError(Code.NOT_FOUND, "No project here has a mapping.", "Pass mapping: that build's mapping.txt.")
    fitting = [path for path in known if not map_id or is_mapping_of(path, map_id) is not False]
    if not fitting:
        raise from_another_build(map_id or "")
    # Variants with one id have the same code.
    if len(fitting) > 1 and not (map_id and is_mapping_of(fitting[0], map_id)):
        raise AndroidError(
            Code.INVALID_INPUT, "The project has several mappings.", f"Pass mapping: {' or '.join(map(str, fitting))}."
        )
    return ctx.workspace.confine(fitting[0])
