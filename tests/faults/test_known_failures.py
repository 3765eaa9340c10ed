"""Ways in which Android automation is known to go wrong, where no test of the feature itself covers them."""

import io
import json
import random
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from PIL import Image
from rig import NOTES, dump, node, row, run_cli, script, sign_in

from droidloop.core.errors import Code
from droidloop.dispatch.render import render
from droidloop.virtual.system.packages import Package

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell script, or a parent that changes")
CLIENT = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
HELLO = [{"id": 1, "method": "initialize", "params": CLIENT}, {"method": "notifications/initialized"}]


@pytest.fixture
def showing(attach, client, environ, adb_server, tmp_path):
    """`showing(nodes…)` is a client and a phone with that on its screen."""

    def show(*nodes):
        (tmp_path / "screen.xml").write_text(dump(node(*nodes)), encoding="utf-8")
        phone = attach(screen=tmp_path / "screen.xml")
        return client(environ | adb_server.env, DEFAULT_SERIAL=phone.serial), phone

    return show


@pytest.fixture
def read(offline, workdir):
    def read(content):
        (workdir / "dump.xml").write_text(content, encoding="utf-8")
        return offline.text("inspect_screen", file="dump.xml").splitlines()[1:]

    return read


def send(process, *messages):
    process.stdin.write(b"".join(json.dumps({"jsonrpc": "2.0", **each}).encode() + b"\n" for each in messages))
    process.stdin.flush()


def test_all_traffic_goes_through_the_adb_server_so_that_it_may_be_on_another_computer(droid, adb_server, adb_binary):
    sign_in(droid)
    droid.take_screenshot()
    forwards = subprocess.run([adb_binary, "-L", f"tcp:{adb_server.port}", "forward", "--list"], capture_output=True)
    assert (forwards.returncode, forwards.stdout.strip()) == (0, b"")


@posix_only
@pytest.mark.parametrize("sdk", ["Android/Sdk", "Library/Android/sdk", "AppData/Local/Android/Sdk", "elsewhere"])
def test_adb_is_found_without_a_shells_variables_and_cannot_read_our_input(environ, workdir, tmp_path, sdk):
    adb = tmp_path / sdk / "platform-tools/adb"
    adb.parent.mkdir(parents=True)
    adb.write_text(f'#!/bin/sh\nread line\necho "$3 $line" > "{tmp_path}/ran"\n')
    adb.chmod(0o755)
    (workdir / "settings.gradle").touch()
    (workdir / "local.properties").write_text(f"sdk.dir={tmp_path}/elsewhere\n")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp:127.0.0.1:{unanswered.getsockname()[1]}"
        bare = {"HOME": str(tmp_path), "PATH": "", "ADB_SERVER_SOCKET": address}
        run_cli(bare, "list_devices", cwd=workdir, stdin=b"a message of the host\n")
    assert (tmp_path / "ran").read_text().split() == ["start-server"]


def test_controls_without_a_label_of_their_own_are_listed_with_their_state(read):
    screen = node(
        node(kind="android.widget.CheckBox", checkable=True, checked=True, bounds=row(0)),
        node(node(text="Pay", bounds=row(1)), kind="android.view.ViewGroup", clickable=True, bounds=row(1)),
        node(desc="Inbox", selected=True, clickable=True, bounds=row(2)),
        node(kind="android.widget.EditText", hint="Name", focused=True, bounds=row(3)),
    )
    assert read(dump(screen)) == [
        "e1 checkbox @540,150 checked",
        'e2 "Pay"',
        'e3 "Inbox" selected',
        'e4 field "Name" focused',
    ]


def test_a_dump_may_use_single_quotes_and_numeric_entities(read):
    assert read(dump(node(node(text="X"))).replace('"X"', "'&#x41;&#66; \"b\" &amp; c'")) == [r'"AB \"b\" & c"']


def test_a_game_or_a_map_that_draws_itself_points_to_the_screenshot(read):
    assert "take_screenshot" in read(dump(node(node())))[-1]
    embedded = node(node(text="Level 1", bounds=row(0)), node(kind="android.view.SurfaceView", desc="Game view"))
    assert read(dump(embedded)) == ['"Level 1"', 'surface "Game view" (content hidden; use take_screenshot)']


def test_a_compose_tag_names_the_control_around_it_and_a_missing_one_names_the_setting(showing):
    tagged = node(node(id="pay", bounds=row(1)), node(text="Pay", bounds=row(1)), clickable=True, bounds=row(1))
    droid, phone = showing(node(tagged, kind="androidx.compose.ui.platform.ComposeView"))
    assert droid.click_element(target="#pay", observe=False).summary == 'tapped e1 "Pay"'
    assert [each.values for each in phone.inputs] == [(540, 250)]
    assert "testTagsAsResourceId" in droid.fails(Code.ELEMENT_NOT_FOUND, "click_element", target="#total").next_step


def test_the_bottom_row_of_an_edge_to_edge_screen_is_tapped_in_its_middle(showing):
    droid, phone = showing(node(text="Last", clickable=True, bounds="[0,2340][1080,2400]"))
    droid.click_element(target="Last", observe=False)
    assert [each.values for each in phone.inputs] == [(540, 2370)]


