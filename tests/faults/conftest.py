import pytest
from rig import NOTES

from droidloop.virtual.server import PrivateAdbServer


@pytest.fixture(scope="module")
def adb_server(adb_binary):
    """These tests kill their server, so they do not share the session's."""
    with PrivateAdbServer(adb_binary) as server:
        yield server


@pytest.fixture
def trusted(client, device_environ):
    return client(device_environ, ENABLE_DANGEROUS="1", SHELL_ALLOWLIST="input", OWN_PACKAGES=NOTES)
