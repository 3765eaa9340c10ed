"""A program that answers one read-only query: `python -m … QUERY.json ANSWER.json`.

It is a process of its own because SQLite's memory limit is process-wide and can never be raised again, and because
nothing interrupts a single slow function call.
"""

from __future__ import annotations

import math
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import msgspec

from droidloop.core.secrets import REDACTED
from droidloop.formats.sqlite.copy import connect
from droidloop.formats.sqlite.database import Answer, Cell, Query, Rows
from droidloop.formats.sqlite.secret_cells import SecretCells

MAX_MEMORY_BYTES = 128 * 2**20
MAX_VALUE_BYTES = 16 * 2**20
MAX_ANSWER_CHARACTERS = 2**20
SHOWN_CHARACTERS = 4000
SHOWN_BLOB_BYTES = 32
_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_FUNCTION}
_UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_PRAGMAS_ABOUT_A_NAME = {
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "index_xinfo",
    "foreign_key_list",
    "foreign_key_check",
    "integrity_check",
    "quick_check",
}
# These change the value when they are given one.
_PRAGMAS_OF_A_VALUE = {"user_version", "schema_version", "data_version", "page_count", "page_size", "freelist_count"}


def answer(query: Query) -> Answer:
    try:
        with closing(connect(Path(query.database), "ro")) as connection:
            connection.execute(f"PRAGMA hard_heap_limit = {MAX_MEMORY_BYTES}")
            # Otherwise a large sort would fill the disk.
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
            return Answer(_fetch(*_execute(connection, query.sql), query.max_rows))
    except MemoryError:
        return Answer(error=f"it needs more than {MAX_MEMORY_BYTES // 2**20} MB of memory")
    except (sqlite3.Error, ValueError) as error:
        refused = "authoriz" in str(error) or "readonly" in str(error)
        return Answer(error="only one statement that reads this database is allowed" if refused else str(error))


def _execute(connection: sqlite3.Connection, sql: str) -> tuple[sqlite3.Cursor, SecretCells]:
    columns: set[tuple[str, str]] = set()
    functions: set[str] = set()

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ:
            columns.add((first or "", second or ""))
        elif action == sqlite3.SQLITE_FUNCTION:
            functions.add((second or "").lower())
        return _authorize(action, first, second)

    connection.set_authorizer(authorize)
    cursor = connection.execute(sql)
    return cursor, SecretCells(connection, set(columns), set(functions))


def _authorize(action: int, first: str | None, second: str | None) -> int:
    if action == sqlite3.SQLITE_PRAGMA:
        name = (first or "").lower()
        allowed = name in _PRAGMAS_ABOUT_A_NAME or (name in _PRAGMAS_OF_A_VALUE and second is None)
    elif action == sqlite3.SQLITE_FUNCTION:
        allowed = (second or "").lower() not in _UNSAFE_FUNCTIONS
    else:
        # SQLite asks this when it first opens a virtual table, such as json_each or Room's FTS. Nothing is written.
        allowed = action in _READS or (action, first) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _fetch(cursor: sqlite3.Cursor, secrets: SecretCells, max_rows: int) -> Rows:
    result = Rows([column[0] for column in cursor.description or ()], [], truncated=False)
    size = 0
    for row in cursor:
        if len(result.rows) == max_rows or size > MAX_ANSWER_CHARACTERS:
            result.truncated = True
            break
        cells = zip(result.columns, row, strict=True)
        result.rows.append([REDACTED if secrets.is_secret(name, value) else _cell(value) for name, value in cells])
        size += sum(len(str(cell)) for cell in result.rows[-1])
    return result


def _cell(value: Cell | bytes) -> Cell:
    if isinstance(value, bytes):
        literal = f"x'{value[:SHOWN_BLOB_BYTES].hex()}'"
        return literal if len(value) <= SHOWN_BLOB_BYTES else f"{literal}… ({len(value)} bytes)"
    if isinstance(value, str) and len(value) > SHOWN_CHARACTERS:
        return f"{value[:SHOWN_CHARACTERS]}… ({len(value)} characters)"
    # JSON would make it null.
    return str(value) if isinstance(value, float) and math.isinf(value) else value


if __name__ == "__main__":
    question = msgspec.json.decode(Path(sys.argv[1]).read_bytes(), type=Query)
    Path(sys.argv[2]).write_bytes(msgspec.json.encode(answer(question)))
