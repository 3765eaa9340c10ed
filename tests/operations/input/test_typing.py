"""Typing, on both backends where plain ADB can."""

import pytest
from rig import NOTES, dump, node, sign_in
from staged import stage

from droidloop.core.errors import Code
from droidloop.virtual.ui.views import Field, Rect
from droidloop.virtual.ui.widgets import edit_text, group, label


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


def test_submit_presses_the_action_key_after_typing(ui):
    ui.input_text(target="Email", text="me")
    reply = ui.input_text(target="Password", text="correct horse", submit=True)
    assert reply.summary.endswith("and submitted")
    assert '"Notes"' in reply.screen


def test_flutters_echo_is_not_taken_for_the_fields_content(droid, phone):
    droid.launch_app(package=NOTES)
    field = Field("Age", digits_only=True, echoes=True)
    stage(phone, lambda area, activity: [edit_text(area.band(0, 150), field, "")])
    droid.input_text(target="Age", text="41")
    assert '"4"' in droid.fails(Code.TEXT_MISMATCH, "input_text", text="4x", clear=True).message


def test_a_hidden_field_behind_boxes_takes_a_code(droid, phone):
    def code_screen(area, activity):
        hidden = edit_text(area.band(0, 150), field, "@code")
        hidden.attributes["visible-to-user"] = "false"
        boxes = [
            label(Rect(100 * at, 100, 100 * at + 90, 200), field.text[at : at + 1], f"@box{at}") for at in range(4)
        ]
        return [label(area.band(300, 100), "Enter the code"), group(area.band(0, 150), [hidden, *boxes])]

    field = Field()
    droid.launch_app(package=NOTES)
    stage(phone, code_screen)
    droid.input_text(target="#box0", text="4711")
    assert field.text == "4711"


def test_a_view_that_reports_no_field_takes_keys_only_when_asked(droid, phone):
    droid.launch_app(package=NOTES)
    stage(phone, lambda area, activity: [label(area, "A terminal")])
    droid.fails(Code.ELEMENT_NOT_FOUND, "input_text", text="ls")
    assert "not read back" in droid.text("input_text", text="ls", keys=True)
    assert phone.inputs == [("text", ("ls",))]


def test_a_secret_that_a_field_cuts_short_stays_out_of_the_error(ui, phone):
    field = Field("Token", max_length=9)
    stage(phone, lambda area, activity: [edit_text(area.band(0, 150), field, "")])
    error = ui.fails(Code.TEXT_MISMATCH, "input_text", target="Token", secret="PW")
    assert error.message == "The field holds 9 characters, not the 13 typed."


def test_a_saved_screen_whose_field_has_the_focus_takes_text(attach, client, environ, adb_server, tmp_path):
    field = node(kind="android.widget.EditText", text="old", focused=True, hint="Name")
    (tmp_path / "screen.xml").write_text(dump(node(field)), encoding="utf-8")
    droid = client(environ | adb_server.env, DEFAULT_SERIAL=attach(screen=tmp_path / "screen.xml").serial)
    droid.input_text(text=" and new")
    assert '"old and new"' in droid.text("inspect_screen")


def test_a_field_that_loses_its_text_says_so(droid):
    droid.launch_app(package=NOTES)
    [typed] = [line for line in droid.input_text(target="Email", text='a = "b"').changes if "Email" in line]
    [emptied] = droid.input_text(target="Email", text="").changes
    assert "empty" not in typed and emptied.endswith("(now empty)")
