"""A run from its check to its report: which flows, on which engine, with which permissions."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct, structs

from droidloop.errors import AndroidError, Code
from droidloop.flows.commands import Flow
from droidloop.flows.library import Library, with_subflows
from droidloop.flows.report import Case, junit_report
from droidloop.flows.suite import load_suite
from droidloop.flows.survey import Place, survey
from droidloop.flows.variables import Scope, has_script
from droidloop.flows.yaml_tree import FlowError
from droidloop.operation import Context, FlowScripts, Need, OwnApp
from droidloop.operations.flow.files import validate
from droidloop.operations.flow.needs import maestro_needs_of, needs_of, wipes
from droidloop.operations.flow.outcome import Failure, FlowOutcome
from droidloop.operations.flow.root import open_library
from droidloop.operations.flow.runner import Runner
from droidloop.result import Reply, quoted
from droidloop.secrets import Secrets
from droidloop.settings import Settings


class Request(Protocol):
    name: str
    params: dict[str, str]
    include_tags: list[str]
    exclude_tags: list[str]
    engine: Literal["auto", "native", "maestro"]
    element_timeout: float


class Entry(Struct):
    flow: Flow
    params: dict[str, str]
    """The caller's, and the secrets that the flow names."""
    variables: dict[str, str]
    places: list[Place]
    scripts: list[str]
    for_maestro: str | None
    """Why it goes to Maestro."""


class Plan(Struct):
    request: Request
    library: Library
    entries: list[Entry]
    is_suite: bool
    chained: int
    maestro: Path | None = None

    @property
    def wipes(self) -> bool:
        return any(wipes(place) for entry in self.entries for place in entry.places)

    def permit(self, ctx: Context) -> None:
        needs = [need for entry in self.entries for need in needs_of(entry.places)]
        scripts = [place for entry in self.entries for place in entry.scripts]
        ctx.permit(*map(FlowScripts, scripts[:1]))
        for_maestro = [entry for entry in self.entries if entry.for_maestro]
        if for_maestro and self.request.engine == "native":
            message = f"Only Maestro can run {for_maestro[0].for_maestro}."
            raise AndroidError(Code.UNSUPPORTED, message, "Leave engine out, or take that out of the flow.")
        ctx.permit(*_distinct(needs))
        if for_maestro:
            self.maestro = _require_maestro(ctx.settings, str(for_maestro[0].for_maestro))
            needs = [need for entry in for_maestro for need in maestro_needs_of(entry.places, self.library)]
            ctx.permit(*_distinct(needs))


def make_plan(ctx: Context, request: Request) -> Plan:
    library = open_library(ctx.workspace)
    path = library.find(request.name)
    suite = load_suite(library, path, request.include_tags, request.exclude_tags)
    validate(request.name, library, suite, ctx.settings)
    entries = [_entry(ctx, flow, request) for flow in suite.flows]
    return Plan(request, library, entries, path.is_dir(), suite.chained)


def _entry(ctx: Context, flow: Flow, request: Request) -> Entry:
    files = list(with_subflows([flow]))
    named = {name for each in files for name in each.variables}
    params = {name: value for name, value in ctx.settings.secrets.items() if name in named} | request.params
    inherited = {name: value for name, value in ctx.settings.environ.items() if name.startswith("MAESTRO_") and value}
    built_in = {"MAESTRO_FILENAME": flow.path.stem, "MAESTRO_SHARD_ID": "1", "MAESTRO_SHARD_INDEX": "0"}
    if "MAESTRO_DEVICE_UDID" in named:
        built_in["MAESTRO_DEVICE_UDID"] = ctx.device.serial
    variables = inherited | params | built_in
    try:
        places = survey(flow, Scope(variables))
    except FlowError as error:
        raise AndroidError(Code.INVALID_FLOW, error.message, "Check params.") from None
    scripts = [place for each in files for place in each.scripts]
    reasons = [place for each in files for place in each.beyond_native]
    if request.engine == "maestro":
        reasons.append('engine "maestro"')
    if reasons:
        # Maestro evaluates the values that it is given too, the file's name among them.
        scripts += [f"the value of {name}" for name, value in variables.items() if has_script(value)]
    return Entry(flow, params, variables, places, scripts, reasons[0] if reasons else None)


def _distinct(needs: list[Need]) -> list[Need]:
    """The first need of each kind for each app, since checking one can cost a call to the device."""
    first: dict[object, Need] = {}
    for need in needs:
        first.setdefault(need.package if isinstance(need, OwnApp) else type(need), need)
    return list(first.values())


