"""Turn the files read from a device into one checked database, and describe it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import quoted
from droidloop.formats.sqlite.database import Table

_MAGIC = b"SQLite format 3\0"
_STEPS_BETWEEN_CHECKS = 10_000


def connect(path: Path, mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, isolation_level=None)
    connection.text_factory = lambda data: data.decode(errors="replace")
    connection.execute("PRAGMA trusted_schema = OFF")
    # Android's own collations. Without them, a table that names one cannot be read; the order is an approximation.
    for name in ("LOCALIZED", "UNICODE"):
        connection.create_collation(name, _compare)
    return connection


def assemble(files: Mapping[str, bytes], path: Path, deadline: Deadline) -> None:
    """Write the files, by suffix, and fold the WAL or journal in, so that `path` alone is the database."""
    if not _MAGIC.startswith(files.get("", b"")[: len(_MAGIC)]):
        raise AndroidError(
            Code.REMOTE_FILE_INVALID,
            "The file is not a plain SQLite database.",
            "If the app encrypts it, as SQLCipher does, turn that off in the debug build.",
        )
    path.touch()
    for suffix, data in files.items():
        path.with_name(path.name + suffix).write_bytes(data)
    with _opened(path, "rw", deadline) as connection:
        connection.execute("PRAGMA journal_mode = DELETE")


def find_damage(path: Path, deadline: Deadline) -> str | None:
    with _opened(path, "ro", deadline) as connection:
        try:
            verdict = str(connection.execute("PRAGMA quick_check(1)").fetchone()[0])
        except sqlite3.OperationalError:
            # The schema needs a function or a tokenizer that only the app has.
            deadline.check()
            return None
    return None if verdict == "ok" else verdict


def read_schema(path: Path, deadline: Deadline) -> tuple[int, list[Table]]:
    """The schema's version, which Room calls the database's version, and its tables."""
    with _opened(path, "ro", deadline) as connection:
        tables: dict[str, Table] = {}
        entries = "SELECT type, tbl_name, sql FROM sqlite_master WHERE sql NOT NULL ORDER BY type IN (?, ?), 2"
        for kind, name, sql in connection.execute(entries, ("index", "trigger")).fetchall():
            if kind in ("table", "view"):
                tables[name] = Table(name, kind, sql, row_count=_count(connection, name) if kind == "table" else None)
            elif name in tables:
                tables[name].indexes.append(sql)
        deadline.check()
        return connection.execute("PRAGMA user_version").fetchone()[0], list(tables.values())


def _count(connection: sqlite3.Connection, table: str) -> int | None:
    # A virtual table's module may be the app's own.
    with suppress(sqlite3.OperationalError):
        escaped = table.replace('"', '""')
        return int(connection.execute(f'SELECT count(*) FROM "{escaped}"').fetchone()[0])
    return None


@contextmanager
def _opened(path: Path, mode: str, deadline: Deadline) -> Iterator[sqlite3.Connection]:
    try:
        with closing(connect(path, mode)) as connection:
            connection.set_progress_handler(
                lambda: deadline.cancelled.is_set() or not deadline.remaining, _STEPS_BETWEEN_CHECKS
            )
            yield connection
    except sqlite3.DatabaseError as error:
        deadline.check()
        raise AndroidError(
            Code.REMOTE_FILE_INVALID,
            f"SQLite {sqlite3.sqlite_version} cannot read the database: {quoted(str(error), 200)}",
            "If the app cannot read it either, clear_app_data makes a new one.",
        ) from None


def _compare(left: str, right: str) -> int:
    left, right = left.casefold(), right.casefold()
    return (left > right) - (left < right)
