"""What a module sets for its instrumented tests, as runner_options.init.gradle reports it."""

from __future__ import annotations

from pathlib import Path

import msgspec
from msgspec import Struct

REPORT_RUNNER_OPTIONS = ("--init-script", str(Path(__file__).with_name("runner_options.init.gradle")))


class RunnerOptions(Struct):
    arguments: dict[str, str] = {}
    orchestrated: bool = False


def take_runner_options(project: Path) -> RunnerOptions:
    """Those of the build that has just ended. The file is removed, as arguments may hold credentials."""
    file = project / ".gradle/droidloop-runner-options.json"
    try:
        return msgspec.json.decode(file.read_bytes(), type=RunnerOptions)
    except (OSError, msgspec.DecodeError):
        return RunnerOptions()
    finally:
        file.unlink(missing_ok=True)
