"""What a call leaves behind on the device and in the project."""

from pathlib import Path

from rig import NOTES, sign_in


def test_launching_and_typing_leave_the_settings_and_the_installed_apps_alone(droid, phone):
    def state(android):
        return {name: dict(values) for name, values in android.settings.items()}

    before = phone.run(state)
    droid.launch_app(package=NOTES)
    droid.input_text(target="Email", text="שלום 😀")
    droid.input_text(text="!")
    assert phone.run(state) == before and not phone.refused
    assert not [argv for argv in phone.commands if {"ime", "clipboard", "install", "install-create"} & set(argv)]


def test_device_work_creates_nothing_in_the_project(droid, workdir):
    (workdir / "settings.gradle").touch()
    sign_in(droid)
    droid.take_screenshot()
    assert [path.name for path in workdir.iterdir()] == ["settings.gradle"]


def test_files_are_saved_per_user_when_a_host_starts_us_in_the_root(client, device_environ, tmp_path):
    saved = Path(client(device_environ, cwd=Path(tmp_path.anchor)).take_screenshot(path_only=True).saved_path)
    assert saved.is_absolute() and saved.is_file() and saved.is_relative_to(tmp_path / "state")