def _require_maestro(settings: Settings, reason: str) -> Path:
    from droidloop.project.maestro import find_maestro

    if maestro := find_maestro(settings):
        return maestro
    raise AndroidError(
        Code.MAESTRO_NOT_INSTALLED,
        f"Maestro was not found, and it is needed for {reason}.",
        "Install Maestro, or set ANDROID_MCP_MAESTRO_PATH.",
    )


def run_plan(ctx: Context, plan: Plan) -> tuple[list[FlowOutcome], str, Path | None]:
    """The outcomes, the end of the output, and a suite's report."""
    outcomes: list[FlowOutcome] = []
    output: list[str] = []
    skip_before = 0
    for position, entry in enumerate(plan.entries):
        outcome = FlowOutcome(
            name=entry.flow.name,
            file=entry.flow.file,
            status="skipped",
            engine="maestro" if entry.for_maestro else "native",
            duration_ms=0,
        )
        if position >= skip_before:
            lines = _run_entry(ctx, plan, entry, outcome)
            # The output of the first failure is the one to keep.
            output = output if any(each.failure for each in outcomes) else lines
        if outcome.failure:
            is_over = outcome.failure.code == Code.CONNECTION_LOST or not ctx.deadline.remaining
            skip_before = len(plan.entries) if is_over else plan.chained
        outcomes.append(outcome)
    return outcomes, "\n".join(output), _write_report(ctx, plan, outcomes) if plan.is_suite else None


def _run_entry(ctx: Context, plan: Plan, entry: Entry, outcome: FlowOutcome) -> list[str]:
    start = time.monotonic()
    if plan.maestro and entry.for_maestro:
        output = _run_in_maestro(ctx, plan.maestro, entry, outcome)
    else:
        runner = Runner(ctx, plan.request.element_timeout, entry.params)
        outcome.failure = runner.run(entry.flow, Scope(entry.variables), entry.places)
        outcome.steps, outcome.warnings, outcome.artifacts = runner.count, runner.steps.warnings, runner.steps.artifacts
        output = list(runner.trace)
    outcome.status = "failed" if outcome.failure else "passed"
    outcome.duration_ms = round((time.monotonic() - start) * 1000)
    hide = _hidden_values(entry).hide
    outcome.warnings = hide(outcome.warnings)
    if failure := outcome.failure:
        outcome.failure = structs.replace(
            hide(failure), file=failure.file, screenshot=failure.screenshot, code=failure.code
        )
    return hide(output)


def _hidden_values(entry: Entry) -> Secrets:
    inherited = (value for name, value in entry.variables.items() if name.endswith(("KEY", "TOKEN", "PASSWORD")))
    return Secrets([*entry.params.values(), *inherited])


def _run_in_maestro(ctx: Context, maestro: Path, entry: Entry, outcome: FlowOutcome) -> list[str]:
    from droidloop.device.ui import release_helper
    from droidloop.project.maestro import run_in_maestro

    device = ctx.device
    # Only one tool can hold UiAutomation, and the lock keeps other calls from starting the helper again.
    with device.lock():
        release_helper(device)
        run = run_in_maestro(
            maestro, entry.flow, entry.params, device.serial, ctx.workspace, ctx.deadline, ctx.progress
        )
    outcome.artifacts = list(map(str, run.captures))
    if run.failure is not None:
        message = quoted(_hidden_values(entry).hide(run.failure), 1000)
        outcome.failure = Failure(message=message, code=Code.FLOW_FAILED, file=entry.flow.file)
    elif run.exit_code or not run.reported:
        message = f"Maestro exited with {run.exit_code} and reported no {'failure' if run.reported else 'result'}."
        outcome.failure = Failure(message=message, code=Code.MAESTRO_ERROR, file=entry.flow.file)
    return run.output


def _write_report(ctx: Context, plan: Plan, outcomes: list[FlowOutcome]) -> Path:
    cases = []
    for entry, outcome in zip(plan.entries, outcomes, strict=True):
        case = Case(entry.flow, outcome.duration_ms / 1000, skipped=outcome.status == "skipped")
        if failure := ctx.device.typed_passwords.hide(outcome.failure):
            failure.describe(reply := Reply())
            case.failure = failure.headline
            case.evidence = "\n".join(line for section in reply.sections for line in section.lines)
        cases.append(case)
    path = ctx.workspace.new_artifact("flows", "report.xml")
    path.write_bytes(junit_report(plan.request.name, ctx.device.serial, cases))
    return path
