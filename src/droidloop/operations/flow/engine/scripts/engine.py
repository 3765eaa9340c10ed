"""Running a flow's JavaScript. It runs in a child process, which can be ended whatever the script is doing."""

from __future__ import annotations

import json
import queue
import re
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Literal

import msgspec

from droidloop.core.credentials import redact
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.core.secrets import Secrets
from droidloop.core.streams import NO_WINDOW
from droidloop.formats.maestro.commands import ScriptFile
from droidloop.formats.maestro.random_text import fake
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.runtime.operation import Context, FlowScripts

SCRIPT_SECONDS = 10
_MEMORY_BYTES = 128 * 1024 * 1024
_LOG_LINES = 50
_LINE_CHARACTERS = 500
# The innermost frame of the script itself. The prelude's frames come first when it is the one that throws.
_ERROR_LINE = re.compile(r"at (?:<eval> \()?<input>:(\d+)")


class ScriptError(FlowError):
    """A script failed. As in Maestro, `optional` and `retry` do not cover it."""


class _Message(msgspec.Struct):
    kind: Literal["value", "error", "log", "faker", "http"]
    values: list[Any]


class ScriptEngine:
    """One flow's scripts, which share `output`. The process starts with the first of them."""

    def __init__(self, ctx: Context, hidden: Secrets) -> None:
        self._ctx = ctx
        self._hidden = hidden
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.copied_text: str | None = None
        self.console: deque[str] = deque(maxlen=_LOG_LINES)

    def evaluate(self, source: str, variables: Mapping[str, str]) -> str:
        return self._run(source, variables, None, wants_value=True)

    def execute(self, source: str, variables: Mapping[str, str]) -> None:
        self._run(source, variables, None, wants_value=False)

    def run_file(self, script: ScriptFile, variables: Mapping[str, str]) -> None:
        self._run(script.source, variables, script.path, wants_value=False)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            assert process.stdin
            with suppress(OSError):
                process.stdin.close()
            process.wait()

    def _run(self, source: str, variables: Mapping[str, str], file: Path | None, *, wants_value: bool) -> str:
        request = {"source": source, "variables": dict(variables), "copiedText": self.copied_text}
        end = time.monotonic() + SCRIPT_SECONDS
        try:
            self._send(request | {"wantsValue": wants_value})
            while (message := self._receive(end)).kind not in ("value", "error"):
                asked_at = time.monotonic()
                self._send(self._answer(message, file))
                if message.kind == "http":
                    end += time.monotonic() - asked_at
        except BaseException:
            # The script is still running, or waits for an answer.
            self.close()
            raise
        if message.kind == "value":
            return str(message.values[0])
        error, stack = map(str, message.values)
        line = _ERROR_LINE.search(stack)
        where = f" at {quoted(file.name)[1:-1]}:{line[1]}" if file and line else ""
        raise ScriptError(f"The script failed{where}: {self._printable(error)}")

    def _answer(self, message: _Message, file: Path | None) -> dict[str, object]:
        try:
            match message.kind, message.values:
                case "log", [str(text)]:
                    self.console.append(self._printable(text))
                    return {}
                case "faker", [str(name), list(arguments)]:
                    return {"value": fake(name, list(map(str, arguments)))}
                case "http", [str(method), str(url), dict(options)]:
                    from droidloop.operations.flow.engine.scripts.requests import send_request

                    self._ctx.permit(FlowScripts("http"))
                    folder = file.parent if file else self._ctx.settings.working_dir
                    return {"value": send_request(self._ctx, method, url, options, folder)}
                case _:
                    return {"error": "http takes a URL, and then an object of options."}
        except FlowError as error:
            return {"error": error.message}

    def _printable(self, text: str) -> str:
        # Secrets go first, since one that is cut short would no longer be recognised.
        return quoted(redact(self._hidden.hide(text), self._ctx.settings.known_secrets), _LINE_CHARACTERS)

    def _send(self, message: Mapping[str, object]) -> None:
        self._process = self._process or self._start()
        assert self._process.stdin
        # If the process has died, the next read says so.
        with suppress(OSError):
            self._process.stdin.write(f"{json.dumps(message)}\n".encode())
            self._process.stdin.flush()

    def _receive(self, end: float) -> _Message:
        while time.monotonic() < end:
            try:
                return msgspec.json.decode(self._lines.get(timeout=self._ctx.deadline.next_wait()), type=_Message)
            except queue.Empty:
                continue
            except msgspec.DecodeError:
                limit = f"{_MEMORY_BYTES // 2**20} MB"
                raise ScriptError(f"The script engine stopped. A script may use at most {limit} of memory.") from None
        raise ScriptError(f"The script ran for over {SCRIPT_SECONDS} s. Look for an endless loop.")

    def _start(self) -> subprocess.Popen[bytes]:
        # -P keeps the modules beside the worker from shadowing the standard library's.
        argv = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), str(_MEMORY_BYTES)]
        try:
            process = subprocess.Popen(
                argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, creationflags=NO_WINDOW
            )
        except OSError as error:
            raise AndroidError(Code.INTERNAL_ERROR, f"The script engine did not start: {error.strerror}.") from None
        self._lines = queue.SimpleQueue()
        threading.Thread(target=_read_lines, args=(process.stdout, self._lines), daemon=True).start()
        return process


def _read_lines(stream: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put(b"")
