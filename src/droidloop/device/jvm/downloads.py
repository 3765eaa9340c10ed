"""Downloading what a JVM device runs on, with progress and coded errors."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.settings import Settings
from droidloop.device.jvm.launcher import holding
from droidloop.virtual.jvm import jars

_PROGRESS_STEP_BYTES = 25_000_000


def fetch_jars(settings: Settings, api: int, deadline: Deadline, progress: Callable[[str], None]) -> list[Path]:
    """What a device of this API level runs on. The first call downloads about 400 MB."""
    with downloading(deadline, progress) as report:
        return jars.fetch(api, repositories=repositories(settings), progress=report)


def repositories(settings: Settings) -> Sequence[str]:
    return [settings.maven_repository] if settings.maven_repository else jars.REPOSITORIES


@contextmanager
def downloading(deadline: Deadline, progress: Callable[[str], None]) -> Iterator[jars.Progress]:
    """Around downloads into the cache. It gives their progress callback, which also enforces the deadline."""
    reported = ("", 0)

    def report(name: str, received: int, size: int) -> None:
        nonlocal reported
        deadline.check()
        steps = received // _PROGRESS_STEP_BYTES
        if reported != (name, steps):
            reported = (name, steps)
            progress(f"downloading {name}" + (f": {received / 1e6:.0f} of {size / 1e6:.0f} MB" if steps else ""))

    cache = jars.default_cache()
    cache.mkdir(parents=True, exist_ok=True)
    try:
        # Without the lock, each of several pytest workers would download its own copy.
        with holding(cache / "download.lock", deadline):
            yield report
    except jars.WrongHashError as error:
        next_step = "The file was not kept. Set ANDROID_MCP_MAVEN_REPOSITORY to a repository that you trust."
        raise AndroidError(Code.DOWNLOAD_FAILED, str(error), next_step) from None
    except jars.DownloadError as error:
        next_step = (
            "Try again: finished files are kept. Without internet access, set ANDROID_MCP_MAVEN_REPOSITORY to a "
            "mirror of Maven Central and Google's Maven repository."
        )
        raise AndroidError(Code.DOWNLOAD_FAILED, str(error), next_step) from None
