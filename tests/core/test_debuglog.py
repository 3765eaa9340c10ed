"""ANDROID_MCP_LOG_LEVEL=debug shows what was sent, and no secret."""

import json
import logging
import re
import subprocess
import sys

import pytest
from rig import NOTES, run_cli, script

DEBUG = {"ANDROID_MCP_LOG_LEVEL": "debug"}


def test_the_cli_logs_each_adb_command_with_its_time(device_environ, workdir):
    done = run_cli(device_environ | DEBUG, "get_current_app", cwd=workdir)
    assert json.loads(done.stdout)["ok"]
    line = rb"^\d\d:\d\d:\d\d\.\d{3} droidloop\.adb: \S+ shell .*dumpsys.* \(\d+ ms, status 0\)"
    assert re.search(line, done.stderr, re.MULTILINE)


def test_the_server_logs_them_too_but_not_the_hosts_requests(device_environ):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "input_text", "arguments": {"text": "hunter2"}}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([script("android-mcp")], env=device_environ | DEBUG, text=True, **pipes) as server:
        print(*(json.dumps({"jsonrpc": "2.0", **each}) for each in messages), sep="\n", file=server.stdin, flush=True)
        assert [json.loads(server.stdout.readline())["id"] for _ in range(2)] == [1, 2]
        log = server.communicate()[1]
    assert "droidloop.adb: host:devices-l" in log and "hunter2" not in log


def test_nothing_typed_as_a_secret_is_logged(ui, caplog):
    caplog.set_level(logging.DEBUG, "droidloop")
    ui.input_text(target="Password", text="z%q")
    ui.input_text(target="Password", text="it's s3cr3t")
    ui.input_text(target="Email", secret="PW")
    ui.text("open_deep_link", uri="notes://open?token=t0k3n&word=correct%20horse")
    assert "notes://open?token=[REDACTED]&word=[REDACTED]" in caplog.text
    assert not re.search("z%q|s3cr3t|t0k3n|horse", caplog.text)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_gradles_command_line_is_logged(offline, workdir, caplog):
    caplog.set_level(logging.DEBUG, "droidloop")
    (workdir / "settings.gradle").touch()
    (workdir / "gradlew").write_text("#!/bin/sh\nexit 0\n")
    (workdir / "gradlew").chmod(0o755)
    offline.text("run_gradle_task", task="help")
    assert re.search(r"gradlew .*help", caplog.text) and "ended with status 0" in caplog.text


def test_a_call_without_it_does_not_import_logging(device_environ, workdir):
    environ = device_environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = run_cli(environ, "launch_app", "--package", NOTES, cwd=workdir).stderr
    assert b"| droidloop.cli.main" in imports and not re.search(rb"\| +logging\s", imports)
