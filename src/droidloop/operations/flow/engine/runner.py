"""The native engine's control flow: hooks, subflows, loops, retries, conditions, and the evidence of a failure."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from itertools import count

from droidloop.core.errors import AndroidError, Code
from droidloop.device import journal
from droidloop.formats.maestro import commands, values
from droidloop.formats.maestro.commands import Command, Flow
from droidloop.formats.maestro.variables import Scope
from droidloop.formats.maestro.walk import Place
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.formats.screen.match import near_misses
from droidloop.operations.flow.engine.driver import SOFT_CODES, Stage
from droidloop.operations.flow.engine.needs import is_package
from droidloop.operations.flow.engine.outcome import Failure
from droidloop.operations.flow.engine.steps import Steps
from droidloop.operations.screen.screenshot import TakeScreenshot
from droidloop.runtime.operation import Context

_TRACE_LINES = 30
_MAX_RETRIES = 3


class _StepFailed(Exception):
    def __init__(self, error: AndroidError, command: Command) -> None:
        super().__init__(error.message)
        self.error = error
        self.command = command
        self.callers: list[str] = []
        self.failure: Failure | None = None


class Runner:
    """Runs one flow, once."""

    def __init__(self, ctx: Context, element_timeout: float, params: Mapping[str, str]) -> None:
        self._ctx = ctx
        self._params = params
        self._stage = Stage(ctx, element_timeout)
        self._last: Command | None = None
        self.steps = Steps(self._stage, params)
        self.count = 0
        self.trace: deque[str] = deque(maxlen=_TRACE_LINES)

    def run(self, flow: Flow, scope: Scope, places: list[Place]) -> Failure | None:
        for event in self._stage.begin(set(filter(is_package, {place.app_id for place in places}))):
            self.steps.warn(f"before the flow began: {event.message}")
        try:
            with journal.withholding(self._params):
                self._flow(flow, scope, is_main=True)
        except _StepFailed as failed:
            failure = self._evidence(failed)
            failure.called_from = failed.callers
            return failure
        finally:
            self.steps.finish()
        return None

    def _flow(self, flow: Flow, scope: Scope, *, is_main: bool = False) -> None:
        scope = scope.with_env(flow.header.env)
        try:
            self._commands(flow.header.on_flow_start + flow.commands, flow, scope)
            if is_main:
                self._check_end()
        except _StepFailed as failed:
            if flow.header.on_flow_complete:
                # The hook may well leave the screen that shows what went wrong.
                self._evidence(failed)
                try:
                    self._commands(flow.header.on_flow_complete, flow, scope)
                except _StepFailed as second:
                    self.steps.warn(f"{second.command.where}: onFlowComplete failed too: {second.error.message}")
            raise
        self._commands(flow.header.on_flow_complete, flow, scope)

    def _check_end(self) -> None:
        """A crash or a freeze that came late must not leave a pass behind."""
        if self._last:
            try:
                self._stage.check_apps()
                if (reading := self._stage.session.last) and reading.dump.unresponsive:
                    self._stage.session.read()
            except AndroidError as error:
                raise _StepFailed(error, self._last) from None

    def _commands(self, listed: list[Command], flow: Flow, scope: Scope) -> None:
        for command in listed:
            try:
                self._command(Place(command, flow, scope))
            except _StepFailed as failed:
                if not (command.options.optional and failed.error.code in SOFT_CODES):
                    if failed.command is not command and command.subflow:
                        failed.callers.append(command.where)
                    raise
                self.steps.warn(f"{failed.command.where}: optional, and failed: {failed.error.message}")

    def _command(self, place: Place) -> None:
        command = place.command
        self.trace.append(f"{command.where} {command.summary}")
        self._ctx.progress(f"{command.where} {command.name}")
        try:
            self._ctx.deadline.check()
            match command.options:
                case commands.RunFlow() as block:
                    if self._holds(block.when, place.scope):
                        self._subflow(block, place)
                case commands.Retry() as block:
                    self._retry(block, place)
                case commands.Repeat() as block:
                    self._repeat(block, place)
                case _:
                    self.count += 1
                    self._last = command
                    self.steps.perform(place)
        except FlowError as error:
            raise _StepFailed(AndroidError(Code.FLOW_FAILED, error.message), command) from None
        except AndroidError as error:
            if error.code is Code.CANCELLED:
                raise
            raise _StepFailed(self._stage.explain(error), command) from None

    def _subflow(self, block: commands.Subflow, place: Place) -> None:
        scope = place.scope.with_env(block.env)
        if place.command.subflow:
            self._flow(place.command.subflow, scope)
        self._commands(block.commands or [], place.flow, scope)

    def _retry(self, block: commands.Retry, place: Place) -> None:
        for _ in range(min(int(values.number(place.scope.expand(block.max_retries))), _MAX_RETRIES)):
            try:
                self._subflow(block, place)
                return
            except _StepFailed as failed:
                if failed.error.code not in SOFT_CODES:
                    raise
                self.steps.warn(f"{failed.command.where}: retried after: {failed.error.message}")
        self._subflow(block, place)

    def _repeat(self, block: commands.Repeat, place: Place) -> None:
        for _ in count() if block.times is None else range(int(values.number(place.scope.expand(block.times)))):
            self._ctx.deadline.check()
            if not self._holds(block.condition, place.scope):
                return
            self._commands(block.commands, place.flow, place.scope)

    def _holds(self, condition: commands.Condition | None, scope: Scope) -> bool:
        if condition is None:
            return True
        stage, condition = self._stage, scope.fill(condition)
        if condition.platform and values.choice(condition.platform, values.PLATFORMS) != "Android":
            return False
        if condition.true is not None and not values.is_true(condition.true):
            return False
        visible, hidden = condition.visible, condition.not_visible
        if visible and not stage.wait(lambda: stage.shows(visible), stage.short_timeout, since_action=True):
            return False
        return not hidden or bool(stage.wait(lambda: not stage.shows(hidden), stage.short_timeout, since_action=True))

    def _evidence(self, failed: _StepFailed) -> Failure:
        if failed.failure:
            return failed.failure
        error, command, stage = failed.error, failed.command, self._stage
        failure = failed.failure = Failure(
            message=error.message,
            code=error.code,
            file=command.file,
            line=command.line,
            command=command.summary,
            next_step=error.next_step,
            events=stage.events,
        )
        # The device may be gone, or the time up, and the failure itself still has to be told.
        with suppress(AndroidError, OSError):
            failure.screenshot = self._ctx.call(TakeScreenshot(path_only=True)).saved_path
        if stage.session.last:
            failure.screen = stage.last_view.lines()
            failure.near_misses = near_misses(stage.last_view, str(error.facts.get("sought", "")).replace(".*", ""))
        return failure
