"""Turning what was just done on a device into a flow."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Params, matching
from droidloop.core.result import DeviceResult, Reply, counted, quoted
from droidloop.core.settings import Settings
from droidloop.core.store import write_atomically
from droidloop.device import journal
from droidloop.device.ui.session import Session
from droidloop.formats.screen.landmarks import landmarks_of, screen_difference
from droidloop.formats.screen.match import matching_nodes, not_found
from droidloop.formats.screen.view import View
from droidloop.operations.flow.engine.outcome import Failure
from droidloop.operations.flow.run import FlowRun, RunMaestroFlow
from droidloop.project.flows import open_library
from droidloop.runtime.assertion import assertion_step
from droidloop.runtime.operation import Context, Effect, ProjectName, ScreenOperation

# Such a path is legal on every system.
_NewName = Annotated[str, matching(r"\w[\w .-]*(/\w[\w .-]*)*", 200)]
_Targets = Annotated[list[Annotated[str, Meta(min_length=1, max_length=1000)]], Meta(max_length=50)]
_FATAL_CODES = (Code.APP_CRASHED, Code.APP_NOT_RESPONDING)


class SavedFlow(DeviceResult, kw_only=True):
    flow_name: str
    path: str
    steps: int
    starts_clean: bool
    params: list[str]
    """The secrets that a run needs."""
    warnings: list[str]
    yaml: str
    verified: str | None = None
    """What the replay showed."""
    failure: Failure | None = None
    """Where the replay failed."""

    def describe(self, reply: Reply) -> None:
        reply.line(f"saved {counted(self.steps, 'command')} as {quoted(self.path)}")
        if self.failure:
            self.failure.describe(reply)
        if self.verified:
            reply.line(f"verified: {self.verified}")
        if self.params:
            reply.line(f"to run it, pass params or set ANDROID_MCP_SECRET_<name>: {', '.join(self.params)}")
        if not self.starts_clean:
            reply.line("it keeps the app's data, so a step such as signing in will not repeat; else launch with clean")
        reply.lines(f"warning: {each}" for each in self.warnings)
        reply.verbatim(self.yaml, more="read the file")


class SaveFlow(ScreenOperation[SavedFlow], kw_only=True):
    """Save the actions since the app's start as a Maestro flow: a test, or a crash's reproduction.

    `name` is a path under the flows root. Waits become assertions, as does each of `expect`, a label or an `#id` that
    must be on the screen now. Passwords and secrets become `${NAME}` parameters. A flow that exists is replaced only
    with `overwrite`. `verify` runs the saved flow, with `params`, so each step has its effect again; it fails unless
    the flow ends on the present screen, or repeats the crash.
    """

    effect = Effect.DESTROY
    name: _NewName
    expect: Annotated[_Targets, Meta(description="Labels or #ids to assert at the end")] = []
    overwrite: bool = False
    verify: Annotated[bool, Meta(description="Replay it")] = False
    params: Params = {}
    project: ProjectName | None = None

    def __post_init__(self) -> None:
        if self.params and not self.verify:
            raise AndroidError(Code.INVALID_INPUT, "params are for a replay.", "Pass verify: true.")

    def installs_or_wipes(self, ctx: Context) -> bool:
        return self.overwrite or self.verify

    def time_limit(self, settings: Settings) -> float:
        return super().time_limit(settings) + (RunMaestroFlow(name=self.name).timeout if self.verify else 0)

    def run(self, ctx: Context) -> SavedFlow:
        from droidloop.formats.maestro.library import SUFFIXES
        from droidloop.operations.flow.export.commands import write_flow

        library = open_library(ctx.workspace)
        names = [self.name] if self.name.endswith(SUFFIXES) else [self.name + suffix for suffix in SUFFIXES]
        paths = {name: library.under_root(name) for name in names}
        name = next((name for name in names if paths[name].exists()), names[0])
        if paths[name].stem == "config":
            raise AndroidError(Code.INVALID_INPUT, "Maestro keeps its settings under that name.", "Choose another.")
        steps = journal.since_fresh_start(ctx.journal.steps())
        if not steps:
            message = f"There is no launch among this project's last {journal.MAX_STEPS} steps on this device."
            raise AndroidError(Code.NOT_FOUND, message, "Use launch_app or run_app, act, then save.")
        view = Session(ctx.device).read() if self.expect else None
        expectations = [_expectation(view, each) for each in self.expect if view]
        flow = write_flow(steps + expectations, ctx.settings.secrets, ctx.device.typed_passwords)
        self._write(paths[name], flow.text, library.label(paths[name]))
        result = SavedFlow(
            serial=ctx.device.serial,
            flow_name=self.name,
            path=str(paths[name]),
            steps=flow.commands,
            starts_clean=bool(steps[0].arguments.get("clean")),
            params=flow.params,
            warnings=flow.warnings,
            yaml=flow.text,
        )
        if self.verify:
            try:
                run = RunMaestroFlow(name=name, params=flow.credentials | self.params)
                result.verified = _verify(ctx, run, flow.text, steps[0].package)
            except AndroidError as error:
                result.failure = _failure_of(error)
                error.message, error.result = f"The flow is saved, but did not replay. {error.message}", result
                raise
        return result

    def _write(self, path: Path, text: str, label: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.touch(exist_ok=self.overwrite)
        except FileExistsError:
            next_step = "Choose another name, or pass overwrite: true."
            raise AndroidError(Code.INVALID_INPUT, f"{label} exists.", next_step) from None
        write_atomically(path, text.encode())


def _expectation(view: View, target: str) -> journal.Step:
    nodes = [node for node in matching_nodes(view, target) if node.bounds.area]
    if not nodes:
        error = not_found(view, target, quoted(target, 80), {"target": target})
        error.message = f"Nothing was saved, since the flow would fail its own assertion. {error.message}"
        raise error
    return assertion_step(view, nodes[0], target)


def _failure_of(error: AndroidError) -> Failure | None:
    flows = error.result.flows if isinstance(error.result, FlowRun) else []
    return next((flow.failure for flow in flows if flow.failure), None)


def _verify(ctx: Context, run: RunMaestroFlow, text: str, package: str) -> str:
    """Run the flow, and say how it ended like the recording."""
    before = None
    # A frozen app gives no screen.
    with suppress(AndroidError):
        before = landmarks_of(Session(ctx.device).read())
    try:
        with ctx.unrecorded():
            ctx.call(run)
    except AndroidError as error:
        failure = _failure_of(error)
        last_command = max(number for number, line in enumerate(text.split("\n"), 1) if line.startswith("- "))
        ended_badly = before is None or before.package != package
        if ended_badly and failure and failure.code in _FATAL_CODES and failure.line == last_command:
            return f"it repeats the failure: {failure.headline}"
        raise
    difference = screen_difference(before, Session(ctx.device).read()) if before else "the app did not freeze again"
    if difference:
        next_step = "If it depends on the app's data, launch with clean and record it again."
        raise AndroidError(Code.FLOW_FAILED, f"It ended elsewhere: {difference}.", next_step)
    return "it replays to the same screen"
