"""`dumpsys dropbox`, `meminfo` and `gfxinfo`. The figures of the last two are made up, in Android's layout."""

import time

from droidloop.virtual.shell.call import Call, Failure, dumpsys_service
from droidloop.virtual.system.processes import Process

# Proportional and resident sizes, in KiB.
MEMORY = {
    "Java Heap": (9_412, 24_180),
    "Native Heap": (14_236, 15_904),
    "Code": (21_508, 118_432),
    "Stack": (1_024, 1_036),
    "Graphics": (8_192, 8_192),
    "Private Other": (4_316, 0),
    "System": (6_870, 0),
    "Unknown": (0, 7_204),
}
# Of every 20 frames, how many milliseconds each takes.
FRAME_TIMES = (5, 5, 6, 6, 6, 7, 7, 7, 7, 8, 8, 8, 9, 9, 10, 11, 12, 14, 24, 48)
BUCKETS = (*range(5, 33), *range(34, 49, 2), *range(53, 134, 4), *range(150, 4951, 50))


@dumpsys_service("dropbox")
def dropbox(call: Call) -> None:
    options, terms = call.options("p", "print")
    entries = call.android.crashes.dropbox
    call.print(f"Drop box contents: {len(entries)} entries", "Max entries: 1000")
    if terms:
        call.print(f"Searching for: {' '.join(terms)}")
    call.print("")
    stamped = [(time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(entry.time)), entry) for entry in entries]
    found = [(date, entry) for date, entry in stamped if all(t in date or t == entry.tag for t in terms)]
    for date, entry in found:
        heading = f"{date} {entry.tag} (text, {len(entry.text.encode())} bytes)"
        call.print(*(["=" * 40, heading, entry.text] if options else [heading]))
    if not found:
        call.print("(No entries found.)")


@dumpsys_service("meminfo")
def meminfo(call: Call) -> None:
    _, names = call.options("", "package", "local")
    if len(names) != 1:
        raise call.unsupported()
    process, with_rss = _process(call, names[0]), call.android.api >= 30
    pss, rss = map(sum, zip(*MEMORY.values(), strict=True))
    call.print("Applications Memory Usage (in Kilobytes):", _clock(call), "")
    call.print(f"** MEMINFO in pid {process.pid} [{process.name}] **")
    table = [
        ("", "Pss", "Private", "Private", "SwapPss", "Rss", "Heap", "Heap", "Heap"),
        ("", "Total", "Dirty", "Clean", "Dirty", "Total", "Size", "Alloc", "Free"),
        ("", *["------"] * 8),
        ("Native Heap", 14_301, 14_236, 0, 12, 15_904, 28_672, 19_310, 9_362),
        ("Dalvik Heap", 4_180, 4_096, 0, 30, 5_320, 12_288, 6_144, 6_144),
        ("Unknown", pss - 18_523, 18_848, 21_508, 0, rss - 21_224),
        ("TOTAL", pss, 37_180, 21_508, 42, rss, 40_960, 25_454, 15_506),
    ]
    for name, *cells in table:
        shown = cells if with_rss else cells[:4] + cells[5:]
        call.print(f"{name:>13}" + "".join(f" {cell:>8}" for cell in shown))
    call.print(" ", " App Summary", f"{'Pss(KB)':>30}" + (f"{'Rss(KB)':>31}" if with_rss else ""))
    call.print(f"{'------':>30}" + (f"{'------':>31}" if with_rss else ""))
    for name, (own, resident) in MEMORY.items():
        if own or with_rss:
            call.print(f"{name:>20}: {own or '':>8}" + (f"{resident:>31}" if with_rss and resident else ""))
    total = f"{'TOTAL PSS':>20}: {pss:8} {'TOTAL RSS':>20}: {rss:8}" if with_rss else f"{'TOTAL':>20}: {pss:8}"
    call.print(" ", f"{total} {'TOTAL SWAP PSS':>20}: {42:8}", " ", " Objects")
    call.print(f"{'Views':>20}: {58:8} {'ViewRootImpl':>20}: {1:8}")
    call.print(f"{'AppContexts':>20}: {5:8} {'Activities':>20}: {1:8}")


@dumpsys_service("gfxinfo")
def gfxinfo(call: Call) -> None:
    if not call.arguments or call.argv[2:] not in ([], ["reset"]):
        raise call.unsupported()
    process = _process(call, call.argv[1])
    frames = sorted(FRAME_TIMES[index % len(FRAME_TIMES)] for index in range(process.frames_drawn))
    janky = sum(milliseconds > 16 for milliseconds in frames)
    share = f"{janky} ({100 * janky / max(len(frames), 1):.2f}%)"
    call.print("Applications Graphics Acceleration Info:", _clock(call), "")
    call.print(f"** Graphics info for pid {process.pid} [{process.name}] **", "", "Stats since: 30000000000ns")
    call.print(f"Total frames rendered: {len(frames)}", f"Janky frames: {share}")
    if call.android.api >= 31:
        call.print(f"Janky frames (legacy): {share}")
    for percent in (50, 90, 95, 99):
        call.print(f"{percent}th percentile: {frames[len(frames) * percent // 100] if frames else BUCKETS[-1]}ms")
    call.print(f"Number Missed Vsync: {frames.count(48)}", "Number High input latency: 0")
    call.print(f"Number Slow UI thread: {janky}", "Number Slow bitmap uploads: 0")
    call.print("Number Slow issue draw commands: 0")
    call.print(f"HISTOGRAM: {' '.join(f'{bucket}ms={frames.count(bucket)}' for bucket in BUCKETS)}")
    if call.argv[2:]:
        process.frames_drawn = 0


def _process(call: Call, name: str) -> Process:
    if (process := call.android.processes.named(name)) is None:
        call.print(f"No process found for: {name}")
        raise Failure("", 0)
    return process


def _clock(call: Call) -> str:
    milliseconds = int(call.android.uptime * 1000)
    return f"Uptime: {milliseconds} Realtime: {milliseconds}"
