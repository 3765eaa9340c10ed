"""A run before its first step: which flows, on which engine, with which permissions."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import Literal
from weakref import WeakKeyDictionary

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.secrets import Secrets
from droidloop.core.settings import Settings
from droidloop.device.apps.packages import find_package
from droidloop.device.jvm.servers import is_jvm_serial
from droidloop.formats.maestro.commands import Flow, InputText
from droidloop.formats.maestro.library import Library, with_subflows
from droidloop.formats.maestro.suite import load_suite
from droidloop.formats.maestro.variables import Scope, has_script
from droidloop.formats.maestro.walk import ScopedCommand, walk_commands
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.operations.flow.engine.needs import maestro_needs_of, needs_of, wipes
from droidloop.operations.flow.engine.validation import requirements_of, validate
from droidloop.project.maestro import find_maestro
from droidloop.runtime.operation import Context, FlowScripts, Need, OwnApp

_USUAL_SERVER = re.compile(r"(?:tcp:)?(?:127\.0\.0\.1|localhost|\[?::1\]?):5037")


class Request(Struct, kw_only=True):
    name: str
    params: dict[str, str]
    include_tags: list[str]
    exclude_tags: list[str]
    engine: Literal["auto", "native", "maestro"]
    element_timeout: float
    serial: str | None


class PlannedFlow(Struct):
    flow: Flow
    params: dict[str, str]
    """The caller's, and the secrets that the flow names."""
    variables: dict[str, str]
    commands: list[ScopedCommand]
    scripts: list[str]
    """The places that need the permission to run scripts."""
    for_maestro: str | None
    """Why it goes to Maestro."""

    @property
    def hidden(self) -> Secrets:
        """The values that no reply, report or file name may show."""
        inherited = (value for name, value in self.variables.items() if name.endswith(("KEY", "TOKEN", "PASSWORD")))
        return Secrets([*self.params.values(), *inherited])


class Plan(Struct):
    request: Request
    library: Library
    flows: list[PlannedFlow]
    is_suite: bool
    chained: int
    maestro: Path | None = None

    @property
    def wipes(self) -> bool:
        return any(wipes(scoped) for planned in self.flows for scoped in planned.commands)

    def permit(self, ctx: Context) -> None:
        scripts = [place for planned in self.flows for place in planned.scripts]
        ctx.permit(*map(FlowScripts, scripts[:1]))
        for_maestro = [planned for planned in self.flows if planned.for_maestro]
        if for_maestro and self.request.engine == "native":
            message = f"Only Maestro can run {for_maestro[0].for_maestro}."
            raise AndroidError(Code.UNSUPPORTED, message, "Leave engine out, or take that out of the flow.")
        is_installed = cache(lambda package: find_package(ctx.device, package) is not None)
        needs = [
            need
            for planned in self.flows
            for need in needs_of(planned.commands, is_installed, native=not planned.for_maestro)
        ]
        ctx.permit(*_distinct(needs))
        if for_maestro:
            self.maestro = _require_maestro(ctx.settings, str(for_maestro[0].for_maestro))
            _require_visible_to_maestro(ctx, str(for_maestro[0].for_maestro))
            needs = [need for planned in for_maestro for need in maestro_needs_of(planned.commands, self.library)]
            ctx.permit(*_distinct(needs))


# A batch checks a flow before its first step and runs it later. The plan is kept for as long as the call lasts.
_plans: WeakKeyDictionary[Context, list[Plan]] = WeakKeyDictionary()


def plan_for(ctx: Context, library: Library, request: Request) -> Plan:
    plans = _plans.setdefault(ctx.root, [])
    for plan in plans:
        if (plan.request, plan.library.root) == (request, library.root) and plan.library.is_current():
            return plan
    plans.append(_make_plan(ctx, library, request))
    return plans[-1]


def _make_plan(ctx: Context, library: Library, request: Request) -> Plan:
    path = library.find(request.name)
    suite = load_suite(library, path, request.include_tags, request.exclude_tags)
    validate(request.name, library, suite, ctx.settings)
    flows = [_plan_flow(ctx, flow, request) for flow in suite.flows]
    if not path.is_dir():
        _require_typed_values(flows[0])
    return Plan(request, library, flows, path.is_dir(), suite.chained)


def _plan_flow(ctx: Context, flow: Flow, request: Request) -> PlannedFlow:
    named = {name for each in with_subflows([flow]) for name in each.variables}
    params = {name: value for name, value in ctx.settings.secrets.items() if name in named} | request.params
    inherited = {name: value for name, value in ctx.settings.environ.items() if name.startswith("MAESTRO_") and value}
    built_in = {"MAESTRO_FILENAME": flow.path.stem, "MAESTRO_SHARD_ID": "1", "MAESTRO_SHARD_INDEX": "0"}
    if "MAESTRO_DEVICE_UDID" in named:
        built_in["MAESTRO_DEVICE_UDID"] = ctx.device.serial
    variables = inherited | params | built_in
    try:
        commands = walk_commands(flow, Scope(variables))
    except FlowError as error:
        raise AndroidError(Code.INVALID_FLOW, error.message, "Check params.") from None
    required = requirements_of(flow, commands, force_maestro=request.engine == "maestro")
    scripts, reasons = required.script_permission, required.maestro
    if reasons:
        # Maestro evaluates the values that it is given too, the file's name among them.
        scripts += [f"the value of {name}" for name, value in variables.items() if has_script(value)]
    return PlannedFlow(flow, params, variables, commands, scripts, reasons[0] if reasons else None)


def _require_typed_values(planned: PlannedFlow) -> None:
    """Refuse a flow that is sure to type "undefined", before it has done half of its work."""
    unconditional = {id(command) for command in planned.flow.commands}
    missing: list[str] = []
    for scoped in planned.commands if not planned.for_maestro else ():
        if id(scoped.command) in unconditional and isinstance(scoped.command.options, InputText):
            scope = Scope(scoped.scope.values)
            scope.expand(scoped.command.options.text)
            missing += scope.missing
    if missing:
        names = ", ".join(dict.fromkeys(missing))
        next_step = "Pass params, or set ANDROID_MCP_SECRET_<name>."
        raise AndroidError(Code.INVALID_INPUT, f"The flow types values that were not given: {names}.", next_step)


def _distinct(needs: list[Need]) -> list[Need]:
    """The first need of each kind for each app, since checking one can cost a call to the device."""
    first: dict[object, Need] = {}
    for need in needs:
        first.setdefault(need.package if isinstance(need, OwnApp) else type(need), need)
    return list(first.values())


def _require_visible_to_maestro(ctx: Context, reason: str) -> None:
    """Maestro looks for a serial on this computer, where `emulator-5554` may well be another device than ours."""
    device = ctx.device
    is_elsewhere = device.serial.startswith("emulator-") and not _USUAL_SERVER.fullmatch(device.adb.server.address)
    if is_elsewhere or is_jvm_serial(device.serial):
        raise AndroidError(
            Code.UNSUPPORTED,
            f"Maestro cannot reach {device.serial}, and it is needed for {reason}.",
            "Use a phone or an emulator of this computer's usual adb server, or take that out of the flow.",
        )


def _require_maestro(settings: Settings, reason: str) -> Path:
    if maestro := find_maestro(settings):
        return maestro
    raise AndroidError(
        Code.MAESTRO_NOT_INSTALLED,
        f"Maestro was not found, and it is needed for {reason}.",
        "Install Maestro, or set ANDROID_MCP_MAESTRO_PATH.",
    )
