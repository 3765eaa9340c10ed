"""Targets, selectors and what an action reports, on both backends."""

import io
from pathlib import Path

import pytest
from PIL import Image
from rig import NOTES, sign_in

from droidloop.core.errors import Code
from droidloop.dispatch.render import render


def ref_of(droid, label):
    return droid.inspect_screen(search=label).screen[0].split()[0]


def taps(phone):
    return [each for each in phone.inputs if each.kind == "tap"]


def test_an_action_reports_only_what_changed(home):
    switch = ref_of(home, "Sync")
    result = home.click_element(target="sync ")
    assert (result.changes, result.screen, result.settled) == ([f'~ {switch} switch "Sync" off'], None, True)


def test_a_new_screen_comes_whole_and_nothing_new_is_said_so(home):
    assert '"Edit note"' in home.click_element(target="Note 2").screen
    assert "no change within" in home.text("tap", x=540, y=2000)


def test_a_return_to_an_earlier_screen_shows_it_whole(home):
    home.click_element(target="Note 2")
    assert '"Note 1"' in home.text("press_key", key="back")


def test_scrolling_back_is_not_a_return_to_the_screen_as_last_seen(home):
    home.scroll(until="Note 40")
    assert '"Note 2"' in home.text("scroll", until="Note 1", direction="down")


def test_a_screen_that_a_batch_passed_over_is_not_taken_as_known(home):
    steps = [{"name": "click_element", "input": {"target": "More"}}, {"name": "press_key", "input": {"key": "back"}}]
    text = home.text("batch", actions=steps)
    assert "Slow screen" not in text and '"Note 1"' in text
    assert "Slow screen" in home.text("click_element", target="More")


def test_an_action_straight_after_another_notices_a_change_between_them(home, client, device_environ):
    other = client(device_environ, UI_BACKEND=home.dispatcher.settings.ui_backend)
    other.inspect_screen()
    home.click_element(target="Sync")
    other.click_element(target="More", observe=False)
    home.fails(Code.ELEMENT_NOT_FOUND, "click_element", target="Sync")


def test_observe_false_reports_nothing_and_the_next_reply_catches_up(home):
    result = home.click_element(target="Sync", observe=False)
    assert (result.changes, result.events) == (None, None)
    assert "off" in home.wait_for_element(target="Sync").changes[0]


def test_a_selector_takes_the_first_match_and_a_target_must_be_unique(home):
    assert len(home.fails(Code.ELEMENT_AMBIGUOUS, "click_element", target="#title").details["candidates"]) > 5
    result = home.click_element(selector={"text_regex": r"Note \d", "enabled": True})
    assert (result.element.text, result.match_count) == ("Note 1", 9)
    assert result.bounds.top < result.center.y < result.bounds.bottom


def test_a_label_is_never_a_regex_and_a_miss_shows_the_way(home):
    error = home.fails(Code.ELEMENT_NOT_FOUND, "click_element", target="Expor.")
    assert '"Export"' in error.next_step and "screen" not in error.details
    assert "the screen has not changed since the last reply" in render(error).text
    home.click_element(target="Sync", observe=False)
    assert '"Notes"' in home.fails(Code.ELEMENT_NOT_FOUND, "click_element", target="Expor.").details["screen"]
    assert home.fails(Code.ELEMENT_NOT_FOUND, "click_element", selector={"text": "x"}).details["selector"] == {
        "text": "x"
    }
    for pattern in ("(", "((a{1000}){1000}){1000}"):
        home.fails(Code.INVALID_INPUT, "click_element", selector={"text_regex": pattern})


def test_stale_disabled_and_covered_targets_are_refused_untouched(home, phone):
    export = ref_of(home, "Export")
    home.fails(Code.ELEMENT_DISABLED, "click_element", target="Share")
    assert not taps(phone)[1:]
    home.click_element(target="More")
    home.fails(Code.ELEMENT_STALE, "click_element", target=export)
    home.press_key(key="BACK")
    assert ref_of(home, "Export") == export


def test_a_button_under_the_keyboard_is_tapped_once_that_is_hidden(ui, phone):
    assert ui.press_key(key="hide_keyboard").summary == "the keyboard was not shown"
    assert "+ keyboard shown" in ui.click_element(target="#email").changes
    result = ui.click_element(target="Sign in")
    assert '+ "Wrong password"' in result.changes and "hid the keyboard first" in result.notes


def test_a_long_press_opens_a_dialog_that_hides_the_list(home):
    screen = home.long_press(target="Note 3").screen
    assert screen[1:3] == ["dialog", '"Delete note?"'] and not any("Note 4" in line for line in screen)
    assert home.text("click_element", target="Note 4").startswith(("ELEMENT_COVERED", "ELEMENT_NOT_FOUND"))
    assert not any('"Note 3"' in line for line in home.click_element(target="Delete").screen)


def test_gestures_reach_the_screen(home, phone):
    points = {"from_x": 500, "from_y": 1800, "to_x": 500, "to_y": 900}
    assert home.swipe(**points).to_data()["from"] == {"x": 500, "y": 1800}
    assert home.drag(**points, duration=0.2).changes
    assert home.long_press(x=540, y=1200).screen[1] == "dialog"
    assert [each.kind for each in phone.inputs[-3:]] == ["swipe", "drag", "long_press"]


