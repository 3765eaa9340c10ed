"""The one way into every operation: validate, permit, set the deadline, run, map errors."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

from droidloop.adb.server import AdbServer
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Result
from droidloop.core.sdk import find_adb
from droidloop.core.secrets import TypedPasswords
from droidloop.core.settings import Settings
from droidloop.device.pool import DevicePool
from droidloop.dispatch import policy
from droidloop.dispatch.arguments import convert_arguments
from droidloop.dispatch.catalog import MODULES, operation_type
from droidloop.project.workspace import Workspace
from droidloop.runtime.operation import Context, Effect, Need, Operation, R

_RECONNECT_SECONDS = 0.3
# These errors come before anything is sent. After any other, the call may already have acted.
_REFUSALS = (Code.DEVICE_BUSY, Code.DEVICE_NOT_READY, Code.UIAUTOMATOR_CONNECT_FAILED)


class OperationDispatcher:
    """Runs operations by name. It is safe to share between threads."""

    def __init__(self, settings: Settings | None = None, *, one_shot: bool = False) -> None:
        """`one_shot` is for a process that makes one call: what it has been told is kept on disk for the next."""
        self.settings = settings or Settings.from_env()
        self._one_shot = one_shot
        self._secrets = self.settings.known_secrets
        self._typed_passwords = TypedPasswords()

    @cached_property
    def devices(self) -> DevicePool:
        settings = self.settings
        server = AdbServer(settings.environ, lambda: find_adb(settings, Workspace(settings).project_or_none))
        return DevicePool(server, settings, self._typed_passwords, one_shot=self._one_shot)

    def invoke(self, name: str, arguments: Mapping[str, object] | None = None) -> dict[str, Any]:
        """Run an operation and return its result as JSON data."""
        return self.call(name, arguments).to_data()

    def call(
        self,
        name: str,
        arguments: object = None,
        *,
        progress: Callable[[str], None] = lambda message: None,
        cancelled: threading.Event | None = None,
    ) -> Result:
        """Run an operation and return its typed result. Setting `cancelled` stops it at its next action or poll."""
        ctx: Context | None = None
        try:
            operation = self.build(name, {} if arguments is None else arguments)
            deadline = Deadline(operation.time_limit(self.settings), cancelled)
            ctx = Context(self, operation, deadline, lambda message: progress(self._secrets.hide(message)))
            return self._typed_passwords.hide(self._secrets.hide(self._run(ctx, operation)))
        except Exception as cause:
            error = self._reported(cause, name)
            if ctx and ctx.may_have_acted:
                _warn_against_repeating(error)
            raise error from None

    def describe(self, name: str | None = None) -> dict[str, Any]:
        from droidloop.dispatch.schema import input_schema, summary

        kinds = {each: operation_type(each) for each in ([name] if name else MODULES)}
        return {
            "operations": {
                each: {
                    "description": summary(kind),
                    "input_schema": input_schema(kind),
                    "effect": kind.effect.value,
                    "dangerous": kind.dangerous,
                }
                for each, kind in kinds.items()
            }
        }

    def build(self, name: str, arguments: object) -> Operation[Result]:
        return convert_arguments(arguments, operation_type(name))

    def permit(self, ctx: Context, needs: Iterable[Need]) -> None:
        for need in needs:
            policy.check(need, ctx)

    def run_within(self, parent: Context, operation: Operation[R]) -> R:
        # A flow or a journal may have supplied the values, and a Struct's constructor does not validate them.
        operation = convert_arguments(operation, type(operation))
        ctx = parent.child(operation)
        try:
            return self._run(ctx, operation)
        finally:
            parent.serial = parent.serial or ctx.serial

    def close(self) -> None:
        if "devices" in vars(self):
            self.devices.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, ctx: Context, operation: Operation[R], *, retry: bool = True) -> R:
        refused = True
        try:
            ctx.deadline.check()
            self.permit(ctx, operation.all_needs(ctx))
            refused = False
            return operation.run(ctx)
        except AndroidError as error:
            refused = refused or error.code in _REFUSALS
            error.serial = error.serial or ctx.serial
            if error.code is not Code.CONNECTION_LOST:
                raise
            if ctx.serial:
                self.devices.forget(ctx.serial)
            if not (retry and operation.effect is Effect.READ):
                raise
        finally:
            if ctx.opened_device and operation.effect is not Effect.READ and not refused:
                ctx.note_acting()
        ctx.deadline.sleep(_RECONNECT_SECONDS)
        return self._run(ctx.child(operation), operation, retry=False)

    def _reported(self, cause: Exception, name: str) -> AndroidError:
        if isinstance(cause, AndroidError):
            error = cause
        elif isinstance(cause, OSError):
            # Sockets raise AndroidError, so this is the host's disk.
            message = f"{cause.filename or 'A file on this computer'}: {cause.strerror or cause}."
            error = AndroidError(Code.HOST_FILE_FAILED, message, "Check the path, its permissions and the free space.")
        else:
            error = AndroidError(Code.INTERNAL_ERROR, "An unexpected error occurred.", self._log_traceback(cause, name))
        error.operation = name
        self._secrets.hide_in_error(error)
        self._typed_passwords.hide_in_error(error)
        return error

    def _log_traceback(self, cause: Exception, name: str) -> str:
        import traceback

        log = self.settings.state_root() / "errors.log"
        entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {name}\n{''.join(traceback.format_exception(cause))}\n"
        try:
            log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with log.open("a", encoding="utf-8", errors="replace") as file:
                file.write(self._typed_passwords.hide(self._secrets.hide(entry)))
        except OSError:
            return f"Please report it. The traceback could not be written to {log}."
        return f"Please report it, with the traceback from {log}."


def _warn_against_repeating(error: AndroidError) -> None:
    """The text of a reply has no `retryable`, so the next step says it too."""
    interrupted = error.code.retryable or error.code in (Code.ADB_NOT_FOUND, Code.HOST_FILE_FAILED)
    # A wait or a search that ran out already says where it stopped.
    if interrupted and not error.last_observation:
        warning = "Some or all of the call may have been carried out: look before repeating it."
        error.next_step = " ".join(filter(None, (warning, error.next_step)))
    error.retryable = False
