"""Which cells of a query's answer come from secret columns, whatever the query calls them."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator

from droidloop.core.credentials import is_secret

# In a table of settings, a column with such a name says what the row's value is.
_NAME_COLUMNS = ("key", "name")
# With these a secret can come out in a form that no search would find.
_REWRITING_FUNCTIONS = {
    *("hex", "lower", "upper", "substr", "substring", "replace", "trim", "ltrim", "rtrim", "printf", "format"),
    *("quote", "char", "json_extract", "->", "->>"),
}
# A secret is recognised inside a longer text by this many of its first characters, or all of a shorter one.
_PREFIX = 16
_SHORTEST = 3


class SecretCells:
    def __init__(self, connection: sqlite3.Connection, columns: set[tuple[str, str]], functions: set[str]) -> None:
        """`columns` has each (table, column) that the query reads, as SQLite's authorizer reported them."""
        self._connection = connection
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        self._ordinary: dict[str, list[tuple[str, str]]] = {}
        self._values: set[str] = set()
        for table, column in columns:
            if table in tables and column:
                self._values.update(map(_as_text, self._secret_values(table, column)))
                if not is_secret(column, "x") and "value" not in column.lower():
                    self._ordinary.setdefault(column.lower(), []).append((table, column))
        self._names_read = {column.lower() for _, column in columns}
        self._prefixes = {value[:_PREFIX] for value in self._values if len(value) >= _SHORTEST}
        self._lengths = set(map(len, self._prefixes))
        self._may_be_rewritten = bool(self._values and functions & _REWRITING_FUNCTIONS)

    def is_secret(self, name: str, cell: object) -> bool:
        """For a cell in the answer's column `name`."""
        if cell is None or not self._values:
            return False
        text = _as_text(cell)
        if text in self._values:
            # A test account's name may be the same as its password.
            return not any(self._holds(*place, cell) for place in self._ordinary.get(name.lower(), ()))
        if name.lower() in self._names_read or isinstance(cell, int | float):
            return False
        pieces = (text[start : start + length] for length in self._lengths for start in range(len(text)))
        return self._may_be_rewritten or not self._prefixes.isdisjoint(pieces)

    def _secret_values(self, table: str, column: str) -> Iterator[object]:
        source = f"FROM {_identifier(table)} WHERE {_identifier(column)} <> ''"
        if is_secret(column, "x"):
            values = (value for (value,) in self._connection.execute(f"SELECT {_identifier(column)} {source}"))
            yield from (value for value in values if isinstance(value, str) or is_secret(column, value))
        elif "value" in column.lower():
            others = self._connection.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall()
            for key in (name for (name,) in others if name.lower().endswith(_NAME_COLUMNS)):
                rows = self._connection.execute(f"SELECT {_identifier(key)}, {_identifier(column)} {source}")
                yield from (value for name, value in rows if isinstance(name, str) and is_secret(name, value))

    def _holds(self, table: str, column: str, cell: object) -> bool:
        sql = f"SELECT 1 FROM {_identifier(table)} WHERE {_identifier(column)} = ? LIMIT 1"
        return self._connection.execute(sql, (cell,)).fetchone() is not None


def _as_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
