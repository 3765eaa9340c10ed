"""What explore_app answers."""

from __future__ import annotations

from typing import Literal

from droidloop.core.result import DeviceResult, Record, Reply, counted, quoted
from droidloop.formats.logs.events import Event, describe_events
from droidloop.operations.screen.audit import Finding

Ending = Literal["max_steps", "nothing_left", "timeout", "no_start"]
_ENDINGS: dict[Ending, str] = {
    "max_steps": "the budget is used up",
    "nothing_left": "nothing is left to try",
    "timeout": "the time ran out",
    "no_start": "the app does not start",
}


class FoundCrash(Record, kw_only=True):
    event: Event
    found_at_step: int
    steps: list[str]
    """From the app's start."""
    repeats: bool = False
    """The saved flow was run, and ended in the same failure."""
    flow_name: str | None = None
    path: str | None = None
    note: str | None = None


class ReachedScreen(Record, kw_only=True):
    name: str
    activity: str
    controls: int
    tried: int
    findings: list[Finding] = []
    """audit_screen's, without those that an earlier screen had too."""


class Exploration(DeviceResult, kw_only=True):
    package: str
    seed: int
    steps: int
    ended_by: Ending
    screens: list[ReachedScreen]
    crashes: list[FoundCrash]
    avoided: list[str] = []
    replays: int = 0
    events: list[Event] = []
    """Crashes from before the call, and failures that are the device's limit."""

    def describe(self, reply: Reply) -> None:
        counts = counted(self.steps, "step"), counted(len(self.screens), "screen"), counted(len(self.crashes), "crash")
        reply.line(f"{', '.join(counts)}; {_ENDINGS[self.ended_by]}")
        for crash in self.crashes:
            describe_events([crash.event], reply)
            reply.lines([f"  steps: {', '.join(['start', *crash.steps])}"])
            if crash.flow_name:
                reply.line(f"  flow {quoted(crash.flow_name)} {'repeats it' if crash.repeats else 'is saved'}")
            reply.lines([f"  {crash.note}"] if crash.note else [])
        describe_events(self.events, reply)
        reply.lines([f"avoided: {', '.join(self.avoided[:20])}"] if self.avoided else [])
        reply.lines(line for screen in self.screens for line in _lines(screen))


def _lines(screen: ReachedScreen) -> list[str]:
    findings = [f"  {finding.rule}: {finding}" for finding in screen.findings[:5]]
    more = [f"  {len(screen.findings) - 5} more findings"] if len(screen.findings) > 5 else []
    return [f"screen {quoted(screen.name, 60)}: tried {screen.tried} of {screen.controls}", *findings, *more]
