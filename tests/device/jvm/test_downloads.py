"""The jars' download, from a repository of the test's own."""

import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from droidloop.virtual.jvm import jars

JAR = b"a jar " * 500_000
PINS = {"org.example:core:1.0": sha256(JAR).hexdigest()}


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        name, _, path = self.path[1:].partition("/")
        self.server.requests.append(path)
        body = {"tampered": JAR[:-1] + b"!", "empty": None}.get(name, self.server.files.get(path))
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:1000] if name == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.requests, server.files = [], {"org/example/core/1.0/core-1.0.jar": JAR}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_a_file_comes_once_from_the_first_repository_that_has_it(server, tmp_path):
    progress = []
    options = {"repositories": [f"{server.url}/empty", f"{server.url}/good/"], "cache": tmp_path}
    [path] = jars.download(PINS, progress=lambda *step: progress.append(step), **options)
    assert path.read_bytes() == JAR
    assert progress[-1] == ("core-1.0.jar", len(JAR), len(JAR))
    assert jars.download(PINS, **options) == [path]
    assert len(server.requests) == 2


def test_an_aar_gives_its_classes(server, tmp_path):
    with zipfile.ZipFile(aar := io.BytesIO(), "w") as archive:
        archive.writestr("classes.jar", b"classes")
    server.files["a/b/1/b-1.aar"] = aar.getvalue()
    pins = {"a:b:1:aar": sha256(aar.getvalue()).hexdigest()}
    [path] = jars.download(pins, repositories=[f"{server.url}/good"], cache=tmp_path)
    assert (path.name, path.read_bytes()) == ("b-1.jar", b"classes")


def test_several_downloads_at_once_leave_one_whole_file(server, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: jars.download(PINS, repositories=[f"{server.url}/good"], cache=tmp_path), range(6)))
    assert [path.read_bytes() for path in files_in(tmp_path)] == [JAR]


@pytest.mark.parametrize(
    ("repository", "cause"),
    [
        ("{url}/cut", "was cut after 1,000 bytes"),
        ("{url}/tampered", "not the pinned"),
        ("{url}/empty", "Not Found"),
        ("no scheme", "unknown url type"),
    ],
)
def test_a_failed_download_is_a_coded_error_and_keeps_nothing(
    repository, cause, server, client, environ, tool, tmp_path, monkeypatch
):
    tool("java")
    monkeypatch.setattr(jars, "default_cache", lambda: tmp_path / "cache")
    monkeypatch.setattr(jars, "pins", lambda table: PINS)
    droid = client(environ, MAVEN_REPOSITORY=repository.format(url=server.url))
    error = droid.fails("DOWNLOAD_FAILED", "start_emulator", jvm=True)
    assert cause in error.message and "ANDROID_MCP_MAVEN_REPOSITORY" in error.next_step
    assert not files_in(tmp_path / "cache")
