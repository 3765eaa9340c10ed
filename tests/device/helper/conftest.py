"""The helper's Java, built and run with the tools that helper/build.py pins."""

import importlib.util
import json
import re
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
from rig import REPOSITORY

from droidloop.core.deadline import Deadline
from droidloop.device.ui.helper import files, process
from droidloop.device.ui.helper.protocol import MAX_LINE_BYTES, parse_address
from droidloop.formats.screen.parse import parse_dump
from droidloop.virtual.jvm.jars import DownloadError

SHELL_UID = 2000
PATIENCE_SECONDS = 120


@pytest.fixture(scope="session")
def toolchain(tool):
    """helper/build.py, with its tools downloaded."""
    tool("javac")
    spec = importlib.util.spec_from_file_location("helper_build", REPOSITORY / "helper" / "build.py")
    build = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(build)
    try:
        for group in ("compiler", "dexer", "android", "dex2jar", "api-level", "robolectric"):
            build.tools(group)
    except DownloadError as error:
        pytest.skip(f"the helper's tools cannot be downloaded: {error}")
    return build


@pytest.fixture(scope="session")
def shipped_classes(toolchain):
    """The dex in the package, turned back into classes, so that the bytes that ship are the ones that are tested."""
    return toolchain.dex_to_classes(files.DEX.read_bytes())


class Peer:
    """One connection to a helper, given as its functions to write bytes and to read a line."""

    def __init__(self, write, read_line):
        self.write = write
        self.read_line = read_line

    def receive(self):
        line = self.read_line()
        return json.loads(line) if line else None

    def send(self, method, **parameters):
        self.write(json.dumps({"method": method, **parameters}, ensure_ascii=False).encode() + b"\n")

    def ask(self, method, **parameters):
        self.send(method, **parameters)
        return self.receive()

    def screen(self):
        return parse_dump(self.ask("dump")["xml"])

    def tap(self, label, hold_ms=1):
        """Tap the node with that text or hint, and return the dump that follows."""
        [node] = [node for node in self.screen().nodes if label in (node.text, node.hint)]
        x, y = node.bounds.center
        assert self.ask("tap", x=x, y=y, hold_ms=hold_ms) == {"done": True}
        dumps = (self.ask("dump", quiet_ms=150, timeout_ms=1000) for _ in range(30))
        return next(dump for dump in dumps if dump["quiet"])


class JvmDevice(ExitStack):
    """A process of helper/test/rig/Device.java."""

    def __init__(self, command, directory):
        super().__init__()
        self.directory = directory
        with (directory / "logcat").open("wb") as logcat, (directory / "helper.log").open("wb") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=logcat, stderr=log)
        self.enter_context(self.process)
        self.callback(self.process.kill)

    @property
    def logcat(self):
        return (self.directory / "logcat").read_text(encoding="utf-8", errors="replace")

    @property
    def log(self):
        return (self.directory / "helper.log").read_text(encoding="utf-8", errors="replace")

    @property
    def address(self):
        return parse_address((self.directory / "address").read_text(encoding="utf-8"))

    def tell(self, line):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def control(self, line):
        done_before = self.logcat.count(f"did {line}")
        self.tell(line)
        self.wait_until(lambda: self.logcat.count(f"did {line}") > done_before)

    def start_helper(self):
        self.control("restart-app")
        self.tell(f"start-helper {self.directory}")
        self.wait_until((self.directory / "address").exists)

    def wait_until(self, condition):
        give_up = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > give_up:
                # Later tests share this process, and must not each wait as long.
                self.process.kill()
            assert self.process.poll() is None, self.logcat[-6000:] + self.log[-6000:]
            time.sleep(0.01)

    def connect(self, uid=SHELL_UID):
        """A connection whose greeting is still unread."""
        port = int(re.search(rf"socket {self.address.socket} is port (\d+)", self.logcat)[1])
        connection = self.enter_context(socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS))
        connection.sendall(uid.to_bytes(4))
        return Peer(connection.sendall, self.enter_context(connection.makefile("rb")).readline)

    def greeted(self):
        peer = self.connect()
        assert peer.receive()["token"] == self.address.token
        return peer


@pytest.fixture(scope="session")
def new_jvm_device(toolchain, shipped_classes, tmp_path_factory):
    classes = tmp_path_factory.mktemp("rig")
    [android] = toolchain.tools("android")
    libraries = [shipped_classes, toolchain.jar_classes(), *toolchain.tools("robolectric"), android]
    options = ["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-proc:none", "-nowarn", "-d", classes]
    sources = (REPOSITORY / "helper" / "test").rglob("*.java")
    subprocess.run(["javac", *options, "-cp", toolchain.class_path(libraries), *sources], check=True)
    opened = ["lang", "util", "io", "net", "security", "text"]

    def start(idle_ms=3_600_000):
        command = [
            "java",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dfile.encoding=UTF-8",
            *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in opened),
            "--add-opens=java.base/jdk.internal.access=ALL-UNNAMED",
            "-Drobolectric.offline=true",
            "-Drobolectric.areWindowsMarkedVisible=true",
            "-Drobolectric.usePreinstrumentedJars=false",
            f"-Drobolectric.dependency.dir={android.parent}",
            f"-Ddroidloop.idle_ms={idle_ms}",
            *("-cp", toolchain.class_path([classes, *libraries])),
            *("org.junit.runner.JUnitCore", "rig.Device"),
        ]
        return JvmDevice(command, tmp_path_factory.mktemp("device"))

    return start


@pytest.fixture(scope="session")
def running_jvm_device(new_jvm_device):
    with new_jvm_device() as device:
        device.start_helper()
        yield device


@pytest.fixture
def jvm(running_jvm_device):
    """The helper on a JVM, with the rig's app as it is just after launch."""
    for line in ("thaw", "fault NONE", "restart-app"):
        running_jvm_device.control(line)
    return running_jvm_device


@pytest.fixture
def open_device(phone):
    """`open_device(client)` is the phone as one call of that client sees it."""

    def open_for(client, seconds=30):
        return client.dispatcher.devices.open(phone.serial, Deadline(seconds))

    return open_for


@pytest.fixture
def virtual_peer(droid, open_device):
    """A greeted connection to the virtual device's helper."""
    device = open_device(droid)
    with process.find_or_start(device) as stream:
        stream.deadline = device.deadline
        yield Peer(stream.write, lambda: stream.read_line(MAX_LINE_BYTES))
