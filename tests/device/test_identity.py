"""Whose state is whose: AVDs that take turns on one serial, projects that share a device, and a stalled neighbour."""

import json
import threading
from hashlib import blake2b
from pathlib import Path

import pytest
from rig import NOTES

from droidloop.core.errors import AndroidError
from droidloop.virtual.shell.call import forever

# What version 0.1.0 stored after a change of the font scale and of dark mode.
FIRST_RELEASE = {
    "font_scale": [["settings", "put", "system", "font_scale", "1.15"]],
    "dark_mode": [["cmd", "uimode", "night", "yes"]],
}


@pytest.fixture
def cli(client, environ, adb_server):
    return lambda phone, **options: client(
        environ | adb_server.env | {"ANDROID_SERIAL": phone.serial}, one_shot=True, **options
    )


def boot_avd(phone, name, key="ro.boot.qemu.avd_name"):
    phone.reset()
    phone.run(lambda android: android.properties.update({"ro.serialno": "EMULATOR35X1X4X0", key: name}))
    return phone


@pytest.mark.parametrize("key", ["ro.boot.qemu.avd_name", "ro.kernel.qemu.avd_name"])
def test_two_avds_on_one_serial_share_nothing(cli, phone, key):
    boot_avd(phone, "Pixel", key)
    cli(phone).launch_app(package=NOTES, observe=False)
    cli(phone).set_input_visualization(enabled=True)
    boot_avd(phone, "Tablet", key)
    cli(phone).fails("NOT_FOUND", "save_flow", name="other")
    assert cli(phone).configure_device(restore=True).restored == []
    boot_avd(phone, "Pixel", key)
    assert cli(phone).configure_device(restore=True).restored == ["pointer_location", "show_touches"]


def test_an_avds_settings_follow_it_to_another_serial_but_not_to_a_second_instance(cli, attach):
    first, second = boot_avd(attach(), "Pixel"), boot_avd(attach(), "Pixel")
    cli(first).set_input_visualization(enabled=True)
    assert cli(second).configure_device(restore=True).restored == []
    boot_avd(first, "Tablet")
    assert cli(second).configure_device(restore=True).restored == ["pointer_location", "show_touches"]


@pytest.mark.parametrize("kind", ["phone", "avd"])
def test_settings_that_the_first_release_kept_are_restored_whole(cli, phone, environ, adb_server, kind):
    if kind == "avd":
        boot_avd(phone, "Pixel")
    droid = cli(phone)
    key = f"{droid.dispatcher.devices.server.address} {phone.serial}" if kind == "avd" else phone.serial_number
    directory = Path(environ["ANDROID_MCP_STATE_DIR"], "devices", blake2b(key.encode(), digest_size=8).hexdigest())
    directory.mkdir(parents=True)
    (directory / "restore.json").write_text(json.dumps(FIRST_RELEASE))
    droid.configure_device(font_scale=2)
    result = droid.configure_device(restore=True)
    assert (result.restored, result.font_scale, result.dark_mode) == (["dark_mode", "font_scale"], 1.15, True)
    assert droid.configure_device(restore=True).restored == []


def test_two_projects_on_one_device_have_a_journal_each(cli, phone, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    for project in (ours, theirs):
        project.mkdir()
        (project / "settings.gradle").touch()
    cli(phone, cwd=ours).launch_app(package=NOTES)
    cli(phone, cwd=theirs).launch_app(package="com.android.settings")
    assert f"appId: {NOTES}" in cli(phone, cwd=ours).save_flow(name="ours").yaml


def test_a_stalled_phone_blocks_no_other(client, environ, adb_server, attach):
    stalled, healthy = attach(), attach()
    droid = client(environ | adb_server.env, TIMEOUT_SECONDS=120)
    asked, cancelled = threading.Event(), threading.Event()

    async def stall(call):
        asked.set()
        await forever()

    def call_stalled():
        with pytest.raises(AndroidError):
            droid.dispatcher.call("get_device_info", {"serial": stalled.serial}, cancelled=cancelled)

    stalled.add_command("getprop", stall)
    waiting = threading.Thread(target=call_stalled)
    waiting.start()
    asked.wait()
    try:
        droid.inspect_screen(serial=healthy.serial)
        assert waiting.is_alive()
    finally:
        cancelled.set()
        waiting.join()
