"""Android Lint's XML reports."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from droidloop.project.gradle.messages import MAX_MESSAGE_CHARACTERS, plain_path
from droidloop.project.gradle.model import LintFinding
from droidloop.project.gradle.xml_report import closed_elements


def read_lint(path: Path) -> Iterator[LintFinding]:
    for issue in closed_elements(path, "Lint", ("issues",), ("issue",)):
        location = issue.find("location")
        place = {} if location is None else dict(location.items())
        yield LintFinding(
            id=issue.get("id", ""),
            # A baseline's issues have none.
            severity=issue.get("severity", "unknown").lower(),
            category=issue.get("category", ""),
            priority=_number(issue.get("priority")),
            summary=issue.get("summary", ""),
            message=issue.get("message", "")[:MAX_MESSAGE_CHARACTERS],
            file=plain_path(place.get("file", "")) or None,
            line=_number(place.get("line")),
            column=_number(place.get("column")),
            source_line=issue.get("errorLine1", "").strip()[:200] or None,
        )


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 10 else None
