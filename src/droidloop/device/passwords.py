"""Typed passwords, remembered so that a later process also hides one that the app logs or shows.

They are stored under a one-time pad: the pad on the device and the rest on the host, so neither holds a password.
A reboot clears the device's log, and with it the need to remember.
"""

from __future__ import annotations

import io
import os
from contextlib import suppress

import msgspec
from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.device.device import Device

_REMEMBERED = 16


class _Sealed(Struct):
    boot_id: str
    pad_name: str
    data: bytes

    @property
    def pad_path(self) -> str:
        return f"/data/local/tmp/droidloop-{self.pad_name}.pad"


def remember_password(device: Device, password: str) -> None:
    """The caller holds the device's lock."""
    device.typed_passwords.add(password)
    known = recall_passwords(device)
    if password in known:
        return
    passwords = [*known, password][-_REMEMBERED:]
    plain = msgspec.json.encode(passwords)
    pad = os.urandom(len(plain))
    old, new = (
        device.state.read("passwords", _Sealed),
        _Sealed(device.connection.boot_id, os.urandom(8).hex(), _xor(plain, pad)),
    )
    device.adb.push(io.BytesIO(pad), new.pad_path, 0o600)
    device.state.write("passwords", new)
    device.connection.memory.write("passwords", (new.pad_name, passwords))
    if old:
        device.adb.shell("rm", "-f", old.pad_path)


def recall_passwords(device: Device) -> list[str]:
    """Hide those that any process has typed since the device booted."""
    sealed = device.state.read("passwords", _Sealed)
    if sealed is None or sealed.boot_id != device.connection.boot_id:
        return []
    pad_name, passwords = device.connection.memory.read("passwords", tuple[str, list[str]]) or ("", [])
    if pad_name != sealed.pad_name:
        passwords = _unsealed(device, sealed)
        device.connection.memory.write("passwords", (sealed.pad_name, passwords))
        for password in passwords:
            device.typed_passwords.add(password)
    return passwords


def _unsealed(device: Device, sealed: _Sealed) -> list[str]:
    try:
        pad = b"".join(device.adb.pull(sealed.pad_path))
    except AndroidError as error:
        if error.code is not Code.REMOTE_FILE_INVALID:
            raise
        return []
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(_xor(sealed.data, pad), type=list[str])
    return []


def _xor(data: bytes, pad: bytes) -> bytes:
    return bytes(one ^ other for one, other in zip(data, pad, strict=False))
