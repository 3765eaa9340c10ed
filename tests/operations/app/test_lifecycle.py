"""Launching, stopping, waking, waiting and batches."""

import threading

import pytest
from rig import NOTES, sign_in

from droidloop.core.errors import AndroidError, Code


def test_launch_skips_tooling_launchers_and_reports_timings(droid, phone):
    result = droid.launch_app(package=NOTES)
    assert (str(result.current_app), result.launch_state) == (f"{NOTES}/.MainActivity", "COLD")
    assert result.total_time_ms > 0 and not any("monkey" in command for command in phone.commands)


def test_launch_failures_are_told_apart(droid):
    assert NOTES in droid.fails(Code.APP_NOT_INSTALLED, "launch_app", package="com.example.note").next_step
    assert "does not exist" in droid.fails(Code.LAUNCH_FAILED, "launch_app", package=NOTES, activity="No").message
    assert (
        "exported" in droid.fails(Code.LAUNCH_FAILED, "launch_app", package=NOTES, activity="DebugActivity").next_step
    )
    droid.fails(Code.APP_NOT_INSTALLED, "stop_app", package="com.example.note")


def test_a_link_arrives_whole(home):
    assert '"Edit note"' in home.open_deep_link(uri="notes://note?id=3&mode=edit").screen
    assert home.launch_app(package=NOTES, deep_link="notes://note?id=4").deep_link
    home.fails(Code.LAUNCH_FAILED, "open_deep_link", uri="nothing://here")


def test_kill_keeps_the_task_and_force_does_not(more, phone):
    pid = phone.pid(NOTES)
    assert more.stop_app(mode="kill").package == NOTES and not phone.pid(NOTES)
    assert any("Slow screen" in line for line in more.launch_app().screen) and phone.pid(NOTES) != pid
    more.stop_app(package=NOTES)
    assert any("Export" in line for line in more.launch_app(package=NOTES).screen)


def test_clean_wipes_only_an_own_app_and_never_in_a_batch(droid, client, device_environ):
    sign_in(droid)
    droid.fails(Code.PERMISSION_DENIED, "launch_app", package=NOTES, clean=True)
    owner = client(device_environ, OWN_PACKAGES=NOTES)
    step = {"name": "launch_app", "input": {"package": NOTES, "clean": True}}
    owner.fails(Code.PERMISSION_DENIED, "batch", actions=[step])
    assert '"Notes"' in owner.launch_app(package=NOTES, stop_before_start=True).screen
    assert '"Welcome to Notes"' in owner.launch_app(package=NOTES, clean=True).screen


def test_unlocking_swipes_only_a_lock_screen_and_never_passes_a_secure_one(droid, phone):
    phone.lock("none")
    result = droid.wake_and_unlock()
    assert (result.was_screen_on, result.swipe_performed, result.unlocked) == (False, False, True)
    phone.lock("swipe")
    assert droid.wake_device().awake and droid.wake_and_unlock().swipe_performed
    phone.lock("secure")
    assert droid.fails(Code.DEVICE_LOCKED, "wake_and_unlock").details["unlocked"] is False


def test_settings_that_we_change_can_be_restored(droid, phone):
    def settings():
        return phone.run(lambda android: {name: dict(values) for name, values in android.settings.items()})

    before = settings()
    droid.set_input_visualization(enabled=True)
    droid.set_orientation(orientation="right", observe=False)
    assert settings() != before
    droid.configure_device(restore=True)
    assert settings() == before


def test_device_info_has_the_battery(droid):
    assert 0 < droid.get_device_info().battery_percent <= 100


def test_waits_for_each_state(more):
    more.click_element(target="Slow screen", observe=False)
    assert more.wait_for_element(target="Loaded 3 reports").exists
    assert not more.wait_for_element(selector={"text_contains": "Loading"}, state="gone").exists
    assert more.wait_for_element(
        selector={"text_contains": "Loaded"}, state="text", expected_text="Loaded 3 reports"
    ).text
    assert more.wait_for_app(package=NOTES, activity=".MainActivity").activity == f"{NOTES}.MainActivity"
    more.press_key(key="back")
    more.press_key(key="back")
    error = more.fails(Code.TIMEOUT, "wait_for_element", target="Share", state="clickable", timeout=0)
    assert error.details["last_observation"] == {"exists": True, "clickable": False, "text": "Share"}
    assert (
        more.fails(Code.TIMEOUT, "wait_for_app", package="a.b", timeout=0).details["last_observation"]["package"]
        == NOTES
    )


def test_a_wait_does_not_block_the_tap_that_ends_it(home):
    tap = threading.Timer(0.3, home.click_element, kwargs={"target": "More", "observe": False})
    tap.start()
    assert home.wait_for_element(target="Slow screen", timeout=60).exists
    tap.join()


def test_a_wait_outlasts_a_screen_that_cannot_be_read(more):
    more.click_element(target="Animation", observe=False)
    back = threading.Timer(0.5, more.press_key, kwargs={"key": "back", "observe": False})
    back.start()
    assert more.wait_for_element(target="Slow screen", timeout=60).exists
    back.join()


def test_a_cancelled_batch_stops_before_its_next_action(home, phone):
    cancelled, before = threading.Event(), len(phone.inputs)
    steps = [{"name": "click_element", "input": {"target": "Sync"}}] * 3
    with pytest.raises(AndroidError, match="CANCELLED: Step 2"):
        home.dispatcher.call(
            "batch", {"actions": steps}, cancelled=cancelled, progress=lambda text: "2 of" in text and cancelled.set()
        )
    assert len(phone.inputs) == before + 1


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        ({"name": "tap", "input": {"x": 1}}, Code.INVALID_INPUT),
        ({"name": "tap_text"}, Code.INVALID_INPUT),
        ({"name": "batch", "input": {"actions": [{"name": "list_devices"}]}}, Code.INVALID_INPUT),
        ({"name": "clear_app_data", "input": {"package": NOTES}}, Code.PERMISSION_DENIED),
        ({"name": "run_shell", "input": {"command": ["id"]}}, Code.PERMISSION_DENIED),
    ],
)
def test_a_batch_is_checked_whole_before_its_first_step(droid, phone, bad, code):
    error = droid.fails(code, "batch", actions=[{"name": "tap", "input": {"x": 5, "y": 5}}, bad])
    assert error.details["failed_step"] == 2 and not phone.inputs


def test_a_wait_that_runs_out_stops_a_batch(ui, phone):
    wait = {"name": "wait_for_element", "input": {"target": "Never", "timeout": 0}}
    ui.fails(Code.TIMEOUT, "batch", actions=[wait, {"name": "tap", "input": {"x": 5, "y": 5}}])
    ui.fails(Code.INVALID_INPUT, "batch", actions=[wait] * 21)
    assert not phone.inputs
