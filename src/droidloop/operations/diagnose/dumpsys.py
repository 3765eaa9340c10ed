"""Memory use and rendering speed."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import HostPath, Process
from droidloop.core.result import Reply, Result, quoted
from droidloop.core.textfile import read_text
from droidloop.device.apps.packages import require_package
from droidloop.formats.dumpsys import Memory, Percentiles, Rendering, parse_gfxinfo, parse_meminfo
from droidloop.formats.logs.app import is_process_of
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.operation import Context, DeviceOperation, Effect

_MAX_FILE_BYTES = 32 * 2**20


class MemoryUse(Result, kw_only=True):
    serial: str | None = None
    processes: list[Memory]

    def describe(self, reply: Reply) -> None:
        reply.lines((line for each in self.processes for line in _memory_lines(each)), more="pass package")


class DumpsysMeminfo(DeviceOperation[MemoryUse], kw_only=True):
    """An app's memory use by kind, and its counts of activities and views, to find leaks.

    Covers each of the app's processes; `package` may also name one, as `PACKAGE:NAME`. Android collects the app's
    garbage first, so a count that grows each time a screen is opened and closed is a leak. `file` reads a saved dump.
    """

    effect = Effect.READ

    package: Process | None = None
    file: HostPath | None = None

    def run(self, ctx: Context) -> MemoryUse:
        if self.file:
            found = [each for each in parse_meminfo(_saved(ctx, self.file)) if _belongs(each.process, self.package)]
            if not found:
                raise _not_in_file("meminfo", self.package)
            return MemoryUse(processes=found)
        ctx.device.refuse_on_jvm("has no memory figures that say anything about Android")
        name = resolve_package(ctx, self.package)
        dump = _dumpsys(ctx, name, "meminfo", *([] if ":" in name else ["--package"]), name)
        if found := parse_meminfo(dump):
            return MemoryUse(serial=ctx.serial, processes=found)
        raise _no_figures(name, dump)


class RenderingStats(Result, kw_only=True):
    serial: str | None = None
    processes: list[Rendering]
    was_reset: bool = False

    def describe(self, reply: Reply) -> None:
        reply.lines((line for each in self.processes for line in _rendering_lines(each)), more="pass package")
        if self.was_reset:
            reply.line("counters reset; use the app, then call again")


class DumpsysGfxinfo(DeviceOperation[RenderingStats], kw_only=True):
    """Jank and frame-time percentiles since the app started, or since the last reset.

    With `reset`, the figures so far are returned and counting starts again. `file` reads a saved dump.
    """

    package: Process | None = None
    reset: bool = False
    file: HostPath | None = None

    def __post_init__(self) -> None:
        if self.file and self.reset:
            raise AndroidError(Code.INVALID_INPUT, "A saved dump cannot be reset.", "Leave out file or reset.")

    def run(self, ctx: Context) -> RenderingStats:
        if self.file:
            found = [each for each in parse_gfxinfo(_saved(ctx, self.file)) if _belongs(each.process, self.package)]
            if not found:
                raise _not_in_file("gfxinfo", self.package)
            return RenderingStats(processes=found)
        ctx.device.refuse_on_jvm("has no frame times that say anything about Android")
        name = resolve_package(ctx, self.package)
        dump = _dumpsys(ctx, name, "gfxinfo", name, *(["reset"] if self.reset else []))
        if found := parse_gfxinfo(dump):
            return RenderingStats(serial=ctx.serial, processes=found, was_reset=self.reset)
        raise _no_figures(name, dump)


def _dumpsys(ctx: Context, process: str, *arguments: str) -> str:
    dump = ctx.device.adb.run("dumpsys", *arguments)
    if "No process found for: " in dump:
        require_package(ctx.device, process.partition(":")[0])
        raise AndroidError(Code.APP_NOT_RUNNING, f"{process} is not running.", "Start it with launch_app.")
    if "DUMP TIMEOUT" in dump:
        raise _no_figures(process, dump)
    return dump


def _no_figures(process: str, dump: str) -> AndroidError:
    return AndroidError(
        Code.ADB_COMMAND_FAILED,
        f"The device gave no figures for {process}: {quoted(dump.strip()[-200:])}",
        "Bring the app to the front. If it is frozen, see pull_anr_traces.",
    )


def _saved(ctx: Context, file: str) -> str:
    return read_text(ctx.workspace.readable(file), _MAX_FILE_BYTES)


def _belongs(process: str, package: str | None) -> bool:
    return package is None or is_process_of(process, package)


def _not_in_file(service: str, package: str | None) -> AndroidError:
    return AndroidError(
        Code.INVALID_INPUT,
        f"The file holds no {service} figures of {package or 'an app'}.",
        f"Give the output of `adb shell dumpsys {service} PACKAGE`.",
    )


def _memory_lines(memory: Memory) -> Iterator[str]:
    def megabytes(sizes: dict[str, int | None]) -> str:
        return ", ".join(f"{name} {size / 1024:.1f} MB" for name, size in sizes.items() if size is not None)

    totals = {"pss": memory.total_pss_kb, "rss": memory.total_rss_kb, "swap": memory.total_swap_kb}
    parts = {
        "java heap": memory.java_heap_kb,
        "native heap": memory.native_heap_kb,
        "graphics": memory.graphics_kb,
        "code": memory.code_kb,
        "stack": memory.stack_kb,
        "private other": memory.private_other_kb,
        "system": memory.system_kb,
    }
    objects = {
        "activities": memory.activities,
        "contexts": memory.app_contexts,
        "views": memory.views,
        "view roots": memory.view_roots,
        "web views": memory.web_views,
    }
    yield f"{quoted(memory.process)} pid {memory.pid}: {megabytes(totals)}"
    yield from filter(None, (megabytes(parts), _listed(objects)))


def _rendering_lines(stats: Rendering) -> Iterator[str]:
    jank = "" if stats.janky_percent is None else f", {stats.janky_frames} janky ({stats.janky_percent:g}%)"
    yield f"{quoted(stats.process)} pid {stats.pid}: {stats.total_frames} frames{jank}"
    times: dict[str, Percentiles | None] = {"frame": stats.frame_ms, "gpu": stats.gpu_ms}
    yield from (f"{name} ms: {_listed(structs.asdict(each))}" for name, each in times.items() if each)
    causes = {
        "slow ui thread": stats.slow_ui_thread,
        "slow draw commands": stats.slow_draw_commands,
        "slow bitmap uploads": stats.slow_bitmap_uploads,
        "missed vsync": stats.missed_vsync,
        "missed deadline": stats.missed_deadline,
        "high input latency": stats.high_input_latency,
    }
    if any(causes.values()):
        yield _listed(causes)


def _listed(figures: dict[str, int | None]) -> str:
    return ", ".join(f"{name} {figure}" for name, figure in figures.items() if figure is not None)
