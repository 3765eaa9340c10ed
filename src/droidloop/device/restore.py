"""The way back from each device setting that an operation changed, kept across processes."""

from __future__ import annotations

from collections.abc import Collection

from droidloop.device.device import Device

_Undo = dict[str, list[list[str]]]


def remember_undo(device: Device, name: str, *commands: list[str]) -> None:
    """Call this before a change. The first way back is kept, since only it leads to the user's own value."""
    with device.lock("restore"):
        undo = device.state.read("restore", _Undo) or {}
        if name not in undo:
            device.state.write("restore", {**undo, name: list(commands)})
        recent = device.state.read("checkpoint", _Undo)
        if recent is not None and name not in recent:
            device.state.write("checkpoint", {**recent, name: list(commands)})


def get_setting(device: Device, namespace: str, key: str) -> str | None:
    value = device.adb.run("settings", "get", namespace, key).strip()
    return None if value == "null" else value


def put_setting(device: Device, namespace: str, key: str, value: str, *, default: str | None = None) -> None:
    """Change a setting, with a way back. Give `default` for one whose last value stays in force once it is deleted."""
    old = get_setting(device, namespace, key)
    put_back = default if old is None else old
    undo = [] if put_back is None else [["settings", "put", namespace, key, put_back]]
    if old is None:
        undo.append(["settings", "delete", namespace, key])
    remember_undo(device, key, *undo)
    device.adb.run("settings", "put", namespace, key, value)


def restore_settings(device: Device, keep: Collection[str] = ()) -> list[str]:
    """Undo every remembered change not in `keep`, newest first, and name them. One that fails stays remembered."""
    with device.lock("restore"):
        undo = device.state.read("restore", _Undo) or {}
        names = [name for name in reversed(undo) if name not in keep]
        for name in names:
            for command in undo.pop(name):
                device.adb.run(*command)
            device.state.write("restore", undo)
        return names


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
                device.adb.run(*command)
            if undo.get(name) == commands:
                del undo[name]
                device.state.write("restore", undo)
        return list(recent)
