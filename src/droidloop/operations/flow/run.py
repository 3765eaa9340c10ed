"""Running a flow, or a folder of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import FlowName, Params, Seconds
from droidloop.core.result import DeviceResult, Reply, quoted
from droidloop.core.secrets import Secrets
from droidloop.core.settings import Settings
from droidloop.formats.logs.events import describe_events
from droidloop.operations.flow.engine.outcome import FlowOutcome
from droidloop.project.flows import open_library
from droidloop.runtime.operation import Context, DeviceOperation, Effect, ProjectName

if TYPE_CHECKING:
    from droidloop.operations.flow.engine.plan import Plan

_Tags = Annotated[list[Annotated[str, Meta(max_length=200)]], Meta(max_length=100)]


class FlowRun(DeviceResult, kw_only=True):
    flow_name: str
    success: bool
    exit_code: int
    duration_ms: int
    raw_output_tail: str
    """The last steps, or the end of Maestro's output."""
    params_applied: list[str]
    flows: list[FlowOutcome]
    report_path: str | None = None

    def describe(self, reply: Reply) -> None:
        failures = [flow.failure for flow in self.flows if flow.failure]
        worst_first = sorted(self.flows, key=lambda flow: flow.status != "failed")
        reply.lines((flow.headline for flow in worst_first), more="the report has them all")
        if failures:
            failures[0].describe(reply)
            reply.lines((f"also {failure.headline}" for failure in failures[1:]), more="the report has them all")
        if any(flow.failure and flow.engine == "maestro" for flow in self.flows):
            reply.verbatim(self.raw_output_tail, keep="last")
        describe_events((event for flow in self.flows for event in flow.events), reply)
        reply.lines((f"console {line}" for flow in self.flows for line in flow.console), more="see the JSON")
        reply.lines(f"warning: {each}" for flow in self.flows for each in flow.warnings)
        reply.lines(f"saved {quoted(each)}" for flow in self.flows for each in flow.artifacts)
        if self.report_path:
            reply.line(f"report {quoted(self.report_path)}")


class RunMaestroFlow(DeviceOperation[FlowRun], kw_only=True):
    """Run a Maestro flow, or a folder as a suite with a JUnit report. Most need no Maestro installed.

    `name` is a path under the flows root (`.` is the root itself), or a flow's name. Every flow is checked whole
    before the first step. `params` are the values of `${NAME}`, and appear in no reply. `element_timeout` is how long a
    native step waits for its element. A folder's config.yaml is honoured.
    """

    effect = Effect.DESTROY
    name: FlowName
    params: Params = {}
    include_tags: _Tags = []
    exclude_tags: _Tags = []
    engine: Literal["auto", "native", "maestro"] = "auto"
    element_timeout: Seconds = 17
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 600
    project: ProjectName | None = None

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def check_ahead(self, ctx: Context) -> None:
        with self._planned(ctx) as plan:
            plan.permit(ctx)

    def installs_or_wipes(self, ctx: Context) -> bool:
        with self._planned(ctx) as plan:
            return plan.wipes

    def run(self, ctx: Context) -> FlowRun:
        from droidloop.operations.flow.engine.suite import run_plan
        from droidloop.runtime.flow_driver import SOFT_CODES

        with self._planned(ctx) as plan:
            plan.permit(ctx)
            outcomes, output, report = run_plan(ctx, plan)
        failures = [outcome.failure for outcome in outcomes if outcome.failure]
        result = FlowRun(
            serial=ctx.device.serial,
            flow_name=self.name,
            success=not failures,
            exit_code=1 if failures else 0,
            duration_ms=sum(outcome.duration_ms for outcome in outcomes),
            raw_output_tail=output,
            params_applied=list(self.params),
            flows=outcomes,
            report_path=str(report) if report else None,
        )
        if failures:
            # Any other code says that the run broke down, not that the app failed its test.
            verdicts = (*SOFT_CODES, Code.APP_CRASHED, Code.APP_NOT_RESPONDING)
            code = next((Code(each.code) for each in failures if each.code not in verdicts), Code.FLOW_FAILED)
            tally = f"{len(failures)} of {len(outcomes)} flows failed. First: " if len(outcomes) > 1 else ""
            raise AndroidError(code, tally + failures[0].headline, failures[0].next_step, result=result)
        return result

    @contextmanager
    def _planned(self, ctx: Context) -> Iterator[Plan]:
        """The run's plan. An error from making or following it does not show the parameters."""
        from droidloop.operations.flow.engine.plan import Request, plan_for

        request = Request(
            name=self.name,
            params=self.params,
            include_tags=self.include_tags,
            exclude_tags=self.exclude_tags,
            engine=self.engine,
            element_timeout=self.element_timeout,
            serial=self.serial,
        )
        try:
            yield plan_for(ctx, open_library(ctx.workspace), request)
        except AndroidError as error:
            hide = Secrets(self.params.values()).hide
            error.message, error.next_step, error.facts = hide(error.message), hide(error.next_step), hide(error.facts)
            raise
