"""Gradle's console output, read line by line as it comes, in bounded memory."""

from __future__ import annotations

import re
from collections import Counter

from droidloop.project.gradle.messages import MAX_MESSAGE_CHARACTERS, parse_message, plain_path
from droidloop.project.gradle.model import BuildFailure, CompileError, LintFinding

MAX_KEPT = {"error": 2000, "warning": 100}
MAX_FINDINGS = 2000
MAX_FAILURES = 100
_MAX_REMEMBERED = 100_000
_MAX_BLOCK_LINES = 40
_MAX_DETAIL_LINES = 6

_ESCAPE = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]")
_TASK = re.compile(r"> Task (:\S{1,200})(?: ([A-Z-]{1,20}))?\s*$")
_WHERE = re.compile(r"(?:Build file|Settings file|Script|Precompiled script plugin) '(.{1,1000})' line: (\d{1,9})")
_SCRIPT_COMPLAINT = re.compile(r"^ *(?:\^ |\w+ file '.{1,1000}': \d{1,9}: )(.+)", re.MULTILINE)
_JAVAC_DETAILS = ("symbol:", "location:", "required:", "found:", "reason:")
_STOCK_ADVICE = ("Run with --", "Get more help at", "Check your code and dependencies")
_BLOCK_ENDS = ("* ", "=====", "BUILD FAILED", "Deprecated Gradle features")


class BuildOutput:
    """Call `feed` with each line, then `finish`."""

    def __init__(self) -> None:
        self.tasks: dict[str, str] = {}
        """Each task's outcome as Gradle spells it, which is empty for one that simply ran."""
        self.errors: list[CompileError] = []
        self.counts: Counter[str] = Counter()
        """How many distinct errors and warnings there were, kept or not."""
        self.failures: list[BuildFailure] = []
        self.lint: list[LintFinding] = []
        self._task = ""
        self._seen: set[int] = set()
        self._open: _OpenMessage | None = None
        self._blocks: dict[str, list[str]] = {}
        self._block: list[str] | None = None

    def feed(self, line: str) -> str | None:
        """Returns the task's path when the line announces one that had work to do."""
        if "\x1b" in line:
            line = _ESCAPE.sub("", line)
        if line.startswith("> Task ") and (task := _TASK.match(line)):
            return self._announce(task[1], task[2] or "")
        if self._block is not None or line.startswith("* "):
            self._read_failure(line)
        text = line.lstrip(" \t>\ufeff")
        # Frames are most of a large log, and every message has a colon.
        message = parse_message(text, self._task) if ":" in text and not text.startswith("at ") else None
        if self._open and (message or not self._open.take(line)):
            self._close_message()
        if isinstance(message, CompileError):
            self._open = _OpenMessage(message, len(line) - len(text), repeated=self._block is not None)
        elif message and len(self.lint) < MAX_FINDINGS and self._is_new(message.id, message.file, message.line):
            self.lint.append(message)
        return None

    def finish(self) -> None:
        self._close_message()
        self._close_failure()

    def _announce(self, path: str, outcome: str) -> str | None:
        self._close_message()
        self._task = path.rpartition(":")[2]
        known = path in self.tasks
        if (outcome or not known) and len(self.tasks) < _MAX_REMEMBERED:
            self.tasks[path] = outcome
        return path if outcome in ("", "FAILED") and not known else None

    def _is_new(self, *identity: object) -> bool:
        key = hash(identity)
        if key in self._seen:
            return False
        if len(self._seen) < _MAX_REMEMBERED:
            self._seen.add(key)
        return True

    def _close_message(self) -> None:
        if self._open is None:
            return
        message, self._open = self._open, None
        error = message.error
        identity = (error.severity, error.file, error.line, message.heading or error.message)
        new_line, new_column = self._is_new(*identity), self._is_new(*identity, error.column)
        # The failure summary repeats messages, with or without their columns.
        if new_line if message.repeated else new_column:
            self._keep(error)

    def _keep(self, error: CompileError) -> None:
        self.counts[error.severity] += 1
        if error.source == "script" and error.severity == "error":
            self._is_new("script", error.file, error.line)
        if self.counts[error.severity] <= MAX_KEPT[error.severity]:
            self.errors.append(error)

    def _read_failure(self, line: str) -> None:
        heading = line.rstrip()
        if heading in ("* Where:", "* What went wrong:", "* Try:"):
            if heading != "* Try:" and "* What went wrong:" in self._blocks:
                self._close_failure()
            self._block = self._blocks[heading] = []
        elif line.startswith(_BLOCK_ENDS):
            self._close_failure()
        elif self._block is not None and heading and len(self._block) < _MAX_BLOCK_LINES:
            self._block.append(heading[:MAX_MESSAGE_CHARACTERS])

    def _close_failure(self) -> None:
        self._close_message()
        blocks, self._blocks, self._block = self._blocks, {}, None
        description = "\n".join(blocks.get("* What went wrong:", ()))
        if not description or len(self.failures) >= MAX_FAILURES or not self._is_new(description):
            return
        advice = (line.removeprefix("> ") for line in blocks.get("* Try:", ()))
        suggestion = "\n".join(line for line in advice if not line.startswith(_STOCK_ADVICE))
        self.failures.append(BuildFailure(description=description, suggestion=suggestion or None))
        if where := _WHERE.match("".join(blocks.get("* Where:", ()))):
            error = _script_error(plain_path(where[1]), int(where[2]), description)
            if self._is_new("script", error.file, error.line):
                self._keep(error)


def _script_error(file: str, line: int, description: str) -> CompileError:
    complaint = _SCRIPT_COMPLAINT.search(description)
    causes = [text.strip()[2:] for text in description.split("\n") if text.lstrip().startswith("> ")]
    message = complaint[1] if complaint else causes[-1] if causes else description.partition("\n")[0]
    column = re.search(r"@ line \d{1,9}, column (\d{1,9})", description)
    return CompileError(
        source="script",
        severity="error",
        file=file,
        line=line,
        column=int(column[1]) if column else None,
        message=message.strip(),
    )


class _OpenMessage:
    """A message that the next lines may add to."""

    def __init__(self, error: CompileError, indent: int, *, repeated: bool) -> None:
        self.error = error
        self.heading = error.message
        self.repeated = repeated
        self._indent = indent
        self._lines: list[str] = []

    def take(self, line: str) -> bool:
        """Whether the line belongs to this message."""
        text = line.strip()
        if not text or text.startswith("at ") or len(self._lines) >= _MAX_DETAIL_LINES:
            return False
        self._lines.append(text)
        if self.error.source in ("javac", "kapt") and self.error.line:
            return self._take_javac(line, text)
        if self.error.source == "manifest":
            belongs = line.startswith("\t")
        else:
            # Kotlin lists candidates and missing members after a colon.
            belongs = self.error.source in ("kotlinc", "ksp") and self.heading.endswith(":") and text[0] not in ">["
        if belongs:
            self._add(text)
        return belongs

    def _take_javac(self, line: str, text: str) -> bool:
        if text == "^":
            self.error.column = max(1, line.index("^") + 1 - self._indent)
            self.error.source_line = self._lines[-2][:200] if len(self._lines) > 1 else None
        elif text.startswith(_JAVAC_DETAILS):
            self._add(" ".join(text.split()))
        return "^" not in self._lines[:-1] or line.startswith(" ")

    def _add(self, text: str) -> None:
        self.error.message = f"{self.error.message}\n{text}".strip()[:MAX_MESSAGE_CHARACTERS]
