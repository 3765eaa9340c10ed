"""Starting and stopping the process of a JVM device."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.filelock import FileLock
from droidloop.core.result import quoted
from droidloop.core.settings import Settings
from droidloop.core.textfile import read_tail
from droidloop.device.emulator import start_detached
from droidloop.device.jvm.servers import IDLE_MINUTES, JvmServer, device_folder, find_server
from droidloop.virtual.jvm import jars

_POLL_SECONDS = 0.02
_PROGRESS_STEP_BYTES = 10_000_000
_LOG_TAIL_BYTES = 1000
_SHUTDOWN_SECONDS = 15


def fetch_jars(settings: Settings, api: int, deadline: Deadline, progress: Callable[[str], None]) -> list[Path]:
    """What a device of this API level runs on. The first call downloads about 400 MB."""
    reported = ("", 0)

    def report(name: str, received: int, size: int) -> None:
        nonlocal reported
        deadline.check()
        if reported != (step := (name, received // _PROGRESS_STEP_BYTES)):
            reported = step
            progress(f"downloading {name}" + (f": {received / 1e6:.0f} of {size / 1e6:.0f} MB" if step[1] else ""))

    repositories = [settings.maven_repository] if settings.maven_repository else jars.REPOSITORIES
    cache = settings.cache_dir / "jars" if settings.cache_dir else jars.default_cache()
    cache.mkdir(parents=True, exist_ok=True)
    # Without the lock, each of several pytest workers would download its own copy.
    with _holding(cache / "download.lock", deadline):
        try:
            return jars.fetch(api, repositories=repositories, cache=cache, progress=report)
        except jars.WrongHashError as error:
            next_step = "Nothing of it was kept. Set ANDROID_MCP_MAVEN_REPOSITORY to a repository that you trust."
            raise AndroidError(Code.DOWNLOAD_FAILED, str(error), next_step) from None
        except jars.DownloadError as error:
            next_step = (
                "Try again: finished files are kept. Without internet access, set ANDROID_MCP_MAVEN_REPOSITORY to a "
                "mirror of Maven Central and Google's Maven repository."
            )
            raise AndroidError(Code.DOWNLOAD_FAILED, str(error), next_step) from None


def start(
    settings: Settings,
    serial: str,
    api: int,
    java: Path,
    class_path: list[Path],
    deadline: Deadline,
    *,
    attached: bool = False,
    idle_seconds: float = IDLE_MINUTES * 60,
) -> bool:
    """Start the device unless it is running, and say whether it was started.

    It outlives this process, unless it is `attached`.
    """
    folder = device_folder(settings, serial)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    with _holding(folder / "start.lock", deadline):
        if find_server(settings, serial, deadline):
            return False
        options = ["--api", str(api), "--directory", str(folder), "--java", str(java)]
        options += ["--idle-seconds", str(idle_seconds), *(["--attached"] if attached else [])]
        log = folder / "device.log"
        process = start_detached(
            # -P keeps the folder's own files from being imported.
            [sys.executable, "-P", "-m", "droidloop.virtual.jvm", *options, *map(str, class_path)],
            settings.environ,
            log,
            cwd=folder,
            stdin=subprocess.PIPE if attached else subprocess.DEVNULL,
        )
        try:
            while not find_server(settings, serial, deadline):
                if process.poll() is not None:
                    reason = read_tail(log, _LOG_TAIL_BYTES).strip().rpartition("\n")[2]
                    message = f"The JVM device exited as it started: {quoted(reason, 300)}"
                    raise AndroidError(Code.EMULATOR_FAILED, message, f"See {log}.")
                deadline.sleep(_POLL_SECONDS)
        except BaseException:
            # The next call could not tell that it is still starting, and would start a second on the same files.
            process.kill()
            raise
        return True


def shut_down(settings: Settings, server: JvmServer, deadline: Deadline) -> None:
    """Return once the device and its JVMs have ended."""
    folder = device_folder(settings, server.entry.serial)
    with _holding(folder / "start.lock", deadline):
        server.open(deadline, "host:kill").close()
        if not deadline.poll(lambda: not (folder / "address.json").exists(), _SHUTDOWN_SECONDS, _POLL_SECONDS):
            message = f"{server.entry.serial} did not stop within {_SHUTDOWN_SECONDS} s."
            raise AndroidError(Code.EMULATOR_FAILED, message, f"See {folder / 'device.log'}.")


@contextmanager
def _holding(path: Path, deadline: Deadline) -> Iterator[None]:
    lock = FileLock(path)
    while not lock.try_acquire():
        deadline.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()
