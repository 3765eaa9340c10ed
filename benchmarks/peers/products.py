"""The three products, installed and running, each with a phone of its own."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.clients import OUR_PROGRAMS, Cli, Mcp, Place, WrongOutcome, mcp_server
from benchmarks.device.phones import NOTES, Phones
from benchmarks.lab import Lab

OURS, U2_MCP, DRIVER = "droidloop", "android-uiautomator2-mcp", "android-driver"
PEER_VERSION = "0.1.0"
ACTIVITY = ".MainActivity"
DRIVER_CONFIG = ".android-driver.yaml"
DRIVER_APP = f"app: {{package: {NOTES}, activity: {ACTIVITY}}}\n"


@dataclass
class Product:
    name: str
    phones: Phones
    serial: str
    place: Place
    mcp: Mcp
    cli: Cli | None

    def warm_up(self) -> None:
        """Have its server on the device running, and its connections open."""
        if self.name == DRIVER:
            (self.place.directory / DRIVER_CONFIG).write_text(DRIVER_APP, encoding="utf-8")
            self.mcp.call("reload_config", {}).require()
            self.mcp.call("screen", {}).require("driver=uiautomator2")
        else:
            self.mcp.call("inspect_screen", {}).require()

    def round_trips(self) -> int:
        return self.phones.round_trips(self.serial)

    def check_supported(self) -> None:
        """A product that met a gap in the virtual device may have taken a slower way round it."""
        if refused := self.phones.refused(self.serial):
            raise WrongOutcome(f"The virtual device refused {self.name}: {refused}")


@contextmanager
def start_products(lab: Lab) -> Iterator[list[Product]]:
    """Ours comes first. They cannot share a phone, since Android lets only one client hold UiAutomation."""
    with ExitStack() as running:
        products = []
        for name in (OURS, U2_MCP, DRIVER):
            programs = OUR_PROGRAMS if name == OURS else _install(name)
            serial = lab.phones.add()
            place = lab.place(serial)
            # Without its own, android-driver would look for a configuration in the directories above.
            (place.directory / DRIVER_CONFIG).write_text(DRIVER_APP, encoding="utf-8")
            program = programs / (DRIVER if name == DRIVER else "android-mcp")
            mcp = running.enter_context(mcp_server(place, program, metered=True))
            if name == DRIVER:
                mcp.call("select_device", {"serial": serial}).require()
            cli = None if name == DRIVER else Cli(place, programs)
            products.append(Product(name, lab.phones, serial, place, mcp, cli))
        yield products


def _install(name: str) -> Path:
    """The directory of a peer's programs, in an environment of its own on the same Python as ours."""
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    environment = user_cache_path("droidloop-benchmarks") / python / f"{name}-{PEER_VERSION}"
    finished = environment / "installed"
    if not finished.exists():
        print(f"Installing {name} in {environment}", file=sys.stderr)
        subprocess.run(["uv", "venv", "--quiet", "--clear", "--python", sys.executable, environment], check=True)
        install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", environment / "bin" / "python"]
        subprocess.run([*install, f"{name}=={PEER_VERSION}"], check=True)
        finished.touch()
    return environment / "bin"
