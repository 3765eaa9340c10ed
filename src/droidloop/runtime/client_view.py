"""What a client has been told about a device, so that a reply need only say what is new."""

from __future__ import annotations

import time
from contextlib import suppress

from msgspec import Struct

from droidloop.device.device import Device

# After this long the reader may be a new conversation, which has not seen the last screen.
_SCREEN_MEMORY_SECONDS = 600


class ClientView(Struct):
    boot_id: str
    at: float = 0
    lines: list[str] | None = None
    """The screen of the last reply."""
    front: str = ""
    app: str = ""
    """The last package in front that was not Android's own UI."""
    last_toast: int | None = None
    permission_request: str | None = None
    limitation: str | None = None

    @classmethod
    def load(cls, device: Device) -> ClientView:
        client = device.client_state.read("told", cls)
        if client is None or client.boot_id != device.connection.boot_id:
            return cls(device.connection.boot_id)
        if time.time() - client.at > _SCREEN_MEMORY_SECONDS:
            client.lines = None
        return client

    def save(self, device: Device) -> None:
        self.at = time.time()
        # Losing this costs the next reply some bytes; raising would hide an action that did happen.
        with suppress(OSError):
            device.client_state.write("told", self)

    def start_afresh(self) -> None:
        """The reply to a launch shows the whole screen, and no toast from before it."""
        self.lines, self.last_toast = None, None
