"""What an app has stored."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Package, matching
from droidloop.core.result import DeviceResult, Reply, counted, quoted
from droidloop.core.settings import Settings
from droidloop.device.apps.files import DatabaseFile, list_databases
from droidloop.formats.sqlite.database import Cell, Rows, Table
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.operation import Context, DeviceOperation, Effect

_BOOKKEEPING = ("android_metadata", "room_master_table", "sqlite_sequence")
_Name = Annotated[str, matching(r"(?!/|(.*/)?\.\.(/|$))[^\x00-\x1f]+", 255)]


class PulledDatabase(DeviceResult, kw_only=True):
    package: str
    databases: list[DatabaseFile]
    database: str | None = None
    local_path: str | None = None
    version: int | None = None
    tables: list[Table] | None = None
    result: Rows | None = None

    def describe(self, reply: Reply) -> None:
        if self.result:
            self._describe_rows(self.result, reply)
        elif self.database:
            reply.line(f"{quoted(self.database)} version {self.version}")
            reply.lines(self._schema_lines(), more="query sqlite_master")
            if self.local_path:
                reply.line(f"copied to {self.local_path}")
        elif not self.databases:
            reply.line(f"{self.package} has no database yet; Room creates one at its first use")
        others = [file for file in self.databases if file.path != self.database]
        if others and not self.result:
            reply.line("pass database for one of these:")
            reply.lines(f"{quoted(file.path)} {file.size_bytes:,} bytes" for file in others)

    def _schema_lines(self) -> Iterator[str]:
        for table in self.tables or []:
            if table.name not in _BOOKKEEPING:
                rows = "" if table.row_count is None else f", {counted(table.row_count, 'row')}"
                yield f"{table.kind} {quoted(table.name)}{rows}"
                yield from (f"| {' '.join(sql.split())}" for sql in (table.sql, *table.indexes))

    @staticmethod
    def _describe_rows(result: Rows, reply: Reply) -> None:
        more = ", and more; raise max_rows or use OFFSET" if result.truncated else ""
        reply.line(counted(len(result.rows), "row") + more)
        reply.line(", ".join(quoted(column, 60) for column in result.columns))
        limit = 2000 if len(result.rows) == 1 else 200
        lines = (", ".join(_literal(cell, limit) for cell in row) for row in result.rows)
        reply.lines(lines, more="select fewer columns, or use OFFSET")


class PullRoomDatabase(DeviceOperation[PulledDatabase], kw_only=True):
    """Copy a debuggable app's Room or SQLite database, and show its schema or run a read-only SQL query.

    `database` is a file name, or a path in the app's data directory. An app with several has them listed. Each call
    takes a fresh copy, which is consistent even while the app writes; the app's own files are never changed.
    """

    effect = Effect.READ

    package: Package | None = None
    database: _Name | None = None
    query: Annotated[str, Meta(min_length=1, max_length=100_000)] | None = None
    max_rows: Annotated[int, Meta(ge=1, le=10_000)] = 100

    def time_limit(self, settings: Settings) -> float:
        return 3 * settings.timeout_seconds

    def run(self, ctx: Context) -> PulledDatabase:
        from tempfile import TemporaryDirectory

        from droidloop.formats.sqlite.copy import read_schema
        from droidloop.runtime.databases.query import run_query
        from droidloop.runtime.databases.snapshot import take_copy

        package = resolve_package(ctx, self.package)
        databases = list_databases(ctx.device, package, self.database)
        pulled = PulledDatabase(serial=ctx.device.serial, package=package, databases=databases)
        file = self._choose(pulled)
        if file is None:
            return pulled
        with TemporaryDirectory(prefix="droidloop-") as scratch:
            copy = take_copy(ctx, package, file, Path(scratch))
            pulled.database = file.path
            pulled.version, pulled.tables = read_schema(copy, ctx.deadline)
            if self.query:
                pulled.result = run_query(ctx, copy, self.query, self.max_rows, on_failure=pulled)
            kept = ctx.workspace.replace_private_artifact(ctx.device.serial, f"{package}/{file.path}", copy)
            pulled.local_path = str(kept)
        return pulled

    def _choose(self, pulled: PulledDatabase) -> DatabaseFile | None:
        files = pulled.databases
        if self.database:
            fitting = [file for file in files if file.path == self.database]
            fitting = fitting or [file for file in files if self.database in (file.name, file.name.removesuffix(".db"))]
        else:
            # Libraries such as WorkManager keep theirs in no_backup.
            fitting = [file for file in files if file.path.startswith("databases/")] or files
        if len(fitting) == 1:
            return fitting[0]
        if fitting and (self.database or self.query):
            raise AndroidError(Code.INVALID_INPUT, "Several databases fit.", "Pass database.", result=pulled)
        if self.database or self.query:
            message = f"{pulled.package} has no database{f' {quoted(self.database)}' if self.database else ''}."
            raise AndroidError(
                Code.NOT_FOUND, message, "Check the name, or use the app until it has one.", result=pulled
            )
        return None


def _literal(cell: Cell, limit: int) -> str:
    return quoted(cell, limit) if isinstance(cell, str) else "null" if cell is None else str(cell)
