"""What a test can break, and what it can see afterwards."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Outcome = Literal["pass", "fail", "skip", "crash", "truncated", "hang"]


class Unsupported(Exception):
    """Android may accept this, but the virtual device does not know what it would do."""


class InstrumentedTest(NamedTuple):
    class_name: str
    method: str
    outcome: Outcome = "pass"
    seconds: float = 0


class Input(NamedTuple):
    """One gesture or key, such as `Input("tap", (540, 1200))`."""

    kind: Literal["tap", "long_press", "swipe", "drag", "key", "text", "set_text"]
    values: tuple[int | str, ...]


@dataclass(slots=True)
class Faults:
    """Plain attributes that may be set at any time, from any thread."""

    helper_start_error: str | None = None
    helper_start_seconds: float = 0
    cut_after_request: str | None = None
    cut_after_command: str | None = None
    drip_seconds: float = 0
    cut_output_after: int | None = None
    disk_full: bool = False
    inject_refused: bool = False
    grant_refused: bool = False
    second_display: bool = False
    secure_window: bool = False
    set_text_refused: bool = False
    compose: bool = False
    crash_at_launch: bool = False
    install_failure: str | None = None
    install_warning: str | None = None
    samsung_power: bool = False
    current_user: int = 0
    other_user: int | None = None
    anr_after_seconds: float = 3


@dataclass(slots=True)
class Record:
    commands: list[list[str]] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    streams: list[str] = field(default_factory=list)
    helper_requests: list[dict[str, Any]] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
