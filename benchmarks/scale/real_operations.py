"""The operations that need a real app, through every interface: on the example, then with large inputs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.clients import Arguments, Cli, Mcp, Place, Python, WrongOutcome, mcp_server
from benchmarks.inputs.project import write, write_module
from benchmarks.options import Options
from benchmarks.real_apps import real_apps, sign_in
from benchmarks.report import MB, Table, duration, megabytes

MODULES, FILES_IN_A_MODULE, PREVIEWS = 40, 50, 500
Call = tuple[str, Arguments]
Client = Python | Mcp | Cli


@dataclass(frozen=True)
class Case:
    """`before` are calls that arrange it, and are not timed."""

    operation: str
    arguments: Arguments
    shows: str
    before: list[Call] = field(default_factory=list)
    samples: int = 3
    note: str = ""


def _link(uri: str) -> Call:
    return "open_deep_link", {"uri": uri}


def _offers(size: int) -> Arguments:
    offer = '{"title": "Mocked tea"'
    return {"url_contains": "/offers", "body": f'[{offer}, "terms": "{"tea " * (size // 4)}"}}]'}


_COUNTER = _link("groceries://sample/Counter")
_OFFERS = [("mock_http", _offers(0)), _link("groceries://offers")]
_WATCH = Case(
    "watch_code",
    {"at": "CounterSample.kt:20", "action": {"name": "click_element", "input": {"target": "Add one"}}},
    "count",
    [_COUNTER],
)
SMALL = [
    Case("render_preview", {"function": "SignInScreenPreview"}, "Welcome"),
    Case("inspect_screen", {"geometry": True}, "dp", [_COUNTER], note="`geometry`"),
    Case("take_screenshot", {"compare": "../design.png"}, "diff.png", note="`compare`"),
    Case("check_screen", {"under": ["rotation"]}, "rotation", [_COUNTER], samples=1, note="one condition"),
    _WATCH,
    Case("send_intent", {"action": "VIEW", "data": "groceries://item/3"}, "Butter", [_COUNTER]),
    Case("read_app_data", {"path": "session.xml"}, "ada@example.com"),
    Case(
        "get_notifications",
        {},
        "Buy butter",
        [_link("groceries://sample/Sync"), ("click_element", {"target": "Remind me"})],
    ),
    Case("mock_http", _offers(0), "/offers", _OFFERS),
    Case(
        "explore_app", {"max_steps": 2, "deep_link": "recipes://home"}, "steps", samples=1, note="a restart and 2 steps"
    ),
]
LARGE = [
    Case("mock_http", _offers(10 * MB), "/offers", _OFFERS, samples=1, note="a 10 MB response"),
    Case("click_element", {"target": "Refresh"}, "mocked", samples=1, note="which fetches and logs that response"),
    Case("get_network_calls", {}, "/offers", samples=1, note="after those"),
]
_IN_THE_PROJECT = f"{MODULES} more modules and {PREVIEWS} compiled previews"
LARGE_PROJECT = [
    Case("render_preview", {"function": "Row250Preview"}, "Row 250", note=_IN_THE_PROJECT),
    Case(_WATCH.operation, _WATCH.arguments, _WATCH.shows, _WATCH.before, note=_IN_THE_PROJECT),
]


def run(options: Options) -> list[Table]:
    columns = ["Operation", "Python", "Warm MCP", "CLI process", "CLI peak memory", "MCP bytes"]
    table = Table("The operations that need a real app, with the example on a JVM device", columns)
    with real_apps(api_demos=False) as android:
        settings = android.dispatcher.settings
        project = settings.working_dir
        place = Place(project, dict(settings.environ), options.verbose).with_settings(ALLOWED_HOST_ROOTS=project.parent)
        sign_in(android)
        android.set_permissions(package="com.example.groceries", grant=["notifications"])
        # Beside the project, since a new file in it would make the next preview build.
        (project.parent / "design.png").write_bytes(android.take_screenshot().png.data)
        with _clients(place) as clients:
            for case in (each for each in SMALL + LARGE if options.wants(f"{each.operation} {each.note}")):
                _measure(table, case, clients, options.repeat)
            if cases := [each for each in LARGE_PROJECT if options.wants(f"{each.operation} {each.note}")]:
                android.mock_http(clear=True)
                _enlarge(project)
                android.run_app(timeout=1800)
                for case in cases:
                    _measure(table, case, clients, options.repeat)
    return [table]


@contextmanager
def _clients(place: Place) -> Iterator[list[Client]]:
    with closing(Python(place)) as python, mcp_server(place) as mcp:
        yield [python, mcp, Cli(place)]


def _measure(table: Table, case: Case, clients: list[Client], repeat: int) -> None:
    name, turns = ", ".join(filter(None, (case.operation, case.note))), []
    try:
        for _ in range(case.samples * repeat):
            turns.append([])
            for client in clients:
                for call in case.before:
                    client.call(*call).require()
                turns[-1].append(client.call(case.operation, case.arguments).require(case.shows))
    except WrongOutcome as problem:
        table.fail(name, problem)
        return
    times = (duration(median(reply.seconds for reply in each)) for each in zip(*turns, strict=True))
    _, over_mcp, over_cli = turns[-1]
    table.add(name, *times, megabytes(over_cli.peak), f"{over_mcp.size:,}")


def _enlarge(project: Path) -> None:
    """The modules get no build script: droidloop reads their sources, and Gradle need not take minutes over them."""
    random = Random(MODULES)
    with (project / "settings.gradle.kts").open("a", encoding="utf-8") as settings:
        for number in range(MODULES):
            write_module(random, project, f"feature{number}", FILES_IN_A_MODULE)
            (project / f"feature{number}/build.gradle.kts").unlink()
            settings.write(f'include(":feature{number}")\n')
    imports = ("material3.Text", "runtime.Composable", "ui.tooling.preview.Preview")
    lines = ["package com.example.groceries", *(f"import androidx.compose.{name}" for name in imports)]
    lines += [f'@Preview @Composable fun Row{number}Preview() = Text("Row {number}")' for number in range(PREVIEWS)]
    write(project / "app/src/main/java/com/example/groceries/Rows.kt", "\n".join(lines))
