"""One device, as one call sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from droidloop.adb.client import Adb
from droidloop.adb.stream import Stream
from droidloop.core.errors import AndroidError, Code
from droidloop.core.filelock import FileLock
from droidloop.core.secrets import Secrets
from droidloop.core.settings import Settings
from droidloop.core.store import FileStore, MemoryStore, Store, short_hash

# Emulators and cheap phones share these, so they do not tell devices apart.
_SHARED_SERIAL_NUMBERS = ("EMULATOR", "0123456789", "unknown")
_LOCK_POLL_SECONDS = 0.01


class Connection:
    """What a process keeps about a device for as long as the device stays connected."""

    def __init__(self, adb: Adb, settings: Settings) -> None:
        script = "getprop ro.build.version.sdk; getprop ro.serialno; cat /proc/sys/kernel/random/boot_id"
        api, serial_number, boot_id = [*adb.script(script).text.split("\n"), "", ""][:3]
        if not api.isdecimal():
            raise AndroidError(
                Code.DEVICE_NOT_READY, f"{adb.serial} is not running Android yet.", "Wait for it to boot."
            )
        self.api = int(api)
        self.boot_id = boot_id
        # USB and Wi-Fi give one phone two adb serials, and it must still have one lock and one state.
        if not serial_number or serial_number.startswith(_SHARED_SERIAL_NUMBERS):
            serial_number = f"{adb.server.address} {adb.serial}"
        self.state = FileStore(settings.state_root() / "devices" / short_hash(serial_number))
        self.memory = MemoryStore()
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
        self.api = connection.api
        self.typed_passwords = typed_passwords
        self.state: FileStore = connection.state
        """Shared by every process of this user: refs, the journal, settings to restore."""
        self.before_sending: Callable[[], None] = lambda: None
        self.client_state: Store = FileStore(self.state.directory / "cli") if one_shot else connection.memory
        """What this client has been told, so that none consumes another's events. CLI calls count as one client."""

    @contextmanager
    def sending(self, action: str) -> Iterator[None]:
        """Around what must not happen twice. A lost answer does not mean that nothing happened."""
        self.before_sending()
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
