"""Turning what was just done on a device into a flow."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import matching
from droidloop.core.result import DeviceResult, Reply, counted, quoted
from droidloop.core.store import write_atomically
from droidloop.device import journal
from droidloop.operations.flow.files import open_library
from droidloop.runtime.operation import Context, DeviceOperation, Effect, ProjectName

# Such a path is legal on every system.
_NewName = Annotated[str, matching(r"\w[\w .-]*(/\w[\w .-]*)*", 200)]
_Targets = Annotated[list[Annotated[str, Meta(min_length=1, max_length=1000)]], Meta(max_length=50)]


class SavedFlow(DeviceResult, kw_only=True):
    flow_name: str
    path: str
    steps: int
    starts_clean: bool
    params: list[str]
    """The secrets that a run needs."""
    warnings: list[str]
    yaml: str

    def describe(self, reply: Reply) -> None:
        reply.line(f"saved {counted(self.steps, 'command')} as {quoted(self.path)}")
        if self.params:
            reply.line(f"to run it, pass params or set ANDROID_MCP_SECRET_<name>: {', '.join(self.params)}")
        if not self.starts_clean:
            reply.line("it keeps the app's data, so a step such as signing in will not repeat; else launch with clean")
        reply.lines(f"warning: {each}" for each in self.warnings)
        reply.verbatim(self.yaml, more="read the file")


class SaveFlow(DeviceOperation[SavedFlow], kw_only=True):
    """Save the actions since the last launch as a Maestro flow: a test, or a crash's reproduction.

    `name` is a path under the flows root. Each of `expect`, a label or an `#id`, becomes an `assertVisible` at the end.
    Passwords and secrets become `${NAME}` parameters. A flow that exists is replaced only with `overwrite`.
    """

    effect = Effect.DESTROY
    name: _NewName
    expect: Annotated[_Targets, Meta(description="Labels or #ids to assert at the end")] = []
    overwrite: bool = False
    project: ProjectName | None = None

    def installs_or_wipes(self, ctx: Context) -> bool:
        return self.overwrite

    def run(self, ctx: Context) -> SavedFlow:
        from droidloop.formats.maestro.library import SUFFIXES
        from droidloop.formats.maestro.writer import flow_text
        from droidloop.operations.flow.recorded import Translation, target_selector

        library = open_library(ctx.workspace)
        names = [self.name] if self.name.endswith(SUFFIXES) else [self.name + suffix for suffix in SUFFIXES]
        paths = [library.under_root(name) for name in names]
        path = next((each for each in paths if each.exists()), paths[0])
        if path.stem == "config":
            raise AndroidError(Code.INVALID_INPUT, "Maestro keeps its settings under that name.", "Choose another.")
        steps = journal.since_last_launch(journal.read_journal(ctx.device))
        if not steps:
            message = f"There is no launch among the last {journal.MAX_STEPS} actions on this device."
            raise AndroidError(Code.NOT_FOUND, message, "Use launch_app or run_app, act, then save.")
        parameters = journal.parameter_names(steps, ctx.settings.secrets)
        translation = Translation(steps, parameters)
        commands = translation.commands + [{"assertVisible": target_selector(each)} for each in self.expect]
        params = list(dict.fromkeys(filter(None, parameters)))
        text = flow_text(steps[0].package, commands, f"Parameters: {', '.join(params)}" if params else None)
        warnings = list(dict.fromkeys(translation.warnings))
        if "REDACTED" in text:
            warnings.append("a secret in a label or in plain text was replaced with [REDACTED]; edit that line")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.touch(exist_ok=self.overwrite)
        except FileExistsError:
            message = f"{library.label(path)} exists."
            raise AndroidError(Code.INVALID_INPUT, message, "Choose another name, or pass overwrite: true.") from None
        write_atomically(path, text.encode())
        return SavedFlow(
            serial=ctx.device.serial,
            flow_name=self.name,
            path=str(path),
            steps=len(commands),
            starts_clean=bool(steps[0].arguments.get("clean")),
            params=params,
            warnings=warnings,
            yaml=text,
        )
