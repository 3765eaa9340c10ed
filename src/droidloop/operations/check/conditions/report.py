"""What check_screen answers."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, get_args

from droidloop.core.result import DeviceResult, Record, Reply, quoted
from droidloop.formats.logs.events import Event, describe_events

# In the order in which they are tried. Process death can cost the most, so it comes last.
Condition = Literal["rotation", "dark", "large_font", "rtl", "small_screen", "process_death"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)


class Finding(Record, kw_only=True):
    condition: Condition
    kind: str
    """What was lost: screen, dialog, text, check, selection, value, scroll or content. Or off_screen, overlap,
    cut_text, unreadable or crash."""
    message: str
    event: Event | None = None
    """The crash or the freeze."""


class Outcome(Record, kw_only=True):
    condition: Condition
    status: Literal["passed", "failed", "no_effect", "not_checked"]
    """With `no_effect` the app ignored the change, so that nothing was put to the test."""
    note: str | None = None


class ScreenCheck(DeviceResult, kw_only=True):
    package: str
    conditions: list[Outcome]
    findings: list[Finding]
    notes: list[str] = []
    events: list[Event] = []
    """Crashes from before the call, and the errors and HTTP calls during it."""
    contact_sheet: str | None = None
    """The path of a PNG."""

    def describe(self, reply: Reply) -> None:
        for outcome in self.conditions:
            findings = [each for each in self.findings if each.condition == outcome.condition]
            reply.lines(f"{each.condition}: {each.message}" for each in findings)
            describe_events((each.event for each in findings if each.event), reply)
            if outcome.note or not findings:
                reply.line(f"{outcome.condition}: {outcome.note or 'ok'}")
        reply.lines(self.notes)
        describe_events(self.events, reply)
        if self.contact_sheet:
            reply.line(f"contact sheet {quoted(self.contact_sheet)}")

    def illustrate(self, reply: Reply) -> None:
        if self.contact_sheet:
            from droidloop.formats.screen.picture import show

            show(reply, Path(self.contact_sheet).read_bytes())
