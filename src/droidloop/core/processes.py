"""Child processes that never outlive their call: a cancellation, a time-out or our own death ends the whole tree."""

from __future__ import annotations

import atexit
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from droidloop.core.deadline import Deadline
from droidloop.core.debuglog import debug
from droidloop.core.streams import NO_WINDOW

MAX_LINE_BYTES = 16 * 1024
_CHUNK_BYTES = 256 * 1024
_POLL_SECONDS = 0.01
_GRACE_SECONDS = 2
# A Gradle daemon serves later builds too. When its client ends, it cancels the build by itself.
_DAEMON_CLASS = "org.gradle.launcher.daemon.bootstrap.GradleDaemon"
# A watchdog process. Its stdin closes only if we are killed, as by SIGKILL. It imports nothing until then.
_WATCHDOG = """import sys
sys.stdin.read()
from droidloop.core.processes import end_orphan
end_orphan(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3])"""

_running: set[Child] = set()


class Child:
    """A running program, as a context manager. Both its streams go to the file `log`, which `lines` follows.

    A pipe would not do: a daemon that the program leaves behind can hold one open for hours. If we are killed
    before the block ends, the log is deleted, since nobody is left to redact it.
    """

    def __init__(
        self, argv: Sequence[str], *, cwd: Path, environ: Mapping[str, str], log: Path, deadline: Deadline
    ) -> None:
        deadline.check()
        self._log = log
        self._deadline = deadline
        self._watchdog: subprocess.Popen[bytes] | None = None
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=environ,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                creationflags=NO_WINDOW,
            )
        _running.add(self)
        self._watchdog = _start_watchdog(self._process.pid, log)
        self._started = time.monotonic()
        debug("process", "started %d in %s: %s", self._process.pid, cwd, " ".join(argv))

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def lines(self) -> Iterator[str]:
        """The output as it comes, until the program exits. Raises TIMEOUT or CANCELLED after the last line so far."""
        partial = b""
        with self._log.open("rb", buffering=0) as log:
            while True:
                exited = self.exit_code is not None
                chunk = log.read(_CHUNK_BYTES)
                *whole, partial = (partial + chunk).split(b"\n")
                partial = partial[:MAX_LINE_BYTES]
                yield from map(_decode, whole)
                finished = exited and not chunk
                if finished or self._deadline.cancelled.is_set() or not self._deadline.remaining:
                    break
                if not chunk:
                    self._deadline.cancelled.wait(_POLL_SECONDS)
        if partial:
            yield _decode(partial)
        if not finished:
            self._deadline.check()

    def stop(self) -> None:
        """End the program and its descendants, but not a Gradle daemon. If it has exited, what it started stays."""
        if self.exit_code is None:
            _end_tree(self._process.pid)
            self._process.wait()

    def end(self) -> None:
        self.stop()
        if self._watchdog:
            with self._watchdog:
                self._watchdog.kill()
        _running.discard(self)
        seconds = time.monotonic() - self._started
        debug("process", "%d ended with status %s after %.1f s", self._process.pid, self.exit_code, seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()


def _decode(line: bytes) -> str:
    return line[:MAX_LINE_BYTES].decode(errors="replace").rstrip("\r")


def _start_watchdog(pid: int, log: Path) -> subprocess.Popen[bytes] | None:
    """None if the program has already gone, or no further process can be started."""
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _WATCHDOG, str(pid), str(psutil.Process(pid).create_time()), str(log)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
    except (psutil.Error, OSError):
        return None


def end_orphan(pid: int, created: float, log: str) -> None:
    """The time of creation tells the process from a later one with the same id."""
    with suppress(psutil.Error):
        if abs(psutil.Process(pid).create_time() - created) < _GRACE_SECONDS:
            _end_tree(pid)
    Path(log).unlink(missing_ok=True)


def _tree(pid: int) -> list[psutil.Process]:
    tree: list[psutil.Process] = []
    with suppress(psutil.Error):
        tree.append(psutil.Process(pid))
    for process in tree:
        with suppress(psutil.Error):
            tree += [child for child in process.children() if not _is_daemon(child)]
    return tree


def _is_daemon(process: psutil.Process) -> bool:
    try:
        return _DAEMON_CLASS in process.cmdline()
    except psutil.Error:
        return False


def _end_tree(pid: int) -> None:
    tree = _tree(pid)
    for process in tree:
        with suppress(psutil.Error):
            process.terminate()
    grace = Deadline(_GRACE_SECONDS)
    while grace.remaining and any(map(_is_alive, tree)):
        grace.cancelled.wait(_POLL_SECONDS)
    for process in tree:
        with suppress(psutil.Error):
            process.kill()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


@atexit.register
def _end_all() -> None:
    for child in list(_running):
        child.end()
