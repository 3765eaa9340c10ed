"""One real android-mcp process serves many calls, among them failures, cancellations and faults.

DROIDLOOP_SOAK_CALLS sets their number. Run with -n 0 -s to see the figures.
"""

import json
import os
import subprocess
import time
from itertools import count, cycle, islice
from typing import NamedTuple

import psutil
import pytest
from rig import NOTES, script

CALLS = int(os.environ.get("DROIDLOOP_SOAK_CALLS", "80"))
CALLS_BETWEEN_FAULTS = 40
MOST_GROWTH_MB = 5 if psutil.LINUX else 50
# Each with how its reply begins.
ROUND = [
    ("launch_app", {"package": NOTES, "stop_before_start": True, "observe": False}, "launched"),
    ("inspect_screen", {}, f"app {NOTES}"),
    ("input_text", {"target": "Email", "text": "a@example.com"}, "typed"),
    ("press_key", {"key": "hide_keyboard", "observe": False}, "hid the keyboard"),
    ("wait_for_element", {"target": "Sign in"}, "found"),
    ("click_element", {"target": "Sign in", "observe": False}, "tapped"),
    ("get_network_calls", {"package": NOTES, "max_calls": 5}, ""),
    ("click_element", {"target": "Missing"}, "ELEMENT_NOT_FOUND"),
    ("get_logcat", {"max_lines": 20}, ""),
    ("take_screenshot", {}, "screenshot"),
    ("tap", {"x": "left"}, "INVALID_INPUT"),
    ("list_devices", {}, ""),
    ("pull_file", {"remote_path": "/sdcard/missing"}, "REMOTE_FILE_INVALID"),
    ("get_current_app", {}, NOTES),
    ("batch", {"actions": [{"name": "tap", "input": {"x": 5, "y": 300, "observe": False}}]}, "1. tapped"),
    ("wait_for_element", {"target": "Missing", "timeout": 0}, "TIMEOUT"),
    ("get_app_info", {"package": NOTES}, NOTES),
    ("get_ui_hierarchy", {}, ""),
    ("get_device_info", {}, ""),
    ("stop_app", {"package": NOTES, "observe": False}, "stopped"),
]


class Usage(NamedTuple):
    rss_mb: float
    threads: int
    descriptors: int
    children: int


class Server:
    def __init__(self, process):
        self._process = process
        self._ids = count(1)
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def ask(self, method, **params):
        self.send(id=(number := next(self._ids)), method=method, params=params)
        return next(reply for reply in map(json.loads, self._process.stdout) if reply.get("id") == number)["result"]

    def abandon_a_wait(self, phone):
        wait = {"name": "wait_for_element", "arguments": {"target": "Never", "timeout": 1000}}
        before = len(phone.helper_requests)
        self.send(id=(number := next(self._ids)), method="tools/call", params=wait)
        while len(phone.helper_requests) == before:
            time.sleep(0.01)
        self.send(method="notifications/cancelled", params={"requestId": number})

    def usage(self):
        process = psutil.Process(self._process.pid)
        descriptors = process.num_handles() if psutil.WINDOWS else process.num_fds()
        rss_mb = round(process.memory_info().rss / 2**20, 1)
        return Usage(rss_mb, process.num_threads(), descriptors, len(process.children(recursive=True)))


@pytest.mark.timeout(300 + CALLS)
def test_a_server_does_not_grow(device_environ, phone, adb_server, workdir):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # glibc otherwise keeps a freed screenshot or two in each thread's arena, up to 40 MB that would hide a leak.
    environ = {"MALLOC_MMAP_THRESHOLD_": "131072"} | device_environ
    with subprocess.Popen([script("android-mcp")], env=environ, cwd=workdir, **pipes) as process:
        server = Server(process)
        faults = cycle([phone.kill_helper, phone.reboot, adb_server.restart, phone.reset])

        def serve(calls):
            for number, (name, arguments, start) in enumerate(islice(cycle(ROUND), calls), 1):
                if number % CALLS_BETWEEN_FAULTS == len(ROUND) + 1:
                    next(faults)()
                result = server.ask("tools/call", name=name, arguments=arguments)
                text = result["content"][0]["text"]
                assert text.startswith(start) and result["isError"] == start.isupper(), (number, name, text)
                if number % CALLS_BETWEEN_FAULTS == 2:
                    server.abandon_a_wait(phone)
                if number % 1000 == 0:
                    print(f"{number:,}: {server.usage()}", flush=True)
            return server.usage()

        # Imports and caches fill during the first calls.
        before = serve(CALLS_BETWEEN_FAULTS)
        after = serve(CALLS)
        print(f"\nbefore: {before}\nafter {CALLS:,} calls: {after}")
        # The SDK's pool of threads for stdin and stdout varies by one or two, and so do the helper's idle connections.
        assert after.threads <= before.threads + 2 and after.descriptors <= before.descriptors + 2
        assert after.children == before.children and after.rss_mb < before.rss_mb + MOST_GROWTH_MB
        process.stdin.close()
        assert process.wait() == 0
