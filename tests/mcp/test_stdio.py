"""The server as a process on standard input and output."""

import json
import subprocess
import sys

import psutil
import pytest
from rig import script

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs a parent that changes")
CLIENT = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
HELLO = [{"id": 1, "method": "initialize", "params": CLIENT}, {"method": "notifications/initialized"}]


def send(process, *messages):
    process.stdin.write(b"".join(json.dumps({"jsonrpc": "2.0", **each}).encode() + b"\n" for each in messages))
    process.stdin.flush()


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
