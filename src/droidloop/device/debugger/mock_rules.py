"""An app's HTTP mock rules. The host keeps them, and copies them to the app's cache folder for the interceptor."""

from __future__ import annotations

import re
import time
from typing import Literal

import msgspec
from msgspec import Struct

from droidloop.adb.shell import command_line
from droidloop.core.result import Record
from droidloop.core.store import short_hash
from droidloop.device.apps.files import check_run_as
from droidloop.device.apps.users import run_as
from droidloop.device.device import Device

LIFETIME_SECONDS = 30 * 60
_FOLDER = "cache/droidloop"
# A command line must stay short on old devices.
_RECORDS_PER_COMMAND = 60

Failure = Literal["offline", "timeout", "reset"]


class Rule(Record, kw_only=True):
    id: str
    url_contains: str
    method: str | None = None
    status: int | None = None
    reason: str = ""
    content_type: str = ""
    body: str = ""
    delay: float = 0
    fail: Failure | None = None
    times: int | None = None
    used: int = 0
    expires_at: float


class Mocks(Struct):
    expires_at: float = 0
    """When the recording of calls ends. No rule outlasts it."""
    rules: list[Rule] = []
    """The newest comes first, and the first that fits a call is used."""
    process: tuple[str, int] | None = None
    """The boot id and pid of the process that has the interceptor."""
    gap: str | None = None
    """Why that process misses a later client that has its own event listener."""

    @property
    def warnings(self) -> list[str]:
        missed = "a client that is made later with its own EventListener is mocked only from the next mock_http"
        return [f"warning: {missed}. {self.gap}"] if self.gap and self.rules else []


def load_mocks(device: Device, package: str) -> Mocks | None:
    """None unless mock_http is in force for this app."""
    mocks = device.state.read(_state_name(package), Mocks)
    return mocks if mocks and mocks.expires_at > time.time() else None


def save_mocks(device: Device, package: str, mocks: Mocks) -> None:
    device.state.write(_state_name(package), mocks)


def count_uses(device: Device, package: str, mocks: Mocks) -> None:
    """Take over the app's counts, and drop the rules that are used up or have expired."""
    if mocks.rules:
        script = "; ".join(f'echo "{rule.id}=$(cat {_FOLDER}/used-{rule.id})"' for rule in mocks.rules)
        printed = device.adb.shell(*run_as(device, package), "sh", "-c", script).text
        counts = dict(re.findall(r"(\w+)=(\d{1,9})", printed))
        for rule in mocks.rules:
            rule.used = int(counts.get(rule.id, rule.used))
    mocks.rules = [
        rule for rule in mocks.rules if rule.expires_at > time.time() and (rule.times is None or rule.used < rule.times)
    ]


def send_rules(device: Device, package: str, mocks: Mocks) -> None:
    # The device's clock may differ from ours, so it gets durations.
    now = time.time()
    rules = [msgspec.to_builtins(rule) | {"seconds_left": rule.expires_at - now} for rule in mocks.rules]
    content = msgspec.json.encode({"package": package, "seconds_left": mocks.expires_at - now, "rules": rules})
    script = f"mkdir -p {_FOLDER} && cat > {_FOLDER}/rules.new && mv {_FOLDER}/rules.new {_FOLDER}/rules.json"
    result = device.adb.script(command_line(*run_as(device, package), "sh", "-c", script), stdin=content)
    check_run_as(device, package, result.stderr)
    result.checked("Writing the rules")


def read_records(device: Device, package: str, ids: list[str]) -> bytes:
    """What the interceptor recorded of these calls. Those of an app that was wiped or removed are gone."""
    paths = [f"{_FOLDER}/call-{each}" for each in ids]
    groups = (paths[start : start + _RECORDS_PER_COMMAND] for start in range(0, len(paths), _RECORDS_PER_COMMAND))
    return b"".join(device.adb.shell(*run_as(device, package), "cat", *group).stdout for group in groups)


def _state_name(package: str) -> str:
    return f"mocks-{short_hash(package)}"
