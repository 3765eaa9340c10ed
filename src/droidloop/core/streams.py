"""The standard streams of our own process."""

import os
import sys


def replace_closed_streams() -> None:
    """Treat a stream that the parent closed as the null device. Python has `None` for it, which nothing expects."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # In this order each gets its own descriptor back, which a socket could otherwise take.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123
