"""What a failed test's report says about its device."""

from __future__ import annotations

import time
from collections.abc import Callable

import pytest

from droidloop.core.errors import AndroidError
from droidloop.pytest_plugin.leases import Lease

_LOG_LINES = 100


def attach_evidence(lease: Lease, item: pytest.Item, report: pytest.TestReport) -> None:
    android = lease.service

    def screenshot() -> str:
        path = str(android.take_screenshot(path_only=True).saved_path)
        # The JUnit report takes its properties from the item's last report.
        item.user_properties.append(("android_screenshot", path))
        return path

    def log() -> str:
        # Not rounded up, which would take in the end of an earlier test.
        seconds = min(time.monotonic() - lease.started, 86_400)
        return android.text(android.get_logcat(since_seconds=seconds, max_lines=_LOG_LINES))

    parts: dict[str, Callable[[], str]] = {
        "screen": lambda: android.text(android.inspect_screen()),
        "screenshot": screenshot,
        "log": log,
    }
    for name, read in parts.items():
        try:
            text = read()
        except AndroidError as error:
            text = android.text(error)
        report.sections.append((f"Android {name} ({lease.name})", text))
