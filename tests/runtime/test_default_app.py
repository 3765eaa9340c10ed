"""Which app a call without `package` is about."""

import pytest
from rig import NOTES

SETTINGS = "com.android.settings"
CALLS = {
    "launch_app": {},
    "stop_app": {},
    "pull_room_database": {},
    "get_app_info": {},
    "get_app_errors": {},
    "set_permissions": {"grant": ["camera"]},
    "wait_for_app": {},
}


def write_project(folder, plugin="com.android.application"):
    (folder / "app").mkdir(parents=True)
    (folder / "settings.gradle").write_text("include ':app'\n")
    (folder / "app/build.gradle").write_text(f"plugins {{ id '{plugin}' }}\n")


@pytest.mark.parametrize("folders", [["."], ["phone", "watch"]], ids=["one project", "several"])
def test_an_app_that_is_not_built_is_not_replaced_by_the_one_in_front(droid, phone, workdir, folders):
    for folder in folders:
        write_project(workdir / folder)
    droid.launch_app(package=SETTINGS, observe=False)
    for name, arguments in CALLS.items():
        error = droid.fails("NOT_FOUND", name, **arguments)
        assert "not built" in error.message and "run_app" in error.next_step
    assert phone.foreground == SETTINGS


def test_the_built_app_is_meant_whichever_is_in_front(droid, built):
    built()
    droid.launch_app(package=SETTINGS, observe=False)
    for name in ("get_app_info", "set_permissions", "launch_app", "wait_for_app", "stop_app"):
        assert droid.call(name, **CALLS[name]).package == NOTES


def test_in_a_project_with_no_app_the_one_in_front_is_meant(droid, workdir):
    write_project(workdir, "com.android.library")
    droid.launch_app(package=SETTINGS, observe=False)
    assert droid.stop_app().package == SETTINGS
