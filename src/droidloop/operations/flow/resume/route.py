"""Getting back to the screen that the user was on, after a rebuild."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Record, Reply, counted, quoted
from droidloop.core.secrets import Secrets
from droidloop.core.store import short_hash
from droidloop.device import journal
from droidloop.device.journal import Step
from droidloop.device.ui.session import Session
from droidloop.formats.logs.events import Event, describe_events
from droidloop.formats.screen.changes import compare, title_of
from droidloop.runtime.operation import Context

_AS_ASKED = "as asked"


class PlannedStep(Struct):
    step: Step
    summary: str
    parameter: str | None


class ResumePlan(Struct):
    package: str
    steps: list[PlannedStep]
    params: dict[str, str]
    stop_at: int | None
    """The position of the step that the caller does not want replayed."""
    screen_before: list[str] | None


class _Route(Struct):
    steps: list[Step]
    screen: list[str] | None
    """Where they led."""
    journal_hash: str = ""


class Resumed(Record, kw_only=True):
    replayed: list[str]
    """Each with its number, which `stop_before` takes."""
    complete: bool
    skipped: list[str] = []
    """The steps that led to the screen on which the app now starts."""
    stopped_before: str | None = None
    reason: str | None = None
    changes: list[str] | None = None
    """How the screen differs from the last build's. Absent if the replay stopped short, or that screen is unknown."""
    screen: list[str] = []
    events: list[Event] = []

    def describe(self, reply: Reply) -> None:
        if self.skipped:
            reply.line(f"skipped {counted(len(self.skipped), 'step')}, since the app now starts after them")
        reply.line(f"resumed {counted(len(self.replayed), 'step')}" + (":" if self.replayed else ""))
        reply.lines(self.replayed, keep="last")
        if self.reason:
            reply.line(f"stopped at {self.stopped_before}: {self.reason}" if self.stopped_before else self.reason)
        if self.stopped_before and self.reason != _AS_ASKED:
            reply.line("next: carry on from here, or put that right and resume again; clean starts with no data")
        describe_events(self.events, reply)
        if self.changes is None:
            reply.lines(self.screen, more="see inspect_screen")
        else:
            reply.line("against the last build:" if self.changes else "the screen is the same as in the last build")
            reply.lines(self.changes, more="see inspect_screen")


def plan_resume(ctx: Context, package: str, stop_before: int | str | None, params: Mapping[str, str]) -> ResumePlan:
    """Call this before the app is replaced. `stop_before` is a step's number, or the label or `#id` that it touches."""
    route = _route(ctx, package)
    recorded = route.steps
    names = journal.parameter_names(recorded, ctx.settings.secrets)
    steps = [
        PlannedStep(step, f"{number}. {_summary(step, name)}", name)
        for number, (step, name) in enumerate(zip(recorded, names, strict=True), 1)
    ]
    values = {name.upper(): value for name, value in {**ctx.settings.secrets, **params}.items()}
    return ResumePlan(package, steps, values, _position(stop_before, steps), route.screen)


def replay(ctx: Context, plan: ResumePlan) -> Resumed:
    """Call this after the launch. A step that no longer fits ends the replay; a crash is in `events`."""
    from droidloop.operations.flow.resume.replayer import Replayer

    replayer = Replayer(ctx, plan.package)
    result = Resumed(replayed=[], complete=False, reason=None if plan.steps else "no action followed the last launch")
    start = 0
    with suppress(AndroidError):
        start = _starting_point(replayer.driver.view().lines(), plan)
    result.skipped = [planned.summary for planned in plan.steps[:start]]
    for position, planned in list(enumerate(plan.steps))[start:]:
        try:
            if position == plan.stop_at:
                raise AndroidError(Code.FLOW_FAILED, _AS_ASKED)
            ctx.progress(f"resuming step {position + 1} of {len(plan.steps)}")
            # A reinstall keeps the answer to a permission dialog, so it does not come again.
            if not planned.step.answers_permission_dialog:
                replayer.perform(planned.step, _parameter(planned, plan))
                result.replayed.append(planned.summary)
        except AndroidError as error:
            if error.code is Code.CANCELLED:
                raise
            result.stopped_before, result.reason = planned.summary, replayer.driver.explain(error).message
            if position != plan.stop_at:
                _keep_for_another_try(ctx, plan)
            break
    else:
        result.complete = True
    with suppress(AndroidError):
        result.screen = replayer.driver.view().lines()
    if result.complete and plan.screen_before is not None:
        result.changes = compare(plan.screen_before, result.screen)
    result.events = replayer.driver.events
    return Secrets(plan.params.values()).hide(result)


