"""The three products, installed and running, each with a JVM device of its own that has both apps."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.clients import OUR_PROGRAMS, Cli, Mcp, Place, Python, WrongOutcome, mcp_server
from benchmarks.lab import Lab, open_lab
from benchmarks.options import Options
from benchmarks.peers.phones import JvmPhones
from benchmarks.peers.steps import App
from benchmarks.peers.u2_service import build_classpath
from benchmarks.real_apps import copy_of_example, make_api_demos
from droidloop import AndroidService, Settings
from droidloop.core.deadline import Deadline
from droidloop.device.jvm.downloads import fetch_jars
from droidloop.operations.device.jvm.start import choose_runtime, temporary_device

OURS, U2_MCP, DRIVER = "droidloop", "android-uiautomator2-mcp", "android-driver"
PEER_VERSION = "0.1.0"
API = 35
DRIVER_CONFIG = ".android-driver.yaml"
_ANIMATION_SCALES = ("window_animation_scale", "transition_animation_scale", "animator_duration_scale")


@dataclass
class Product:
    name: str
    phones: JvmPhones
    serial: str
    place: Place
    mcp: Mcp
    cli: Cli | None

    def prepare(self, app: App, files: dict[str, str], *, animations: bool) -> None:
        """The app is stopped and has only `files`, and the machine is idle."""
        self.phones.reset_app(self.serial, app.package, files)
        for scale in _ANIMATION_SCALES:
            self.shell(f"settings put global {scale} {int(animations)}")
        if self.name != OURS:
            # They read the whole log, where an earlier journey's crash would prove this one's.
            self.shell("logcat -b all -c")
        if self.name == DRIVER:
            self.configure_driver(app)
            self.mcp.call("reload_config", {}).require()
        self.phones.wait_until_idle()

    def configure_driver(self, app: App, more: str = "") -> None:
        text = f"app: {{package: {app.package}, activity: {app.activity}}}\n{more}"
        (self.place.directory / DRIVER_CONFIG).write_text(text, encoding="utf-8")

    def shell(self, command: str) -> None:
        subprocess.run(["adb", "-s", self.serial, "shell", command], env=self.place.environ, check=True)

    def round_trips(self) -> int:
        return self.phones.round_trips(self.serial)

    def check_supported(self) -> None:
        """A product that met a gap in the device may have taken a slower way round it."""
        if refused := self.phones.refused(self.serial):
            raise WrongOutcome(f"The device refused {self.name}: {refused}")


@contextmanager
def start_products(options: Options) -> Iterator[list[Product]]:
    """Ours comes first. They cannot share a device, since Android lets only one client hold UiAutomation."""
    settings = Settings.from_env()
    java = choose_runtime(settings, None, API)[1] / "bin/java"
    jars = fetch_jars(settings, API, Deadline(3600), print)
    with open_lab(options, JvmPhones) as lab, ExitStack() as running:
        projects, u2_classpath = _build_apps(lab.folder()), build_classpath(lab.folder())
        products = []
        for name in (OURS, U2_MCP, DRIVER):
            serial = lab.phones.add_jvm(API, lab.folder(), java, jars, [] if name == OURS else u2_classpath)
            _install_apps(lab, serial, projects)
            programs = OUR_PROGRAMS if name == OURS else _install(name)
            place = lab.place(serial)
            # Without its own, android-driver would look for a configuration in the directories above.
            (place.directory / DRIVER_CONFIG).write_text("{}", encoding="utf-8")
            program = programs / (DRIVER if name == DRIVER else "android-mcp")
            mcp = running.enter_context(mcp_server(place, program))
            if name == DRIVER:
                mcp.call("select_device", {"serial": serial}).require()
            cli = None if name == DRIVER else Cli(place, programs)
            products.append(Product(name, lab.phones, serial, place, mcp, cli))
        yield products


def _build_apps(folder: Path) -> list[Path]:
    settings, example = copy_of_example(str(folder)), folder / "groceries"
    with temporary_device(settings, example, Deadline(3600), api=API), AndroidService(settings) as android:
        android.run_app(timeout=1800)
    return [example, make_api_demos(folder / "api-demos")]


def _install_apps(lab: Lab, serial: str, projects: list[Path]) -> None:
    for project in projects:
        client = Python(lab.place(serial, project))
        client.call("install_apk", {"variant": "debug"}).require()
        client.close()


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
