"""Markdown tables, and their place in the docs."""

import os
import platform
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

REPOSITORY = Path(__file__).parent.parent
PAGE = REPOSITORY / "docs" / "performance.md"
MB = 1_000_000


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    failed: bool = False
    """A row could not be measured. A missed budget is a result, not a failure."""

    def add(self, *cells: object) -> None:
        self.rows.append([*map(str, cells), *[""] * (len(self.columns) - len(cells))])
        print(" | ".join(self.rows[-1]), file=sys.stderr, flush=True)

    def fail(self, name: str, problem: Exception) -> None:
        self.failed = True
        self.add(name, "**failed**")
        print(problem, file=sys.stderr, flush=True)

    def __str__(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return f"**{self.title}**\n\n" + "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def verdict(met: bool, budget: str) -> str:
    return f"{'met' if met else '**missed**'}: {budget}"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.1 else 1}f} ms"


def megabytes(size: int) -> str:
    return f"{size / MB:.0f} MB"


def describe_run() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"Measured on {time.strftime('%Y-%m-%d')}: {platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"{memory:.0f} GiB, Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f} at the start."
    )


def has_section(name: str) -> bool:
    return f"<!-- begin {name} -->" in PAGE.read_text(encoding="utf-8")


def write_section(name: str, section: str) -> None:
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    page = PAGE.read_text(encoding="utf-8")
    before, after = page[: page.index(begin)], page[page.index(end) :]
    PAGE.write_text(f"{before}{begin}\n{section}\n{after}", encoding="utf-8")
