"""Typing, on both backends where plain ADB can."""

import pytest
from rig import NOTES, sign_in

from droidloop.core.errors import Code


def value(droid, target):
    return droid.inspect_screen(target=target).nodes[0].text


def test_a_target_replaces_and_no_target_inserts(ui):
    ui.input_text(target="Email", text="a long address")
    ui.input_text(selector={"resource_id": f"{NOTES}:id/email"}, text="b@c")
    assert ui.input_text(text=".org").element.resource_name.endswith("email")
    assert value(ui, "#email") == "b@c.org"
    ui.input_text(text="new", clear=True)
    assert value(ui, "#email") == "new"
    cleared = ui.input_text(text="")
    # This Android's own dump gives an empty field's hint as its text, and the reply admits it.
    assert value(ui, "#email") == ("Email" if any("hint" in note for note in cleared.notes) else "")


def test_shell_syntax_and_percent_s_arrive_as_typed(ui):
    text = 'it\'s "100%s" $(id) `x` \\ & ; -n %%s'
    ui.input_text(target="Email", text=text)
    assert value(ui, "#email") == text


@pytest.mark.parametrize("text", ["שלום עולם", "你好，世界", "👩‍👩‍👧 🎉"])
def test_the_helper_types_any_unicode(droid, phone, text):
    droid.launch_app(package=NOTES)
    droid.input_text(target="Email", text=text)
    droid.input_text(text="!")
    assert value(droid, "#email") == f"{text}!"
    assert not any("ime" in command for command in phone.commands)


def test_the_label_decides_the_field_and_not_the_focus(ui):
    ui.input_text(target="Email", text="me")
    ui.input_text(target="Password", text="correct")
    ui.input_text(text=" horse")
    assert value(ui, "#email") == "me"
    assert '"Notes"' in ui.press_key(key="enter").screen


def test_a_field_that_drops_text_is_a_mismatch(home):
    home.click_element(target="New note")
    assert '"123"' in home.fails(Code.TEXT_MISMATCH, "input_text", target="Remind in days", text="12345").message


def test_only_a_field_takes_text(ui, phone):
    ui.fails(Code.ELEMENT_NOT_FOUND, "input_text", text="nowhere")
    ui.fails(Code.ELEMENT_NOT_FOUND, "input_text", selector={"text": "Sign in"}, text="x")
    assert not phone.inputs


def test_a_field_that_refuses_set_text_gets_keys(droid, phone):
    droid.launch_app(package=NOTES)
    droid.input_text(target="Email", text="old")
    phone.faults.set_text_refused = True
    droid.input_text(target="Email", text="by keys")
    assert value(droid, "#email") == "by keys"


def test_passwords_and_secrets_reach_no_reply_file_or_log(ui, phone, tmp_path):
    replies = [
        ui.text("input_text", target="Email", secret="PW"),
        ui.text("input_text", target="Password", text="s3cr3t&more"),
    ]
    phone.log("E", "Auth", "tried s3cr3t&more and s3cr3t%26more for correct horse", package=NOTES)
    replies += [ui.text("press_key", key="enter"), ui.text("get_logcat"), str(ui.inspect_screen().to_data())]
    stored = [path.read_text(errors="replace") for path in (tmp_path / "state").rglob("*") if path.is_file()]
    assert "tried [REDACTED]" in replies[2]
    assert not any("s3cr3t" in text or "correct horse" in text for text in replies + stored)
    assert "PW" in ui.fails(Code.INVALID_INPUT, "input_text", secret="OTHER").next_step


def test_a_refused_form_shows_the_fields_error(droid):
    sign_in(droid)
    droid.click_element(target="New note")
    assert 'error "Title is required"' in droid.text("click_element", target="Save")
