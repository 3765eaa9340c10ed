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
from droidloop.formats.maestro.walk import ScopedCommand
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.formats.screen.match import near_misses
from droidloop.operations.flow.engine.driver import SOFT_CODES, FlowDriver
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
        self._driver = FlowDriver(ctx, element_timeout)
        self._last: Command | None = None
        self.steps = Steps(self._driver, params)
        self.count = 0
        self.trace: deque[str] = deque(maxlen=_TRACE_LINES)

    def run(self, flow: Flow, scope: Scope, commands: list[ScopedCommand]) -> Failure | None:
        for event in self._driver.begin(set(filter(is_package, {scoped.app_id for scoped in commands}))):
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
                self._driver.check_apps()
                if (reading := self._driver.session.last) and reading.dump.unresponsive:
                    self._driver.session.read()
            except AndroidError as error:
                raise _StepFailed(error, self._last) from None

    def _commands(self, listed: list[Command], flow: Flow, scope: Scope) -> None:
        for command in listed:
            try:
                self._command(ScopedCommand(command, flow, scope))
            except _StepFailed as failed:
                if not (command.options.optional and failed.error.code in SOFT_CODES):
                    if failed.command is not command and command.subflow:
                        failed.callers.append(command.where)
                    raise
                self.steps.warn(f"{failed.command.where}: optional, and failed: {failed.error.message}")

    def _command(self, scoped: ScopedCommand) -> None:
        command = scoped.command
        self.trace.append(f"{command.where} {command.summary}")
        self._ctx.progress(f"{command.where} {command.name}")
        try:
            self._ctx.deadline.check()
            match command.options:
                case commands.RunFlow() as block:
                    if self._holds(block.when, scoped.scope):
                        self._subflow(block, scoped)
                case commands.Retry() as block:
                    self._retry(block, scoped)
                case commands.Repeat() as block:
                    self._repeat(block, scoped)
                case _:
                    self.count += 1
                    self._last = command
                    self.steps.perform(scoped)
        except FlowError as error:
            raise _StepFailed(AndroidError(Code.FLOW_FAILED, error.message), command) from None
        except AndroidError as error:
            if error.code is Code.CANCELLED:
                raise
            raise _StepFailed(self._driver.explain(error), command) from None

    def _subflow(self, block: commands.Subflow, scoped: ScopedCommand) -> None:
        scope = scoped.scope.with_env(block.env)
        if scoped.command.subflow:
            self._flow(scoped.command.subflow, scope)
        self._commands(block.commands or [], scoped.flow, scope)

    def _retry(self, block: commands.Retry, scoped: ScopedCommand) -> None:
        for _ in range(min(int(values.number(scoped.scope.expand(block.max_retries))), _MAX_RETRIES)):
            try:
                self._subflow(block, scoped)
                return
            except _StepFailed as failed:
                if failed.error.code not in SOFT_CODES:
                    raise
                self.steps.warn(f"{failed.command.where}: retried after: {failed.error.message}")
        self._subflow(block, scoped)

    def _repeat(self, block: commands.Repeat, scoped: ScopedCommand) -> None:
        for _ in count() if block.times is None else range(int(values.number(scoped.scope.expand(block.times)))):
            self._ctx.deadline.check()
            if not self._holds(block.condition, scoped.scope):
                return
            self._commands(block.commands, scoped.flow, scoped.scope)

    def _holds(self, condition: commands.Condition | None, scope: Scope) -> bool:
        if condition is None:
            return True
        driver, condition = self._driver, scope.fill(condition)
        if condition.platform and values.choice(condition.platform, values.PLATFORMS) != "Android":
            return False
        if condition.true is not None and not values.is_true(condition.true):
            return False
        visible, hidden = condition.visible, condition.not_visible
        if visible and not driver.wait(lambda: driver.shows(visible), driver.short_timeout, since_action=True):
            return False
        return not hidden or bool(
            driver.wait(lambda: not driver.shows(hidden), driver.short_timeout, since_action=True)
        )

    def _evidence(self, failed: _StepFailed) -> Failure:
        if failed.failure:
            return failed.failure
        error, command, driver = failed.error, failed.command, self._driver
        failure = failed.failure = Failure(
            message=error.message,
            code=error.code,
            file=command.file,
            line=command.line,
            command=command.summary,
            next_step=error.next_step,
            events=driver.events,
        )
        # The device may be gone, or the time up, and the failure itself still has to be told.
        with suppress(AndroidError, OSError):
            failure.screenshot = self._ctx.call(TakeScreenshot(path_only=True)).saved_path
        if driver.session.last:
            failure.screen = driver.last_view.lines()
            failure.near_misses = near_misses(driver.last_view, str(error.facts.get("sought", "")).replace(".*", ""))
        return failure
