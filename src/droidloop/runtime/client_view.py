"""What a client has been told about a device, so that a reply need only say what is new."""

from __future__ import annotations

import time
from contextlib import suppress

from msgspec import Struct

from droidloop.device.device import Device
from droidloop.formats.screen.changes import compare, is_mostly_new, title_of

# After this long the reader may be a new conversation, which has not seen the earlier screens.
_SCREEN_MEMORY_SECONDS = 600
_EARLIER_SCREENS = 6
# A longer screen may have been cut to fit its reply.
_LONGEST_EARLIER_SCREEN = 4000


class EarlierScreen(Struct):
    lines: list[str]
    at: float


class ClientView(Struct):
    boot_id: str
    at: float = 0
    lines: list[str] | None = None
    earlier: dict[str, EarlierScreen] = {}
    """The screens before the current one, by title, as the client last had them."""
    front: str = ""
    app: str = ""
    """The last package in front that was not Android's own UI."""
    last_toast: int | None = None
    permission_request: str | None = None
    limitation: str | None = None

    @classmethod
    def load(cls, device: Device) -> ClientView:
        told = device.client_state.read("told", cls)
        if told is None or told.boot_id != device.connection.boot_id:
            return cls(device.connection.boot_id)
        if time.time() - told.at > _SCREEN_MEMORY_SECONDS:
            told.lines = None
        return told

    def save(self, device: Device) -> None:
        self.at = time.time()
        # Losing this costs the next reply some bytes; raising would hide an action that did happen.
        with suppress(OSError):
            device.client_state.write("told", self)

    def start_afresh(self) -> None:
        """Whoever launches an app may not be who saw its earlier screens, and has no use for its old toasts."""
        self.lines, self.earlier, self.last_toast = None, {}, None

    def change_screen(self, lines: list[str], *, remember: bool) -> list[str] | None:
        """Leave the current screen for one that is mostly new. Returns how that differs from the client's last visit.

        None unless it lately had a screen of this title, with most of these lines.
        """
        left = self.lines
        self.earlier.pop(title_of(left or [""]), None)
        if left and remember and sum(len(line.encode()) for line in left) <= _LONGEST_EARLIER_SCREEN:
            kept = [*self.earlier.items(), (title_of(left), EarlierScreen(left, self.at))]
            self.earlier = dict(kept[-_EARLIER_SCREENS:])
        # After a scroll this finds the screen just left, so "as you last saw it" never skips a later sight of it.
        earlier = self.earlier.pop(title_of(lines), None)
        if earlier is None or time.time() - earlier.at > _SCREEN_MEMORY_SECONDS:
            return None
        changes = compare(earlier.lines, lines)
        return None if is_mostly_new(changes, lines) else changes
