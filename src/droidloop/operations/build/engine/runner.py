"""One run of Gradle, from its command line to its result."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from droidloop.core.errors import AndroidError, Code
from droidloop.core.processes import Child
from droidloop.core.result import counted
from droidloop.core.textfile import read_tail
from droidloop.formats.logs.redact import redact
from droidloop.operations.build.engine.results import GradleResult, tally
from droidloop.project.gradle.layout import find_modules
from droidloop.project.gradle.model import LintFinding
from droidloop.project.gradle.output import MAX_FINDINGS, BuildOutput
from droidloop.project.gradle.places import add_source_lines, locate_tests, project_path
from droidloop.project.gradle.reports import Reports, module_of
from droidloop.project.gradle.wrapper import gradle_command, gradle_environ
from droidloop.runtime.operation import Context

TAIL_BYTES = 4096
_KEPT_LOGS = 30


def run_gradle(
    ctx: Context,
    task: str,
    arguments: Sequence[str] = (),
    *,
    environ: Mapping[str, str] | None = None,
    tail_bytes: int = TAIL_BYTES,
    kind: type[GradleResult] = GradleResult,
) -> GradleResult:
    """Raises unless the build passes. Whatever ends it, the error's result holds the output so far."""
    project = ctx.workspace.project
    command = gradle_command(project, [task, *arguments])
    environ = {**gradle_environ(ctx.settings, project), **(environ or {})}
    log = _new_log(ctx, task)
    started, started_ns = time.monotonic(), log.stat().st_mtime_ns
    output = BuildOutput()
    stop: AndroidError | None = None
    ctx.progress(f"gradle {task}")
    with Child(command, cwd=project, environ=environ, log=log, deadline=ctx.deadline) as gradle:
        try:
            for line in gradle.lines():
                if running := output.feed(line):
                    ctx.progress(running)
        except AndroidError as error:
            stop = error
    output.finish()

    result = kind(
        task=task,
        success=not stop and gradle.exit_code == 0,
        exit_code=None if stop else gradle.exit_code,
        duration_ms=round((time.monotonic() - started) * 1000),
        compile_errors=[],
        build_failures=[],
        test_results=[],
        lint_findings=[],
        log_path=str(log),
        raw_output_tail=redact(read_tail(log, tail_bytes)),
        raw_output_bytes_total=log.stat().st_size,
    )
    _add_messages(result, project, output)
    _add_reports(result, project, Reports(project, output.tasks, started_ns), output.lint)
    if stop:
        raise _stopped(stop, result)
    if not result.success:
        raise _failed(result)
    return result


def _new_log(ctx: Context, task: str) -> Path:
    log = ctx.workspace.new_artifact("gradle", f"{task.strip(':')}.log")
    # Names start with their time, so these are the oldest.
    for old in sorted(set(log.parent.glob("[0-9]*-*.log")) - {log})[:-_KEPT_LOGS]:
        with suppress(OSError):
            old.unlink()
    return log


def _add_messages(result: GradleResult, project: Path, output: BuildOutput) -> None:
    result.failed_tasks = [task for task, outcome in output.tasks.items() if outcome == "FAILED"]
    # What looks like an error in a build that passes was printed by a test or a script.
    errors = [error for error in output.errors if error.severity == "error" and not result.success]
    result.compile_errors = errors + [error for error in output.errors if error.severity == "warning"]
    result.error_count = 0 if result.success else output.counts["error"]
    result.warning_count = output.counts["warning"]

    folders = []
    if any(error.source == "aapt2" for error in errors):
        failed = set(map(module_of, result.failed_tasks))
        folders = [module.folder for module in find_modules(project, failed).values() if module.name in failed]
    paths = {file: project_path(project, file, folders) for file in {e.file for e in result.compile_errors} if file}
    for error in result.compile_errors:
        error.file = paths.get(error.file or "")
    add_source_lines(project, result.compile_errors)
    result.build_failures = output.failures


def _add_reports(result: GradleResult, project: Path, reports: Reports, printed: list[LintFinding]) -> None:
    result.test_results = reports.test_suites()
    locate_tests(project, result.failing_tests)

    findings: dict[tuple[object, ...], LintFinding] = {}
    for module, finding in [*reports.lint_findings(), *((None, finding) for finding in printed)]:
        finding.file = finding.file and project_path(project, finding.file, [module.folder] if module else [])
        # Lint prints some of what it reports, with less detail.
        place = (finding.id, finding.file, finding.line)
        findings.setdefault(place, finding)
        if module and (findings[place].column, findings[place].message) != (finding.column, finding.message):
            findings.setdefault((*place, finding.column, finding.message), finding)
    errors_first = sorted(findings.values(), key=lambda finding: finding.severity not in ("fatal", "error"))
    result.lint_findings = errors_first[:MAX_FINDINGS]
    add_source_lines(project, result.lint_findings)

    result.images = [str(path) for path in reports.new_pictures()]
    result.notes = reports.unreadable


def _stopped(stop: AndroidError, result: GradleResult) -> AndroidError:
    if stop.code is Code.TIMEOUT:
        stop.next_step = "Run it again, with a larger timeout if need be: Gradle keeps the tasks that it finished."
    return AndroidError(stop.code, f"{stop.message} Gradle was stopped.", stop.next_step, result=result)


def _failed(result: GradleResult) -> AndroidError:
    if result.error_count:
        message = f"{result.task} failed with {counted(result.error_count, 'error')}."
    elif result.failing_tests:
        return AndroidError(Code.TESTS_FAILED, f"{result.task}: {tally(result.test_results)}.", result=result)
    elif result.build_failures or result.failed_tasks:
        message = f"{result.task} failed."
    else:
        message = f"Gradle exited with status {result.exit_code} and named no failure."
        next_step = "Its last output follows. doctor checks the JDK and the SDK."
        return AndroidError(Code.BUILD_FAILED, message, next_step, result=result)
    return AndroidError(Code.BUILD_FAILED, message, result=result)
