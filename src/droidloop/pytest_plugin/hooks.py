"""The plugin's options, fixtures and hooks."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
_JVM_OPTIONS = {
    "android_api": ("LEVEL", "the JVM device's API level: 34, 35 or 36"),
    "android_module": ("MODULE", "the app to install on the JVM device, when there are several"),
    "android_variant": ("VARIANT", "the variant to install on the JVM device, when there are several"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("droidloop", "Android devices and flows")
    flows_help = "collect the Maestro flows under the flows root as tests"
    group.addoption("--android-flows", action="store_true", help=flows_help)
    parser.addini("android_flows", flows_help, type="bool", default=False)
    for name, (metavar, text) in _LISTS.items():
        group.addoption(f"--{name.replace('_', '-')}", action="append", metavar=metavar, help=f"{text}; repeatable")
        parser.addini(name, f"{text}; one a line", type="linelist")
    jvm_help = "run tests on a JVM device for each worker, with the project's app built and installed"
    group.addoption("--android-jvm", action="store_true", help=jvm_help)
    parser.addini("android_jvm", jvm_help, type="bool", default=False)
    for name, (metavar, text) in _JVM_OPTIONS.items():
        group.addoption(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
        parser.addini(name, text)


def pytest_configure(config: pytest.Config) -> None:
    if not _setting(config, "android_jvm"):
        if given := next(filter(config.getoption, _JVM_OPTIONS), None):
            raise pytest.UsageError(f"--{given.replace('_', '-')} needs --android-jvm.")
    elif any(_setting(config, name) for name in _LISTS):
        raise pytest.UsageError("--android-jvm starts its own devices, so it takes no Android server or serial.")
    elif _setting(config, "android_api") not in ("", "34", "35", "36"):
        raise pytest.UsageError("--android-api must be 34, 35 or 36.")


def _setting(config: pytest.Config, name: str) -> Any:
    return config.getoption(name) or config.getini(name)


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
def _android_leases(pytestconfig: pytest.Config, android_settings: Settings) -> Iterator[DeviceLeases]:
    from droidloop.pytest_plugin.leases import DeviceLeases

    if flows := pytestconfig.stash.get(_FLOWS, None):
        android_settings = flows.apply_to(android_settings)
    if _setting(pytestconfig, "android_jvm"):
        from droidloop.pytest_plugin.jvm import device_with_app

        api, module, variant = (_setting(pytestconfig, name) or None for name in _JVM_OPTIONS)
        with device_with_app(android_settings, api and int(api), module, variant) as settings:
            yield DeviceLeases(settings, [], [], None)
    else:
        servers, serials = (_setting(pytestconfig, name) for name in _LISTS)
        worker = getattr(pytestconfig, "workerinput", {}).get("workerid")
        yield DeviceLeases(android_settings, servers, serials, worker)


@pytest.fixture
def android(request: pytest.FixtureRequest, _android_leases: DeviceLeases) -> Iterator[AndroidService]:
    """A droidloop.AndroidService for a device that no other test has until this one ends."""
    with _android_leases.lease() as lease:
        request.node.stash[_LEASE] = lease
        request.node.user_properties.append(("android_device", lease.name))
        yield lease.service


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    if lease := item.stash.get(_LEASE, None):
        lease.watcher.fail_on_unreported_crash()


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
    if _setting(config, "android_flows"):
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
