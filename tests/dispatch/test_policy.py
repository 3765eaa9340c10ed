"""Who may install, wipe, grant, push and run commands."""

from dataclasses import replace

import pytest
from apks import build_apk

from droidloop.virtual.system.packages import Package

APP = "com.example.fresh"
CAMERA = "android.permission.CAMERA"
OWN_APP_CALLS = {
    "install_apk": {"local_path": "app.apk"},
    "clear_app_data": {"package": APP},
    "set_permissions": {"package": APP, "grant": ["camera"]},
    "launch_app": {"package": APP, "clean": True, "observe": False},
}
DANGEROUS_CALLS = {
    "uninstall_app": {"package": APP},
    "push_file": {"local_path": "app.apk", "remote_path": "/sdcard/app.apk"},
    "run_shell": {"command": ["getprop"]},
}
each_own_app_call = pytest.mark.parametrize(("operation", "arguments"), OWN_APP_CALLS.items())


@pytest.fixture(autouse=True)
def debug_build(trusted, phone, workdir):
    trusted.install_apk(local_path=build_apk(workdir / "app.apk", APP, permissions=[CAMERA]))
    (phone.data_directory(APP) / "note").write_text("mine")


def refused(caller, phone, operation, arguments):
    before = replace(phone.package(APP))
    error = caller.fails("PERMISSION_DENIED", operation, **arguments)
    assert phone.package(APP) == before
    assert (phone.data_directory(APP) / "note").exists()
    return error


@each_own_app_call
def test_an_app_that_the_project_did_not_build_is_protected(droid, phone, built, operation, arguments):
    built(signer=None)
    assert "ANDROID_MCP_OWN_PACKAGES" in refused(droid, phone, operation, arguments).next_step


@each_own_app_call
def test_a_store_copy_of_the_projects_app_is_protected(droid, phone, built, operation, arguments):
    built(package=APP, signer=None)
    phone.install(Package(APP, debuggable=False, permissions=[CAMERA]))
    assert "not debuggable" in refused(droid, phone, operation, arguments).message


@each_own_app_call
def test_the_projects_debug_build_is_an_own_app(droid, built, operation, arguments):
    built(package=APP, signer=None)
    assert droid.call(operation, **arguments).package == APP


@each_own_app_call
def test_project_picks_whose_app_is_own_among_several(client, device_environ, built, workdir, operation, arguments):
    built(package=APP, signer=None)
    (workdir.parent / "other").mkdir()
    (workdir.parent / "other/settings.gradle").touch()
    above = client(device_environ, cwd=workdir.parent)
    assert above.call(operation, **arguments, project=workdir.name).package == APP


@each_own_app_call
@pytest.mark.parametrize("setting", [{"OWN_PACKAGES": f"a.b, {APP}"}, {"ENABLE_DANGEROUS": "1"}])
def test_the_user_can_allow_any_app(client, device_environ, phone, setting, operation, arguments):
    phone.install(replace(phone.package(APP), debuggable=False))
    assert client(device_environ, **setting).call(operation, **arguments).package == APP


def test_a_package_manager_that_does_not_answer_does_not_make_an_app_own(droid, phone, built):
    built(package=APP, signer=None)
    phone.add_command("dumpsys", lambda call: call.print("*** SERVICE 'package' DUMP TIMEOUT (10000ms) EXPIRED ***"))
    droid.fails("DEVICE_BUSY", "clear_app_data", package=APP)
    assert (phone.data_directory(APP) / "note").exists()


def test_the_data_of_a_store_copy_that_is_no_longer_installed_is_not_wiped(droid, trusted, phone, built):
    built(package=APP, signer=None)
    phone.install(Package(APP, debuggable=False))
    trusted.uninstall_app(package=APP, keep_data=True)
    droid.fails("APP_NOT_INSTALLED", "clear_app_data", package=APP)
    assert ["pm", "clear", APP] not in phone.commands


def test_the_apk_and_not_its_metadata_says_which_app_is_installed(droid, phone, built):
    build_apk(built(signer=None), APP, permissions=[CAMERA])
    refused(droid, phone, "install_apk", {"module": ":app"})


@pytest.mark.parametrize(("operation", "arguments"), DANGEROUS_CALLS.items())
def test_owning_an_app_does_not_allow_dangerous_operations(client, device_environ, phone, operation, arguments):
    allowances = {"OWN_PACKAGES": APP, "SHELL_ALLOWLIST": "getprop"}
    error = refused(client(device_environ, **allowances), phone, operation, arguments)
    assert "ANDROID_MCP_ENABLE_DANGEROUS" in error.next_step
    client(device_environ, ENABLE_DANGEROUS="1", **allowances).call(operation, **arguments)


@pytest.mark.parametrize("operation", ["install_apk", "push_file"])
@pytest.mark.parametrize("path", ["../outside.apk", "link.apk"])
def test_a_host_file_outside_the_roots_is_refused_in_any_mode(trusted, phone, workdir, operation, path):
    (workdir / "app.apk").rename(workdir.parent / "outside.apk")
    (workdir / "link.apk").symlink_to(workdir.parent / "outside.apk")
    arguments = (OWN_APP_CALLS | DANGEROUS_CALLS)[operation] | {"local_path": path}
    assert "outside the allowed roots" in refused(trusted, phone, operation, arguments).message
