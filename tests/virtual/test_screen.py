"""Windows, input and the apps, as the shell's programs and the helper show them."""

import io
from xml.etree import ElementTree

import pytest
from PIL import Image

from droidloop.virtual.phone import VirtualPhone

NOTES = "com.example.notes"


def test_the_keyboard_takes_a_tap_meant_for_the_button_below_it(device):
    device.launch()
    device.tap("Email", "Sign in")
    assert "Email" not in device.texts()
    assert "SkRegion((0,1517,1080,2400))" in device.text("dumpsys window -a InputMethod")
    assert "SkRegion" not in device.text("dumpsys window InputMethod")
    device.text("input keyevent BACK")
    assert "isOnScreen=false" in device.text("dumpsys window InputMethod")
    device.tap("Sign in")
    assert "Wrong password" in device.texts()
    assert "<-- 401 https://api.example.com/login" in device.text("logcat -d -s okhttp.OkHttpClient")


def test_input_text_has_androids_traps(device):
    device.launch()
    device.tap("Email")
    device.text("input text 100%sure")
    assert "NullPointerException" in device.run("input text 'a שלום'").stderr
    assert "100 ure" in device.texts()
    device.text("input keycombination CTRL_LEFT A; input keyevent DEL NO_SUCH_KEY")
    assert "Email" in device.texts()
    assert device.phone.inputs[-1] == ("key", (0, 0))


def test_a_login_lasts_until_the_data_is_cleared(device):
    device.sign_in()
    device.text(f"am force-stop {NOTES}")
    assert "LaunchState: COLD" in device.launch()
    assert "Note 1" in device.texts()
    device.text(f"pm clear {NOTES}")
    device.launch()
    assert "Sign in" in device.texts()


def test_a_quick_swipe_flings_further_than_a_slow_one(device):
    def first_row():
        return int(next(text for text in device.texts() if text.startswith("Note ")).split()[1])

    device.sign_in()
    device.text("input swipe 500 2000 500 1000 10000")
    assert first_row() == 6
    device.text("input swipe 500 2000 500 1000 200")
    assert first_row() > 15
    device.text("input swipe 500 2000 500 500 10;" * 2)
    assert "Note 100" in device.texts()


def test_a_dialog_hides_the_window_below_it(device):
    device.sign_in()
    device.text("input swipe 500 450 500 450 800")
    assert device.texts() == ["Delete note?", "Note 1 will be gone for good.", "Cancel", "Delete"]
    device.tap("Delete")
    assert {"Note 1", "Note 2"} & set(device.texts()) == {"Note 2"}


def test_am_kill_spares_the_app_in_front_and_keeps_the_task(device):
    device.launch("notes://note?id=3&mode=edit")
    pid = device.phone.pid(NOTES)
    assert device.text(f"am kill {NOTES}; pidof {NOTES}") == f"{pid}\n"
    device.until(f"input keyevent HOME; am kill {NOTES}; pidof {NOTES} || echo gone", "gone")
    assert "LaunchState: COLD" in device.launch()
    assert {"Edit note", "Note 3"} <= set(device.texts())


def test_a_dump_of_an_animation_fails_and_leaves_the_old_file(device):
    device.sign_in()
    device.tap("More", "Animation")
    assert device.run("uiautomator dump /sdcard/ui.xml") == (0, b"", "ERROR: could not get idle state.\n")
    assert b"Slow screen" in device.phone.read_file("/sdcard/ui.xml")


def test_the_permission_dialog_and_the_browser_come_to_the_front(device):
    device.sign_in()
    device.tap("More", "Camera", "While using the app")
    assert "CAMERA: granted=true" in device.text(f"dumpsys package {NOTES}")
    device.tap("Open browser")
    assert device.phone.foreground == "com.android.chrome"
    device.text("input keyevent BACK")
    assert "Camera ready" in device.texts()


def test_settings_can_be_searched(device):
    device.tap("Settings", "Search settings")
    device.text("input text batt")
    assert device.texts() == ["batt", "Battery", "87%"]


@pytest.mark.parametrize(("api", "section"), [(26, "windows"), (30, "displays"), (34, "displays"), (36, "displays")])
def test_the_focus_is_in_one_section_of_the_window_dump(connect, api, section):
    device = connect(api=api)
    device.launch()
    sections = [name for name in ("windows", "displays") if "mCurrentFocus" in device.text(f"dumpsys window {name}")]
    assert sections == [section]
    assert device.run(f"am start -n {NOTES}/.Missing").status == (api == 36)


