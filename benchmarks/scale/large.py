"""Large inputs at a tenth of their size and in full: how time and memory grow."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.clients import Cli, Mcp, Place, Python, Reply, WrongOutcome, mcp_server
from benchmarks.device.phones import NOTES
from benchmarks.lab import Lab, open_lab
from benchmarks.options import Options
from benchmarks.report import Table, duration, megabytes, verdict
from benchmarks.scale.loads import LOADS, Load, Work

# Beyond this an interface's own cost is lost in the work, and timing all three would only make the run long.
_LONG_SECONDS = 5
_SHORT_SECONDS = 0.5
_NOISE = 1.25

Interface = Callable[[Place], AbstractContextManager[Python | Mcp | Cli]]


def _python(place: Place) -> AbstractContextManager[Python]:
    return closing(Python(place))


def _cli(place: Place) -> AbstractContextManager[Cli]:
    return nullcontext(Cli(place))


@dataclass(frozen=True)
class Trial:
    lab: Lab
    root: Path
    work: Work
    repeat: int

    def through(self, interface: Interface) -> Reply:
        """The run of median time. Short ones are the noisiest, and the cheapest to take again."""
        replies = [self.once(interface)]
        count = self.repeat * (3 if replies[0].seconds < _SHORT_SECONDS else 1)
        replies += [self.once(interface) for _ in range(count - 1)]
        return sorted(replies, key=lambda reply: reply.seconds)[count // 2]

    def once(self, interface: Interface) -> Reply:
        """With a new client and new state, so that nothing is remembered of the input."""
        work = self.work
        calls = [work.arguments | {"serial": serial} for serial in work.serials] or [work.arguments]
        place = self.lab.place(directory=self.root).with_settings(ENABLE_DANGEROUS=1, OWN_PACKAGES=NOTES)
        with interface(place) as client, ThreadPoolExecutor(len(calls)) as pool:
            start = time.perf_counter()
            replies = list(pool.map(lambda arguments: client.call(work.operation, arguments), calls))
            seconds = time.perf_counter() - start
        for reply in replies:
            reply.require(work.shows, ok=work.ok)
        return replies[0] if len(calls) == 1 else replace(max(replies, key=lambda each: each.peak), seconds=seconds)


def run(options: Options) -> list[Table]:
    return [measure("Large inputs", LOADS, options)]


def measure(title: str, loads: list[Load], options: Options) -> Table:
    columns = ["Input and operation", "CLI", "Python", "MCP, full", "Time grows", "CLI peak memory", "Memory grows"]
    table = Table(f"{title}: a tenth → full size", [*columns, "Budget"])
    for load in (load for load in loads if options.wants(load.name)):
        with open_lab(options) as lab:
            for tenth, full in zip(
                *(_trials(lab, load, size, options) for size in (load.tenth, load.full)), strict=True
            ):
                name = f"{load.name}: {full.work.operation}"
                try:
                    table.add(name, *_cells(tenth, full, load.full / load.tenth))
                except WrongOutcome as problem:
                    table.fail(name, problem)
    return table


def _trials(lab: Lab, load: Load, size: int, options: Options) -> list[Trial]:
    root = lab.folder()
    return [Trial(lab, root, work, options.repeat) for work in load.make(lab, root, size)]


def _cells(tenth: Trial, full: Trial, factor: float) -> list[str]:
    small, large = tenth.through(_cli), full.through(_cli)
    python = mcp = "not run"
    growth = large.seconds / small.seconds
    if large.seconds < _LONG_SECONDS:
        # A process's start would hide fast growth, and so would the imports of a first call.
        tenth.once(_python)
        short, long = tenth.through(_python), full.through(_python)
        python, growth = _times(short, long), long.seconds / short.seconds
        mcp = duration(full.once(mcp_server).seconds)

    work, memory_growth = full.work, large.peak / small.peak
    verdicts = [verdict(max(growth, memory_growth) <= factor * _NOISE, "linear")]
    if work.most_seconds:
        verdicts.append(verdict(large.seconds <= work.most_seconds, f"{work.most_seconds} s"))
    if work.most_memory:
        verdicts.append(verdict(large.peak < work.most_memory, megabytes(work.most_memory)))
    memory = f"{megabytes(small.peak)} → {megabytes(large.peak)}"
    return [_times(small, large), python, mcp, f"×{growth:.1f}", memory, f"×{memory_growth:.1f}", "; ".join(verdicts)]


def _times(small: Reply, large: Reply) -> str:
    return f"{duration(small.seconds)} → {duration(large.seconds)}"
