"""One way to call a product, and to time the call, for each interface."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types

from droidloop import AndroidError, AndroidService, Settings

Arguments = dict[str, Any]
OUR_PROGRAMS = Path(sys.executable).parent
_LONGEST_ARGUMENT = 30_000
_METER = [sys.executable, "-IS", str(Path(__file__).with_name("meter.py"))]


class WrongOutcome(Exception):
    """A call did not do its job, so its time means nothing."""


@dataclass(frozen=True)
class Place:
    """Where a product runs. `environ` is all that it inherits."""

    directory: Path
    environ: dict[str, str]
    verbose: bool

    def with_settings(self, **settings: object) -> "Place":
        variables = {f"ANDROID_MCP_{name}": str(value) for name, value in settings.items()}
        return Place(self.directory, self.environ | variables, self.verbose)

    def noted(self, name: str, arguments: Arguments, reply: "Reply") -> "Reply":
        if self.verbose:
            print(f"> {name} {compact(arguments)} ({reply.seconds:.3f} s)\n{reply.text[:3000]}", file=sys.stderr)
        return reply


@dataclass(frozen=True)
class Reply:
    ok: bool
    text: str
    seconds: float
    size: int = 0
    """The bytes that a model would read, images apart."""
    peak: int = 0

    def require(self, text: str = "", *, ok: bool = True) -> "Reply":
        if self.ok != ok or text not in self.text:
            wanted = ("success" if ok else "an error") + (f" with {text!r}" if text else "")
            raise WrongOutcome(f"Wanted {wanted}, and got: {self.text[:1500]}")
        return self


def compact(data: object) -> str:
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)


class Python:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._service = AndroidService(Settings.from_env(place.environ, place.directory))

    def call(self, name: str, arguments: Arguments) -> Reply:
        start = time.perf_counter()
        try:
            outcome = getattr(self._service, name)(**arguments)
        except AndroidError as error:
            outcome = error
        seconds = time.perf_counter() - start
        reply = Reply(not isinstance(outcome, AndroidError), self._service.text(outcome), seconds)
        return self._place.noted(name, arguments, reply)

    def close(self) -> None:
        self._service.close()


class Cli:
    def __init__(self, place: Place, programs: Path = OUR_PROGRAMS) -> None:
        self._place = place
        self._program = programs / "android-cli"

    def call(self, name: str, arguments: Arguments) -> Reply:
        place = self._place
        with tempfile.NamedTemporaryFile() as report:
            data = compact(arguments)
            flags, stdin = (["--json", data], "") if len(data) < _LONGEST_ARGUMENT else (["--json-file", "-"], data)
            command = [*_METER, report.name, self._program, name, *flags]
            done = subprocess.run(
                command, cwd=place.directory, env=place.environ, input=stdin.encode(), capture_output=True
            )
            seconds, peak = _read_meter(report.name)
        output = (done.stderr if done.returncode else done.stdout).decode()
        return place.noted(name, arguments, Reply(done.returncode == 0, output, seconds, peak=peak))


class Mcp:
    def __init__(self, place: Place, portal: BlockingPortal, client: Client) -> None:
        self.tools = portal.call(client.list_tools).tools
        self.listed_at = time.perf_counter()
        self._place, self._portal, self._client = place, portal, client

    def call(self, name: str, arguments: Arguments) -> Reply:
        result, seconds = self._portal.call(self._timed, name, arguments)
        text = "\n".join(item.text for item in result.content if isinstance(item, types.TextContent))
        data = result.structured_content
        # A host shows the model only one of the two forms, so a product that sends both is charged the shorter.
        size = min(len(form.encode()) for form in ([text, compact(data)] if data else [text]))
        ok = not result.is_error and (data or {}).get("ok") is not False
        return self._place.noted(name, arguments, Reply(ok, text, seconds, size))

    async def _timed(self, name: str, arguments: Arguments) -> tuple[types.CallToolResult, float]:
        start = time.perf_counter()
        result = await self._client.call_tool(name, arguments)
        return result, time.perf_counter() - start


@contextmanager
def mcp_server(place: Place, *command: str | Path) -> Iterator[Mcp]:
    """Start a server, by default ours. All get the handshake, since android-driver's SDK knows nothing newer."""
    with tempfile.TemporaryFile("w") as log:
        words = list(map(str, command or [OUR_PROGRAMS / "android-mcp"]))
        parameters = StdioServerParameters(command=words[0], args=words[1:], env=place.environ, cwd=place.directory)
        client = Client(stdio_client(parameters, sys.stderr if place.verbose else log), mode="legacy")
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            yield Mcp(place, portal, client)


def _read_meter(report: str) -> tuple[float, int]:
    seconds, peak = Path(report).read_text(encoding="ascii").split()
    return float(seconds), int(peak)
