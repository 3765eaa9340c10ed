"""HTTP calls from the lines that OkHttp's and Ktor's own loggers write for calls to a loopback server."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

LOGGERS = Path(__file__).parent / "loggers"
QUICK_START = "-XX:TieredStopAtLevel=1"
TOKEN = "s3cr3t-Planted-0123456789"
# Long enough for several log entries, with tokens so dense that the cuts fall inside some.
LONG = json.dumps([{"n": number, "access_token": TOKEN * 3} for number in range(120)])
CLIENTS = [
    *(f"okhttp_{level}" for level in ("BASIC", "HEADERS", "BODY")),
    *(f"ktor_{level}" for level in ("INFO", "HEADERS", "BODY", "ALL")),
    *(f"ktor_as_okhttp_{level}" for level in ("INFO", "HEADERS", "ALL")),
]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    together = threading.Barrier(3, timeout=30)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(401, b'{"error":"wrong password"}')

    def do_GET(self):
        if self.path == "/dropped":
            self.close_connection = True
        elif self.path == "/chunked":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n7\r\none\ntwo\r\n0\r\n\r\n")
        elif self.path.startswith("/together/"):
            self.together.wait()
            self.answer(int(self.path[-3:]), f"answer to {self.path}".encode())
        else:
            bodies = {"/long": LONG.encode(), "/binary": b"\x89PNG\0\xff\xfe" * 9, "/colon": b"error: none"}
            self.answer(200, bodies[self.path])

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Set-Cookie", f"id={TOKEN}; Path=/")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def real_log(tool, tmp_path_factory):
    maven, javac, java = tool("mvn"), tool("javac"), tool("java")
    build = tmp_path_factory.mktemp("loggers")
    shutil.copy(LOGGERS / "pom.xml", build)
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    environ = os.environ | {"MAVEN_OPTS": f"{os.environ.get('MAVEN_OPTS', '')} {QUICK_START}"}
    subprocess.run([maven, "-q", "-B", goal, "-Dmdep.outputFile=classpath"], cwd=build, env=environ, check=True)
    classpath = os.pathsep.join((str(build), (build / "classpath").read_text()))
    subprocess.run(
        [javac, f"-J{QUICK_START}", "-nowarn", "-cp", classpath, "-d", build, *LOGGERS.rglob("*.java")], check=True
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [java, QUICK_START, "-cp", classpath, "Calls", f"http://127.0.0.1:{server.server_port}"]
        output = subprocess.run([*command, TOKEN], check=True, stdout=subprocess.PIPE).stdout
        server.shutdown()
    return output


@pytest.fixture
def reader(real_log, workdir, offline):
    (workdir / "real.log").write_bytes(real_log)
    return offline


def calls_of(reader, app):
    calls = reader.get_network_calls(file="real.log", package=f"app.{app}").calls
    by_name = {call.request.url.partition("?")[0].rpartition("/")[2]: call for call in calls}
    assert len(by_name) == len(calls)
    return by_name


@pytest.mark.parametrize("app", CLIENTS)
def test_every_level_gives_each_call_with_its_outcome(reader, app):
    calls = calls_of(reader, app)
    statuses = {name: call.response and call.response.status_code for name, call in calls.items()}
    assert statuses == {
        "login": 401,
        "long": 200,
        "binary": 200,
        "chunked": 200,
        "colon": 200,
        "dropped": None,
        "201": 201,
        "202": 202,
        "404": 404,
    }
    assert [call.request.method for call in calls.values()] == ["POST"] + ["GET"] * 8
    assert [name for name, call in calls.items() if call.error] == ["dropped"]
    assert calls["login"].request.url.endswith("/login?token=[REDACTED]&page=2")
    assert all(call.duration_ms is not None for call in calls.values())


@pytest.mark.parametrize("app", [app for app in CLIENTS if app.endswith(("HEADERS", "ALL", "okhttp_BODY"))])
def test_headers(reader, app):
    login = calls_of(reader, app)["login"]
    assert login.request.headers["Authorization"] == login.response.headers["Set-Cookie"] == "[REDACTED]"
    assert login.request.body_content_type.startswith("application/json")
    assert login.response.body_bytes == 26


@pytest.mark.parametrize("app", [app for app in CLIENTS if app.endswith(("BODY", "ALL"))])
def test_bodies(reader, app):
    calls = calls_of(reader, app)
    assert json.loads(calls["login"].request.body) == {"user": "ada", "password": "[REDACTED]"}
    assert calls["long"].response.body == LONG.replace(TOKEN * 3, "[REDACTED]")
    assert calls["chunked"].response.body == "one\ntwo"
    assert calls["colon"].response.body == "error: none"
    assert calls["binary"].response.body is None
    assert "binary" in calls["binary"].response.body_note
    assert [calls[status].response.body for status in ("201", "404")] == [
        "answer to /together/201",
        "answer to /together/404",
    ]


def test_no_piece_of_the_token_is_in_any_output(reader, real_log):
    assert TOKEN.encode() in real_log
    for operation, arguments in (
        ("get_logcat", {"max_lines": 5000}),
        ("get_network_calls", {"max_calls": 500}),
        ("get_app_errors", {"min_level": "V", "max_entries": 500}),
    ):
        output = json.dumps(reader.call(operation, file="real.log", **arguments).to_data())
        assert "[REDACTED]" in output
        assert not [piece for piece in (TOKEN[:6], TOKEN[7:14], TOKEN[-8:]) if piece in output], operation


def test_a_multipart_form_keeps_its_other_fields(reader):
    body = calls_of(reader, "okhttp_multipart")["login"].request.body
    assert "ada" in body
    assert "[REDACTED]" in body
