"""Pairing with a device and connecting to it over the network."""

from __future__ import annotations

import re
from typing import Annotated

from droidloop.adb.devices import not_ready
from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import matching
from droidloop.core.result import Reply, Result, quoted
from droidloop.runtime.operation import Context, Operation

_READY_SECONDS = 3
_POLL_SECONDS = 0.05
_Address = Annotated[str, matching(r"(\w[\w.-]*|\[[\w:.%]+\])(:\d{1,5})?", 255)]


class Connection(Result):
    serial: str | None
    """None after pairing alone."""
    paired: bool

    def describe(self, reply: Reply) -> None:
        if self.serial:
            reply.line(f"{'paired and ' if self.paired else ''}connected as {quoted(self.serial)}")
        else:
            reply.line("paired; if list_devices does not show it soon, connect with the Wireless debugging address")


class ConnectDevice(Operation[Connection], kw_only=True):
    """Connect to a device over Wi-Fi at address (HOST:PORT), pairing first if given pair_address and pair_code.

    On Android 11 and later, Developer options > Wireless debugging shows the address. "Pair device with pairing
    code" shows the code and a second address, whose port is different. A computer needs to pair only once.
    """

    allowed_seconds = 30

    address: _Address | None = None
    pair_address: _Address | None = None
    pair_code: Annotated[str, matching("[0-9]{6}", 6)] | None = None

    def __post_init__(self) -> None:
        if bool(self.pair_address) != bool(self.pair_code) or not (self.address or self.pair_address):
            raise AndroidError(
                Code.INVALID_INPUT,
                "Connecting takes address, and pairing takes both pair_address and pair_code.",
                "Developer options > Wireless debugging shows them.",
            )

    def run(self, ctx: Context) -> Connection:
        if self.pair_code:
            _pair(ctx, f"{self.pair_code}:{self.pair_address}")
        return Connection(self.address and _connect(ctx, self.address), paired=bool(self.pair_code))


def _pair(ctx: Context, request: str) -> None:
    try:
        answer = ctx.runner.devices.server.query(f"host:pair:{request}", ctx.deadline)
    except AndroidError as error:
        if "reason" not in error.facts:
            raise
        answer = str(error.facts["reason"])
    if answer.startswith("unknown host service"):
        raise AndroidError(Code.UNSUPPORTED, "This adb server is too old to pair.", "Use platform-tools 30 or later.")
    if not answer.startswith("Successfully paired"):
        raise AndroidError(
            Code.ADB_COMMAND_FAILED,
            f"Pairing failed: {quoted(answer.strip(), 300)}",
            "Keep the pairing dialog open, and use its code and its port. Both change each time that it opens.",
        )


def _connect(ctx: Context, address: str) -> str:
    server = ctx.runner.devices.server
    # The server answers OKAY even when the connection fails, so its text must be read.
    answer = server.query(f"host:connect:{address}", ctx.deadline).strip()
    found = re.fullmatch("(?:(?:already )?connected|failed to authenticate) to (.+)", answer)
    if not found:
        raise AndroidError(
            Code.DEVICE_NOT_FOUND,
            f"adb could not connect: {quoted(answer, 300)}",
            "Check that the device is up and the port is right."
            if address.startswith(("127.", "localhost"))
            else "Check that both are on one network and have been paired. The port changes when Wi-Fi reconnects.",
        )
    serial = found[1]

    def state() -> str:
        return next((entry.state for entry in server.devices(ctx.deadline) if entry.serial == serial), "offline")

    if not ctx.deadline.poll(lambda: state() == "device", _READY_SECONDS, _POLL_SECONDS):
        raise not_ready(serial, state())
    return serial
