"""What a copied SQLite database holds."""

from __future__ import annotations

from droidloop.core.result import Record

Cell = str | int | float | None


class Table(Record):
    name: str
    kind: str
    """`table` or `view`."""
    sql: str
    indexes: list[str] = []
    """Their CREATE statements, with those of the table's triggers."""
    row_count: int | None = None


class Rows(Record):
    columns: list[str]
    rows: list[list[Cell]]
    """A blob is `x'…'`. A long value is cut, and ends in `…` and its length."""
    truncated: bool
    """Whether the query has more rows."""


class Query(Record):
    database: str
    sql: str
    max_rows: int


class Answer(Record):
    rows: Rows | None = None
    error: str = ""
