"""One allowed command in the device's shell."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from droidloop.adb.shell import command_line
from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Seconds
from droidloop.core.result import DeviceResult, Reply
from droidloop.core.settings import Settings
from droidloop.runtime.operation import Context, DeviceOperation, Effect, Need, ShellAccess
from droidloop.runtime.redaction import redactor

MAX_OUTPUT_BYTES = 1024 * 1024


class ShellOutput(DeviceResult, kw_only=True):
    command: list[str]
    output: str
    stderr: str = ""
    exit_code: int | None
    """None when the command was stopped, for its time or its output."""
    truncated: bool = False

    def describe(self, reply: Reply) -> None:
        reply.verbatim(self.output)
        if self.stderr:
            reply.line("stderr:")
            reply.verbatim(self.stderr)
        if self.truncated:
            reply.line(f"stopped after {MAX_OUTPUT_BYTES:,} bytes of output")


class RunShell(DeviceOperation[ShellOutput], kw_only=True):
    """Run one command from the user's allow list on the device. One argument per item; no shell syntax.

    The command must begin with a prefix in ANDROID_MCP_SHELL_ALLOWLIST. Each item reaches it as one argument, spaces
    included, and nothing is expanded. Secrets in the output are redacted as in logs. A command is stopped after
    1 MiB of output. One that fails or runs out of time is an error that still carries its output.
    """

    effect = Effect.DESTROY
    dangerous = True

    command: Annotated[list[Annotated[str, Meta(max_length=8192)]], Meta(min_length=1, max_length=256)]
    timeout: Seconds | None = None

    def time_limit(self, settings: Settings) -> float:
        return self.timeout or settings.timeout_seconds

    def needs(self, ctx: Context) -> Iterable[Need]:
        return [ShellAccess(tuple(self.command))]

    def run(self, ctx: Context) -> ShellOutput:
        stdout = bytearray()
        error: AndroidError | None = None
        with ctx.device.adb.start(command_line(*self.command)) as command:
            try:
                # With its input closed, a command that reads it ends instead of waiting.
                command.send_stdin(b"")
                for chunk in command.chunks():
                    stdout += chunk
                    if len(stdout) > MAX_OUTPUT_BYTES:
                        break
            except AndroidError as interruption:
                error = interruption
        result = ShellOutput(
            serial=ctx.device.serial,
            command=self.command,
            output=_shown(ctx, stdout, whole=command.status is not None),
            stderr=_shown(ctx, command.stderr, whole=True),
            exit_code=command.status,
            truncated=len(stdout) > MAX_OUTPUT_BYTES,
        )
        if command.status:
            error = AndroidError(Code.ADB_COMMAND_FAILED, f"The command exited with status {command.status}.")
        if error:
            error.result = result
            raise error
        return result


def _shown(ctx: Context, output: bytearray, *, whole: bool) -> str:
    text = output[:MAX_OUTPUT_BYTES].decode(errors="replace")
    # Half a line could hold half a secret, which nothing would recognise.
    if not whole and "\n" in text:
        text = text[: text.rindex("\n") + 1]
    return redactor(ctx).text(text)
