"""The shipped dex and the pinned jar, run on a JVM against Android's framework code and real Views."""

import base64
import io
import time
from contextlib import suppress
from xml.etree import ElementTree

import msgspec
import pytest
from PIL import Image

from droidloop.core.errors import AndroidError, Code
from droidloop.device.ui.backend import Dump
from droidloop.device.ui.helper.protocol import Disconnected, Field, decode_answer
from droidloop.formats.screen.parse import parse_dump

TOAST_Y, ANIMATE_Y, PAD_Y = 420, 500, 540
ADDED = {"window-type", "window-bounds", "window-active", "editable", "showing-hint", "error", "state-description"}
ADDED |= {"window-id", "node-id", "actions", "range", "unimportant"}


@pytest.fixture
def peer(jvm):
    return jvm.greeted()


def status(peer):
    return next(node.text for node in peer.screen().nodes if node.short_id == "message")


def failure(peer, method, **parameters):
    """The error that the backend makes of the answer."""
    peer.send(method, **parameters)
    with pytest.raises(AndroidError) as caught:
        decode_answer(peer.read_line(), dict)
    return caught.value


def test_the_greeting_repeats_the_address(jvm):
    address = jvm.address
    assert jvm.connect().receive() == {"version": "v1", "pid": jvm.process.pid, "token": address.token}
    assert (address.version, address.pid) == ("v1", jvm.process.pid)
    assert address.token not in address.socket


def test_it_connects_once_and_leaves_accessibility_services_running(jvm, peer):
    peer.tap("Press")
    assert [line for line in jvm.logcat.splitlines() if "connected with" in line] == [
        "I/rig: UiAutomation connected with flags 1"
    ]


@pytest.mark.parametrize("uid", [0, 2000])
def test_root_and_shell_are_served(jvm, uid):
    peer = jvm.connect(uid)
    assert peer.receive()["version"] == "v1"
    assert peer.ask("ping") == {}


@pytest.mark.parametrize("uid", [1000, 1999, 10123, 1002000, 2**31 - 1])
def test_any_other_uid_is_not_even_greeted(jvm, uid):
    assert jvm.connect(uid).receive() is None
    assert jvm.greeted().ask("ping") == {}


def test_the_python_parser_reads_the_dump(peer):
    peer.send("dump")
    dump = decode_answer(peer.read_line(), Dump)
    screen = parse_dump(dump.xml)
    [window] = screen.windows
    assert (window.kind, window.active, window.bounds) == ("application", True, (0, 0, 400, 900))
    assert (dump.width, dump.height) == (400, 900)
    by_label = {node.hint or node.text: node for node in screen.nodes}
    assert 'שלום 你好 😀 <b>&"quotes"\ttab\nline ..' in by_label
    assert "Hidden" not in by_label
    name = by_label["Name"]
    assert (name.text, name.editable, name.resource_id) == ("", True, "android:id/edit")
    assert name.bounds == (0, 120, 400, 160)
    assert by_label["Password"].password
    assert by_label["Email"].error == "Required"
    assert (by_label["Sync"].checkable, by_label["Sync"].state_description) == (True, "Paused")


def test_the_jars_dump_takes_over_and_has_the_same_format(jvm, peer):
    ours = [node.attrib for node in ElementTree.fromstring(peer.ask("dump")["xml"]).iter("node")]
    jvm.control("fault WINDOW_LIST_THROWS_ONCE")
    jars = [node.attrib for node in ElementTree.fromstring(peer.ask("dump")["xml"]).iter("node")]
    assert not ADDED & {name for node in jars for name in node}
    assert len(ours) > 15
    [slider] = [node for node in ours if "range" in node]
    # The jar puts a range's value in place of the node's text.
    assert slider["text"] == ""
    slider["text"] = slider["range"].split(",")[2]
    assert [
        {name: value.replace("😀", "..") for name, value in node.items() if name not in ADDED} for node in ours
    ] == [{name: value for name, value in node.items() if name not in ("NAF", "display-id")} for node in jars]


def test_windows_come_from_the_bottom_layer_to_the_top(peer):
    peer.tap("Dialog")
    # A busy machine can be quiet for a moment before the dialog opens.
    dumps = (peer.ask("dump", quiet_ms=150, timeout_ms=1000) for _ in range(200))
    below, above = next(windows for dump in dumps if len(windows := parse_dump(dump["xml"]).windows) > 1)
    assert (below.active, above.active) == (False, True)
    assert "Sure?" in [node.text for node in above.nodes]


def test_the_active_window_is_read_before_android_lists_it(jvm, peer):
    jvm.control("fault NO_WINDOW_LIST")
    # Many times, since a node can be lost in a race with the prefetch that follows the window's root.
    for screen in (peer.screen() for _ in range(200)):
        assert [window.active for window in screen.windows] == [True]
        assert any("😀" in node.text for node in screen.nodes)


def test_a_tap_clicks_once_and_a_hold_is_a_long_press(peer):
    peer.tap("Press")
    assert status(peer) == "Ready tapped"
    peer.tap("Press", hold_ms=2000)
    assert status(peer) == "held"


