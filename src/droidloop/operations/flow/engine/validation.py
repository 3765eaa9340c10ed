"""Checking flows without a device: their errors, their engine, and whether their scripts need permission."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import counted, quoted
from droidloop.core.settings import Settings
from droidloop.formats.maestro.commands import Flow, Query
from droidloop.formats.maestro.library import Library, with_subflows
from droidloop.formats.maestro.random_text import unknown_fakes
from droidloop.formats.maestro.suite import Suite
from droidloop.formats.maestro.variables import Scope, expressions
from droidloop.formats.maestro.walk import ScopedCommand, parts_of, walk_commands
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.operations.flow.engine.outcome import Validation
from droidloop.operations.flow.engine.steps.table import runs_natively

# This only lets a flow be refused before its first step. Each request is checked again when it is made.
_HTTP_CALL = re.compile(r"(?<![\w.])http\s*\.\s*(?:get|post|put|delete|request)\s*\(")
# QuickJS has no locale data, and would format dates and numbers otherwise than Maestro.
_LOCALE_USE = re.compile(r"\bIntl(?=\.\w)|\btoLocale(?:Date|Time)?String(?=\s*\()")


class Requirements(Struct):
    """Places in a flow, each as `file:line: what`."""

    maestro: list[str]
    script_permission: list[str]


def requirements_of(flow: Flow, reachable: list[ScopedCommand], *, force_maestro: bool = False) -> Requirements:
    maestro = ['engine "maestro"'] if force_maestro else []
    permission: list[str] = []
    for each in dict.fromkeys([flow, *(scoped.flow for scoped in reachable)]):
        if each.header.url:
            maestro.append(f"{each.file}:1: url")
    for command in dict.fromkeys(scoped.command for scoped in reachable):
        if not runs_natively(command.name):
            maestro.append(f"{command.where}: {command.name}")
        if any(isinstance(part, Query) and part.css for part in parts_of(command.options)):
            maestro.append(f"{command.where}: css")
        if command.name == "runScript":
            permission.append(f"{command.where}: runScript")
    for where, source in _scripts(flow, reachable):
        maestro += (f"{where}: {name}" for name in (*unknown_fakes(source), *_LOCALE_USE.findall(source)))
        if _HTTP_CALL.search(source):
            permission.append(f"{where}: http")
    if maestro:
        # Maestro gives `http` to every expression, and evaluates some even in blocks that it skips.
        permission = [place for each in with_subflows([flow]) for place in each.scripts]
    return Requirements(list(dict.fromkeys(maestro)), list(dict.fromkeys(permission)))


def _scripts(flow: Flow, reachable: list[ScopedCommand]) -> Iterator[tuple[str, str]]:
    """Each script that the flow can run, with its place."""
    commands = dict.fromkeys(scoped.command for scoped in reachable)
    flows = dict.fromkeys([flow, *(scoped.flow for scoped in reachable)])
    holders: list[tuple[str, object]] = [(f"{each.file}:1", each.header) for each in flows]
    holders += ((command.where, command.options) for command in commands)
    for where, holder in holders:
        for part in parts_of(holder):
            if isinstance(part, str):
                yield from ((where, source) for source in expressions(part))
    files = {command.script.source: command.where for command in commands if command.script}
    yield from ((where, source) for source, where in files.items())


def validate(name: str, library: Library, suite: Suite, settings: Settings) -> Validation:
    """Raises if there are errors. A flow that only lacks the permission to run scripts is valid."""
    errors = library.findings.errors
    required: list[Requirements] = []
    try:
        required = [requirements_of(flow, walk_commands(flow, Scope({}))) for flow in suite.flows]
    except FlowError as error:
        errors.append(error.message)
    for_maestro = list(dict.fromkeys(place for each in required for place in each.maestro))
    scripts = list(dict.fromkeys(place for each in required for place in each.script_permission))
    refused = [] if settings.allow_flow_scripts else scripts
    result = Validation(
        flow_name=name,
        valid=not errors,
        errors=errors,
        warnings=library.findings.warnings + [f"{place} needs ANDROID_MCP_ALLOW_FLOW_SCRIPTS" for place in refused],
        has_run_script=any(flow.scripts for flow in with_subflows(suite.flows)),
        engine="maestro" if for_maestro else "native",
        needs_maestro=for_maestro,
        needs_script_permission=scripts,
        flows=[flow.file for flow in suite.flows],
    )
    if errors:
        message = f"{quoted(name, 200)} has {counted(len(errors), 'error')}."
        raise AndroidError(Code.INVALID_FLOW, message, "Correct the lines named.", result=result)
    return result
