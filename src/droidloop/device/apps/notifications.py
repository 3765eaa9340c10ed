"""An app's notifications. Those of other apps hold private messages, and never leave this module."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec import structs

from droidloop.core.credentials import redact
from droidloop.core.errors import AndroidError, Code
from droidloop.device.device import Device
from droidloop.device.ui.backend import UiBackend
from droidloop.device.ui.reading import screen_of
from droidloop.formats.logs.entry import Entry
from droidloop.formats.logs.events import Event
from droidloop.formats.notifications import Notification, parse_notifications
from droidloop.formats.screen.model import Rect, Screen

_NEW = re.compile(r"\[\d+,\d+,([\w.]+),(-?\d+),(.*?),-?\d+,Notification\(.*,0\]")
# Android gives its notification assistant 200 ms before it posts.
_POSTING_SECONDS = 0.6
_SHADE_SECONDS = 5
_SYSTEM_UI = "com.android.systemui"


def list_notifications(device: Device, package: str) -> list[Notification]:
    dump = device.adb.run("dumpsys", "notification", "--noredact", "--package", package)
    return parse_notifications(dump, package)


def redacted(device: Device, notification: Notification) -> Notification:
    title, text = (redact(each, device.settings.known_secrets) for each in (notification.title, notification.text))
    return structs.replace(notification, title=title, text=text)


def posted_events(device: Device, package: str, entries: Iterable[Entry]) -> list[Event]:
    """An event for each new notification that these lines of the system's log announce. An update is none."""
    lines = (_NEW.fullmatch(entry.message) for entry in entries if entry.tag == "notification_enqueue")
    keys = list(dict.fromkeys((int(line[2]), line[3]) for line in lines if line and line[1] == package))
    shown: dict[tuple[int, str], Notification] = {}

    def all_are_shown() -> bool:
        shown.update({(each.id, each.tag or "NULL"): each for each in list_notifications(device, package)})
        return shown.keys() >= set(keys)

    if keys:
        device.deadline.poll(all_are_shown, _POSTING_SECONDS)
    hidden = "was posted but is not shown: it was cancelled, or the app may not post notifications"
    return [
        Event("notification", str(redacted(device, shown[key])) if key in shown else f"{key[0]} {hidden}", package)
        for key in keys
    ]


def tap_notification(device: Device, ui: UiBackend, notification: Notification) -> None:
    """No command opens one, so this pulls the shade down and taps its title there."""
    device.adb.run("cmd", "statusbar", "expand-notifications")
    try:
        seen: list[list[Rect]] = []

        def is_in_place() -> bool:
            seen.append(_places(screen_of(ui.dump(0, 0)), notification))
            return bool(seen[-1]) and seen[-2:-1] == seen[-1:]

        if not device.deadline.poll(is_in_place, _SHADE_SECONDS):
            message = "The notification is not to be seen in the shade. It may be in a group, or further down."
            raise AndroidError(Code.ELEMENT_NOT_FOUND, message, "Unlock the device, or dismiss other notifications.")
        if len(seen[-1]) > 1:
            message = "Several notifications in the shade have its title and text."
            raise AndroidError(Code.ELEMENT_AMBIGUOUS, message, "Dismiss the others.")
        ui.tap(*seen[-1][0].center, 0)
    finally:
        # A notification that opens nothing leaves the shade down, and the reply would then show it.
        with suppress(AndroidError):
            device.for_cleanup().adb.run("cmd", "statusbar", "collapse")


def _places(screen: Screen, notification: Notification) -> list[Rect]:
    label = notification.title or notification.text
    nodes = [node for node in screen.nodes if node.package == _SYSTEM_UI or node.resource_id.startswith("android:id/")]
    texts = [node for node in nodes if node.text]
    titles = [(node, after) for node, after in zip(texts, [*texts[1:], None], strict=False) if node.text == label]
    # The text that follows tells notifications with one title apart.
    with_text = [node for node, after in titles if after and after.text == notification.text]
    is_shade = screen.package == _SYSTEM_UI
    return [node.bounds for node in with_text or [node for node, _ in titles]] if is_shade else []
