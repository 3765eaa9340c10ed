"""WorkManager's database."""

from __future__ import annotations

from collections.abc import Sequence

from droidloop.core.result import Record
from droidloop.formats.sqlite.database import Cell

DATABASE = "androidx.work.workdb"
_STATES = ("enqueued", "running", "succeeded", "failed", "blocked", "cancelled")
_NETWORKS = (
    "",
    "a network",
    "an unmetered network",
    "no roaming",
    "a metered network",
    "a temporarily unmetered network",
)
_CONSTRAINTS = {
    "requires_charging": "charging",
    "requires_device_idle": "an idle device",
    "requires_battery_not_low": "battery not low",
    "requires_storage_not_low": "storage not low",
}
# A piece of work's input and output are left out: they are opaque, and can hold anything.
QUERY = f"""
    SELECT worker_class_name, (SELECT group_concat(name, ', ') FROM WorkName WHERE work_spec_id = WorkSpec.id),
        state, run_attempt_count, interval_duration, initial_delay, required_network_type, {", ".join(_CONSTRAINTS)}
    FROM WorkSpec ORDER BY state IN (2, 3, 5), rowid DESC
"""


class Work(Record):
    worker: str
    name: str | None
    """That of unique work."""
    state: str
    attempts: int
    constraints: list[str]
    every_seconds: float | None = None
    delay_seconds: float | None = None


def read_work(row: Sequence[Cell]) -> Work:
    worker, name, *rest = row
    state, attempts, interval, delay, network, *required = (cell if isinstance(cell, int) else 0 for cell in rest)
    constraints = [
        *_NETWORKS[network : network + 1],
        *(text for text, on in zip(_CONSTRAINTS.values(), required, strict=True) if on),
    ]
    return Work(
        worker=str(worker),
        name=None if name is None else str(name),
        state=_STATES[state] if 0 <= state < len(_STATES) else f"state {state}",
        attempts=attempts,
        constraints=list(filter(None, constraints)),
        every_seconds=interval / 1000 or None,
        delay_seconds=delay / 1000 or None,
    )
