"""The one error type, and its codes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from droidloop.core.result import Result


class Code(StrEnum):
    """What went wrong, with the CLI's exit status and whether the same call may work later."""

    exit_status: int
    retryable: bool

    def __new__(cls, name: str, exit_status: int = 6, retryable: bool = False) -> Code:
        code = str.__new__(cls, name)
        code._value_ = name
        code.exit_status = exit_status
        code.retryable = retryable
        return code

    INVALID_INPUT = "INVALID_INPUT", 2
    PROJECT_NOT_FOUND = "PROJECT_NOT_FOUND", 2

    ADB_NOT_FOUND = "ADB_NOT_FOUND", 3
    NO_DEVICE = "NO_DEVICE", 3, True
    DEVICE_AMBIGUOUS = "DEVICE_AMBIGUOUS", 3
    DEVICE_NOT_FOUND = "DEVICE_NOT_FOUND", 3, True
    DEVICE_NOT_READY = "DEVICE_NOT_READY", 3, True
    CONNECTION_LOST = "CONNECTION_LOST", 3, True
    UIAUTOMATOR_CONNECT_FAILED = "UIAUTOMATOR_CONNECT_FAILED", 3, True

    TIMEOUT = "TIMEOUT", 4, True
    DEVICE_BUSY = "DEVICE_BUSY", 4, True
    CANCELLED = "CANCELLED", 4

    PERMISSION_DENIED = "PERMISSION_DENIED", 5

    ADB_COMMAND_FAILED = "ADB_COMMAND_FAILED"
    UIAUTOMATOR_FAILED = "UIAUTOMATOR_FAILED"
    OUTCOME_UNKNOWN = "OUTCOME_UNKNOWN"
    UNSUPPORTED = "UNSUPPORTED"
    DEVICE_LOCKED = "DEVICE_LOCKED"
    ELEMENT_NOT_FOUND = "ELEMENT_NOT_FOUND"
    ELEMENT_AMBIGUOUS = "ELEMENT_AMBIGUOUS"
    ELEMENT_STALE = "ELEMENT_STALE"
    ELEMENT_DISABLED = "ELEMENT_DISABLED"
    ELEMENT_COVERED = "ELEMENT_COVERED"
    TEXT_MISMATCH = "TEXT_MISMATCH"
    APP_NOT_INSTALLED = "APP_NOT_INSTALLED"
    APP_NOT_RUNNING = "APP_NOT_RUNNING"
    APP_CRASHED = "APP_CRASHED"
    APP_NOT_RESPONDING = "APP_NOT_RESPONDING"
    LAUNCH_FAILED = "LAUNCH_FAILED"
    INSTALL_FAILED = "INSTALL_FAILED"
    REMOTE_FILE_INVALID = "REMOTE_FILE_INVALID"
    HOST_FILE_FAILED = "HOST_FILE_FAILED"
    NOT_FOUND = "NOT_FOUND"
    GRADLE_ERROR = "GRADLE_ERROR"
    BUILD_FAILED = "BUILD_FAILED"
    TESTS_FAILED = "TESTS_FAILED"
    CHECK_FAILED = "CHECK_FAILED"
    INVALID_FLOW = "INVALID_FLOW"
    FLOW_FAILED = "FLOW_FAILED"
    MAESTRO_ERROR = "MAESTRO_ERROR"
    MAESTRO_NOT_INSTALLED = "MAESTRO_NOT_INSTALLED"
    EMULATOR_FAILED = "EMULATOR_FAILED"
    DOWNLOAD_FAILED = "DOWNLOAD_FAILED"
    JDK_NOT_FOUND = "JDK_NOT_FOUND"
    DEBUGGER_FAILED = "DEBUGGER_FAILED"
    INTERNAL_ERROR = "INTERNAL_ERROR"


class AndroidError(Exception):
    """A failed call. `result` is whatever the call still has to show, such as a failed build's errors."""

    def __init__(
        self,
        code: Code,
        message: str,
        next_step: str | None = None,
        *,
        result: Result | None = None,
        details: Mapping[str, object] | None = None,
        last_observation: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.next_step = next_step
        self.result = result
        self.retryable = code.retryable
        self.facts = dict(details or {})
        self.last_observation = dict(last_observation or {})
        """What a wait or a search saw when its time ran out. It ran its course, so the call was not cut short."""
        self.operation: str | None = None
        self.serial: str | None = None

    @property
    def details(self) -> dict[str, object]:
        """The whole result as JSON data, with the facts that belong to the error itself."""
        observed = {"last_observation": self.last_observation} if self.last_observation else {}
        return {**(self.result.to_data() if self.result else {}), **observed, **self.facts}

    def __str__(self) -> str:
        return " ".join(filter(None, (f"{self.code}: {self.message}", self.next_step)))


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    """A sentence that offers the known name nearest to a misspelt one, if any is near."""
    from difflib import get_close_matches

    by_folded = {candidate.lower(): candidate for candidate in known}
    folded = name[:100].lower()
    nearest = get_close_matches(folded, by_folded, n=1) or [each for each in by_folded if each.startswith(f"{folded}_")]
    return f"Did you mean {by_folded[nearest[0]]}?" if nearest else None
