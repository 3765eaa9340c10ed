"""Running tests with `am instrument`, and reading its raw output. Its exit status says nothing about them."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from droidloop.adb.shell import ShellCommand, command_line
from droidloop.core.credentials import redact
from droidloop.device.device import Device

Status = Literal["passed", "failed", "error", "skipped", "died"]

_STARTED = "1"
_STATUSES: dict[str, Status] = {"0": "passed", "-1": "error", "-2": "failed", "-3": "skipped", "-4": "skipped"}
_MAX_VALUE_CHARACTERS = 32_000
_MAX_KEYS = 100


class Outcome(Struct):
    class_name: str
    name: str
    status: Status
    trace: str = ""
    seconds: float = 0


class Instrumentation:
    """One run. Call `feed` with each line of its output, then `finish`."""

    def __init__(self, progress: Callable[[str], None] = lambda message: None) -> None:
        self.outcomes: list[Outcome] = []
        self.expected = 0
        self.problem: str | None = None
        """Why the run is incomplete, once it is finished."""
        self.crashed = False
        self._progress = progress
        self._status: dict[str, str] = {}
        self._result: dict[str, str] = {}
        self._last: tuple[dict[str, str], str] | None = None
        # Tests may overlap. Each counts as dead until its result comes.
        self._running: dict[tuple[str, str], tuple[Outcome, float]] = {}
        self._complaints: list[str] = []
        self._code: str | None = None

    def feed(self, line: str) -> None:
        kind, _, rest = line.partition(": ")
        if kind in ("INSTRUMENTATION_STATUS", "INSTRUMENTATION_RESULT"):
            values = self._status if kind == "INSTRUMENTATION_STATUS" else self._result
            key, _, value = rest.partition("=")
            key = key if len(values) < _MAX_KEYS else "other"
            values[key], self._last = value, (values, key)
        elif kind == "INSTRUMENTATION_STATUS_CODE":
            self._close_status(rest.strip())
        elif kind == "INSTRUMENTATION_CODE":
            self._code, self._last = rest.strip(), None
        elif kind in ("INSTRUMENTATION_ABORTED", "INSTRUMENTATION_FAILED", "onError"):
            self.complain(rest)
            self._last = None
        elif self._last and len(self._last[0][self._last[1]]) < _MAX_VALUE_CHARACTERS:
            self._last[0][self._last[1]] += f"\n{line}"

    def complain(self, text: str) -> None:
        """Record a reason for which the run cannot count as complete."""
        if len(self._complaints) < 5:
            self._complaints.append(redact(text.strip().partition("\n")[0][:500]) or "The runner gave no reason.")

    def finish(self) -> None:
        reason = self._result.get("longMsg") or self._result.get("shortMsg")
        self.crashed = reason is not None
        if reason is not None:
            self.complain(reason or "Process crashed.")
        for test, _ in self._running.values():
            test.trace = "\n".join(self._complaints) or "The output ended during this test."
        ended = sum(outcome.status != "died" for outcome in self.outcomes)
        if ended < max(self.expected, len(self.outcomes)):
            self._complaints.append(f"{ended} of {max(self.expected, len(self.outcomes))} tests finished.")
        if not self._complaints and self._code != "-1":
            self.complain("The runner did not report the end of the run.")
        self.problem = " ".join(dict.fromkeys(self._complaints)) or None

    def _close_status(self, code: str) -> None:
        values, self._status, self._last = self._status, {}, None
        class_name, name = values.get("class", "").strip().rstrip(":"), values.get("test", "").strip()
        if (total := values.get("numtests", "").strip()).isdecimal() and len(total) < 10:
            self.expected = int(total)
        # The runner reports a crash with its stack alone.
        key = (class_name, name) if class_name else next(reversed(self._running), None) if "stack" in values else None
        if code == _STARTED:
            self._running[class_name, name] = self._begin(class_name, name)
            self._progress(f"test {len(self.outcomes)}/{self.expected} {class_name}#{name}")
        elif code in _STATUSES and key:
            # A failure in @BeforeClass ends a test that never started.
            test, started = self._running.pop(key) if key in self._running else self._begin(*key)
            test.status, test.trace = _STATUSES[code], values.get("stack", "").strip()
            test.seconds = time.monotonic() - started
        elif code in ("-1", "-2"):
            self.complain(values.get("Error") or values.get("stack") or "The runner reported an error.")

    def _begin(self, class_name: str, name: str) -> tuple[Outcome, float]:
        self.outcomes.append(Outcome(class_name, name, "died"))
        return self.outcomes[-1], time.monotonic()


def find_runner(device: Device, test_package: str) -> str | None:
    """The component that runs the tests of an installed test APK."""
    listing = device.adb.run("pm", "list", "instrumentation")
    components = (line.removeprefix("instrumentation:").partition(" ")[0] for line in listing.splitlines())
    return next((component for component in components if component.startswith(f"{test_package}/")), None)


def instrument(device: Device, runner: str, arguments: dict[str, str], run: Instrumentation) -> None:
    """Feed `run` until the tests end. It keeps what it has read if this raises."""
    options = [word for name, value in arguments.items() for word in ("-e", name, value)]
    with device.adb.start(command_line("am", "instrument", "-r", "-w", *options, runner)) as command:
        for line in _lines(command):
            run.feed(line)
        complaint = command.stderr.decode(errors="replace")
    for line in complaint.splitlines():
        # A bad argument is reported after a page of usage.
        if line.startswith("Error") or "Exception" in line.partition(":")[0]:
            run.complain(line)


def _lines(command: ShellCommand) -> Iterator[str]:
    partial = b""
    for chunk in command.chunks():
        *whole, partial = (partial + chunk).split(b"\n")
        partial = partial[:_MAX_VALUE_CHARACTERS]
        yield from (line.decode(errors="replace").rstrip("\r") for line in whole)
    yield partial.decode(errors="replace")
