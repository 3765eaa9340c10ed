"""Several operations in one call."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from msgspec import Meta, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Record, Reply, Result
from droidloop.formats.screen.changes import title_of
from droidloop.operations.input.text import Typed
from droidloop.runtime.observer import Observation
from droidloop.runtime.operation import Context, DeviceOperation, Operation
from droidloop.runtime.steps import Step, checked_step

_MAX_STEPS = 20


class StepResult(Record):
    name: str
    ok: bool
    data: Result | None


class BatchResult(Result):
    steps: list[StepResult]
    completed: int

    def describe(self, reply: Reply) -> None:
        results = [step.data for step in self.steps]
        screens = [index for index, result in enumerate(results) if isinstance(result, Observation) and result.screen]
        for index, (step, result) in enumerate(zip(self.steps, results, strict=True)):
            if isinstance(result, Observation):
                # A later step shows the whole screen, so this one's is out of date.
                outdated = bool(screens) and index < screens[-1]
                result = _in_brief(result) if outdated else result
                result = structs.replace(result, summary=f"{index + 1}. {result.summary or step.name}")
            else:
                reply.line(f"{index + 1}. {step.name}")
            if result:
                result.describe(reply)

    def illustrate(self, reply: Reply) -> None:
        for step in self.steps:
            if step.data:
                step.data.illustrate(reply)


def _in_brief(result: Observation) -> Observation:
    """For a step whose screen was later replaced, keep only the new texts and the step's own element."""
    if result.screen:
        title = title_of(result.screen)
        return structs.replace(result, screen=[f"new screen {title}" if title.startswith('"') else "new screen"])
    # Typing has read its field back, and its summary says so.
    own = None if isinstance(result, Typed) else getattr(result, "ref", None)
    return structs.replace(
        result, changes=[line for line in result.changes or [] if line.startswith(('+ "', f"~ {own} "))]
    )


class Batch(DeviceOperation[BatchResult], kw_only=True):
    """Run up to 20 operations in one call, stopping at the first failure.

    All steps are checked before the first one runs. A batch refuses another batch, and any step that installs or
    wipes, since those deserve their own approval. In the text, a screen that a later step replaces is cut to its title.
    """

    # Each step keeps its own limit.
    allowed_seconds = 3600

    actions: Annotated[list[Step], Meta(min_length=1, max_length=_MAX_STEPS)]

    def run(self, ctx: Context) -> BatchResult:
        operations = [self._checked(ctx, number, step) for number, step in enumerate(self.actions, 1)]
        done: list[StepResult] = []
        for number, (step, operation) in enumerate(zip(self.actions, operations, strict=True), 1):
            ctx.progress(f"step {number} of {len(operations)}: {step.name}")
            with _naming(number, step, done):
                done.append(StepResult(step.name, True, ctx.call(operation)))
        return BatchResult(done, len(done))

    def _checked(self, ctx: Context, number: int, step: Step) -> Operation[Result]:
        with _naming(number, step, None):
            if step.name == self.operation_name():
                raise AndroidError(Code.INVALID_INPUT, "A batch cannot hold a batch.", "List its steps instead.")
            return checked_step(ctx, step, "A batch")


@contextmanager
def _naming(number: int, step: Step, done: list[StepResult] | None) -> Iterator[None]:
    """Give a step's error the step's number, and the results so far. `done` is None while nothing has run."""
    try:
        yield
    except AndroidError as error:
        outcome = "failed" if done is not None else "was refused, and no step ran"
        error.message = f"Step {number} ({step.name[:60]}) {outcome}: {error.message}"
        error.facts["failed_step"] = number
        if done is not None:
            error.result = BatchResult([*done, StepResult(step.name, False, error.result)], len(done))
            # The steps before it have happened, and would happen again.
            error.retryable = error.retryable and not done
        raise
