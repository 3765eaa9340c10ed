"""What droidloop keeps on the host is damaged, removed, or cannot be written."""

import errno
import io
import os
import re
import shutil
from pathlib import Path

import pytest
from rig import NOTES

from droidloop.core.errors import Code

DAMAGE = {
    "empty": lambda data: b"",
    "half written": lambda data: data[: len(data) // 2],
    "not text": lambda data: bytes(range(255, -1, -1)),
    "no fields": lambda data: b"{}",
    "deeply nested": lambda data: b'{"unknown":' + b"[" * 200_000,
}


@pytest.fixture
def state(environ):
    return Path(environ["ANDROID_MCP_STATE_DIR"])


@pytest.fixture
def cli(client, device_environ):
    """Each use is a new client that knows only what is on disk, as a CLI call does."""
    return lambda: client(device_environ, one_shot=True)


@pytest.fixture
def fill_disk(monkeypatch):
    """From then on a file under that directory can be created, but takes no bytes."""
    real_open = io.open

    class FullFile(io.FileIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    def fill(directory):
        def is_inside(file):
            if isinstance(file, int):
                return any(os.path.samestat(path.stat(), os.fstat(file)) for path in directory.rglob("*"))
            return Path(file).is_relative_to(directory)

        def open_file(file, mode="r", *arguments, **options):
            if "r" in mode or not is_inside(file):
                return real_open(file, mode, *arguments, **options)
            raw = FullFile(file, mode.replace("b", ""))
            return raw if "b" in mode else io.TextIOWrapper(raw, encoding="utf-8")

        monkeypatch.setattr(io, "open", open_file)

    return fill


def refs(droid):
    return {node.ref: node.resource_id for node in droid.inspect_screen().nodes if node.ref}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_state_is_dropped_and_no_ref_changes_its_meaning(cli, phone, state, damage):
    cli().launch_app(package=NOTES)
    cli().set_input_visualization(enabled=True)
    cli().record_screen(mode="start")
    given_out = refs(cli())
    files = [path for path in state.rglob("*") if path.is_file()]
    assert {"refs", "journal", "told", "log_cursor", "helper", "restore", "launched", "recorder"} <= {
        path.stem for path in files
    }
    for path in files:
        path.write_bytes(DAMAGE[damage](path.read_bytes()))

    cli().fails(Code.NOT_FOUND, "save_flow", name="lost")
    assert "Network & internet" in cli().text("launch_app", package="com.android.settings")
    assert not refs(cli()).keys() & given_out.keys()
    # Half of a process id is still a number, and must not get that process killed.
    assert re.match("NOT_FOUND|ADB_COMMAND_FAILED", cli().text("record_screen", mode="stop"))
    assert not [argv for argv in phone.commands if argv[:2] == ["kill", "-INT"]]
    assert "plain adb" not in cli().text("inspect_screen")
    cli().release_device()
    assert phone.helper_pid is None


def test_a_stray_copy_of_a_state_file_is_ignored(cli, state):
    given_out = refs(cli())
    (mark,) = state.rglob("refs-below-*")
    shutil.copy(mark, f"{mark} (copy)")
    mark.with_name("refs.json").unlink()
    assert not refs(cli()).keys() & given_out.keys()


def test_a_server_outlives_its_state_directory(droid, state):
    droid.inspect_screen()
    shutil.rmtree(state)
    assert "Welcome to Notes" in droid.text("launch_app", package=NOTES)
    assert droid.set_input_visualization(enabled=True)


@pytest.mark.parametrize("one_shot", [False, True], ids=["server", "cli"])
def test_a_full_state_disk_never_hides_that_an_action_happened(
    client, device_environ, phone, state, fill_disk, one_shot
):
    droid = client(device_environ, one_shot=one_shot)
    droid.launch_app(package=NOTES)
    fill_disk(state)
    reply = droid.text("click_element", target="Email")
    assert [each.kind for each in phone.inputs] == ["tap"]
    assert re.match("tapped|HOST_FILE_FAILED.*No space left.*may have been carried out", reply, re.DOTALL), reply
    assert not list(state.rglob(".*"))


def test_a_setting_is_not_changed_when_its_way_back_cannot_be_kept(droid, phone, state, fill_disk):
    droid.get_device_info()
    fill_disk(state)
    droid.fails(Code.HOST_FILE_FAILED, "set_input_visualization", enabled=True)
    assert not [argv for argv in phone.commands if argv[:2] == ["settings", "put"]]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("pull_file", {"remote_path": "/sdcard/data.bin"}),
        ("take_screenshot", {"save": True}),
        ("pull_room_database", {"package": NOTES}),
    ],
)
def test_a_full_artifacts_disk_is_named_and_leaves_no_file(
    client, device_environ, phone, tmp_path, fill_disk, operation, arguments
):
    artifacts = tmp_path / "artifacts"
    artifacts.mkdir()
    phone.write_file("/sdcard/data.bin", b"data")
    fill_disk(artifacts)
    error = client(device_environ, ARTIFACTS_DIR=artifacts).fails(Code.HOST_FILE_FAILED, operation, **arguments)
    assert "No space left" in error.message
    assert not [path for path in artifacts.rglob("*") if path.is_file()]


def test_a_full_disk_leaves_no_artifacts_directory_that_git_would_track(droid, workdir, fill_disk, monkeypatch):
    (workdir / "settings.gradle").touch()
    fill_disk(workdir)
    droid.fails(Code.HOST_FILE_FAILED, "take_screenshot", save=True)
    monkeypatch.undo()
    droid.take_screenshot(save=True)
    assert (workdir / ".droidloop/.gitignore").read_text() == "*\n"


def test_a_state_directory_that_cannot_be_made_is_named(droid, state):
    state.write_text("a file")
    assert str(state) in droid.fails(Code.HOST_FILE_FAILED, "inspect_screen").message
