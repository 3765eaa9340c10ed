"""The CLI and the server in a broken environment: an error with a code, and never a traceback."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from rig import script

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a shell sets these up")
HELLO = (
    '{"jsonrpc":"2.0","id":1,"method":"initialize","params":'
    '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}\n'
)
IN_A_DELETED_FOLDER = 'mkdir gone; cd gone; rmdir ../gone; "$0"'
needs_dev_full = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


@pytest.fixture
def shell(environ, workdir):
    def run(command, program="android-cli", stdin="", environ=environ):
        argv = ["sh", "-c", command, script(program)]
        done = subprocess.run(argv, cwd=workdir, env=environ, input=stdin, capture_output=True, text=True)
        assert "Traceback" not in done.stderr and "Exception ignored" not in done.stderr
        return done

    return run


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        (f"{IN_A_DELETED_FOLDER} list_devices", "HOST_FILE_FAILED", "working directory"),
        ("ANDROID_MCP_SECRET_PIN=$(printf 'caf\\351') \"$0\" list_devices", "INVALID_INPUT", "SECRET_PIN is not UTF-8"),
        ('"$0" list_devices --json-file - <&-', "INVALID_INPUT", "standard input"),
        pytest.param('"$0" describe >/dev/full', "HOST_FILE_FAILED", "No space left", marks=needs_dev_full),
    ],
)
def test_the_error_names_the_cause(shell, command, code, words):
    error = json.loads(shell(command).stderr)["error"]
    assert error["code"] == code and words in error["message"]


def test_a_closed_output_leaves_the_exit_status(shell):
    assert shell('"$0" --version >&-').returncode == 0
    assert shell('"$0" no_such_operation 2>&-').returncode == 2


def test_a_huge_timeout_is_as_good_as_none(shell, device_environ):
    assert shell('ANDROID_MCP_TIMEOUT_SECONDS=1e300 "$0" get_current_app', environ=device_environ).returncode == 0


def test_the_server_survives_a_deleted_folder_and_closed_streams(shell):
    done = shell(IN_A_DELETED_FOLDER, "android-mcp", HELLO)
    assert done.returncode == 0 and "working directory" in done.stderr
    assert shell('"$0" <&- >&-', "android-mcp").returncode == 0


@needs_dev_full
def test_the_server_exits_when_it_cannot_write(shell):
    assert "No space left" in shell('"$0" >/dev/full', "android-mcp", HELLO).stderr