@pytest.mark.parametrize(("kind", "stays"), [("swipe", False), ("secure", True)])
def test_only_a_swipe_lock_can_be_dismissed(device, kind, stays):
    device.phone.lock(kind)
    assert "mWakefulness=Asleep" in device.text("dumpsys power")
    device.text("input keyevent 224; wm dismiss-keyguard")
    assert ("showing=true" in device.text("dumpsys window policy")) == stays


def test_screenshots_follow_rotation_and_secure_windows(connect):
    def picture(device):
        return Image.open(io.BytesIO(device.run("screencap -p").stdout))

    device, older = connect(), connect(api=30)
    device.text("wm user-rotation lock 1")
    assert picture(device).size == (1080, 2400)
    device.launch()
    assert picture(device).size == (2400, 1080)
    device.phone.faults.secure_window = older.phone.faults.secure_window = True
    assert picture(device).getpixel((1200, 600)) == (0, 0, 0, 255)
    assert older.run("screencap -p").stdout == b""
    device.phone.faults.second_display = True
    assert device.open("exec:screencap -p").read().startswith(b"[Warning] Multiple displays")


def test_every_saved_screen_is_shown_with_its_nodes(connect, corpus):
    for path in sorted((corpus / "screens").glob("*.xml")):
        with VirtualPhone(screen=path) as phone:
            shown = phone.run(lambda android: sum(1 for w in android.screen.windows for _ in w.root.walk()))
        assert shown == path.read_bytes().replace(b"\0", b"").count(b"<node "), path.name
    assert "Sound & vibration" in connect(screen=corpus / "screens" / "u2_settings_main.xml").texts()


def test_a_file_that_is_no_dump_is_refused(tmp_path):
    (tmp_path / "screen.xml").write_text("ERROR: could not get idle state.")
    with pytest.raises(ValueError, match="not a uiautomator dump"):
        VirtualPhone(screen=tmp_path / "screen.xml")


def test_the_helper_keeps_emoji_that_uiautomator_loses(device):
    device.launch()
    device.tap("Email")
    ask = device.helper()
    assert ask("get_text")["hint_shown"]
    assert ask("set_text", text="שלום 🙂") == {"done": True}
    assert ask("type_keys", text="é") == {"done": False}
    assert (ask("get_text")["text"], ask("get_text")["selection_end"]) == ("שלום 🙂", 7)
    windows = ElementTree.fromstring(ask("dump")["xml"])
    assert [window.get("window-type") for window in windows] == ["application", "input_method", "system"]
    assert device.run("uiautomator dump")[::2] == (137, "Killed \n")
    device.phone.kill_helper()
    assert "שלום .." in device.texts()


def test_the_helper_reports_events_toasts_and_a_frozen_app(device):
    device.launch()
    ask = device.helper()
    ask("tap", x=500, y=2180, hold_ms=20)
    screen = ask("dump", quiet_ms=10, timeout_ms=5000)
    assert (screen["quiet"], [toast["text"] for toast in screen["toasts"]]) == (True, ["Try again"])
    assert ask("wait_event", after=0, timeout_ms=9000) == {"events": screen["events"]}
    device.phone.kill_helper()
    device.sign_in()
    device.phone.faults.anr_after_seconds = 60
    device.tap("More", "Freeze")
    screen = device.helper()("dump")
    assert screen["unresponsive"]
    assert NOTES not in screen["xml"]


def test_the_helper_answers_bad_requests_and_can_be_cut_off(device):
    ask = device.helper()
    assert "error" in ask("shell")
    assert "error" in ask("tap", x="1")
    device.phone.faults.cut_after_request = "tap"
    assert ask("tap", x=5, y=5, hold_ms=20) is None
    assert device.phone.inputs == [("tap", (5, 5))]


def test_the_helper_yields_to_another_tool_and_exits_when_idle(device):
    device.phone.hold_automation()
    assert device.start_helper()[-1] == "registered!"
    device.phone.release_automation()
    device.phone.run(lambda android: setattr(android, "helper_idle_seconds", 0.05))
    device.text("cd /data/local/tmp/droidloop; CLASSPATH=dex:jar app_process / droidloop.Helper . 7")
    assert device.text("ls /data/local/tmp/droidloop") == "dex\nhelper.log\njar\n"
    assert device.phone.helper_pid is None
