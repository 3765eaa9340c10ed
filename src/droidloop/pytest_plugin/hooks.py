"""The plugin's options, fixtures and hooks."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from droidloop.core.settings import Settings
    from droidloop.pytest_plugin.collect import FlowFolder
    from droidloop.pytest_plugin.leases import DeviceLeases, Lease
    from droidloop.service import AndroidService

_FLOWS: pytest.StashKey[FlowFolder] = pytest.StashKey()
_LEASE: pytest.StashKey[Lease] = pytest.StashKey()
_LISTS = {
    "android_server": ("ADDRESS", "an adb server whose devices run tests, as HOST:PORT"),
    "android_serial": ("SERIAL", "use only this device"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("droidloop", "Android devices and flows")
    flows_help = "collect the Maestro flows under the flows root as tests"
    group.addoption("--android-flows", action="store_true", help=flows_help)
    parser.addini("android_flows", flows_help, type="bool", default=False)
    for name, (metavar, text) in _LISTS.items():
        group.addoption(f"--{name.replace('_', '-')}", action="append", metavar=metavar, help=f"{text}; repeatable")
        parser.addini(name, f"{text}; one a line", type="linelist")


@pytest.fixture(scope="session")
def android_settings() -> Settings:
    """The settings of every `android`, from the environment. Override it to change them."""
    from droidloop.core.settings import Settings

    return Settings.from_env()


@pytest.fixture
def android_flow_params() -> dict[str, str]:
    """The `params` of collected flows. Override it to give some."""
    return {}


@pytest.fixture(scope="session")
def _android_farm(pytestconfig: pytest.Config, android_settings: Settings) -> DeviceLeases:
    from droidloop.pytest_plugin.leases import DeviceLeases

    servers, serials = (pytestconfig.getoption(name) or pytestconfig.getini(name) for name in _LISTS)
    if flows := pytestconfig.stash.get(_FLOWS, None):
        android_settings = flows.apply_to(android_settings)
    worker = getattr(pytestconfig, "workerinput", {}).get("workerid")
    return DeviceLeases(android_settings, servers, serials, worker)


@pytest.fixture
def android(request: pytest.FixtureRequest, _android_farm: DeviceLeases) -> Iterator[AndroidService]:
    """A droidloop.AndroidService for a device that no other test has until this one ends."""
    with _android_farm.lease() as lease:
        request.node.stash[_LEASE] = lease
        request.node.user_properties.append(("android_device", lease.name))
        yield lease.service


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    # By teardown the device may be another test's.
    if report.failed and report.when != "teardown" and (lease := item.stash.get(_LEASE, None)):
        from droidloop.pytest_plugin.evidence import attach_evidence

        attach_evidence(lease, item, report)
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> None:
    config = session.config
    if config.getoption("android_flows") or config.getini("android_flows"):
        from droidloop.pytest_plugin.collect import FlowFolder

        flows = config.stash[_FLOWS] = FlowFolder(config.invocation_params.dir)
        if config.args_source is not pytest.Config.ArgsSource.ARGS:
            config.args.append(str(flows.root))


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    flows = config.stash.get(_FLOWS, None)
    # pytest skips a folder whose name starts with a dot, as .maestro does.
    return False if flows and collection_path == flows.root else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    flows = parent.config.stash.get(_FLOWS, None)
    return flows.collector(file_path, parent) if flows else None
