"""A debuggable app's private files, through `run-as`."""

from __future__ import annotations

import hashlib
import os

from droidloop.adb.shell import MAX_OUTPUT_BYTES, ShellResult, command_line
from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Record, quoted
from droidloop.device.apps.packages import not_installed
from droidloop.device.apps.users import run_as
from droidloop.device.device import Device

# SQLite's files beside a database that can hold part of its content. `-shm` is only an index of the WAL.
SUFFIXES = ("", "-wal", "-journal")
_WAL_HEADER_BYTES = 32
_FRAMING_BYTES = 4096


class AppFile(Record):
    path: str
    """Relative to the app's data directory."""
    size_bytes: int

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class DatabaseFile(AppFile):
    """Its size includes its WAL or journal."""


def list_files(device: Device, package: str) -> list[AppFile]:
    listing = _run_as(device, package, "find . -type f -exec stat -c '%s %n' {} +").text
    lines = (line.partition(" ./") for line in listing.split("\n"))
    return [AppFile(path, int(size)) for size, _, path in sorted(lines, key=lambda line: line[2]) if size.isdecimal()]


def read_file(device: Device, package: str, path: str, max_bytes: int) -> bytes:
    return _run_as(device, package, command_line("cat", f"./{path}"), max_bytes).checked("run-as").stdout


def list_databases(device: Device, package: str, other: str | None = None) -> list[DatabaseFile]:
    """The databases in their usual folders, and the file `other`, wherever that is."""
    others = command_line(*(f"./{other}{suffix}" for suffix in SUFFIXES)) if other else ""
    listing = _run_as(device, package, f"stat -c '%F %s %n' databases/* no_backup/* {others}").text
    sizes: dict[str, int] = {}
    for line in listing.replace("regular empty file ", "regular file ").split("\n"):
        size, _, path = line.removeprefix("regular file ").partition(" ")
        if size.isdecimal():
            sizes[path.removeprefix("./")] = int(size)

    def is_database(path: str) -> bool:
        if path.endswith((*SUFFIXES[1:], "-shm", ".lck", "-wipecheck")):
            return False
        has_companion = any(path + suffix in sizes for suffix in SUFFIXES[1:])
        return path == other or path.startswith("databases/") or path.endswith("db") or has_companion

    return [
        DatabaseFile(path, sum(sizes.get(path + suffix, 0) for suffix in SUFFIXES))
        for path in sorted(filter(is_database, sizes))
    ]


def read_database(device: Device, package: str, path: str) -> dict[str, bytes] | None:
    """A database's files by suffix, or None if the app's writes may have left them at odds with each other.

    SQLite changes a WAL database's main file only by copying pages out of the WAL, and gives the WAL a new header
    before it overwrites any. So a WAL that is read after the main file, and keeps its header throughout, repairs
    whatever changed during the read. Without a WAL, the files must not have changed at all.
    """
    main, wal, journal = (command_line(f"./{path}{suffix}") for suffix in SUFFIXES)
    header = f"head -c {_WAL_HEADER_BYTES} {wal}"
    checksums = f"[ -s {wal} ] || md5sum {main} {journal}"
    steps = (header, f"cat {main} || exit", f"cat {wal}", header, f"cat {journal}", checksums)
    # One command leaves the app the least time in between.
    separator = os.urandom(16).hex()
    script = f"; echo {separator}; ".join(steps) + "; exit 0"
    output = _run_as(device, package, script, device.settings.max_pull_bytes + _FRAMING_BYTES).checked("run-as")
    header_before, main_data, wal_data, header_after, journal_data, sums = output.stdout.split(
        f"{separator}\n".encode()
    )
    files = {suffix: data for suffix, data in zip(SUFFIXES, (main_data, wal_data, journal_data), strict=True) if data}
    if header_before and header_before == header_after == wal_data[:_WAL_HEADER_BYTES]:
        return files
    afterwards = {line[:32].decode() for line in sums.splitlines()} - {_checksum(b"")}
    return files if afterwards == set(map(_checksum, files.values())) else None


def _checksum(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def _run_as(device: Device, package: str, script: str, max_bytes: int = MAX_OUTPUT_BYTES) -> ShellResult:
    result = device.adb.shell(*run_as(device, package), "sh", "-c", script, max_bytes=max_bytes)
    check_run_as(device, package, result.stderr)
    return result


def check_run_as(device: Device, package: str, stderr: bytes) -> None:
    """Raise if `run-as` itself refused, and so never ran its command."""
    refusal = stderr.decode(errors="replace").strip()
    if not refusal.startswith("run-as: "):
        return
    if "unknown" in refusal:
        raise not_installed(device, package)
    if "not debuggable" in refusal:
        raise AndroidError(
            Code.UNSUPPORTED,
            f"{package} is not debuggable, so Android keeps its files private.",
            "Install a debug build with run_app.",
        )
    raise AndroidError(
        Code.UNSUPPORTED,
        f"The device does not open {package}'s files: {quoted(refusal, 200)}",
        "Use a debug build that is not a system app, or an emulator.",
    )
