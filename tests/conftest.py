"""Fixtures that every test shares: real tools where they are installed, and a virtual device behind adb."""

import json
import os
import shutil
import textwrap
from pathlib import Path

import pytest
from apks import build_apk
from example import example, example_copy, example_sources  # noqa: F401
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from jvm_device import (  # noqa: F401
    api_demos,
    api_demos_project,
    app_environ,
    groceries,
    jvm_environ,
    jvm_home,
    on_jvm,
    signed_in,
    start_jvm,
)
from rig import CORPUS, NOTES, Client, sign_in

from droidloop.core.errors import AndroidError
from droidloop.core.sdk import find_adb
from droidloop.core.settings import Settings
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

hypothesis_settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.register_profile(
    "fuzz", hypothesis_settings.get_profile("quick"), derandomize=False, max_examples=3000
)
hypothesis_settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if os.environ.get("ANDROID_MCP_TEST_SERIAL"):
        # One device cannot serve parallel tests.
        config.option.dist = "no"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that skips, unless it needs a real device")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips") and "ANDROID_MCP_TEST_SERIAL" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("the corpus of real captures is not beside this checkout")
    return CORPUS


@pytest.fixture(scope="session")
def tool():
    """`tool("mksh")` is that program's path; the test is skipped where it is not installed."""

    def find(name):
        return Path(shutil.which(name) or pytest.skip(f"{name} is not installed"))

    return find


@pytest.fixture(scope="session")
def adb_binary():
    try:
        return find_adb(Settings())
    except AndroidError:
        pytest.skip("adb is not installed")


@pytest.fixture(scope="session")
def adb_server(adb_binary):
    with PrivateAdbServer(adb_binary) as server:
        yield server


@pytest.fixture
def attach(adb_server):
    """`attach(api=26)` starts one more virtual phone and returns it, with its adb serial as `.serial`."""
    phones = []

    def start(**options):
        phone = VirtualPhone(**options).__enter__()
        phones.append(phone)
        phone.serial = adb_server.attach(phone)
        return phone

    yield start
    for phone in phones:
        adb_server.detach(phone)
        phone.__exit__(None, None, None)


@pytest.fixture
def phone(attach):
    return attach()


@pytest.fixture
def workdir(tmp_path):
    """The working directory of the product under test, and so its allowed root."""
    path = tmp_path / "work dir é"
    path.mkdir()
    return path


@pytest.fixture
def environ(tmp_path):
    """An environment with none of the user's settings, in which no adb server can be reached or started."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ANDROID_", "ADB_", "CLAUDE_"))}
    return kept | {
        "ANDROID_MCP_STATE_DIR": str(tmp_path / "state"),
        "ANDROID_MCP_ADB_PATH": str(tmp_path / "no-adb"),
        "ADB_SERVER_SOCKET": "tcp:127.0.0.1:1",
    }


@pytest.fixture
def device_environ(environ, adb_server, phone):
    return environ | adb_server.env | {"ANDROID_SERIAL": phone.serial}


@pytest.fixture
def real_environ(client, tmp_path):
    """The environment that names the phone or emulator in ANDROID_MCP_TEST_SERIAL."""
    serial = os.environ.get("ANDROID_MCP_TEST_SERIAL") or pytest.skip("ANDROID_MCP_TEST_SERIAL names no real device")
    # A state directory of its own keeps `restore` from undoing what the user has changed.
    environ = dict(os.environ) | {
        "ANDROID_MCP_DEFAULT_SERIAL": serial,
        "ANDROID_MCP_STATE_DIR": str(tmp_path / "state"),
        "ANDROID_MCP_ARTIFACTS_DIR": str(tmp_path / "artifacts"),
        "ANDROID_MCP_TIMEOUT_SECONDS": "60",
    }
    client(environ).wake_and_unlock()
    return environ


@pytest.fixture
def client(workdir):
    """`client(environ, ENABLE_DANGEROUS="1")` is a new client with those ANDROID_MCP_ settings."""
    dispatchers = []

    def connect(environ, *, cwd=workdir, one_shot=False, **variables):
        environ = environ | {f"ANDROID_MCP_{name}": str(value) for name, value in variables.items()}
        dispatchers.append(OperationDispatcher(Settings.from_env(environ, cwd), one_shot=one_shot))
        return Client(dispatchers[-1])

    yield connect
    for dispatcher in dispatchers:
        dispatcher.close()


@pytest.fixture
def offline(client, environ):
    """A client with no adb and no device."""
    return client(environ)


@pytest.fixture
def droid(client, device_environ):
    """A client of `phone`."""
    return client(device_environ)


@pytest.fixture
def owner(client, device_environ):
    """A client that treats the notes app as its project's app."""
    return client(device_environ, OWN_PACKAGES=NOTES)


@pytest.fixture
def trusted(client, device_environ):
    return client(device_environ, ENABLE_DANGEROUS="true")


@pytest.fixture
def built(workdir):
    """`built("app", "free/debug", "freeDebug")` leaves an APK in the project as the Android plugin does."""
    (workdir / "settings.gradle").write_text("include ':app', ':wear'\n")

    def build(module="app", folder="debug", variant="debug", *, package=NOTES, abis=(None,), **options):
        directory = workdir / module / "build/outputs/apk" / folder
        elements = []
        for abi in abis:
            apk = build_apk(directory / f"{abi or module}.apk", package, **options)
            elements.append({"outputFile": apk.name, "filters": [{"filterType": "ABI", "value": abi}] if abi else []})
        metadata = {"artifactType": {"type": "APK"}, "applicationId": package, "variantName": variant}
        (directory / "output-metadata.json").write_text(json.dumps(metadata | {"elements": elements}))
        (workdir / module / "build.gradle").touch()
        return apk

    return build


@pytest.fixture(params=["auto", "adb"], ids=["helper", "plain adb"])
def ui(request, client, device_environ):
    """A client on each backend in turn, at the notes app's login form."""
    droid = client(device_environ, UI_BACKEND=request.param, SECRET_PW="correct horse")
    droid.launch_app(package=NOTES)
    return droid


@pytest.fixture
def home(ui):
    sign_in(ui)
    return ui


@pytest.fixture
def more(home):
    home.click_element(target="More")
    return home


@pytest.fixture
def flows_root(workdir):
    path = workdir / ".maestro"
    path.mkdir()
    return path


@pytest.fixture
def flow(flows_root):
    """`flow(commands)` writes a flow for the notes app, whose first command is on line 3, and returns its name."""

    def write(commands, name="flow", header=""):
        path = flows_root / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = f"appId: {NOTES}\n{textwrap.dedent(header)}---\n{textwrap.dedent(commands).strip()}\n"
        path.write_text(text, encoding="utf-8")
        return name

    return write