def test_a_touch_that_no_window_takes_is_not_done(peer):
    assert peer.ask("tap", x=5000, y=5000, hold_ms=1) == {"done": False}


@pytest.mark.parametrize("pauses", [{}, {"hold_ms": 50, "rest_ms": 50}])
def test_a_gesture_moves_from_its_start_to_its_end(peer, pauses):
    assert peer.ask("swipe", x1=20, y1=PAD_Y, x2=380, y2=PAD_Y, steps=2, **pauses) == {"done": True}
    assert status(peer) == "down 20 moved up 380"


def test_a_field_that_is_no_view_is_found_and_read_afresh(peer):
    peer.tap("Drawn")
    assert peer.ask("set_text", text="你好") == {"done": True}
    assert msgspec.convert(peer.ask("get_text"), Field).focused().text == "你好"
    assert "你好" in [node.text for node in peer.screen().nodes]


def test_toasts_keep_their_text_and_get_rising_ids(peer):
    peer.tap("Toast")
    *_, first, second = peer.tap("Toast")["toasts"]
    assert (second["text"], second["package"]) == ("Saved, 😀", "org.robolectric.default")
    assert first["id"] < second["id"]
    assert first["age_ms"] > second["age_ms"] >= 0


def test_only_the_last_toasts_are_kept(peer):
    for _ in range(20):
        peer.ask("tap", x=200, y=TOAST_Y, hold_ms=0)
    assert len(peer.ask("dump", quiet_ms=150, timeout_ms=5000)["toasts"]) == 16


def test_an_event_ends_a_wait_on_another_connection(jvm, peer):
    events = peer.ask("dump", quiet_ms=300, timeout_ms=20000)["events"]
    assert peer.ask("wait_event", after=events, timeout_ms=20) == {"events": events}
    peer.send("wait_event", after=events, timeout_ms=3_600_000)
    jvm.greeted().tap("Press")
    assert peer.receive()["events"] > events


def test_an_endless_animation_is_read_but_never_quiet(peer):
    peer.ask("tap", x=200, y=ANIMATE_Y, hold_ms=0)
    dump = peer.ask("dump", quiet_ms=900, timeout_ms=1200)
    assert not dump["quiet"]
    assert "Animate" in dump["xml"]


def test_a_frozen_app_is_reported_and_pings_are_answered_meanwhile(jvm, peer):
    jvm.control("freeze")
    peer.send("dump")
    assert jvm.greeted().ask("ping") == {}
    assert peer.receive()["unresponsive"]
    jvm.control("thaw")
    assert not peer.ask("dump")["unresponsive"]


def test_a_screenshot_is_a_png_of_the_display(peer):
    image = Image.open(io.BytesIO(base64.b64decode(peer.ask("screenshot")["png"], validate=True)))
    assert (image.format, image.size) == ("PNG", (400, 900))


def test_no_request_reaches_a_log(jvm, peer):
    peer.tap("Password")
    before = jvm.logcat + jvm.log
    peer.ask("set_text", text="hunter2")
    peer.ask("type_keys", text="hunter2")
    peer.ask("get_text")
    peer.ask("key", code=8, meta=0)
    peer.ask("swipe", x1=20, y1=PAD_Y, x2=380, y2=PAD_Y, steps=2)
    peer.write(b'{"method": "set_text", "text": "hunter2\n')
    assert "hunter2" not in str(peer.receive())
    assert jvm.logcat + jvm.log == before


def test_forbidden_input_names_the_developer_option(jvm, peer):
    jvm.control("fault INPUT_FORBIDDEN")
    assert failure(peer, "tap", x=1, y=1, hold_ms=1).code is Code.PERMISSION_DENIED


def test_a_dead_system_server_asks_for_a_new_helper(jvm, peer):
    jvm.control("fault DEAD")
    assert isinstance(failure(peer, "dump"), Disconnected)


def test_it_exits_when_idle_but_not_during_a_request(new_jvm_device):
    with new_jvm_device(idle_ms=4000) as device:
        device.start_helper()
        peer = device.greeted()
        events = peer.ask("dump", quiet_ms=300, timeout_ms=2000)["events"]
        assert peer.ask("wait_event", after=events, timeout_ms=5000) == {"events": events}
        assert device.process.wait(60) == 0
        assert not (device.directory / "address").exists()


def test_it_exits_when_a_request_is_stuck_although_pings_go_on(new_jvm_device):
    with new_jvm_device(idle_ms=4000) as device:
        device.start_helper()
        stuck, pinger = device.greeted(), device.greeted()
        device.control("freeze")
        stuck.send("tap", x=1, y=1, hold_ms=0)
        with suppress(ConnectionError):
            while pinger.ask("ping") == {}:
                time.sleep(0.1)
        assert device.process.wait(60) == 0


def test_it_exits_with_the_cause_when_another_tool_has_uiautomation(new_jvm_device):
    with new_jvm_device() as device:
        device.tell("fault OTHER_CLIENT")
        device.tell(f"start-helper {device.directory}")
        assert device.process.wait(120) == 1
        assert "already registered" in device.log
        assert not (device.directory / "address").exists()
