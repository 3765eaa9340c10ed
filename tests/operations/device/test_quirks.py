"""Phones as people really have them: with several users, two connections, or a vendor's own output."""

import pytest
from apks import build_apk
from rig import NOTES

from droidloop.adb.devices import merge_connections, parse_devices
from droidloop.device.apps.foreground import parse_foreground
from droidloop.device.apps.packages import parse_package
from droidloop.virtual.server import PrivateAdbServer
from droidloop.virtual.system.packages import Package

CAMERA = "android.permission.CAMERA"
ALL_FILES = "android.permission.MANAGE_EXTERNAL_STORAGE"


def test_secure_folder_does_not_get_in_the_way(owner, phone, flow):
    phone.faults.other_user = 150
    assert NOTES in owner.list_packages().packages
    assert NOTES in owner.fails("APP_NOT_INSTALLED", "get_app_info", package=f"{NOTES}x").next_step
    for _ in range(2):
        owner.launch_app(package=NOTES)
    phone.log("E", "Notes", "the shelf is empty", package=NOTES)
    assert "the shelf is empty" in str(owner.get_logcat(package=NOTES).to_data())
    owner.stop_app(package=NOTES)
    assert owner.run_maestro_flow(name=flow("- launchApp: {clearState: true}\n- assertVisible: Sign in")).success


def test_a_second_user_in_front_is_the_one_that_is_read_and_changed(owner, phone):
    phone.faults.current_user, phone.faults.other_user = 10, 0
    assert not owner.get_app_info(package=NOTES).permissions[CAMERA]
    owner.set_permissions(package=NOTES, grant=["camera"])
    assert CAMERA in phone.package(NOTES).granted
    owner.clear_app_data(package=NOTES)
    assert not phone.package(NOTES).granted
    owner.launch_app(package=NOTES)
    assert owner.get_app_info(package=NOTES).pid == phone.pid(NOTES)
    assert owner.pull_room_database(package=NOTES).to_data() and not phone.refused


def test_another_users_copy_of_the_app_is_neither_taken_for_ours_nor_ended(owner, phone):
    phone.faults.other_user = 150
    other = phone.run(lambda android: android.processes.spawn([NOTES], 150 * 100_000 + android.packages.get(NOTES).uid))
    owner.launch_app(package=NOTES)
    assert owner.get_current_app().pid == phone.pid(NOTES) != other.pid
    for mode in ("kill", "force"):
        owner.stop_app(package=NOTES, mode=mode)
        assert (phone.pid(NOTES), other.status) == (None, None)


def test_installing_and_uninstalling_leave_other_users_alone(trusted, phone, workdir):
    phone.faults.current_user, phone.faults.other_user = 10, 0
    trusted.install_apk(local_path=build_apk(workdir / "a.apk", "com.example.fresh"))
    trusted.uninstall_app(package="com.example.fresh")
    sent = [" ".join(argv) for argv in phone.commands if {"install-create", "uninstall"} & set(argv)]
    assert len(sent) == 2 and all("--user 10" in each for each in sent)


def test_an_app_that_only_another_user_has_is_not_installed():
    dump = """Packages:
  Package [a.b] (1):
    appId=10077
    User 0: ceDataInode=0 installed=false hidden=false
    User 150: ceDataInode=1 installed=true hidden=false
"""
    assert parse_package(dump, "a.b", 0) is None and parse_package(dump, "a.b", 150).uid == 10077


def test_an_install_with_warnings_has_succeeded(client, device_environ, attach, workdir):
    phone = attach(api=36)
    phone.faults.install_warning = "Error occurred during dexopt when processing external profiles"
    apk = build_apk(workdir / "a.apk", "com.example.fresh")
    result = client(device_environ, ENABLE_DANGEROUS=1).install_apk(local_path=apk, serial=phone.serial)
    assert result.installed and "dexopt" in result.output


@pytest.mark.parametrize("asleep", [False, True])
def test_samsungs_power_dump_tells_whether_the_screen_is_on(droid, phone, asleep):
    phone.faults.samsung_power = True
    phone.lock(asleep=asleep)
    assert droid.wake_and_unlock().was_screen_on != asleep


def test_all_files_access_is_an_app_op(trusted, phone, flow):
    phone.install(Package("com.example.files", permissions=[ALL_FILES]))
    assert not trusted.get_app_info(package="com.example.files").permissions[ALL_FILES]
    trusted.run_maestro_flow(name=flow("- setPermissions: {appId: com.example.files, permissions: {all: allow}}"))
    assert trusted.get_app_info(package="com.example.files").permissions[ALL_FILES]
    (outcome,) = trusted.set_permissions(package="com.example.files", revoke=["MANAGE_EXTERNAL_STORAGE"]).permissions
    assert (outcome.state, phone.package("com.example.files").all_files_mode) == ("revoked", "deny")


def test_a_phone_with_two_connections_counts_once(client, environ, adb_binary, phone, attach):
    with PrivateAdbServer(adb_binary) as server:
        droid = client(environ | server.env)
        first = droid.connect_device(address=phone.serial).serial
        second = droid.connect_device(address=f"localhost:{phone.port}").serial
        assert [(each.serial, each.other_serials) for each in droid.list_devices().devices] == [(first, [second])]
        assert droid.list_packages().serial == first and droid.list_packages(serial=second).serial == second
        # Another phone of the same model is another phone.
        droid.connect_device(address=attach().serial)
        assert len(droid.fails("DEVICE_AMBIGUOUS", "list_packages").details["serials"]) == 2


def test_usb_is_preferred():
    listing = "adb-R5C-x._adb-tls-connect._tcp device model:S\n10.0.0.2:5555 device model:S\nR5C device usb:1 model:S"
    (phone,) = merge_connections(parse_devices(listing), lambda entry: "one")
    assert phone.serial == "R5C" and len(phone.other_serials) == 2


@pytest.mark.parametrize(
    "focus",
    [
        # As on Android 10, and on Android 16, each with a dialog that has no activity's name.
        "  mDeferredRotationPauseCount=0\n  mCurrentFocus=Window{1 u0 Dialog}\n"
        "  mFocusedApp=AppWindowToken{2 token=Token{3 ActivityRecord{4 u0 a.b/.Main t5}}}",
        "  deepestLastOrientationSource=ActivityRecord{6 u0 c.d/.Home t2}\n"
        "  mImeInputTarget=Window{7 u0 c.d/c.d.Home}\n"
        "  mCurrentFocus=Window{1 u10 Dialog}\n  mFocusedApp=ActivityRecord{165322630 u10 a.b/.Main t5}",
    ],
)
def test_the_app_in_front_is_read_from_the_main_display(focus):
    other = "  Display: mDisplayId={} (organized)\n  mCurrentFocus=Window{{8 u0 e.f/.Cast}}\n"
    dump = f"{other.format(3)}  Display: mDisplayId=0 (organized)\n{focus}\n{other.format(2)}"
    assert str(parse_foreground(dump)) == "a.b/.Main"
