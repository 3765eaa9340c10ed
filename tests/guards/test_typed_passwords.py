"""A typed password is hidden in what the device says, is stored nowhere, and changes nothing else."""

import pytest
from rig import NOTES

from droidloop.core.secrets import TypedPasswords


@pytest.fixture
def typed(droid):
    droid.launch_app(package=NOTES)
    droid.input_text(target="Password", text="test")
    return droid


def test_a_common_word_as_password_alters_no_other_steps_arguments(typed):
    typed.input_text(target="Email", text="test@example.com")
    typed.input_text(target="Email", text="a test")
    flow = typed.save_flow(name="sign in").yaml
    assert "test@example.com" in flow and "a test" in flow and "REDACTED" not in flow


def test_it_alters_no_path_and_no_text_of_the_project(typed, workdir):
    (workdir / "settings.gradle").write_text("include ':app'\n")
    source = workdir / "app/src/test/java/Previews.kt"
    source.parent.mkdir(parents=True)
    source.write_text('@Preview @Composable\nfun Sample() { Text("a test") }\n')
    preview = typed.get_compose_preview_source(file_path="app/src/test/java/Previews.kt", function_name="Sample")
    assert 'Text("a test")' in preview.source
    assert preview.resolved_relative_path == "app/src/test/java/Previews.kt"


def test_the_process_that_typed_it_hides_it_in_the_log_and_on_the_screen(typed, phone):
    phone.log("I", "Auth", "tried test for test@example.com", package=NOTES)
    assert "tried [REDACTED] for test@example.com" in typed.text("get_logcat")
    assert "was [REDACTED]" in typed.text("input_text", target="Email", text="was test")
    assert "was test" not in str(typed.inspect_screen().to_data())


def test_nothing_is_kept_for_another_process(typed, phone, client, device_environ, tmp_path):
    phone.log("I", "Auth", "tried test", package=NOTES)
    assert "tried test" in client(device_environ, one_shot=True).text("get_logcat")
    assert not list((tmp_path / "state").rglob("*password*"))


@pytest.mark.parametrize(
    ("password", "text", "shown"),
    [
        ("test", "testing app/src/test/ com.example.test.A unit-test test@a.b", None),
        ("password", "passwords /auth/password/reset", None),
        ("test", 'Tried test. {"p":"test"} p%3Dtest%26', 'Tried @@. {"p":"@@"} p%3D@@%26'),
        ("hunter2hunter2", "ada/hunter2hunter2@host", "ada/@@@host"),
    ],
)
def test_it_is_hidden_as_a_whole_word(password, text, shown):
    assert TypedPasswords([password]).hide(text) == (shown or text).replace("@@", "[REDACTED]")
