import pytest
from rig import NOTES, sign_in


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
