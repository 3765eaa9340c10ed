import pytest
from rig import NOTES

from droidloop.core.errors import Code
from droidloop.virtual.system.packages import Package

PERMISSION = "android.permission."
REQUESTED = ("CAMERA", "ACCESS_FINE_LOCATION", "ACCESS_COARSE_LOCATION", "POST_NOTIFICATIONS", "INTERNET")
APP = "com.example.maps"
MAPS = Package(APP, version_code=7, version_name="2.1 beta", permissions=[PERMISSION + name for name in REQUESTED])


def states(result):
    return {each.permission.removeprefix(PERMISSION): each.state for each in result.permissions}


def granted(phone):
    return {name.removeprefix(PERMISSION) for name in phone.package(APP).granted}


def test_packages_are_sorted_and_can_be_narrowed(droid, phone):
    phone.install(MAPS)
    everything = droid.list_packages()
    assert everything.packages == sorted(phone.run(lambda android: [each.name for each in android.packages]))
    assert everything.count == len(everything.packages)
    assert "com.android.settings" not in droid.list_packages(third_party_only=True).packages
    assert droid.list_packages(query="MAPS").packages == [APP]
    assert droid.text("list_packages", query="nothing") == "0 packages, 0 running"


def test_running_packages_survive_the_cut_and_cost_no_more_commands(droid, phone):
    droid.list_packages()
    for index in range(300):
        phone.install(Package(f"com.example.a{index:03}"))
    phone.log("I", "Notes", "started", package=NOTES)
    before = phone.round_trips
    result = droid.list_packages(query="com.example.", max_results=2)
    assert phone.round_trips - before == 2
    assert (result.packages, result.running) == (["com.example.a000", NOTES], {NOTES: phone.pid(NOTES)})
    assert result.total > 300
    assert droid.text("list_packages", query="com.example.").splitlines()[1] == f"{NOTES} pid {phone.pid(NOTES)}"


@pytest.mark.parametrize("api", [26, 30, 34, 36])
def test_app_info_on_each_android(droid, attach, api):
    phone = attach(api=api)
    phone.install(MAPS)
    data = droid.get_app_info(package=APP, serial=phone.serial).to_data()
    assert data["info"] == {"versionName": "2.1 beta", "versionCode": 7}
    assert (data["uid"], data["debuggable"], data["min_sdk"]) == (phone.package(APP).uid, False, 24)
    assert [name for name, has in data["permissions"].items() if has] == [PERMISSION + "INTERNET"]


@pytest.mark.parametrize("operation", ["get_app_info", "clear_app_data", "uninstall_app"])
def test_a_missing_app_is_named_with_the_nearest_one(trusted, phone, operation):
    phone.install(Package("com.example.map.debug"))
    phone.install(MAPS)
    error = trusted.fails("APP_NOT_INSTALLED", operation, package="com.example.map")
    assert error.next_step.startswith("Did you mean com.example.map.debug?")


def test_a_name_without_a_dot_is_no_subcommand_of_dumpsys(droid, phone):
    droid.fails("APP_NOT_INSTALLED", "get_app_info", package="write")
    assert ["dumpsys", "package", "write"] not in phone.commands


def test_clearing_erases_data_and_stops_the_app(owner, phone):
    (phone.data_directory(NOTES) / "note").write_text("mine")
    phone.log("I", "Notes", "started", package=NOTES)
    assert owner.clear_app_data(package=NOTES).output == "Success"
    assert not (phone.data_directory(NOTES) / "note").exists()
    assert phone.pid(NOTES) is None


def test_uninstalling_removes_an_app_but_not_a_system_app(trusted, phone):
    assert trusted.text("uninstall_app", package=NOTES) == f"uninstalled {NOTES}"
    assert phone.package(NOTES) is None
    assert (
        "system app" in trusted.fails("ADB_COMMAND_FAILED", "uninstall_app", package="com.android.settings").next_step
    )


def test_keep_data_is_passed_on(trusted, phone):
    trusted.uninstall_app(package=NOTES, keep_data=True)
    assert ["pm", "uninstall", "--user", "0", "-k", NOTES] in phone.commands


def test_permissions_go_by_any_of_their_names_and_each_is_reported(trusted, phone):
    phone.install(MAPS)
    result = trusted.set_permissions(
        package=APP, grant=["Location", "post_notifications", PERMISSION + "CAMERA", "sms"], revoke=["INTERNET"]
    )
    assert granted(phone) == set(REQUESTED) - {"INTERNET"}
    assert states(result) == dict.fromkeys(granted(phone), "granted") | {
        "INTERNET": "not_changeable",
        "sms": "not_requested",
    }


@pytest.mark.parametrize(("api", "newer"), [(26, set()), (34, {"POST_NOTIFICATIONS"})])
def test_all_means_the_runtime_permissions_and_a_narrower_name_wins(trusted, attach, api, newer):
    phone = attach(api=api)
    phone.install(MAPS)
    result = trusted.set_permissions(package=APP, grant=["all"], revoke=["camera"], serial=phone.serial)
    assert granted(phone) == {"ACCESS_FINE_LOCATION", "ACCESS_COARSE_LOCATION"} | newer
    assert states(result) == dict.fromkeys(granted(phone), "granted") | {"CAMERA": "revoked"}
    trusted.set_permissions(package=APP, grant=["camera"], revoke=["all"], serial=phone.serial)
    assert granted(phone) == {"CAMERA"}


def test_only_a_real_revocation_ends_the_app(trusted, phone):
    phone.install(MAPS)
    phone.log("I", "Maps", "started", package=APP)
    assert trusted.text("set_permissions", package=APP, revoke=["camera"]) == "CAMERA revoked"
    trusted.set_permissions(package=APP, grant=["camera"])
    assert phone.pid(APP)
    assert "launch it again" in trusted.text("set_permissions", package=APP, revoke=["camera"])
    assert phone.pid(APP) is None


def test_a_vendors_refusal_names_the_developer_option(trusted, phone):
    phone.install(MAPS)
    phone.faults.grant_refused = True
    error = trusted.fails("PERMISSION_DENIED", "set_permissions", package=APP, grant=["all"])
    assert "Security settings" in error.next_step
    assert states(error.result)["CAMERA"] == "failed"


def test_a_grant_that_exits_with_zero_and_does_nothing_is_a_failure(trusted, phone):
    phone.install(MAPS)
    phone.add_command("pm", lambda call: 0)
    error = trusted.fails("ADB_COMMAND_FAILED", "set_permissions", package=APP, grant=["camera"])
    assert states(error.result) == {"CAMERA": "failed"}


@pytest.mark.parametrize("arguments", [{}, {"grant": ["camera"], "revoke": ["Camera"]}, {"grant": ["--user"]}])
def test_contradictory_or_empty_requests_are_refused(offline, arguments):
    offline.fails("INVALID_INPUT", "set_permissions", package=APP, **arguments)


def test_an_app_without_a_launcher_is_not_called_missing(droid, phone):
    phone.install(Package("com.example.service", launchers=()))
    assert "no launcher" in droid.fails(Code.LAUNCH_FAILED, "launch_app", package="com.example.service").message
