"""The devices that tests may use, and the lease that gives one to one test at a time."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pytest
from msgspec import Struct, structs

from droidloop.adb.devices import choose_device
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError
from droidloop.core.filelock import FileLock
from droidloop.core.settings import Settings
from droidloop.device.jvm.servers import is_jvm_serial, running_servers
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.pytest_plugin.crashes import CrashWatcher
from droidloop.service import AndroidService

_LONGEST_WAIT_SECONDS = 3600
_POLL_SECONDS = 0.05


class Lease(Struct):
    name: str
    service: AndroidService
    watcher: CrashWatcher
    started: float


class _Member(Struct):
    name: str
    settings: Settings
    lock: FileLock
    """It goes by the device's identity, so a phone on two servers or in two pytest runs is still leased once."""


class DeviceLeases:
    def __init__(self, settings: Settings, servers: Sequence[str], serials: Sequence[str], worker: str | None) -> None:
        self._members: list[_Member] = []
        if not (servers or serials) and settings.default_serial:
            serials = [settings.default_serial]
        shares = bool(servers or serials or worker)
        try:
            for each in [_on_server(settings, server) for server in servers] or [settings]:
                members = _members_of(each, serials, shares=shares)
                # JVM devices belong to no server, so they take part only when no server is named.
                self._members += [m for m in members if not (servers and is_jvm_serial(m.settings.default_serial))]
        except AndroidError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        found = {member.settings.default_serial for member in self._members}
        if missing := ", ".join(serial for serial in serials if serial not in found):
            pytest.fail(f"Not connected and ready: {missing}. See `android-cli list_devices`.", pytrace=False)
        if not found:
            pytest.fail("No device is ready. See `android-cli list_devices`.", pytrace=False)
        # Each worker asks for a different device first, so with enough of them it always gets the same one.
        first = int((worker or "gw0").removeprefix("gw")) % len(self._members)
        self._members = self._members[first:] + self._members[:first]

    @contextmanager
    def lease(self) -> Iterator[Lease]:
        """For one test, not for a worker's life: with more workers than devices, the rest would wait for ever."""
        member = Deadline(math.inf).poll(self._acquire_any, _LONGEST_WAIT_SECONDS, _POLL_SECONDS)
        if member is None:
            pytest.fail(f"Other tests kept every device for {_LONGEST_WAIT_SECONDS} s.", pytrace=False)
        try:
            # A client of its own, so that no test hears of an earlier one's crash.
            with AndroidService(member.settings) as service:
                service.dispatcher = watcher = CrashWatcher(member.settings)
                watcher.begin()
                yield Lease(member.name, service, watcher, time.monotonic())
        finally:
            member.lock.release()

    def _acquire_any(self) -> _Member | None:
        return next((member for member in self._members if member.lock.try_acquire()), None)


def _on_server(settings: Settings, server: str) -> Settings:
    address = server if server.startswith(("tcp:", "local:", "localfilesystem:")) else f"tcp:{server}"
    return structs.replace(settings, environ={**settings.environ, "ADB_SERVER_SOCKET": address})


def _members_of(settings: Settings, serials: Sequence[str], *, shares: bool) -> Iterator[_Member]:
    """Unless asked to share devices out, refuse to guess between several: one may be the user's own phone."""
    with OperationDispatcher(settings) as dispatcher:
        pool = dispatcher.devices
        deadline = Deadline(settings.timeout_seconds)
        if serials and all(map(is_jvm_serial, serials)):
            entries = [server.entry for server in running_servers(settings, deadline)]
        else:
            entries = pool.entries(deadline)
        for entry in sorted(entries, key=lambda each: each.serial) if shares else [choose_device(entries, None)]:
            if entry.state == "device" and (not serials or {entry.serial, *entry.other_serials} & set(serials)):
                lock = pool.open(entry.serial, Deadline(settings.timeout_seconds)).connection.file_lock("lease")
                bound = structs.replace(settings, default_serial=entry.serial)
                yield _Member(entry.serial if entry.jvm else f"{entry.serial} on {pool.server.address}", bound, lock)
