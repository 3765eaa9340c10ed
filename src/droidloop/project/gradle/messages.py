"""The line with which a compiler, a resource tool or Lint opens a message."""

from __future__ import annotations

import re
from urllib.parse import unquote

from droidloop.project.gradle.model import CompileError, LintFinding, Severity, Source

MAX_MESSAGE_CHARACTERS = 1000

# A path may hold spaces only where its start shows that it is one.
# AAPT2 names a resource folder by an id, as in `com.example.app-main-7:/layout/list.xml`.
_PATH = r"(?P<file>(?:(?:file:/{1,3})?[\w.-]{1,200}:)?[/\\][^:]{1,1000}?\.\w{1,10}|[^\s:]{1,1000}\.\w{1,10})"
_POSITION = r":(?P<line>\d{1,9})(?::(?P<column>\d{1,9})(?:-\d{1,9}(?::\d{1,9})?)?)?"
_KOTLIN = re.compile(rf"{_PATH}(?:{_POSITION}:?|: \((?P<k1_line>\d{{1,9}}), (?P<k1_column>\d{{1,9}})\):) +(?:error: )?")
_LOCATED = re.compile(rf"{_PATH}(?:{_POSITION})?(?:: +| (?=Error:|Warning:))")
_LABEL = re.compile(r"(?:AAPT: |Resource and asset merger: )?(?:(?P<label>fatal error|[^\s:]{1,12}) ?:(?: +|$))?")
_ANDROID_LABEL = re.compile(r"(ERROR|WARNING): *")
_LINT_ID = re.compile(r" \[([A-Z]\w{1,80})(?: from [^\]]{1,200})?\]$")
_NATIVE = (".c", ".cc", ".cpp", ".h", ".hpp")
# javac also speaks German, Japanese and Chinese.
_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("error", "fatal error", "fehler", "エラー", "错误"), "error"),
    **dict.fromkeys(("warning", "warn", "warnung", "警告"), "warning"),
}


def parse_message(text: str, task: str) -> CompileError | LintFinding | None:
    """`task` is the name of the task whose output this is, or empty."""
    if text.startswith(("e: ", "w: ")):
        return _kotlin(text)
    android = _ANDROID_LABEL.match(text)
    if android:
        text = text[android.end() :]
    if located := _LOCATED.match(text):
        return _located(located, text[located.end() :], android[1] if android else None, task)
    if android and android[1] == "ERROR" and text.startswith(("R8: ", "D8: ", "AAPT: ")):
        return _error("aapt2" if text.startswith("AAPT") else "r8", "error", text.removeprefix("AAPT: error: "))
    if text.startswith("error: ") and (not task or task.startswith(("compile", "kapt", "hilt"))):
        return _error(_java_tool(text, task), "error", text.removeprefix("error: "))
    return None


def plain_path(path: str) -> str:
    """A path or a file URI, from any system, with forward slashes."""
    if path.startswith("file:"):
        path = unquote(path[5:].removeprefix("//"), errors="replace")
        path = path[1:] if path[2:3] == ":" else path
    return path.replace("\\", "/")


def _kotlin(text: str) -> CompileError:
    severity: Severity = "error" if text[0] == "e" else "warning"
    text = text[3:]
    source: Source = "ksp" if text.startswith("[ksp] ") else "kapt" if text.startswith("[kapt] ") else "kotlinc"
    text = text.removeprefix(f"[{source}] ")
    located = _KOTLIN.match(text)
    if not located:
        return _error("ksp" if "in KSP" in text else source, severity, text)
    error = _error(source, severity, text[located.end() :])
    error.file = plain_path(located["file"])
    error.line = _number(located["line"] or located["k1_line"])
    error.column = _number(located["column"] or located["k1_column"])
    if error.file.endswith(".gradle.kts"):
        error.source = "script"
    elif source == "kotlinc" and "/kapt3/" in error.file:
        error.source = "kapt"
    return error


def _located(place: re.Match[str], rest: str, android: str | None, task: str) -> CompileError | LintFinding | None:
    file, line, column = plain_path(place["file"]), _number(place["line"]), _number(place["column"])
    labelled = _LABEL.match(rest)
    assert labelled, "every part of the pattern is optional"
    label, message = labelled["label"] or "", rest[labelled.end() :]
    severity = _SEVERITIES.get(label.lower())
    if label in ("Error", "Warning") and not file.endswith(".dart") and (lint := _LINT_ID.search(message[-300:])):
        message = message.removesuffix(lint[0])[:MAX_MESSAGE_CHARACTERS]
        return LintFinding(
            id=lint[1], severity=label.lower(), category="", summary="", message=message, file=file, line=line
        )
    if severity is None and android:
        severity, message = _SEVERITIES[android.lower()], rest[labelled.start("label") :] if label else message
    if severity is None and file.endswith(".java") and line and "\ufffd" in label:
        # A console's legacy code page has garbled the label. Only a warning names its category.
        severity = "warning" if message.startswith("[") else "error"
    if severity is None and message.startswith("Failed to flatten XML"):
        severity = "error"
    source = _tool(file, rest, task)
    if severity is None or source is None:
        return None
    error = _error(source, severity, message)
    error.file, error.line, error.column = file, line, column
    return error


def _tool(file: str, text: str, task: str) -> Source | None:
    if text.startswith(("R8: ", "D8: ")):
        return "r8"
    if file.endswith(".java"):
        return _java_tool(file, task)
    if file.endswith((".kt", ".kts")):
        return "kotlinc"
    if file.endswith(".dart"):
        return "dart"
    if file.endswith(_NATIVE):
        return "native"
    if file.endswith("AndroidManifest.xml") and not text.startswith(("AAPT: ", "error: ")):
        return "manifest"
    return "aapt2" if file.endswith(".xml") or "/res/" in file or text.startswith("AAPT: ") else None


def _java_tool(text: str, task: str) -> Source:
    return "kapt" if task.startswith("kapt") or "/kapt" in plain_path(text) else "javac"


def _error(source: Source, severity: Severity, message: str) -> CompileError:
    return CompileError(source=source, severity=severity, message=message.strip()[:MAX_MESSAGE_CHARACTERS])


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None
