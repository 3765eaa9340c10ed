"""Counting the values of a preview's parameter provider.

PreviewActivity shows one value by its index and crashes past the last, so the app is asked, as a debugger would.
"""

from __future__ import annotations

from droidloop.device.debugger.attach import attached, running_pid
from droidloop.device.debugger.main_thread import AppThrew, stop_running
from droidloop.device.debugger.wire import Value
from droidloop.device.device import Device

_SEQUENCE = "Lkotlin/sequences/Sequence;"


def count_values(device: Device, package: str, provider: str, most: int) -> int:
    """No more than `most`, since a sequence may be endless. The app must be running."""
    with attached(device, running_pid(device, package)) as vm:
        main = stop_running(device, package, vm)
        try:
            sequences = main.load("kotlin.sequences.SequencesKt")
            values = main.call(main.construct(main.load(provider), "()"), "getValues()")
            first = main.call_static(sequences, f"take({_SEQUENCE}I)", values, Value("I", most))
            return int(main.call_static(sequences, f"count({_SEQUENCE})", first).raw)
        except AppThrew:
            # Showing the first value then fails in the same way, and that gives the line in the source.
            return 1
