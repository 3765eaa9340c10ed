"""The operations that need no app of ours, tried on the Settings app. No test depends on the device's language."""

import io
import re

import pytest
from PIL import Image

from droidloop.core.errors import AndroidError

pytestmark = pytest.mark.conformance

SETTINGS = "com.android.settings"


@pytest.fixture
def variables(tmp_path):
    return {"ENABLE_DANGEROUS": "true", "FLOWS_ROOT": tmp_path, "ALLOWED_HOST_ROOTS": tmp_path}


def search_control(droid):
    return next(node.ref for node in droid.inspect_screen().nodes if node.ref and "search" in node.resource_id.lower())


def configuration(droid):
    device, state = droid.get_device_info(), droid.configure_device(package=SETTINGS)
    display = device.uiautomator.display_width, device.uiautomator.display_height, device.density
    return display, state.dark_mode, state.font_scale, state.locale, state.reverse_ports


def test_geometry_gives_the_size_that_a_screenshot_of_the_element_has(settings_app):
    ref, scale = search_control(settings_app), settings_app.get_device_info().density / 160
    line = next(each for each in settings_app.inspect_screen(geometry=True).screen if each.startswith(f"{ref} "))
    size = Image.open(io.BytesIO(settings_app.take_screenshot(target=ref).png.data)).size
    assert [round(side / scale) for side in size] == [int(side) for side in re.search(r"(\d+)x(\d+) at", line).groups()]


def test_a_comparison_ignores_the_system_bars_and_names_what_differs(settings_app, tmp_path):
    design = Image.open(io.BytesIO(settings_app.take_screenshot().png.data)).convert("RGB")
    design.paste("magenta", (0, 0, design.width, 10))
    design.save(tmp_path / "design.png")
    assert settings_app.take_screenshot(compare=tmp_path / "design.png").comparison.percent == 0

    ref = search_control(settings_app)
    design.paste("magenta", tuple(settings_app.take_screenshot(target=ref).bounds))
    design.save(tmp_path / "design.png")
    parts = settings_app.take_screenshot(compare=tmp_path / "design.png").comparison.parts
    assert parts[0].element.startswith(f"{ref} ")


def test_an_intent_opens_its_activity_and_one_that_nothing_receives_is_an_error(settings_app):
    settings_app.press_key(key="home")
    settings_app.send_intent(action="android.settings.SETTINGS", package=SETTINGS)
    assert settings_app.get_current_app().package == SETTINGS
    nobody = {"action": "droidloop.conformance.NOBODY", "package": SETTINGS}
    settings_app.fails("LAUNCH_FAILED", "send_intent", **nobody)
    settings_app.fails("NOT_FOUND", "send_intent", kind="broadcast", **nobody)


def test_the_log_is_searched(settings_app):
    lines = [each.message for each in settings_app.get_logcat(search=f"CMP={SETTINGS.upper()}/").entries]
    assert any(line.startswith("START") for line in lines)
    assert all(f"cmp={SETTINGS}/" in line.lower() for line in lines)


def test_a_reversed_port_has_a_way_back(settings_app, adb_server):
    before = settings_app.configure_device().reverse_ports
    assert adb_server.port in settings_app.configure_device(reverse_ports=[adb_server.port]).reverse_ports
    assert settings_app.configure_device(restore=True).reverse_ports == before


def test_a_saved_flow_is_verified(settings_app):
    settings_app.click_element(target=search_control(settings_app))
    assert settings_app.save_flow(name="search", verify=True).verified


def test_a_check_goes_through_each_condition_and_puts_the_settings_back(settings_app):
    """What it finds is up to the phone's maker. Android does not kill Settings, which runs as the system."""
    before, under = configuration(settings_app), ["rotation", "dark", "large_font"]
    try:
        result = settings_app.check_screen(under=under)
    except AndroidError as error:
        assert error.code == "CHECK_FAILED"
        result = error.result
    assert [each.condition for each in result.conditions if each.status != "not_checked"] == under
    assert Image.open(result.contact_sheet).width > 0
    assert configuration(settings_app) == before


def test_a_system_apps_data_is_refused_with_the_reason(settings_app):
    assert "run-as" in settings_app.fails("UNSUPPORTED", "read_app_data", package=SETTINGS).message
