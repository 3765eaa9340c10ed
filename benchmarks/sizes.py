"""What a conversation pays before and beside its calls: screen text, the tool list and the server's start."""

import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.clients import Place, Python, compact, mcp_server
from benchmarks.lab import Lab, open_lab
from benchmarks.options import Options
from benchmarks.report import REPOSITORY, Table, duration, verdict

SCREENS = REPOSITORY.parent / "shared" / "corpus" / "screens"
_EMPTY_SERVER = (sys.executable, Path(__file__).with_name("empty_server.py"))
_STARTS = 7


def run(options: Options) -> list[Table]:
    table = Table("Sizes and start-up", ["Measure", "Result", "Budget"])
    with open_lab(options) as lab:
        if options.wants("screen text"):
            _screen_text(table, lab)
        for toolset, limit in (("core", 13_000), ("all", 36_000)):
            if options.wants(f"tools/list, {toolset}"):
                _tool_list(table, lab, toolset, limit)
        if options.wants("spawn"):
            _start_up(table, lab.place(), _STARTS * options.repeat)
    return [table]


def _screen_text(table: Table, lab: Lab) -> None:
    if not (paths := sorted(SCREENS.glob("*.xml"))):
        table.add("screen text", "not measured: the corpus is not beside this checkout")
        return
    with closing(Python(lab.place(directory=SCREENS))) as client:
        size = sum(len(client.call("inspect_screen", {"file": str(path)}).require().text.encode()) for path in paths)
    table.add(f"screen text of {len(paths)} captured screens", f"{size:,} B", verdict(size <= 40_000, "40,000 B"))


def _tool_list(table: Table, lab: Lab, toolset: str, limit: int) -> None:
    with mcp_server(lab.place().with_settings(TOOLSETS=toolset, ENABLE_DANGEROUS=1)) as server:
        tools = [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in server.tools]
    size = len(compact({"tools": tools}).encode())
    table.add(f"`tools/list`, {toolset}: {len(tools)} tools", f"{size:,} B", verdict(size <= limit, f"{limit:,} B"))


def _start_up(table: Table, place: Place, count: int) -> None:
    turns = [(_seconds_to_list(place), _seconds_to_list(place, *_EMPTY_SERVER)) for _ in range(count + 1)]
    ours, empty = map(median, zip(*turns[1:], strict=True))
    result = f"{duration(ours)} ÷ {duration(empty)} = {ours / empty:.2f}"
    table.add("spawn to `tools/list` ÷ an empty server's", result, verdict(ours / empty <= 1.2, "1.2"))


def _seconds_to_list(place: Place, *command: str | Path) -> float:
    start = time.perf_counter()
    with mcp_server(place, *command) as server:
        return server.listed_at - start
