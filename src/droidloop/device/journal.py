"""A bounded record of the actions on a device, from which flows are saved and screens are resumed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import msgspec

from droidloop.core.result import Record
from droidloop.core.secrets import SHORTEST
from droidloop.core.store import write_atomically
from droidloop.device.device import Device
from droidloop.formats.screen.locator import Locator
from droidloop.formats.screen.system import is_system_ui

MAX_STEPS = 500
_MAX_BYTES = 1024 * 1024
_withheld: ContextVar[Mapping[str, str]] = ContextVar("withheld")


class Step(Record, kw_only=True):
    operation: str
    arguments: dict[str, Any] = {}
    """Without the element, and never with a secret."""
    element: Locator | None = None
    package: str = ""
    """The app in front when the step began; for a launch, the app launched. Empty if nobody looked."""
    secret: str | None = None
    """The name that stands for an argument that is not recorded: typed text, a link or a launch's extras."""
    screen_size: tuple[int, int] | None = None
    screen_title: str | None = None

    @property
    def answers_permission_dialog(self) -> bool:
        return bool(self.element and (self.element.id or "").startswith("permission_")) and is_system_ui(self.package)


@contextmanager
def withholding(params: Mapping[str, str]) -> Iterator[None]:
    """Meanwhile, an argument that holds one of a flow's parameters is recorded as the parameter's name."""
    token = _withheld.set(params)
    try:
        yield
    finally:
        _withheld.reset(token)


def record(device: Device, step: Step) -> None:
    """Add a step. The caller holds the device's lock."""
    step = _without_params(step, {**device.settings.secrets, **_withheld.get({})})
    step = device.settings.known_secrets.hide(step)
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
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            steps.clear()
    return steps


def since_last_launch(steps: list[Step], package: str | None = None) -> list[Step]:
    """The last launch (of one app, if given) and what followed; nothing if there was none."""
    for position in reversed(range(len(steps))):
        if steps[position].operation == "launch_app" and package in (None, steps[position].package):
            return steps[position:]
    return []


def parameter_names(steps: list[Step], secrets: Collection[str]) -> list[str | None]:
    """For each step, the parameter that stands for what it withheld.

    A password typed twice may have been a wrong one and then the right one, so each gets its own name, unless it is
    that of one of the user's `secrets`.
    """
    uses: Counter[str] = Counter()
    names: list[str | None] = []
    for step in steps:
        name = step.secret and re.sub(r"^(?=\d)|\W", "_", step.secret.upper(), flags=re.ASCII)[:60]
        if name and name not in secrets:
            uses[name] += 1
            name += f"_{uses[name]}" if uses[name] > 1 else ""
        names.append(name)
    return names


def _without_params(step: Step, params: Mapping[str, str]) -> Step:
    for key in ("text", "uri", "deep_link", "extras"):
        given = step.arguments.get(key)
        texts = [str(extra.get("value")) for extra in given] if isinstance(given, list) else [given or ""]
        held = [
            name if value == text else f"{key.upper()}_WITH_{name}"
            for text in texts
            for name, value in params.items()
            if value and (value == text or (len(value) >= SHORTEST and value in text))
        ]
        if held:
            arguments = {name: value for name, value in step.arguments.items() if name != key}
            step = msgspec.structs.replace(step, arguments=arguments, secret=min(held, key=len))
    return step
