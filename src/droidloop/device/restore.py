"""How to undo each device setting that an operation changed, kept across processes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path

from droidloop.adb.client import Adb
from droidloop.adb.reverse import set_reverse
from droidloop.core.errors import AndroidError, Code
from droidloop.core.store import FileStore, short_hash
from droidloop.device.device import PRINT_AVD_NAME, Device, state_directory

REVERSE = "adb reverse"
"""The first word of a way back that is not a shell command. `set_reverse` takes the other words."""

_Undo = dict[str, list[list[str]]]


def remember_undo(device: Device, name: str, *commands: list[str]) -> None:
    """Call this before a change. Only the first undo is kept, since it has the user's own value."""
    with device.lock("restore"):
        undo = _read_undo(device)
        if name not in undo:
            device.state.write("restore", {**undo, name: list(commands)})
        recent = device.state.read("checkpoint", _Undo)
        if recent is not None and name not in recent:
            device.state.write("checkpoint", {**recent, name: list(commands)})


def get_setting(device: Device, namespace: str, key: str) -> str | None:
    value = device.adb.run("settings", "get", namespace, key).strip()
    return None if value == "null" else value


def put_setting(device: Device, namespace: str, key: str, value: str, *, default: str | None = None) -> None:
    """Change a setting and record its undo. Give `default` if its last value stays in force once it is deleted."""
    old = get_setting(device, namespace, key)
    put_back = default if old is None else old
    undo = [] if put_back is None else [["settings", "put", namespace, key, put_back]]
    if old is None:
        undo.append(["settings", "delete", namespace, key])
    remember_undo(device, key, *undo)
    device.adb.run("settings", "put", namespace, key, value)


def restore_settings(device: Device, keep: Collection[str] = ()) -> list[str]:
    """Undo every remembered change not in `keep`, newest first, and name them.

    One that fails stays remembered, and is an error once the others are undone.
    """
    with device.lock("restore"):
        undo = _read_undo(device)
        restored, failures = [], []
        for name in [name for name in reversed(undo) if name not in keep]:
            try:
                for command in undo[name]:
                    _run(device, command)
            except AndroidError as error:
                if error.code is not Code.ADB_COMMAND_FAILED:
                    raise
                failures.append(f"{name} was not restored: {error.message}")
                continue
            del undo[name]
            device.state.write("restore", undo)
            restored.append(name)
    if failures:
        next_step = "Every other setting was restored. Try again, or change it in Settings."
        raise AndroidError(Code.ADB_COMMAND_FAILED, " ".join(failures), next_step, details={"restored": restored})
    return restored


def waiting_settings(device: Device) -> list[str]:
    """The names of the settings that wait to be restored."""
    with device.lock("restore"):
        return list(_read_undo(device))


def _run(device: Device, command: list[str]) -> None:
    if command[0] == REVERSE:
        set_reverse(device.adb, *command[1:])
    else:
        device.adb.run(*command)


def _read_undo(device: Device) -> _Undo:
    """The caller holds the lock. An AVD first takes over what it left behind under another key."""
    undo = device.state.read("restore", _Undo) or {}
    for directory in _earlier_directories(device):
        earlier = FileStore(directory).read("restore", _Undo) or {}
        undo = earlier | {name: commands for name, commands in undo.items() if name not in earlier}
        device.state.write("restore", undo)
        (directory / "restore.json").unlink(missing_ok=True)
    return undo


def _earlier_directories(device: Device) -> Iterator[Path]:
    if device.connection.avd is None:
        return
    # Version 0.1.0 knew an emulator by its adb serial alone.
    by_serial = state_directory(device.adb, device.settings)
    if (by_serial / "restore.json").exists():
        yield by_serial
    # An AVD's serial depends on which emulators were started before it.
    own = device.state.directory
    for file in own.parent.glob("*/restore.json"):
        if file.parent != own and not _is_another_instance(device, file.parent):
            yield file.parent


def _is_another_instance(device: Device, directory: Path) -> bool:
    server = device.adb.server
    for entry in server.devices(device.deadline):
        if entry.state == "device" and short_hash(entry.serial) == directory.name:
            names = Adb(server, entry.serial, device.deadline).script(PRINT_AVD_NAME).text.split()
            return device.connection.avd in names
    return False


def set_checkpoint(device: Device) -> None:
    """Start to note the settings that change from now on, for `roll_back`."""
    device.state.write("checkpoint", {})


def clear_checkpoint(device: Device) -> None:
    device.state.write("checkpoint", None)


def roll_back(device: Device) -> list[str]:
    """Put the settings back as they were at the checkpoint, and name them. Earlier changes stay remembered."""
    with device.lock("restore"):
        recent = device.state.read("checkpoint", _Undo) or {}
        undo = device.state.read("restore", _Undo) or {}
        for name, commands in reversed(recent.items()):
            for command in commands:
                _run(device, command)
            if undo.get(name) == commands:
                del undo[name]
                device.state.write("restore", undo)
        return list(recent)