def test_scroll_until_finds_a_row_on_either_side_and_tells_the_end_from_a_timeout(home):
    assert home.scroll(until="Note 57").element.text == "Note 57"
    assert home.scroll(until="Note 3").direction == "down"
    assert "list goes on" in home.fails(Code.TIMEOUT, "scroll", until="Note 100", timeout=0.01).message
    wrong_way = home.fails(Code.ELEMENT_NOT_FOUND, "scroll", until="Note 99", direction="down")
    assert wrong_way.details["reached_end"] and "use up" in wrong_way.next_step


def test_scroll_moves_the_finger_in_the_direction_and_says_when_it_is_at_an_end(home):
    assert home.scroll(direction="down").summary == "nothing moved: already at the top; use up"
    assert home.scroll(direction="up", target="#notes").summary == "scrolled up"
    assert '"Note 1"' not in home.text("inspect_screen")


def test_a_search_that_starts_at_the_wrong_end_turns_round(home):
    result = home.scroll(until="Note 30", direction="down")
    assert (result.element.text, result.direction) == ("Note 30", "up") and "already at the top" in result.notes[0]


def test_rotation_is_read_with_each_screen(home):
    assert home.set_orientation(orientation="landscape").orientation == "left"
    screen, info = home.inspect_screen(), home.get_device_info().uiautomator
    assert (screen.rotation, info.display_width, info.display_height) == (1, 2400, 1080)
    assert screen.width > screen.height


def test_the_hierarchy_can_be_pruned_and_never_shows_a_password(ui):
    ui.input_text(target="Password", text="hunter2!")
    whole = ui.get_ui_hierarchy()
    assert "Sign in" in whole.xml and "hunter2" not in whole.xml and whole.bytes == len(whole.xml.encode())
    assert ui.get_ui_hierarchy(max_depth=0).bytes < ui.get_ui_hierarchy(compressed=True).bytes < whole.bytes


def test_a_screenshot_is_lossless_and_a_model_gets_a_scaled_one(ui):
    shot = ui.take_screenshot(save=True)
    assert Path(shot.saved_path).read_bytes() == shot.png.data
    assert Image.open(io.BytesIO(shot.png.data)).size == (shot.width, shot.height) == (1080, 2400)
    rendered = render(shot, pictures=True)
    assert Image.open(io.BytesIO(rendered.pictures[0].data)).size == (540, 1200) and "multiply by 2 " in rendered.text
    marked = ui.take_screenshot(refs=True, path_only=True)
    assert marked.png is None and marked.saved_path != shot.saved_path
    assert (230, 0, 110) in {colour for _, colour in Image.open(marked.saved_path).getcolors(10**6)}


def test_screenshots_survive_a_second_display_and_explain_a_secure_window(ui, phone):
    phone.faults.second_display = True
    assert ui.take_screenshot().png.data.startswith(b"\x89PNG")
    phone.faults.secure_window = True
    assert "FLAG_SECURE" in ui.text("take_screenshot")


def test_refused_input_names_the_developer_option(ui, phone):
    phone.faults.inject_refused = True
    error = ui.fails(Code.PERMISSION_DENIED, "press_key", key="back")
    assert "developer options" in error.next_step and not error.retryable


def test_a_cut_during_a_tap_never_taps_again(ui, phone):
    phone.faults.cut_after_request, phone.faults.cut_after_command = "tap", "input tap"
    assert not ui.fails(Code.OUTCOME_UNKNOWN, "click_element", target="Sign in").retryable
    assert len(taps(phone)) == 1


def test_plain_adb_admits_what_it_cannot_do(client, device_environ):
    plain = client(device_environ, UI_BACKEND="adb")
    assert "no toasts" in plain.text("launch_app", package=NOTES)
    plain.fails(Code.UNSUPPORTED, "input_text", target="Email", text="שלום")
    sign_in(plain)
    plain.click_element(target="More")
    result = plain.click_element(target="Animation")
    assert result.settled is False and "never stops changing" in result.notes[0]


def test_an_endless_animation_gets_a_bounded_wait(droid):
    sign_in(droid)
    droid.click_element(target="More")
    result = droid.click_element(target="Animation")
    assert result.settled is False and result.notes[0].startswith("still changing")
    droid.fails(Code.TIMEOUT, "wait_for_idle", timeout=0.8)
    droid.click_element(target="Stop")
    idle = droid.wait_for_idle()
    assert idle.matched and idle.attempts > 1


@pytest.mark.parametrize("api", [26, 30, 36])
@pytest.mark.parametrize("backend", ["auto", "adb"])
def test_the_journey_on_other_versions(attach, client, environ, adb_server, api, backend):
    phone = attach(api=api)
    droid = client(environ | adb_server.env, DEFAULT_SERIAL=phone.serial, UI_BACKEND=backend)
    assert '"Notes"' in sign_in(droid).screen
    assert str(droid.inspect_screen().current_app) == f"{NOTES}/.MainActivity"
    assert droid.get_device_info().api_level == str(api)
    assert "No note selected" in droid.text("click_element", target="Export")
    assert not phone.refused
