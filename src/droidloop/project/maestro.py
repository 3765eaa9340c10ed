"""Running a flow in the installed Maestro."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct

from droidloop.core.credentials import redact
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.processes import Child
from droidloop.core.settings import Settings, expand_home
from droidloop.formats.maestro.commands import Flow
from droidloop.formats.maestro.variables import escape
from droidloop.project.gradle.jdk import find_jdk
from droidloop.project.gradle.junit import read_junit
from droidloop.project.workspace import Workspace

_TAIL_LINES = 60
_PARAM_PREFIX = "MAESTRO_PARAM_"
_QUIET = {
    "MAESTRO_CLI_NO_ANALYTICS": "1",
    "MAESTRO_DISABLE_UPDATE_CHECK": "true",
    "MAESTRO_CLI_ANALYSIS_NOTIFICATION_DISABLED": "true",
}
_CAPTURES = (".png", ".mp4")
# On Windows Maestro is a batch file, whose arguments cmd.exe reads again.
_BATCH_SYNTAX = frozenset('&|<>^%"!')


class MaestroRun(Struct):
    exit_code: int
    output: list[str]
    failure: str | None
    """What its report says went wrong."""
    reported: bool
    captures: list[Path]


def find_maestro(settings: Settings) -> Path | None:
    search_path = settings.environ.get("PATH", "")
    if settings.maestro_path:
        given = expand_home(settings.maestro_path)
        found = shutil.which(str(settings.working_dir / given)) or shutil.which(str(given), path=search_path)
    else:
        # Desktop hosts start servers without the PATH that Maestro's installer sets up.
        installed = Path(settings.environ.get("HOME") or Path.home(), ".maestro", "bin")
        found = shutil.which("maestro", path=os.pathsep.join((search_path, str(installed))))
    return Path(found).absolute() if found else None


def run_in_maestro(
    maestro: Path,
    flow: Flow,
    params: Mapping[str, str],
    serial: str,
    workspace: Workspace,
    deadline: Deadline,
    progress: Callable[[str], None],
) -> MaestroRun:
    settings = workspace.settings
    environ = {**settings.environ, **_QUIET} | {_PARAM_PREFIX + name: escape(value) for name, value in params.items()}
    if "JAVA_HOME" not in environ and (jdk := find_jdk(settings, workspace.project_or_none)):
        environ["JAVA_HOME"] = str(jdk)
    # Maestro's logs hold every typed value, so they go to a private folder that does not outlive the run.
    with tempfile.TemporaryDirectory(prefix="droidloop-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        report, output = folder / "report.xml", folder / "output"
        output.mkdir()
        entry = _write_entry(flow, params, folder) if params else flow.path
        argv = [str(maestro), "--device", serial, "test", "--format", "junit", "--output", str(report)]
        argv += ["--debug-output", str(output), "--test-output-dir", str(output), str(entry)]
        if maestro.suffix.lower() in (".bat", ".cmd") and _BATCH_SYNTAX.intersection("".join(argv)):
            message = "A path holds a character that Maestro's batch file would take for a command."
            raise AndroidError(Code.INVALID_INPUT, message, f"Avoid {' '.join(sorted(_BATCH_SYNTAX))} in its name.")
        tail: deque[str] = deque(maxlen=_TAIL_LINES)
        with Child(argv, cwd=output, environ=environ, log=folder / "console.log", deadline=deadline) as child:
            for line in filter(str.strip, child.lines()):
                tail.append(line)
                progress("Maestro is running")
        suites = read_junit(report) if report.is_file() else []
        failures = [test.message or test.stack_trace for suite in suites for test in suite.failing_tests]
        captures = [_keep(path, workspace) for path in sorted(output.rglob("*")) if path.suffix in _CAPTURES]
    printed = redact("\n".join(tail)).splitlines()
    return MaestroRun(child.exit_code or 0, printed, failures[0] if failures else None, bool(suites), captures)


def _write_entry(flow: Flow, params: Mapping[str, str], folder: Path) -> Path:
    """A flow that hands the parameters on. `-e` would show them to every process, and in Maestro's error reports."""
    env = {name: f"${{{_PARAM_PREFIX}{name}}}" for name in params}
    header = {"url" if flow.header.url else "appId": flow.app_id, "name": flow.name, "env": env}
    call = [{"runFlow": str(flow.path)}]
    path = folder / flow.path.name
    documents = (json.dumps(each, ensure_ascii=False) for each in (header, call))
    path.write_text("\n---\n".join(documents) + "\n", encoding="utf-8")
    return path


def _keep(capture: Path, workspace: Workspace) -> Path:
    kept = workspace.new_artifact("flows", capture.name, keep=True)
    shutil.copyfile(capture, kept)
    return kept
