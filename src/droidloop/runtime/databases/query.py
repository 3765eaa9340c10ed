"""Querying a copy of a database, in a process of its own."""

from __future__ import annotations

import sys
from pathlib import Path

import msgspec

from droidloop.core.credentials import is_secret
from droidloop.core.errors import AndroidError, Code
from droidloop.core.processes import Child
from droidloop.core.result import Result, quoted
from droidloop.core.secrets import REDACTED
from droidloop.formats.logs.redact import Redactor
from droidloop.formats.sqlite import query as sqlite_query
from droidloop.formats.sqlite.database import Answer, Query, Rows
from droidloop.runtime.operation import Context
from droidloop.runtime.redaction import redactor


def run_query(ctx: Context, copy: Path, sql: str, max_rows: int, *, on_failure: Result) -> Rows:
    question, answer_file = copy.with_name("query.json"), copy.with_name("answer.json")
    question.write_bytes(msgspec.json.encode(Query(str(copy), sql, max_rows)))
    argv = [sys.executable, "-m", sqlite_query.__name__, str(question), str(answer_file)]
    deadline = ctx.deadline.within(ctx.settings.timeout_seconds)
    log = copy.with_name("query.log")
    with Child(argv, cwd=copy.parent, environ=ctx.settings.environ, log=log, deadline=deadline) as child:
        output = list(child.lines())
    if child.exit_code:
        raise RuntimeError("\n".join([f"The query's process exited with {child.exit_code}.", *output]))
    answer = msgspec.json.decode(answer_file.read_bytes(), type=Answer)
    if answer.rows is None:
        message = f"The query failed: {quoted(answer.error, 300)}"
        raise AndroidError(Code.INVALID_INPUT, message, "Give one SELECT that fits this schema.", result=on_failure)
    _redact(answer.rows, redactor(ctx))
    return answer.rows


def _redact(result: Rows, hiding: Redactor) -> None:
    """The query's process has hidden what came from secret columns. This is for credentials inside other text."""
    for row in result.rows:
        for index, cell in enumerate(row):
            if is_secret(result.columns[index], cell):
                row[index] = REDACTED
            elif isinstance(cell, str):
                row[index] = hiding.text(cell)
