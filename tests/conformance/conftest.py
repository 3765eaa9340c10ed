"""Each test here runs on the virtual device, and on the real one that ANDROID_MCP_TEST_SERIAL names."""

import pytest

SETTINGS = "com.android.settings"


@pytest.fixture(params=["virtual", "real"])
def target_environ(request):
    return request.getfixturevalue("device_environ" if request.param == "virtual" else "real_environ")


@pytest.fixture
def backend():
    return "auto"


@pytest.fixture
def variables():
    """More ANDROID_MCP_ settings."""
    return {}


@pytest.fixture
def settings_app(client, target_environ, backend, variables):
    """A client of a device that shows the first screen of Settings."""
    droid = client(target_environ, UI_BACKEND=backend, **variables)
    droid.wake_and_unlock()
    droid.launch_app(package=SETTINGS, stop_before_start=True)
    yield droid
    droid.configure_device(restore=True)
    # The keyboard, then the search, which is another package's activity on some phones.
    for key in ("back", "back", "home"):
        droid.press_key(key=key, observe=False)
    droid.release_device()
