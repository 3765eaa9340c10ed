"""What render_preview returns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from droidloop.core.result import DeviceResult, Record, Reply, counted, quoted
from droidloop.formats.logs.events import Event, describe_events


class RenderedPreview(Record, kw_only=True):
    function: str
    source: str
    """`path:line` in the project."""
    name: str | None = None
    """From the annotation."""
    settings: list[str] = []
    value_index: int | None = None
    """Which value of its parameter provider, from 0."""
    path: str | None = None
    """The PNG. Absent if the preview failed or has no size."""
    size_dp: list[int] | None = None
    screen: list[str] = []
    not_applied: list[str] = []
    notes: list[str] = []
    error: str | None = None

    @property
    def title(self) -> str:
        name = [quoted(self.name, 60)] if self.name else []
        value = [] if self.value_index is None else [f"value {self.value_index}"]
        facts = ", ".join([*self.settings, *value])
        function = self.function if self.function.isidentifier() else quoted(self.function, 120)
        return " ".join([function, *name, *([f"({facts})"] if facts else [])])

    def heading(self) -> Iterator[str]:
        if self.error:
            yield f"{self.title} failed: {self.error}"
        elif self.path and self.size_dp:
            yield f"{self.title}: {self.size_dp[0]}x{self.size_dp[1]} dp, {quoted(Path(self.path).name)}"
        else:
            yield f"{self.title}: it has no size, so there is no picture"
        if self.not_applied:
            yield f"  not applied: {', '.join(self.not_applied)}"
        yield from (f"  {note}" for note in self.notes)


class RenderedPreviews(DeviceResult, kw_only=True):
    package: str
    previews: list[RenderedPreview]
    contact_sheet: str | None = None
    build_ms: int | None = None
    """Absent when the device already had a current build."""
    events: list[Event] = []
    notes: list[str] = []

    @property
    def paths(self) -> list[str]:
        return [preview.path for preview in self.previews if preview.path]

    def describe(self, reply: Reply) -> None:
        built = "" if self.build_ms is None else f"built in {self.build_ms / 1000:.1f} s, "
        folder = f" in {quoted(str(Path(self.paths[0]).parent))}" if self.paths else ""
        sheet = f"; contact sheet {quoted(Path(self.contact_sheet).name)}" if self.contact_sheet else ""
        reply.line(f"{built}{counted(len(self.paths), 'picture')}{folder}{sheet}")
        describe_events((event for event in self.events if event.crash), reply)
        last: list[str] = []
        for preview in self.previews:
            for line in preview.heading():
                reply.line(line)
            lines = ["the same text"] if len(last) > 1 and preview.screen == last else preview.screen
            reply.lines((f"  {line}" for line in lines), more="render fewer previews")
            last = preview.screen
        describe_events((event for event in self.events if not event.crash), reply)
        for note in self.notes:
            reply.line(note)

    def illustrate(self, reply: Reply) -> None:
        from droidloop.formats.screen.picture import show

        for path in [self.contact_sheet] if self.contact_sheet else self.paths:
            # The text still names a file that has been removed meanwhile.
            with suppress(OSError):
                show(reply, Path(path).read_bytes())
