"""Finding and reaching the adb server."""

import socket
import subprocess
import sys

import pytest
from rig import run_cli, sign_in

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell script")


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