def test_a_page_is_scrolled_and_not_the_carousel_in_it_unless_that_is_named(showing):
    cards = (node(text=f"Card {n}", bounds=f"[{n * 540},1500][{n * 540 + 540},1900]") for n in range(2))
    carousel = node(*cards, id="app:id/cards", scrollable=True, bounds="[0,1500][1080,1900]")
    droid, phone = showing(node(node(text="Top", bounds=row(0)), carousel, scrollable=True))
    droid.scroll(direction="up", observe=False)
    droid.scroll(direction="left", target="#cards", observe=False)
    page, cards = (each.values for each in phone.inputs)
    assert page[1] - page[3] > 1000 and cards[1] == cards[3] == 1700


def test_a_row_that_is_cut_off_at_the_fold_is_brought_into_view(droid):
    sign_in(droid)
    *_, sliver = (each for each in droid.inspect_screen().nodes if each.text and not each.package_name)
    _, top, _, bottom = sliver.bounds
    assert bottom == 2400
    found = droid.scroll(until=sliver.text, direction="up").bounds
    assert found.bottom < bottom and found.bottom - found.top > bottom - top


def test_a_swipe_has_time_for_its_whole_duration(client, environ):
    dispatcher = client(environ, TIMEOUT_SECONDS=1).dispatcher
    swipe = dispatcher.build("swipe", {"from_x": 1, "from_y": 1, "to_x": 9, "to_y": 9, "duration": 60})
    assert swipe.time_limit(dispatcher.settings) > 60


def test_the_picture_of_a_large_and_noisy_screen_is_small_enough_for_any_host(client, device_environ, phone):
    png = io.BytesIO()
    Image.frombytes("L", (1440, 3120), random.Random(0).randbytes(1440 * 3120)).save(png, "PNG", compress_level=0)
    phone.add_command("screencap", lambda call: call.streams.stdout(png.getvalue()))
    (picture,) = render(client(device_environ, UI_BACKEND="adb").take_screenshot(), pictures=True).pictures
    width, height = Image.open(io.BytesIO(picture.data)).size
    assert height <= 1568 and width / height == pytest.approx(1440 / 3120, abs=0.01)
    assert len(picture.data) * 4 / 3 < 1_000_000


def test_launching_and_typing_leave_the_settings_and_the_installed_apps_alone(droid, phone):
    def state(android):
        return {name: dict(values) for name, values in android.settings.items()}

    before = phone.run(state)
    droid.launch_app(package=NOTES)
    droid.input_text(target="Email", text="שלום 😀")
    droid.input_text(text="!")
    assert phone.run(state) == before and not phone.refused
    assert not [argv for argv in phone.commands if {"ime", "clipboard", "install", "install-create"} & set(argv)]


def test_an_app_without_a_launcher_is_not_called_missing(droid, phone):
    phone.install(Package("com.example.service", launchers=()))
    assert "no launcher" in droid.fails(Code.LAUNCH_FAILED, "launch_app", package="com.example.service").message


def test_recent_log_lines_are_chosen_by_the_devices_clock(device_environ, phone, monkeypatch):
    phone.log("I", "Mine", "an hour ago")
    # The phone lives in this process, and the CLI keeps the true time.
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 3600 * 10**9)
    phone.log("I", "Mine", "just now")
    reply = run_cli(device_environ, "get_logcat", "--tags", "Mine", "--since-seconds", "600").stdout
    assert [line["message"] for line in json.loads(reply)["data"]["entries"]] == ["just now"]


def test_following_errors_does_not_take_a_lost_device_for_a_quiet_app(droid, phone):
    droid.launch_app(package=NOTES, observe=False)
    unplug = threading.Timer(0.3, phone.unplug)
    unplug.start()
    reply = droid.text("get_app_errors", package=NOTES, follow_seconds=200)
    unplug.join()
    assert reply.startswith(("CONNECTION_LOST", "DEVICE_NOT_READY", "DEVICE_NOT_FOUND"))


def test_device_work_creates_nothing_in_the_project(droid, workdir):
    (workdir / "settings.gradle").touch()
    sign_in(droid)
    droid.take_screenshot()
    assert [path.name for path in workdir.iterdir()] == ["settings.gradle"]


def test_files_are_saved_per_user_when_a_host_starts_us_in_the_root(client, device_environ, tmp_path):
    saved = Path(client(device_environ, cwd=Path(tmp_path.anchor)).take_screenshot(path_only=True).saved_path)
    assert saved.is_absolute() and saved.is_file() and saved.is_relative_to(tmp_path / "state")


def test_what_a_dependency_prints_during_a_call_stays_out_of_the_protocol(environ):
    noisy_server = """
import os
from droidloop.mcp.server import main
from droidloop.operations.device.info import ListDevices

run = ListDevices.run
ListDevices.run = lambda *arguments: (print("noise", flush=True), os.write(1, b"more\\n"), run(*arguments))[-1]
main()
"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", noisy_server], env=environ, **pipes) as server:
        send(server, *HELLO, {"id": 2, "method": "tools/call", "params": {"name": "list_devices"}})
        assert [json.loads(server.stdout.readline())["id"] for _ in range(2)] == [1, 2]
        rest, errors = server.communicate()
    assert rest == b"" and b"noise" in errors and b"more" in errors


@posix_only
def test_the_server_exits_when_its_launcher_dies_although_its_input_stays_open(environ):
    launcher = ["sh", "-c", '"$0"; true', script("android-mcp")]
    with subprocess.Popen(launcher, env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        send(process, *HELLO)
        process.stdout.readline()
        assert len(psutil.Process(process.pid).children()) == 1
        process.kill()
        assert process.stdout.read() == b""
