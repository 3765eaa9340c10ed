"""The results of checking a flow and of running it, on either engine."""

from __future__ import annotations

from typing import Literal

from droidloop.core.result import Record, Reply, Result, counted, quoted
from droidloop.formats.logs.events import Event, describe_events


class Failure(Record, kw_only=True):
    message: str
    code: str
    """The error code of the step itself."""
    file: str
    line: int | None = None
    command: str | None = None
    next_step: str | None = None
    called_from: list[str] = []
    near_misses: list[str] = []
    screen: list[str] = []
    screenshot: str | None = None
    events: list[Event] = []

    @property
    def headline(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return f"{where}: {self.command}: {self.message}" if self.command else f"{where}: {self.message}"

    def describe(self, reply: Reply) -> None:
        if self.called_from:
            reply.line(f"called from {', '.join(self.called_from)}")
        if self.near_misses:
            reply.line(f"near misses: {'; '.join(self.near_misses)}")
        describe_events(self.events, reply)
        if self.screenshot:
            reply.line(f"screenshot {quoted(self.screenshot)}")
        reply.lines(self.screen, more="see inspect_screen")


class FlowOutcome(Record, kw_only=True):
    name: str
    file: str
    status: Literal["passed", "failed", "skipped"]
    engine: Literal["native", "maestro"]
    duration_ms: int
    steps: int | None = None
    """The commands carried out. Maestro does not report it."""
    failure: Failure | None = None
    events: list[Event] = []
    """The app's error lines and HTTP calls. Those that led up to a failure are in `failure`."""
    warnings: list[str] = []
    artifacts: list[str] = []
    console: list[str] = []
    """The last lines that its scripts logged."""

    @property
    def headline(self) -> str:
        if self.status == "skipped":
            return f"skipped {self.file}"
        work = "in Maestro" if self.steps is None else counted(self.steps, "step")
        return f"{self.status} {self.file} ({work}, {self.duration_ms / 1000:.1f} s)"


class Validation(Result, kw_only=True):
    flow_name: str
    valid: bool
    errors: list[str]
    warnings: list[str]
    has_run_script: bool
    """JavaScript anywhere, not only runScript."""
    engine: Literal["native", "maestro"]
    needs_maestro: list[str] = []
    needs_script_permission: list[str] = []
    """The places that run only with ANDROID_MCP_ALLOW_FLOW_SCRIPTS."""
    flows: list[str] = []
    """The flows that would run, in their order."""

    def describe(self, reply: Reply) -> None:
        if self.valid:
            engine = "natively" if self.engine == "native" else "in Maestro"
            reply.line(f"valid; {counted(len(self.flows), 'flow')} would run {engine}")
        reply.lines(self.errors, more="correct these first")
        reply.lines(f"warning: {each}" for each in self.warnings)
        reply.lines(f"needs Maestro: {each}" for each in self.needs_maestro)
