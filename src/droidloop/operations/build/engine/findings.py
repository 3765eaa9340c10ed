"""Filling a build's result from its output and its reports, with paths from the project's root and no secrets."""

from __future__ import annotations

from pathlib import Path

from droidloop.core.credentials import redact
from droidloop.operations.build.engine.results import GradleResult
from droidloop.project.gradle.layout import find_modules
from droidloop.project.gradle.model import BuildFailure, CompileError, LintFinding
from droidloop.project.gradle.output import MAX_FINDINGS, BuildOutput
from droidloop.project.gradle.places import add_source_lines, locate_tests, project_path
from droidloop.project.gradle.reports import Reports, module_of
from droidloop.project.gradle.xml_errors import explain_resource, malformed_files


def add_messages(result: GradleResult, project: Path, output: BuildOutput) -> None:
    result.failed_tasks = [task for task, outcome in output.tasks.items() if outcome == "FAILED"]
    result.failed_task_output = redact(output.printed_by(result.failed_tasks)) or None
    result.build_failures = [
        BuildFailure(description=redact(each.description), suggestion=each.suggestion and redact(each.suggestion))
        for each in output.failures
    ]
    result.warning_count = output.counts["warning"]
    result.compile_errors = [error for error in output.errors if error.severity == "warning"]
    folders: list[Path] = []
    # What looks like an error in a build that passes was printed by a test or a script.
    if not result.success:
        errors = [error for error in output.errors if error.severity == "error"]
        if not errors or any(error.source == "aapt2" for error in errors):
            failed = set(map(module_of, result.failed_tasks))
            folders = [module.folder for module in find_modules(project, failed).values() if module.name in failed]
        if not errors:
            errors = list(malformed_files(project, "\n".join(each.description for each in output.failures), folders))
        result.compile_errors[:0] = errors
        result.error_count = max(output.counts["error"], len(errors))

    paths = {file: project_path(project, file, folders) for file in {e.file for e in result.compile_errors} if file}
    for error in result.compile_errors:
        error.file = paths.get(error.file or "")
        explain_resource(project, error)
    _finish(project, result.compile_errors)


def add_reports(result: GradleResult, project: Path, reports: Reports, printed: list[LintFinding]) -> None:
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
    _finish(project, result.lint_findings)

    result.images = [str(path) for path in reports.new_pictures()]
    result.notes += reports.unreadable


def _finish(project: Path, messages: list[CompileError] | list[LintFinding]) -> None:
    for message in messages:
        message.message = redact(message.message)
        message.source_line = message.source_line and redact(message.source_line)
    add_source_lines(project, messages)
