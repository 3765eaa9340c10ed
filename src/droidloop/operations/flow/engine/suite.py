"""Running a plan: each flow on its engine, then the suite's report."""

from __future__ import annotations

import time
from pathlib import Path

from msgspec import structs

from droidloop.core.errors import Code
from droidloop.core.result import Reply, quoted
from droidloop.device.ui.selection import release_helper
from droidloop.formats.maestro.report import Case, junit_report
from droidloop.operations.flow.engine.outcome import Failure, FlowOutcome
from droidloop.operations.flow.engine.plan import Plan, PlannedFlow
from droidloop.operations.flow.engine.runner import Runner
from droidloop.project.maestro import run_in_maestro
from droidloop.runtime.operation import Context


def run_plan(ctx: Context, plan: Plan) -> tuple[list[FlowOutcome], str, Path | None]:
    """The outcomes, the end of the output, and a suite's report."""
    outcomes: list[FlowOutcome] = []
    output: list[str] = []
    skip_before = 0
    for position, planned in enumerate(plan.flows):
        outcome = FlowOutcome(
            name=planned.flow.name,
            file=planned.flow.file,
            status="skipped",
            engine="maestro" if planned.for_maestro else "native",
            duration_ms=0,
        )
        if position >= skip_before:
            lines = _run_flow(ctx, plan, planned, outcome)
            # The output of the first failure is the one to keep.
            output = output if any(each.failure for each in outcomes) else lines
        if outcome.failure:
            is_over = outcome.failure.code == Code.CONNECTION_LOST or not ctx.deadline.remaining
            skip_before = len(plan.flows) if is_over else plan.chained
        outcomes.append(outcome)
    return outcomes, "\n".join(output), _write_report(ctx, plan, outcomes) if plan.is_suite else None


def _run_flow(ctx: Context, plan: Plan, planned: PlannedFlow, outcome: FlowOutcome) -> list[str]:
    start = time.monotonic()
    if plan.maestro and planned.for_maestro:
        output = _run_in_maestro(ctx, plan.maestro, planned, outcome)
    else:
        runner = Runner(ctx, plan.request.element_timeout, planned.params, planned.hidden)
        outcome.failure = runner.run(planned.flow, planned.variables, planned.commands)
        outcome.steps, outcome.warnings, outcome.artifacts = runner.count, runner.state.warnings, runner.state.artifacts
        outcome.console = list(runner.state.scripts.console)
        outcome.events = runner.events(failed=outcome.failure is not None)
        output = list(runner.trace)
    outcome.status = "failed" if outcome.failure else "passed"
    outcome.duration_ms = round((time.monotonic() - start) * 1000)
    hide = planned.hidden.hide
    outcome.warnings, outcome.console = hide(outcome.warnings), hide(outcome.console)
    outcome.events = hide(outcome.events)
    if failure := outcome.failure:
        outcome.failure = structs.replace(
            hide(failure), file=failure.file, screenshot=failure.screenshot, code=failure.code
        )
    return hide(output)


def _run_in_maestro(ctx: Context, maestro: Path, planned: PlannedFlow, outcome: FlowOutcome) -> list[str]:
    device = ctx.device
    # Only one tool can hold UiAutomation, and the lock keeps other calls from starting the helper again.
    with device.lock():
        release_helper(device)
        run = run_in_maestro(
            maestro, planned.flow, planned.params, device.serial, ctx.workspace, ctx.deadline, ctx.progress
        )
    outcome.artifacts = list(map(str, run.captures))
    if run.failure is not None:
        message = quoted(planned.hidden.hide(run.failure), 1000)
        outcome.failure = Failure(message=message, code=Code.FLOW_FAILED, file=planned.flow.file)
    elif run.exit_code or not run.reported:
        message = f"Maestro exited with {run.exit_code} and reported no {'failure' if run.reported else 'result'}."
        outcome.failure = Failure(message=message, code=Code.MAESTRO_ERROR, file=planned.flow.file)
    return run.output


def _write_report(ctx: Context, plan: Plan, outcomes: list[FlowOutcome]) -> Path:
    cases = []
    for planned, outcome in zip(plan.flows, outcomes, strict=True):
        case = Case(planned.flow, outcome.duration_ms / 1000, skipped=outcome.status == "skipped")
        if failure := ctx.device.typed_passwords.hide(outcome.failure):
            failure.describe(reply := Reply())
            case.failure = failure.headline
            case.evidence = "\n".join(line for section in reply.sections for line in section.lines)
        cases.append(case)
    return ctx.workspace.save_artifact("flows", "report.xml", junit_report(plan.request.name, ctx.device.serial, cases))
