"""Sending a broadcast. `am` reports success whether or not anything received it, so that is checked apart."""

from __future__ import annotations

import re

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.users import user_option
from droidloop.device.device import Device

_RECEIVER = re.compile(r"ActivityInfo:\s+name=(\S+).*? exported=(\w+)", re.DOTALL)
_COMPLETED = re.compile(r'^Broadcast completed: result=(-?\d+)(?:, data="(.*?)"(?=, extras: |\s*\Z))?', re.M | re.S)
_EXPORT = "Export it in a debug build, or have the app send the broadcast itself."


class Delivery(Struct):
    code: int
    data: str | None


def send_broadcast(
    device: Device, package: str, action: str | None, intent: list[str], *, is_explicit: bool
) -> Delivery:
    """`intent` is the options of `am`. One that `is_explicit` names a component, which only a manifest can have."""
    listing = device.adb.run("cmd", "package", "query-receivers", *user_option(device), *intent)
    declared = dict(_RECEIVER.findall(listing))
    is_exported = "true" in declared.values()
    if not is_exported and (is_explicit or not _is_registered(device, package, action)):
        if declared:
            message = f"{', '.join(declared)} is not exported, so Android gives it no broadcast from adb."
            raise AndroidError(Code.PERMISSION_DENIED, message, _EXPORT)
        message = f"Nothing in {package} receives this broadcast."
        raise AndroidError(Code.NOT_FOUND, message, "Check the action. A receiver in code needs the app to be running.")
    with device.sending("broadcast"):
        # Without the flag, an app that was force-stopped is passed over.
        result = device.adb.shell("am", "broadcast", *user_option(device), "--include-stopped-packages", *intent)
    if "Permission Denial" in result.all_text:
        message = "Android lets only the system send this broadcast."
        raise AndroidError(
            Code.PERMISSION_DENIED, message, "Cause the real event, or give the receiver a second action."
        )
    completed = _COMPLETED.search(result.checked("am broadcast").text)
    if not is_exported and was_skipped(device.adb.run("dumpsys", "activity", "broadcasts"), package, action or ""):
        message = "The receiver was registered as not exported, or with a permission, so Android passed it over."
        raise AndroidError(Code.PERMISSION_DENIED, message, _EXPORT)
    return Delivery(int(completed[1]), completed[2]) if completed else Delivery(0, None)


def _is_registered(device: Device, package: str, action: str | None) -> bool:
    dump = device.adb.run("dumpsys", "activity", "broadcasts", package)
    receivers = re.split(r"\n  \* ReceiverList\{", dump.partition("Receiver Resolver Table")[0])[1:]
    return any(
        re.match(rf"\w+ \d+ {re.escape(package)}[/:]", each) and f'Action: "{action}"' in each for each in receivers
    )


def was_skipped(dump: str, package: str, action: str) -> bool:
    """Whether the newest broadcast of this action in the history went to none of the package's receivers."""
    records = re.split(r"\n  Historical [Bb]roadcasts? ", dump)[1:]
    record = next((each for each in records if f" act={action} " in each and "#0: " in each), "")
    outcomes = re.findall(rf"^ +(\w+) .*#\d+: BroadcastFilter.* {re.escape(package)}[/:]", record, re.MULTILINE)
    return bool(outcomes) and all(outcome.lower() == "skipped" for outcome in outcomes)
