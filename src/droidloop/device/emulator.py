"""Emulators on this computer: finding, starting and stopping them."""

from __future__ import annotations

import re
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from droidloop.adb.client import Adb
from droidloop.adb.server import AdbServer
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.core.settings import Settings
from droidloop.core.streams import NO_WINDOW

POLL_SECONDS = 0.25
_SERIAL = re.compile(r"emulator-\d+")
_AVD_NAME = re.compile(r"[\w.][\w.-]*")
# An emulator that is busy booting may leave a request unanswered.
_PROBE_SECONDS = 5


def is_emulator(serial: str) -> bool:
    return bool(_SERIAL.fullmatch(serial))


def run_tool(argv: Sequence[str | Path], environ: Mapping[str, str], deadline: Deadline) -> str:
    """What one of the SDK's short-lived commands prints, on either stream."""
    try:
        return subprocess.run(
            argv,
            env=environ,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            creationflags=NO_WINDOW,
            stderr=subprocess.STDOUT,
            timeout=deadline.remaining,
            check=False,
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise AndroidError(Code.TIMEOUT, f"{argv[0]} did not answer in time.", "Try again.") from None


def start_detached(
    argv: Sequence[str | Path],
    environ: Mapping[str, str],
    log: Path,
    *,
    cwd: Path | None = None,
    stdin: int = subprocess.DEVNULL,
) -> subprocess.Popen[bytes]:
    """Start a program that neither the end of this process nor a Ctrl+C in its terminal stops."""
    flags = 0
    if sys.platform == "win32":
        flags = NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with log.open("wb") as output:
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            env=environ,
            stdin=stdin,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=flags,
        )

    def reap() -> None:
        process.wait()
        if process.stdin:
            process.stdin.close()

    # An MCP server runs for days, and would otherwise keep a zombie.
    threading.Thread(target=reap, daemon=True).start()
    return process


def list_avds(program: Path, settings: Settings, deadline: Deadline) -> list[str]:
    # Some versions mix log lines into the list.
    lines = run_tool([program, "-list-avds"], settings.environ, deadline).splitlines()
    return [line for line in map(str.strip, lines) if _AVD_NAME.fullmatch(line)]


class Emulators:
    """The emulators that one adb server knows."""

    def __init__(self, server: AdbServer, settings: Settings, deadline: Deadline) -> None:
        self._server = server
        self._settings = settings
        self._deadline = deadline
        self._names: dict[str, str] = {}

    def running(self) -> dict[str, str | None]:
        """The AVD of each, by serial, those that are still booting included."""
        serials = self._serials()
        self._names = {serial: name for serial in serials if (name := self._names.get(serial) or self._name(serial))}
        return {serial: self._names.get(serial) for serial in serials}

    def start(self, program: Path, avd: str, options: Sequence[str], log: Path) -> subprocess.Popen[bytes]:
        """Start one that outlives this process."""
        environ = dict(self._settings.environ)
        # An emulator announces itself to the adb server on this port, and does not read ADB_SERVER_SOCKET.
        if self._server.address.startswith("tcp:"):
            environ["ANDROID_ADB_SERVER_PORT"] = self._server.address.rpartition(":")[2]
        return start_detached([program, "-avd", avd, *options], environ, log)

    def is_usable(self, serial: str) -> bool:
        """Whether it has booted, and its package manager answers."""
        adb = Adb(self._server, serial, self._deadline).within(_PROBE_SECONDS)
        try:
            return adb.run("getprop", "sys.boot_completed").strip() == "1" and bool(adb.run("pm", "path", "android"))
        except AndroidError:
            self._deadline.check()
            return False

    def shut_down(self, serial: str) -> None:
        """Ask through the console, which lets it save its snapshot, and wait until it is gone."""
        answer = self._console(serial, "kill")
        if re.search("^(KO|error)", answer, re.MULTILINE):
            message = f"{serial} did not take the request to shut down: {quoted(answer.strip(), 300)}"
            raise AndroidError(Code.EMULATOR_FAILED, message, "Close it on the computer where it runs.")
        while serial in self._serials():
            self._deadline.sleep(POLL_SECONDS)

    def _serials(self) -> list[str]:
        return [entry.serial for entry in self._server.devices(self._deadline) if is_emulator(entry.serial)]

    def _name(self, serial: str) -> str | None:
        # Unlike a system property, the console answers while Android is still booting.
        found = re.search(r"^(\S+)\s+OK\s*\Z", self._console(serial, "avd", "name"), re.MULTILINE)
        return found[1] if found else None

    def _console(self, serial: str, *command: str) -> str:
        adb = [str(self._server.find_adb()), "-L", self._server.address, "-s", serial]
        return run_tool([*adb, "emu", *command], self._settings.environ, self._deadline)
