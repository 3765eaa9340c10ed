"""A flow as a whole, before it runs: each command that it could reach, with the variables in force there."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from msgspec import Struct, structs

from droidloop.formats.maestro.commands import AppCommand, Command, Flow, Repeat, RunFlow, RunScript, Subflow
from droidloop.formats.maestro.parse import check_expanded
from droidloop.formats.maestro.variables import Scope
from droidloop.formats.maestro.yaml_tree import FlowError

MAX_REACHED = 100_000
MAX_NESTING = 50


class ScopedCommand(Struct):
    """A command in its file and its scope."""

    command: Command
    flow: Flow
    scope: Scope

    @property
    def app_id(self) -> str:
        options = self.command.options
        own = options.app_id if isinstance(options, AppCommand) else None
        return self.scope.expand(self.flow.app_id if own is None else own)


def walk_commands(flow: Flow, scope: Scope) -> list[ScopedCommand]:
    """Leaves out blocks for other platforms, and takes all other conditions to hold. Errors name their line."""
    places: list[ScopedCommand] = []
    cost = 0
    pending = [_places_of(flow, scope)]
    where = f"{flow.file}:1"
    try:
        while pending:
            if not (place := next(pending[-1], None)):
                pending.pop()
                continue
            command, where = place.command, place.command.where
            cost += 1
            if not is_for_another_platform(command):
                places.append(place)
                check_expanded(command.options, place.scope)
                if isinstance(command.options, Subflow | Repeat):
                    cost += len(place.scope.values) // 10
                    pending.append(_places_inside(place, command.options))
            if cost > MAX_REACHED or len(pending) > MAX_NESTING:
                raise FlowError(f"The flow unfolds past {MAX_REACHED:,} commands or {MAX_NESTING} levels.")
    except FlowError as error:
        raise FlowError(f"{where}: {error.message}") from None
    return places


def is_for_another_platform(command: Command) -> bool:
    match command.options:
        case RunFlow(when=condition) | RunScript(when=condition) | Repeat(condition=condition) if condition:
            return (condition.platform or "").replace("_", "").lower() in ("ios", "web")
    return False


def parts_of(value: object) -> Iterator[object]:
    """A command's options and all that they hold, at any depth, except nested commands."""
    if isinstance(value, Command):
        return
    yield value
    if isinstance(value, Struct):
        value = list(structs.astuple(value))
    elif isinstance(value, dict):
        value = [*value, *value.values()]
    for each in value if isinstance(value, list) else ():
        yield from parts_of(each)


def _places_of(flow: Flow, scope: Scope) -> Iterator[ScopedCommand]:
    scope = scope.with_env(flow.header.env)
    for command in chain(flow.header.on_flow_start, flow.commands, flow.header.on_flow_complete):
        yield ScopedCommand(command, flow, scope)


def _places_inside(place: ScopedCommand, block: Subflow | Repeat) -> Iterator[ScopedCommand]:
    scope = place.scope.with_env(block.env) if isinstance(block, Subflow) else place.scope
    if place.command.subflow:
        yield from _places_of(place.command.subflow, scope)
    for command in block.commands or ():
        yield ScopedCommand(command, place.flow, scope)
