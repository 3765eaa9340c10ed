"""A bare client of the adb server, so that these tests owe nothing to the product's own."""

import json
import re
import socket
import struct
import time
from typing import NamedTuple
from xml.etree import ElementTree

import pytest

from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

DIRECTORY = "/data/local/tmp/droidloop"


class Result(NamedTuple):
    status: int | None
    stdout: bytes
    stderr: str

    @property
    def text(self):
        return self.stdout.decode()


class Bare:
    def __init__(self, server, phone):
        self.server, self.phone = server, phone
        self.serial = server.attach(phone)
        self.streams = []

    def open(self, service):
        with socket.create_connection(("127.0.0.1", self.server.port), 20) as connection:
            stream = connection.makefile("rwb")
        self.streams.append(stream)
        for request in (f"host:transport:{self.serial}".encode(), service.encode()):
            stream.write(b"%04x" % len(request) + request)
            stream.flush()
            if stream.read(4) != b"OKAY":
                raise ConnectionError(stream.read()[4:].decode())
        return stream

    def run(self, script):
        parts = {1: b"", 2: b"", 3: b""}
        with self.open(f"shell,v2,raw:{script}") as stream:
            while len(header := stream.read(5)) == 5:
                kind, length = struct.unpack("<BI", header)
                parts[kind] += stream.read(length)
        return Result(parts[3][0] if parts[3] else None, parts[1], parts[2].decode())

    def text(self, script):
        result = self.run(script)
        assert (result.status, result.stderr) == (0, "")
        return result.text

    def until(self, script, wanted):
        deadline = time.monotonic() + 20
        while wanted not in (text := self.run(script).text):
            assert time.monotonic() < deadline, text
            time.sleep(0.02)
        return text

    def launch(self, link=""):
        return self.text(f"am start -W -n com.example.notes/.MainActivity {link and f'-d {link!r}'}")

    def nodes(self):
        xml = self.text("uiautomator dump /sdcard/ui.xml >/dev/null; cat /sdcard/ui.xml")
        return [node.attrib for node in ElementTree.fromstring(xml).iter("node")]

    def texts(self):
        return [node["text"] for node in self.nodes() if node["text"]]

    def tap(self, *labels):
        for label in labels:
            node = next(node for node in self.nodes() if label in (node["text"], node["content-desc"]))
            left, top, right, bottom = map(int, re.findall(r"\d+", node["bounds"]))
            self.text(f"input tap {(left + right) // 2} {(top + bottom) // 2}")

    def sign_in(self):
        self.launch()
        self.tap("Password")
        self.text("input text correct%shorse; input keyevent ENTER")

    def start_helper(self):
        self.text(
            f"mkdir -p {DIRECTORY}; cd {DIRECTORY}; touch dex jar; rm -f address; trap '' HUP; CLASSPATH=dex:jar "
            f"nohup app_process / droidloop.Helper {DIRECTORY} 7 </dev/null >helper.log 2>&1 &"
        )
        return self.until(f"cd {DIRECTORY}; cat address helper.log", "\n").split()

    def helper(self):
        """A function that sends one request to a new helper, and returns its answer or None."""
        name, pid, version, token = self.start_helper()
        stream = self.open(f"localabstract:{name}")
        assert json.loads(stream.readline()) == {"version": version, "pid": int(pid), "token": token}

        def ask(method, **parameters):
            stream.write(json.dumps({"method": method, **parameters}).encode() + b"\n")
            stream.flush()
            return json.loads(stream.readline() or "null")

        return ask


@pytest.fixture(scope="session")
def stand_in():
    with PrivateAdbServer() as server:
        yield server


@pytest.fixture
def connect(stand_in):
    """`connect(api=26)` is a bare client of a new phone."""
    clients = []

    def start(server=stand_in, **options):
        clients.append(Bare(server, VirtualPhone(**options).__enter__()))
        return clients[-1]

    yield start
    for client in clients:
        for stream in client.streams:
            stream.close()
        client.server.detach(client.phone)
        client.phone.__exit__(None, None, None)


@pytest.fixture
def device(connect):
    return connect()
