"""Each test here runs on the virtual device, and on the real one that ANDROID_MCP_TEST_SERIAL names."""

import os

import pytest

SETTINGS = "com.android.settings"


@pytest.fixture(params=["virtual", "real"])
def target_environ(request, tmp_path):
    if request.param == "virtual":
        return request.getfixturevalue("device_environ")
    serial = os.environ.get("ANDROID_MCP_TEST_SERIAL") or pytest.skip("ANDROID_MCP_TEST_SERIAL names no real device")
    if "PYTEST_XDIST_WORKER" in os.environ:
        pytest.fail("One device cannot serve parallel tests: run them without -n.", pytrace=False)
    # A state directory of its own keeps `restore` from undoing what the user has changed.
    return {**os.environ, "ANDROID_MCP_DEFAULT_SERIAL": serial, "ANDROID_MCP_STATE_DIR": str(tmp_path / "state")}


@pytest.fixture
def backend():
    return "auto"


@pytest.fixture
def settings_app(client, target_environ, backend):
    """A client of a device that shows the first screen of Settings."""
    droid = client(target_environ, UI_BACKEND=backend)
    droid.wake_and_unlock()
    droid.launch_app(package=SETTINGS, stop_before_start=True)
    yield droid
    droid.configure_device(restore=True)
    # The keyboard, then the search, which is another package's activity on some phones.
    for key in ("back", "back", "home"):
        droid.press_key(key=key, observe=False)
    droid.release_device()
