"""What a build reports."""

from __future__ import annotations

from typing import Literal

from droidloop.core.result import Record

Source = Literal["kotlinc", "javac", "kapt", "ksp", "aapt2", "manifest", "r8", "native", "dart", "script"]
Severity = Literal["error", "warning"]


class CompileError(Record, kw_only=True):
    source: Source
    severity: Severity
    file: str | None = None
    """From the project's root, where it lies in the project. Always with forward slashes."""
    line: int | None = None
    column: int | None = None
    message: str
    source_line: str | None = None


class BuildFailure(Record, kw_only=True):
    """One of Gradle's "What went wrong" blocks."""

    description: str
    suggestion: str | None = None


class LintFinding(Record, kw_only=True):
    id: str
    severity: str
    category: str
    priority: int | None = None
    summary: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    source_line: str | None = None


def variant_name(module: str, variant: str) -> str:
    """Such as `:app debug`. The root module's path is a bare colon, which is left out."""
    return variant if module == ":" else f"{module} {variant}"
