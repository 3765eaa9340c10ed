"""A bounded record of the actions on a device, from which flows are saved and screens are resumed."""

from __future__ import annotations

from typing import Any

import msgspec

from droidloop.device.device import Device
from droidloop.result import Record
from droidloop.screen.locator import Locator
from droidloop.store import write_atomically

MAX_STEPS = 500
_MAX_BYTES = 1024 * 1024


class Step(Record, kw_only=True):
    operation: str
    arguments: dict[str, Any] = {}
    """Those that differ from their defaults, without the element and never with a secret."""
    element: Locator | None = None
    package: str = ""
    """The app in front when the step began; for a launch, the app launched. Empty if nobody looked."""
    secret: str | None = None
    """The name that stands for typed text that is not recorded."""
    screen_size: tuple[int, int] | None = None


def record(device: Device, step: Step) -> None:
    """Add a step. The caller holds the device's lock."""
    path = device.state.directory / "journal.jsonl"
    with path.open("ab") as file:
        # The leading line break keeps this step apart from one that a killed process left unfinished.
        file.write(b"\n" + msgspec.json.encode(step))
        size = file.tell()
    if size > _MAX_BYTES:
        newest = path.read_bytes()[-_MAX_BYTES // 2 :]
        write_atomically(path, newest[max(newest.find(b"\n"), 0) :])


def read_journal(device: Device) -> list[Step]:
    """The newest steps, oldest first. Those before a corrupt one are dropped, since a gap would replay wrongly."""
    path = device.state.directory / "journal.jsonl"
    steps: list[Step] = []
    for line in filter(None, path.read_bytes().split(b"\n")[-MAX_STEPS:] if path.exists() else ()):
        try:
            steps.append(msgspec.json.decode(line, type=Step))
        except (msgspec.DecodeError, UnicodeDecodeError):
            steps.clear()
    return steps
