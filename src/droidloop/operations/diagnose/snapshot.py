"""Taking a consistent copy of an app's database, and querying it."""

from __future__ import annotations

import sys
from pathlib import Path

import msgspec

from droidloop.device.app_files import DatabaseFile, read_database
from droidloop.diagnostics import sqlite_query
from droidloop.diagnostics.database import Answer, Cell, Query, Rows
from droidloop.diagnostics.sqlite_copy import assemble, find_damage
from droidloop.errors import AndroidError, Code
from droidloop.logs.redact import Redactor, redact
from droidloop.operation import Context
from droidloop.operations.file.download import check_pull_size
from droidloop.project.processes import Child
from droidloop.result import Result, quoted
from droidloop.secrets import REDACTED

_RETRY_SECONDS = 0.01
# In a table of settings, one of these columns says what the row's value is.
_NAME_COLUMNS = ("key", "name")


def take_copy(ctx: Context, package: str, file: DatabaseFile, folder: Path) -> Path:
    check_pull_size(ctx, file.size_bytes)
    patience = ctx.deadline.within(ctx.settings.timeout_seconds)
    while (files := read_database(ctx.device, package, file.path)) is None:
        if not patience.remaining:
            raise AndroidError(
                Code.DEVICE_BUSY,
                f"{package} writes to {quoted(file.name)} too fast for a consistent copy.",
                "Try again when it is quieter, or stop it first with stop_app.",
            )
        ctx.deadline.sleep(_RETRY_SECONDS)
    copy = folder / "copy.db"
    assemble(files, copy, ctx.deadline)
    if damage := find_damage(copy, ctx.deadline):
        raise AndroidError(
            Code.REMOTE_FILE_INVALID,
            f"{quoted(file.name)} is damaged: {quoted(damage, 200)}",
            "pull_file with package copies it as it is.",
        )
    return copy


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
    _hide_secrets(answer.rows, Redactor(ctx.device.typed_passwords))
    return answer.rows


def _hide_secrets(result: Rows, redactor: Redactor) -> None:
    secret_columns = [_is_secret_name(column) for column in result.columns]
    names = [column.lower().endswith(_NAME_COLUMNS) for column in result.columns]
    values = ["value" in column.lower() for column in result.columns]
    for row in result.rows:
        names_a_secret = any(values) and any(
            _is_secret_name(cell) for cell, is_name in zip(row, names, strict=True) if is_name
        )
        for index, cell in enumerate(row):
            if cell not in (None, "") and (secret_columns[index] or (names_a_secret and values[index])):
                row[index] = REDACTED
            elif isinstance(cell, str):
                row[index] = redactor.text(cell)


def _is_secret_name(name: Cell) -> bool:
    """By the rule for the fields of a logged JSON body."""
    return isinstance(name, str) and redact(f'"{name}":"x"').endswith(f'{REDACTED}"')
