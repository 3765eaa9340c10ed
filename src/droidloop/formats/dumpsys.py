"""The figures in `dumpsys meminfo` and `dumpsys gfxinfo`. One that the dump lacks is None, never zero."""

from __future__ import annotations

import re
from collections.abc import Iterator

from droidloop.core.result import Record

_NUMBER = r"(\d{1,19})(?!\d)"
_HEADING = r"\*\* {} pid (\d{{1,9}}) \[([^\]\n]{{1,300}})\] \*\*"


class Memory(Record, kw_only=True):
    """The parts are those of Android's App Summary, and add up to `total_pss_kb`. A KB is 1024 bytes."""

    process: str
    pid: int
    total_pss_kb: int
    total_rss_kb: int | None = None
    total_swap_kb: int | None = None
    java_heap_kb: int | None = None
    native_heap_kb: int | None = None
    code_kb: int | None = None
    stack_kb: int | None = None
    graphics_kb: int | None = None
    private_other_kb: int | None = None
    system_kb: int | None = None
    activities: int | None = None
    app_contexts: int | None = None
    views: int | None = None
    view_roots: int | None = None
    web_views: int | None = None


class Percentiles(Record):
    p50: int | None = None
    p90: int | None = None
    p95: int | None = None
    p99: int | None = None


class Rendering(Record, kw_only=True):
    process: str
    pid: int
    total_frames: int
    janky_frames: int | None = None
    janky_percent: float | None = None
    frame_ms: Percentiles | None = None
    gpu_ms: Percentiles | None = None
    missed_vsync: int | None = None
    high_input_latency: int | None = None
    slow_ui_thread: int | None = None
    slow_bitmap_uploads: int | None = None
    slow_draw_commands: int | None = None
    missed_deadline: int | None = None


def parse_meminfo(dump: str) -> list[Memory]:
    processes = []
    for process, pid, text in _processes(dump, "MEMINFO in"):
        table, _, summary = text.partition("App Summary")
        total = _figure(table, "TOTAL") or _figure(summary, "TOTAL(?: PSS)?:")
        if total is None:
            continue
        processes.append(
            Memory(
                process=process,
                pid=pid,
                total_pss_kb=total,
                total_rss_kb=_figure(summary, "TOTAL RSS:"),
                total_swap_kb=_figure(summary, r"TOTAL SWAP (?:PSS|\(KB\)):"),
                java_heap_kb=_figure(summary, "Java Heap:"),
                native_heap_kb=_figure(summary, "Native Heap:"),
                code_kb=_figure(summary, "Code:"),
                stack_kb=_figure(summary, "Stack:"),
                graphics_kb=_figure(summary, "Graphics:"),
                private_other_kb=_figure(summary, "Private Other:"),
                system_kb=_figure(summary, "System:"),
                activities=_figure(text, "Activities:"),
                app_contexts=_figure(text, "AppContexts:"),
                views=_figure(text, "Views:"),
                view_roots=_figure(text, "ViewRootImpl:"),
                web_views=_figure(text, "WebViews:"),
            )
        )
    return processes


def parse_gfxinfo(dump: str) -> list[Rendering]:
    processes = []
    for process, pid, whole in _processes(dump, "Graphics info for"):
        # The process's totals come first. Each window then repeats the same labels.
        text = whole.partition("\nWindow: ")[0]
        frames = _figure(text, "Total frames rendered:")
        if frames is None:
            continue
        janky = _figure(text, "Janky frames:")
        # A percentile of an empty histogram is printed as its top bucket.
        gpu_measured = re.search(r"GPU HISTOGRAM:(?: \d+ms=0)*+ \d+ms=[1-9]", text)
        processes.append(
            Rendering(
                process=process,
                pid=pid,
                total_frames=frames,
                janky_frames=janky,
                janky_percent=round(100 * janky / frames, 2) if frames and janky is not None else None,
                frame_ms=_percentiles(text, "percentile:") if frames else None,
                gpu_ms=_percentiles(text, "gpu percentile:") if gpu_measured else None,
                missed_vsync=_figure(text, "Number Missed Vsync:"),
                high_input_latency=_figure(text, "Number High input latency:"),
                slow_ui_thread=_figure(text, "Number Slow UI thread:"),
                slow_bitmap_uploads=_figure(text, "Number Slow bitmap uploads:"),
                slow_draw_commands=_figure(text, "Number Slow issue draw commands:"),
                missed_deadline=_figure(text, "Number Frame deadline missed:"),
            )
        )
    return processes


def _processes(dump: str, title: str) -> Iterator[tuple[str, int, str]]:
    pieces = re.split(_HEADING.format(title), dump)
    for pid, process, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        yield process, int(pid), text


def _percentiles(text: str, label: str) -> Percentiles | None:
    found = Percentiles(*(_figure(text, f"{rank}th {label}") for rank in (50, 90, 95, 99)))
    return None if found == Percentiles() else found


def _figure(text: str, label: str) -> int | None:
    found = re.search(rf"\b{label}[ \t]+{_NUMBER}", text)
    return int(found[1]) if found else None
