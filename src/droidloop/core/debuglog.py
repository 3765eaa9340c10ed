"""The debug log: what was sent to adb, the helper and Gradle, and why a call waited as long as it did.

Lines go to the loggers `droidloop.<topic>` at level DEBUG. `logging` is slow to import, and a process that has not
imported it cannot have turned it on, so this module uses it only once somebody else has.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from droidloop.core.result import quoted
from droidloop.core.secrets import secrets_in_use

_DEBUG = 10
_MAX_CHARACTERS = 2000
_withholding: ContextVar[bool] = ContextVar("withholding", default=False)


def log_to_stderr(level: str) -> None:
    """For the CLI and the server. A program that uses the library sets `logging` up itself."""
    import logging

    logging.basicConfig(stream=sys.stderr, format="%(asctime)s.%(msecs)03d %(name)s: %(message)s", datefmt="%H:%M:%S")
    # Only our own loggers: at this level the MCP library would log each request whole, with any password in it.
    logging.getLogger("droidloop").setLevel(level.upper())


def debug(topic: str, message: str, *values: object) -> None:
    """Log `message % values`. Whatever comes from a user or a device belongs in `values`, where secrets are hidden."""
    if "logging" not in sys.modules:
        return
    import logging

    logger = logging.getLogger(f"droidloop.{topic}")
    if logger.isEnabledFor(_DEBUG):
        logger.debug(message, *map(_safe, values))


@contextmanager
def timed(topic: str, message: str, *values: object) -> Iterator[None]:
    """Log a piece of work when it ends, with how long it took and the code of its error, if any."""
    start, outcome = time.monotonic(), ""
    try:
        yield
    except BaseException as error:
        outcome = f", {getattr(error, 'code', type(error).__name__)}"
        raise
    finally:
        debug(topic, f"{message} (%d ms{outcome})", *values, (time.monotonic() - start) * 1000)


@contextmanager
def withheld(secret: bool = True) -> Iterator[None]:
    """While a secret is typed, log no text at all: it may be too short to search for, or be sent key by key."""
    token = _withholding.set(secret)
    try:
        yield
    finally:
        _withholding.reset(token)


def _safe(value: object) -> object:
    from droidloop.core.credentials import redact

    if value is None or isinstance(value, int | float):
        return value
    if _withholding.get():
        return "[withheld]"
    text = redact(str(value), *secrets_in_use())
    return text if text.isprintable() and len(text) <= _MAX_CHARACTERS else quoted(text, _MAX_CHARACTERS)
