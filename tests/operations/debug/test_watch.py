"""watch_code, on the example."""

import pytest
from example import EXAMPLE, SOURCES

pytestmark = pytest.mark.conformance


def line_of(file, text):
    lines = (EXAMPLE / SOURCES / file).read_text(encoding="utf-8").splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return f"{file.rpartition('/')[2]}:{number}"


def tap(target):
    return {"name": "click_element", "input": {"target": target}}


def test_a_crash_names_the_call_that_shows_its_locals(signed_in):
    signed_in.click_element(target="More options")
    assert (
        'watch_code {"exception": "java.lang.ArithmeticException"'
        in signed_in.fails("APP_CRASHED", "click_element", target="Split budget").next_step
    )
    signed_in.launch_app()
    signed_in.click_element(target="More options")

    error = signed_in.fails("APP_CRASHED", "watch_code", exception="ArithmeticException", action=tap("Split budget"))
    (hit,) = error.result.hits
    assert f"{hit.file}:{hit.line}" == line_of("data/Rules.kt", "budget / bought")
    assert hit.source_text.startswith("return budget / bought")
    assert hit.variables["bought"] == "0"
    assert hit.variables["items"].startswith("[Item(id=1, name=") and hit.variables["items"].endswith("20 in all]")
    assert [event.kind for event in error.result.action.events] == ["crash"]


def test_a_line_shows_its_arguments_without_the_password(groceries):
    groceries.input_text(target="Email", text="ada@example.com")
    groceries.input_text(target="Password", text="correct horse")
    watched = groceries.watch_code(at=line_of("data/Rules.kt", "password.length < 8"), action=tap("Sign in"))
    assert [hit.variables for hit in watched.hits] == [{"email": '"ada@example.com"', "password": '"[REDACTED]"'}]
    assert any("Groceries" in line for line in watched.action.screen)


def test_a_suspend_lambda_that_is_not_loaded_yet_shows_what_it_captured(signed_in):
    signed_in.open_deep_link(uri="groceries://item/3")
    signed_in.input_text(target="Note", text="ripe ones")
    watched = signed_in.watch_code(at=line_of("GroceriesViewModel.kt", '"Saved ${item.name}"'), action=tap("Save"))
    (hit,) = watched.hits
    assert 'note="ripe ones"' in hit.variables["item"]
    assert "this.dao" in hit.variables
    assert not [name for name in hit.variables if "$" in name]


def test_a_composables_state_is_shown_as_its_value(signed_in):
    signed_in.open_deep_link(uri="groceries://item/3")
    typing = {"name": "input_text", "input": {"target": "Note", "text": "ripe"}}
    watched = signed_in.watch_code(at=line_of("screens/DetailScreen.kt", "OutlinedTextField(note"), action=typing)
    assert watched.hits[-1].variables["note"] == '"ripe"'


def test_only_the_first_hits_are_kept_and_the_app_runs_on(signed_in):
    ends = ({"until": "Yogurt"}, {"until": "Apples", "direction": "down"})
    scroll = {"name": "batch", "input": {"actions": [{"name": "scroll", "input": each} for each in ends]}}
    watched = signed_in.watch_code(at=line_of("screens/ListScreen.kt", "ItemRow("), action=scroll)
    assert len(watched.hits) == 10
    assert len({hit.variables["item"] for hit in watched.hits}) > 1


def test_a_line_that_does_not_run_says_so(groceries):
    watched = groceries.watch_code(at=line_of("data/Rules.kt", "budget / bought"), seconds=0.1)
    assert watched.hits == []
    assert "Rules.kt" in groceries.fails("NOT_FOUND", "watch_code", at="Rule.kt:3").next_step
    groceries.fails("INVALID_INPUT", "watch_code", at="Rules.kt:900")
    groceries.fails("PERMISSION_DENIED", "watch_code", at="Rules.kt:5", action={"name": "run_app"})
    groceries.stop_app()
    groceries.fails("APP_NOT_RUNNING", "watch_code", at="Rules.kt:5")
