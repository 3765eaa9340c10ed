"""Finding, listing and checking flow files, with no device."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Record, Reply, Result, counted, quoted
from droidloop.core.settings import Settings
from droidloop.core.textfile import open_text
from droidloop.operations.flow.params import FlowName
from droidloop.project.workspace import Workspace
from droidloop.runtime.operation import Context, Effect, ProjectOperation

if TYPE_CHECKING:
    from droidloop.formats.maestro.library import Library
    from droidloop.formats.maestro.suite import Suite

_PREVIEW_LINES = 5
_PREVIEW_CHARACTERS = 1000


class FlowFile(Record):
    name: str
    relative_path: str
    size_bytes: int
    preview: str


class FlowList(Result):
    count: int
    flows: list[FlowFile]
    flows_root: str

    def describe(self, reply: Reply) -> None:
        reply.line(f"{counted(self.count, 'flow')} in {quoted(self.flows_root)}")
        reply.lines(quoted(flow.relative_path) for flow in self.flows)


class ListMaestroFlows(ProjectOperation[FlowList], kw_only=True):
    """List the saved Maestro flows, subfolders included."""

    effect = Effect.READ

    def run(self, ctx: Context) -> FlowList:
        library = open_library(ctx.workspace)
        flows = [
            FlowFile(path.stem, path.relative_to(library.root).as_posix(), path.stat().st_size, _preview(path))
            for path in library.files(library.root)
        ]
        return FlowList(len(flows), flows, str(library.root))


def _preview(path: Path) -> str:
    with open_text(path) as file:
        return "\n".join(file.read(_PREVIEW_CHARACTERS).splitlines()[:_PREVIEW_LINES])


class Validation(Result, kw_only=True):
    flow_name: str
    valid: bool
    errors: list[str]
    warnings: list[str]
    has_run_script: bool
    """JavaScript in any of its places, not only runScript."""
    engine: Literal["native", "maestro"]
    needs_maestro: list[str] = []
    flows: list[str] = []
    """The flows that would run, in their order."""

    def describe(self, reply: Reply) -> None:
        if self.valid:
            engine = "natively" if self.engine == "native" else "in Maestro"
            reply.line(f"valid; {counted(len(self.flows), 'flow')} would run {engine}")
        reply.lines(self.errors, more="correct these first")
        reply.lines(f"warning: {each}" for each in self.warnings)
        reply.lines(f"needs Maestro: {each}" for each in self.needs_maestro)


class ValidateMaestroFlow(ProjectOperation[Validation], kw_only=True):
    """Check a flow or a folder of flows, with subflows, and say whether it needs scripts or Maestro. No device.

    `name` is a path under the flows root, with or without `.yaml`, or a flow's name. A flow that runs JavaScript has
    `has_run_script`, and is not valid until ANDROID_MCP_ALLOW_FLOW_SCRIPTS is set.
    """

    effect = Effect.READ
    allowed_seconds = 120
    name: FlowName

    def run(self, ctx: Context) -> Validation:
        from droidloop.formats.maestro.suite import load_suite

        library = open_library(ctx.workspace)
        result = validate(self.name, library, load_suite(library, library.find(self.name)), ctx.settings)
        if not result.valid:
            next_step = "The user can allow it with ANDROID_MCP_ALLOW_FLOW_SCRIPTS=true."
            raise AndroidError(Code.INVALID_FLOW, "The flow runs JavaScript.", next_step, result=result)
        return result


def validate(name: str, library: Library, suite: Suite, settings: Settings) -> Validation:
    """Raises for errors. A flow that only lacks the permission to run scripts comes back as not valid."""
    from droidloop.formats.maestro.library import with_subflows
    from droidloop.formats.maestro.variables import Scope
    from droidloop.formats.maestro.walk import walk_commands
    from droidloop.formats.maestro.yaml_tree import FlowError

    errors = library.findings.errors
    try:
        for flow in suite.flows:
            walk_commands(flow, Scope({}))
    except FlowError as error:
        errors.append(error.message)
    files = list(with_subflows(suite.flows))
    scripts = [scoped for flow in files for scoped in flow.scripts]
    beyond_native = [scoped for flow in files for scoped in flow.beyond_native]
    result = Validation(
        flow_name=name,
        valid=not errors and (settings.allow_flow_scripts or not scripts),
        errors=errors,
        warnings=library.findings.warnings + [f"{scoped} runs JavaScript" for scoped in scripts],
        has_run_script=bool(scripts),
        engine="maestro" if beyond_native else "native",
        needs_maestro=beyond_native,
        flows=[flow.file for flow in suite.flows],
    )
    if errors:
        message = f"{quoted(name, 200)} has {counted(len(errors), 'error')}."
        raise AndroidError(Code.INVALID_FLOW, message, "Correct the lines named.", result=result)
    return result


def open_library(workspace: Workspace) -> Library:
    from droidloop.formats.maestro.library import Library

    setting = workspace.settings.flows_root
    # The user may put the root anywhere, but a link in a cloned project must not lead out of the allowed roots.
    root = setting.resolve() if setting.is_absolute() else workspace.confine(workspace.home / setting)
    return Library(root, workspace.confine)
