"""One CLI call: read the command line, run it, print the outcome."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

import msgspec

from droidloop.cli.flags import CommandLine, arguments_of, read_command_line
from droidloop.core.debuglog import log_to_stderr
from droidloop.core.errors import AndroidError, Code
from droidloop.core.settings import Settings
from droidloop.core.streams import replace_closed_streams
from droidloop.dispatch.catalog import operation_type
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.dispatch.render import error_data, render

_INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    replace_closed_streams()
    line = CommandLine()
    try:
        read_command_line(sys.argv[1:] if argv is None else argv, line)
        if line.command in (None, "describe", "demo", "virtual-device", "mcp") or line.help or line.version:
            from droidloop.cli.commands import run_command

            run_command(line, lambda output: _print(sys.stdout, output, line))
        else:
            _run_operation(line)
    except AndroidError as error:
        error.operation = error.operation or line.command or "android-cli"
        as_text = line.format == "text" or line.command == "demo"
        output = render(error).text if as_text else {"ok": False, "error": error_data(error)}
        with suppress(AndroidError):
            _print(sys.stderr, output, line)
        return error.code.exit_status
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _run_operation(line: CommandLine) -> None:
    assert line.command
    arguments = arguments_of(line, operation_type(line.command))
    if line.format == "text" and line.command == "take_screenshot":
        # Text cannot hold the picture.
        arguments.setdefault("path_only", True)
    settings = Settings.from_env()
    if settings.log_level == "debug":
        log_to_stderr(settings.log_level)
    with OperationDispatcher(settings, one_shot=True) as dispatcher, _progress_line() as progress:
        result = dispatcher.call(line.command, arguments, progress=progress, cancelled=_cancel_on_signal())
    output = render(result).text if line.format == "text" else {"ok": True, "operation": line.command, "data": result}
    _print(sys.stdout, output, line)


def _cancel_on_signal() -> threading.Event:
    """The first signal lets the call end its child processes and report what it has. A second one does not wait."""
    cancelled = threading.Event()

    def cancel(number: int, frame: object) -> None:
        if cancelled.is_set():
            raise KeyboardInterrupt
        cancelled.set()

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), cancel)
    return cancelled


@contextmanager
def _progress_line() -> Iterator[Callable[[str], None]]:
    bars: list[Any] = []

    def show(message: str) -> None:
        if not sys.stderr.isatty():
            return
        if not bars:
            from tqdm import tqdm

            bars.append(tqdm(bar_format="[{elapsed}] {desc}", leave=False, dynamic_ncols=True))
        bars[0].set_description_str("".join(filter(str.isprintable, message)))

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()


def _print(stream: TextIO, output: object, line: CommandLine) -> None:
    """As UTF-8 whatever the console's code page: text as it is, and anything else as JSON."""
    data = output.encode(errors="replace") if isinstance(output, str) else msgspec.json.encode(output)
    if line.pretty and not isinstance(output, str):
        data = msgspec.json.format(data, indent=2)
    try:
        stream.buffer.write(data + b"\n")
        stream.buffer.flush()
    except OSError as error:
        # Without this, Python tries the write again at exit, and complains.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A closed pipe, as after `| head`, is no error.
        if not isinstance(error, BrokenPipeError):
            message = f"The command ran, but its output could not be written: {error.strerror}."
            raise AndroidError(Code.HOST_FILE_FAILED, message, "Check where the output is sent.") from None
