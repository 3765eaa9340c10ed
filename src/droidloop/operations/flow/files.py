"""Finding, listing and checking flow files, with no device."""

from __future__ import annotations

from pathlib import Path

from droidloop.core.params import FlowName
from droidloop.core.result import Record, Reply, Result, counted, quoted
from droidloop.core.textfile import open_text
from droidloop.operations.flow.engine.outcome import Validation
from droidloop.project.flows import open_library
from droidloop.runtime.operation import Context, Effect, ProjectOperation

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


class ValidateMaestroFlow(ProjectOperation[Validation], kw_only=True):
    """Check a flow or a folder of flows without a device, and say whether it needs Maestro.

    `name` is a path under the flows root, with or without `.yaml`, or a flow's name. Subflows are checked too.
    `needs_script_permission` names the places that run only with ANDROID_MCP_ALLOW_FLOW_SCRIPTS.
    """

    effect = Effect.READ
    allowed_seconds = 120
    name: FlowName

    def run(self, ctx: Context) -> Validation:
        from droidloop.formats.maestro.suite import load_suite
        from droidloop.operations.flow.engine.validation import validate

        library = open_library(ctx.workspace)
        return validate(self.name, library, load_suite(library, library.find(self.name)), ctx.settings)