def _route(ctx: Context, package: str) -> _Route:
    steps = journal.read_journal(ctx.device)
    unfinished = ctx.device.state.read("unfinished-resume", _Route)
    if unfinished and unfinished.journal_hash == _hash(package, steps):
        return unfinished
    recorded = journal.since_last_launch(steps, package)
    if recorded and (link := recorded[0].arguments.get("deep_link")):
        recorded[0] = Step(operation="open_deep_link", arguments={"uri": link}, package=package)
    else:
        recorded = recorded[1:]
    # An app that has frozen or crashed leaves nothing to compare with, and can still be resumed.
    with suppress(AndroidError):
        view = Session(ctx.device).read()
        if view.screen.package == package:
            return _Route(recorded, ctx.device.typed_passwords.hide(view.lines()))
    return _Route(recorded, None)


def _keep_for_another_try(ctx: Context, plan: ResumePlan) -> None:
    """The replay's own launch has cut the steps off from the journal's end. They hold until the next action."""
    journal_hash = _hash(plan.package, journal.read_journal(ctx.device))
    route = _Route([planned.step for planned in plan.steps], plan.screen_before, journal_hash)
    ctx.device.state.write("unfinished-resume", route)


def _hash(package: str, steps: list[Step]) -> str:
    return short_hash(repr((package, steps)))


def _starting_point(lines: list[str], plan: ResumePlan) -> int:
    """An app that has kept its data can start further along than it did, as when it is still signed in."""
    titles = [planned.step.screen_title for planned in plan.steps] + [title_of(plan.screen_before or [""])]
    title = title_of(lines)
    opens_a_link = bool(plan.steps) and plan.steps[0].step.operation == "open_deep_link"
    start = titles.index(title) if title in titles and title.startswith('"') and titles[0] and not opens_a_link else 0
    return start if plan.stop_at is None else min(start, plan.stop_at)


def _parameter(planned: PlannedStep, plan: ResumePlan) -> str | None:
    if planned.parameter is None:
        return None
    if planned.parameter not in plan.params:
        raise AndroidError(Code.INVALID_INPUT, f"its text was not recorded; pass {planned.parameter} in params")
    return plan.params[planned.parameter]


def _position(stop_before: int | str | None, steps: list[PlannedStep]) -> int | None:
    """A stop that names no step is refused: going on could repeat the very step that it was meant to spare."""
    if stop_before is None:
        return None
    wanted = str(stop_before).strip().casefold()
    for position, planned in enumerate(steps):
        element = planned.step.element
        names = (element.text, element.label, f"#{element.id}") if element else ()
        if wanted in (str(position + 1), *(name.strip().casefold() for name in names if name)):
            return position
    listed = "; ".join(planned.summary for planned in steps[-30:]) or "none"
    message = f"stop_before {quoted(str(stop_before), 80)} names no step."
    raise AndroidError(Code.INVALID_INPUT, message, f"Give a step's number or label. The steps: {listed}.")


def _summary(step: Step, parameter: str | None) -> str:
    element, arguments = step.element, step.arguments
    words = [step.operation]
    if element and element.has_name:
        words.append(quoted(element.text or element.label or f"#{element.id}", 60))
    elif arguments.get("x") is not None:
        words.append(f"{arguments['x']},{arguments['y']}")
    details = (arguments.get(key) for key in ("text", "key", "until", "uri", "orientation"))
    words += [f"${{{parameter}}}"] if parameter else [quoted(each, 60) for each in details if each]
    return " ".join(words + ([arguments["direction"]] if "direction" in arguments and "until" not in arguments else []))
