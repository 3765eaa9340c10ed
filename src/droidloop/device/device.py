"""One device, as one call sees it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from droidloop.adb.client import Adb
from droidloop.adb.stream import Stream
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.filelock import FileLock
from droidloop.core.secrets import Secrets
from droidloop.core.settings import Settings
from droidloop.core.store import FileStore, MemoryStore, Store, short_hash

# Emulators and cheap phones share these, so they do not tell devices apart.
_SHARED_SERIAL_NUMBERS = ("EMULATOR", "0123456789", "unknown")
_LOCK_POLL_SECONDS = 0.01
# The property was renamed in Android 12.
PRINT_AVD_NAME = "getprop ro.boot.qemu.avd_name; getprop ro.kernel.qemu.avd_name"


def state_directory(adb: Adb, settings: Settings, serial_number: str = "", avd: str | None = None) -> Path:
    """Where a device's locks and state are. An adb serial names a connection, and only as a last resort a device."""
    devices = settings.state_root() / "devices"
    if avd:
        # One AVD can run several times at once, read-only.
        return devices / short_hash(f"{adb.server.address} avd {avd}") / short_hash(adb.serial)
    if serial_number and not serial_number.startswith(_SHARED_SERIAL_NUMBERS):
        # USB and Wi-Fi give one phone two adb serials, and it must still have one lock and one state.
        return devices / short_hash(serial_number)
    return devices / short_hash(f"{adb.server.address} {adb.serial}")


class Connection:
    """What a process keeps about a device for as long as the device stays connected."""

    def __init__(self, adb: Adb, settings: Settings) -> None:
        script = (
            "getprop ro.build.version.sdk; getprop ro.serialno; getprop ro.hardware; "
            f"cat /proc/sys/kernel/random/boot_id; {PRINT_AVD_NAME}"
        )
        api, serial_number, hardware, boot_id, *avd_names = [*adb.script(script).text.split("\n"), "", "", ""]
        if not api.isdecimal():
            raise AndroidError(
                Code.DEVICE_NOT_READY, f"{adb.serial} is not running Android yet.", "Wait for it to boot."
            )
        self.api = int(api)
        self.is_jvm = hardware == "jvm"
        self.boot_id = boot_id
        self.avd = next(filter(None, avd_names), None)
        self.state = FileStore(state_directory(adb, settings, serial_number, self.avd))
        self.client_state = MemoryStore()
        self.input_method: str | None = None
        """The keyboard app's setting, once it has been read."""
        self.idle_streams: list[Stream] = []
        self._locks: dict[str, FileLock] = {}

    def file_lock(self, name: str) -> FileLock:
        self.state.make_directory()
        lock = self._locks.get(name)
        return lock or self._locks.setdefault(name, FileLock(self.state.directory / f"{name}.lock"))

    def close(self) -> None:
        # Another thread may take the last one at any moment.
        with suppress(IndexError):
            while True:
                self.idle_streams.pop().close()


class Device:
    def __init__(
        self, adb: Adb, connection: Connection, settings: Settings, typed_passwords: Secrets, *, one_shot: bool
    ) -> None:
        self.adb = adb
        self.connection = connection
        self.settings = settings
        self.serial = adb.serial
        self.deadline = adb.deadline
        self.call_start = adb.deadline.start
        self.api = connection.api
        self.is_jvm = connection.is_jvm
        self.typed_passwords = typed_passwords
        self.state: FileStore = connection.state
        """Shared by every process of this user: refs, the journal, settings to restore."""
        self.since_last_action: dict[str, object] = {}
        """The last read of the screen, which the steps of one batch or flow share."""
        self.before_sending: Callable[[], None] = lambda: None
        self.client_state: Store = FileStore(self.state.directory / "cli") if one_shot else connection.client_state
        """What this client has been told, so that none consumes another's events. CLI calls count as one client."""

    def within(self, seconds: float) -> Device:
        """The device, for a part of the call that must not use up all of its time."""
        limited = copy.copy(self)
        limited.adb = self.adb.within(seconds)
        limited.deadline = limited.adb.deadline
        return limited

    def for_cleanup(self, seconds: float = 15) -> Device:
        """The device with a deadline of its own, since the call may be cancelled or out of time."""
        fresh = copy.copy(self)
        fresh.deadline = Deadline(seconds)
        fresh.adb = Adb(self.adb.server, self.serial, fresh.deadline)
        return fresh

    def refuse_on_jvm(self, reason: str) -> None:
        """For work that needs real Android. `reason` completes "A JVM device …"."""
        if self.is_jvm:
            raise AndroidError(Code.UNSUPPORTED, f"A JVM device {reason}.", "Use a phone or an emulator.")

    @contextmanager
    def sending(self, action: str) -> Iterator[None]:
        """Around what must not happen twice. A lost answer does not mean that nothing happened."""
        self.before_sending()
        self.since_last_action.clear()
        try:
            yield
        except AndroidError as error:
            if error.code not in (Code.CONNECTION_LOST, Code.TIMEOUT):
                raise
            raise AndroidError(
                Code.OUTCOME_UNKNOWN,
                f"The {action} was sent, but no answer came, so it may or may not have happened. {error.message}",
                "Look with inspect_screen before repeating it.",
            ) from None

    @contextmanager
    def lock(self, name: str = "ui") -> Iterator[None]:
        """Keep other threads and processes out of one kind of work on this device."""
        lock = self.connection.file_lock(name)
        while not lock.try_acquire():
            if not self.deadline.remaining:
                message = f"Another call kept {self.serial} busy for the whole time limit."
                raise AndroidError(Code.DEVICE_BUSY, message, "Try again when it has finished.")
            if self.deadline.cancelled.wait(_LOCK_POLL_SECONDS):
                self.deadline.check()
        try:
            yield
        finally:
            lock.release()
