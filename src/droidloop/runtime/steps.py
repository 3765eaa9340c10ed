"""An operation given as an argument of another: a step of a batch, or the action of watch_code."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Result
from droidloop.runtime.operation import Context, Operation


class Step(Struct, forbid_unknown_fields=True):
    name: str
    input: dict[str, Any] = {}


def checked_step(ctx: Context, step: Step, caller: str) -> Operation[Result]:
    """The step's operation, unless it would be refused before it acts. `caller` begins a sentence."""
    operation = ctx.runner.build(step.name, step.input)
    step_ctx = ctx.child(operation)
    if operation.installs_or_wipes(step_ctx):
        raise AndroidError(Code.PERMISSION_DENIED, f"{caller} does not install or wipe.", "Make that call alone.")
    operation.check_ahead(step_ctx)
    return operation
