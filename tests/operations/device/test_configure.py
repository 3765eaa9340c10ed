import copy
import subprocess

import pytest
from rig import NOTES

from droidloop.virtual.server import PrivateAdbServer
from droidloop.virtual.shell.call import Failure, command

CHANGES = {"dark_mode": True, "font_scale": 1.3, "animations": False, "airplane_mode": True}


def settings_of(phone):
    return phone.run(lambda android: copy.deepcopy(android.settings)), phone.package(NOTES).locales


def test_with_no_arguments_it_reports_and_changes_nothing(droid, phone):
    before = settings_of(phone)
    assert droid.text("configure_device") == "dark mode off, font scale 1, animations on, airplane mode off"
    assert settings_of(phone) == before


def test_a_later_process_restores_the_users_own_values(client, device_environ, droid, phone):
    phone.run(lambda android: android.settings["global"].update(window_animation_scale="0.5"))
    before = settings_of(phone)
    data = droid.configure_device(**CHANGES, locale="fr_ca", package=NOTES).to_data()
    assert {name: data[name] for name in CHANGES} == CHANGES
    assert phone.package(NOTES).locales.lower() == "fr-ca"
    droid.configure_device(font_scale=2, animations=True, locale="de", package=NOTES)
    droid.set_input_visualization(enabled=True)

    later = client(device_environ, one_shot=True)
    assert {"dark_mode", "font_scale", "show_touches"} <= set(later.configure_device(restore=True).restored)
    assert settings_of(phone) == before
    assert later.text("configure_device", restore=True).startswith("nothing to restore")


def test_the_system_locale_resets_an_apps_own(droid, phone):
    assert droid.configure_device(locale="he,en", package=NOTES).locale == "he,en"
    assert droid.configure_device(locale="system", package=NOTES).locale == "system"
    assert phone.package(NOTES).locales == ""


@pytest.mark.parametrize(
    ("api", "arguments", "code"),
    [
        (30, {"locale": "fr", "package": NOTES}, "UNSUPPORTED"),
        (26, {"airplane_mode": True}, "UNSUPPORTED"),
        (34, {"locale": "fr", "package": "com.example.none"}, "APP_NOT_INSTALLED"),
    ],
)
def test_a_request_that_cannot_be_met_changes_nothing(droid, attach, api, arguments, code):
    phone = attach(api=api)
    before = settings_of(phone)
    droid.fails(code, "configure_device", font_scale=2, serial=phone.serial, **arguments)
    assert settings_of(phone) == before


def test_a_value_that_the_device_ignores_is_an_error(droid, phone):
    phone.add_command("settings", lambda call: 0 if call.arguments[0] == "put" else command["settings"](call))
    error = droid.fails("ADB_COMMAND_FAILED", "configure_device", font_scale=2, dark_mode=True)
    assert error.message == "The device did not take font_scale."
    assert (error.details["font_scale"], error.details["dark_mode"]) == (1, True)


@pytest.mark.parametrize(
    ("serial", "wireless"),
    [("192.0.2.7:41235", True), ("adb-R58M-x (2)._adb-tls-connect._tcp", True), ("R58M", False)],
)
def test_airplane_mode_is_refused_on_a_wireless_link(client, environ, phone, serial, wireless):
    # The stand-in server only lists the phone under that serial: its one connection is to the phone's local port.
    with PrivateAdbServer() as server:
        server.attach(phone, serial)
        reply = client(environ | server.env).text("configure_device", airplane_mode=True)
    assert ("would cut the wireless link" in reply) == wireless
    assert settings_of(phone)[0]["global"]["airplane_mode_on"] == ("0" if wireless else "1")


def test_neither_a_change_nor_a_restore_cuts_a_tunnel_that_ends_on_the_network(droid, phone):
    phone.run(lambda android: android.settings["global"].update(airplane_mode_on="1"))
    phone.run(lambda android: android.properties.update({"service.adb.tcp.port": "5555"}))
    droid.configure_device(airplane_mode=False)
    droid.fails("PERMISSION_DENIED", "configure_device", airplane_mode=True)
    assert not droid.configure_device(restore=True).airplane_mode
    phone.run(lambda android: android.properties.pop("service.adb.tcp.port"))
    assert droid.configure_device(restore=True).airplane_mode


def test_a_setting_that_cannot_be_restored_holds_up_no_other(droid, phone):
    droid.configure_device(dark_mode=True, observe=False)
    droid.configure_device(font_scale=2, observe=False)

    def refuse(call):
        raise Failure("Permission denial: writing to settings requires WRITE_SECURE_SETTINGS")

    phone.add_command("settings", refuse)
    assert droid.fails("ADB_COMMAND_FAILED", "configure_device", restore=True).details["restored"] == ["dark_mode"]


def test_reversed_ports_go_back_to_what_the_user_had(droid, phone, adb_binary, device_environ):
    def adb_reverse(*arguments):
        command = [adb_binary, "-s", phone.serial, "reverse", *arguments]
        return subprocess.run(command, env=device_environ, check=True, capture_output=True, text=True).stdout.split()

    adb_reverse("tcp:3000", "tcp:4000")
    assert droid.configure_device(reverse_ports=[3000, 8080, 9000]).reverse_ports == [3000, 8080, 9000]
    assert adb_reverse("--list").count("tcp:8080") == 2
    adb_reverse("--remove", "tcp:9000")
    droid.configure_device(restore=True)
    assert adb_reverse("--list")[1:] == ["tcp:3000", "tcp:4000"]
