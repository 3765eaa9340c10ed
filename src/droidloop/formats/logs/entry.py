"""One line of a log, whatever it was read from."""

from __future__ import annotations

from msgspec import Struct

LEVELS = "VDIWEF"
MAX_PAYLOAD_BYTES = 4068
SECOND = 10**9
"""One second in nanoseconds, the unit of the device's clock."""

Writer = tuple[int, int, str]


class Entry(Struct, gc=False):
    """A file's format may lack the time or the thread, which are then empty and 0. An unknown line has no level."""

    timestamp: str
    pid: int
    tid: int
    level: str
    tag: str
    message: str
    continued: bool = False
    """A further line of the message before it. Most text formats lose this."""
    process: str = ""
    """Only Android Studio's format has it."""
    uid: int = -1
    nanoseconds: int = 0
    """The device's clock. Like the uid, only a device's own log has it."""

    @property
    def writer(self) -> Writer:
        return self.pid, self.tid, self.tag

    def __str__(self) -> str:
        """The line as logcat's threadtime format has it."""
        if not self.level:
            return self.message
        return f"{self.timestamp} {self.pid:5} {self.tid:5} {self.level} {self.tag:8}: {self.message}".lstrip()


def levels_from(lowest: str) -> frozenset[str]:
    """That level and those above it. V takes in unknown lines too, and S nothing."""
    if lowest == "V":
        return frozenset([*LEVELS, ""])
    return frozenset(LEVELS[LEVELS.index(lowest) :] if lowest in LEVELS else "")


def milliseconds_between(first: Entry, last: Entry) -> int | None:
    if first.nanoseconds:
        return (last.nanoseconds - first.nanoseconds) // 10**6
    try:
        # Only the time of day counts, so midnight may lie between the two.
        return round((_seconds(last.timestamp) - _seconds(first.timestamp)) % 86_400 * 1000)
    except ValueError:
        return None


def _seconds(timestamp: str) -> float:
    parts = timestamp.rpartition(" ")[2].split(":")
    return sum(float(part) * unit for part, unit in zip(reversed(parts), (1, 60, 3600), strict=False))
