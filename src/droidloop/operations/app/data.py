"""What an app has stored, apart from its own databases."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, structs

from droidloop.core.credentials import is_secret
from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.params import Package
from droidloop.core.result import DeviceResult, Reply, counted, quoted
from droidloop.core.secrets import REDACTED
from droidloop.device.apps.files import AppFile, list_databases, list_files, read_file
from droidloop.formats import preferences as stored
from droidloop.formats.logs.redact import Redactor
from droidloop.formats.preferences import Preference
from droidloop.formats.sqlite import work
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.operation import Context, DeviceOperation, Effect, ProjectName
from droidloop.runtime.redaction import redactor

_MAX_DECODED_BYTES = 4 * 2**20
_MAX_TEXT_BYTES = 256 * 1024
_MAX_WORK = 200
_FILES_PER_FOLDER = 8


class AppData(DeviceResult, kw_only=True):
    package: str
    kind: Literal["folder", "preferences", "encrypted", "datastore", "protobuf", "work", "text", "database", "other"]
    path: str = ""
    size_bytes: int = 0
    files: list[AppFile] | None = None
    values: list[Preference] | None = None
    works: list[work.Work] | None = None
    text: str | None = None

    def describe(self, reply: Reply) -> None:
        name = quoted(self.path)
        if self.files is not None:
            reply.line(f"{counted(len(self.files), 'file')} of {self.package}; pass one as path")
            reply.lines(self._tree(), more="pass a folder as path")
        elif self.values is not None:
            unnamed = ", by field number" if self.kind == "protobuf" else ""
            reply.line(f"{name}: {counted(len(self.values), 'value')}{unnamed}")
            reply.lines(f"{quoted(each.key, 120)} {each.type} = {_literal(each.value)}" for each in self.values)
        elif self.works is not None:
            reply.line(f"WorkManager has {counted(len(self.works), 'piece')} of work")
            reply.lines(map(_work_line, self.works))
        elif self.text is not None:
            reply.line(f"{name}, {self.size_bytes:,} bytes")
            reply.verbatim(self.text, more="pull_file copies it whole")
        elif self.kind == "encrypted":
            reply.line(
                f"{name} is encrypted preferences. Their key is in Android's keystore, so only the app can read them"
            )
        elif self.kind == "database":
            reply.line(f"{name} is a database; use pull_room_database")
        else:
            reply.line(f"{name} is not a small text file ({self.size_bytes:,} bytes); pull_file with package copies it")

    def _tree(self) -> Iterator[str]:
        folders: dict[str, list[AppFile]] = {}
        for file in self.files or []:
            folders.setdefault(file.path.rpartition("/")[0], []).append(file)
        for folder, files in folders.items():
            shown = files if folder == self.path else files[:_FILES_PER_FOLDER]
            yield from (f"{quoted(file.path, 200)} {file.size_bytes:,} bytes" for file in shown)
            if rest := files[len(shown) :]:
                yield f"{len(rest)} more in {quoted(folder, 200)}, {sum(file.size_bytes for file in rest):,} bytes"


class ReadAppData(DeviceOperation[AppData], kw_only=True):
    """List a debuggable app's files, or read one: preferences, DataStore, WorkManager's work or text.

    `path` is a file or a folder in the app's data directory, or a file's name alone. Values are redacted. For a
    database of the app's own, use pull_room_database.
    """

    effect = Effect.READ

    path: Annotated[str, Meta(min_length=1, max_length=1024)] | None = None
    package: Package | None = None
    project: ProjectName | None = None

    def run(self, ctx: Context) -> AppData:
        package = resolve_package(ctx, self.package)
        files = list_files(ctx.device, package)
        path = (self.path or "").removeprefix("./").strip("/")
        inside = [file for file in files if not path or file.path.startswith(f"{path}/")]
        if inside or not path:
            return AppData(serial=ctx.device.serial, package=package, kind="folder", path=path, files=inside)
        file = _choose(files, path)
        result = AppData(
            serial=ctx.device.serial, package=package, kind="other", path=file.path, size_bytes=file.size_bytes
        )
        if file.name == work.DATABASE:
            return structs.replace(result, kind="work", works=_read_work(ctx, result))
        if file.path.startswith("databases/"):
            return structs.replace(result, kind="database")
        if file.size_bytes > _MAX_DECODED_BYTES:
            return result
        try:
            return _decoded(result, read_file(ctx.device, package, file.path, 2 * _MAX_DECODED_BYTES), redactor(ctx))
        except ValueError as error:
            message = f"{quoted(file.path)} is damaged: {quoted(str(error), 200)}"
            raise AndroidError(
                Code.REMOTE_FILE_INVALID, message, "pull_file with package copies it as it is."
            ) from None


def _choose(files: list[AppFile], path: str) -> AppFile:
    fitting = [file for file in files if file.path == path]
    fitting = fitting or [file for file in files if file.name == path]
    fitting = fitting or [file for file in files if file.name.rpartition(".")[0] == path]
    if len(fitting) > 1:
        names = ", ".join(quoted(file.path, 100) for file in fitting[:5])
        raise AndroidError(Code.INVALID_INPUT, f"Several files fit: {names}.", "Pass the whole path.")
    if not fitting:
        hint = did_you_mean(path, (file.path for file in files[:2000] if file.path.isprintable()))
        raise AndroidError(
            Code.NOT_FOUND, f"The app has no file {quoted(path, 200)}.", hint or "Leave path out for a list."
        )
    return fitting[0]


def _decoded(result: AppData, data: bytes, hiding: Redactor) -> AppData:
    path = result.path
    if path.startswith("shared_prefs/"):
        result.kind, values = "preferences", stored.parse_shared_preferences(data)
        if stored.is_encrypted(values):
            return structs.replace(result, kind="encrypted")
    elif path.endswith(".preferences_pb"):
        result.kind, values = "datastore", stored.parse_preferences_datastore(data)
    elif path.endswith(".pb"):
        result.kind, values = "protobuf", list(stored.parse_message(data))
    elif data.startswith(b"SQLite format 3\0"):
        return structs.replace(result, kind="database")
    else:
        text = data.decode(errors="replace")
        is_small_text = len(data) <= _MAX_TEXT_BYTES and "\ufffd" not in text and "\0" not in text
        return structs.replace(result, kind="text", text=hiding.text(text)) if is_small_text else result
    return structs.replace(result, values=[_redacted(each, hiding) for each in values])


def _redacted(preference: Preference, hiding: Redactor) -> Preference:
    value = preference.value
    if is_secret(preference.key, value):
        value = REDACTED
    elif isinstance(value, str):
        value = hiding.text(value)
    elif isinstance(value, list):
        value = list(map(hiding.text, value))
    return structs.replace(preference, value=value)


def _read_work(ctx: Context, result: AppData) -> list[work.Work]:
    from droidloop.runtime.databases.query import run_query
    from droidloop.runtime.databases.snapshot import take_copy

    file = next(each for each in list_databases(ctx.device, result.package, result.path) if each.path == result.path)
    with TemporaryDirectory(prefix="droidloop-") as scratch:
        copy = take_copy(ctx, result.package, file, Path(scratch))
        return list(map(work.read_work, run_query(ctx, copy, work.QUERY, _MAX_WORK, on_failure=result).rows))


def _literal(value: stored.Scalar | list[str] | None) -> str:
    if isinstance(value, list):
        return f"[{', '.join(quoted(each, 100) for each in value[:20])}{', …' if value[20:] else ''}]"
    return quoted(value, 300) if isinstance(value, str) else msgspec.json.encode(value).decode()


def _work_line(each: work.Work) -> str:
    facts = [
        " ".join(quoted(text, 120) for text in (each.worker, each.name) if text) + f" {each.state}",
        counted(each.attempts, "attempt"),
        f"every {each.every_seconds:g} s" if each.every_seconds else "",
        f"delayed by {each.delay_seconds:g} s" if each.delay_seconds else "",
        f"needs {' and '.join(each.constraints)}" if each.constraints else "",
    ]
    return ", ".join(filter(None, facts))
