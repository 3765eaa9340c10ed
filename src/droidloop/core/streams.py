"""The standard streams and the console of our own process."""

import os
import sys

NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0
"""CREATE_NO_WINDOW, for `creationflags`. A server under a desktop host has no console, so each child would open one."""


def replace_closed_streams() -> None:
    """Treat a stream that the parent closed as the null device. Python has `None` for it, which nothing expects."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # In this order each gets its own descriptor back, which a socket could otherwise take.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123
