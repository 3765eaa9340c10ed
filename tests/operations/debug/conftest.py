import os
import runpy
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from apks import build_apk
from jvm_device import as_if_built
from rig import REPOSITORY

from droidloop.virtual.jvm import jars

CALLER = "com.example.caller"
_KOTLIN = {
    "com.squareup.okio:okio-jvm:3.16.4": "2196b993cd34dbbd919e7e01f57a4781b58bee80f86106163e287c20343a96a7",
    "org.jetbrains.kotlin:kotlin-stdlib:2.2.21": "6558a3d233da56a20934b32159f9db5f86ed5816ef098f78a2c223dc6abb79dd",
}
_OKHTTP = {
    3: {
        "com.squareup.okhttp3:okhttp:3.12.13": "508234e024ef7e270ab1a6d5b356f5b98e786511239ca986d684fd1e2cf7bc82",
        "com.squareup.okio:okio:1.15.0": "693fa319a7e8843300602b204023b7674f106ebcb577f2dd5807212b66118bd2",
    },
    5: {"com.squareup.okhttp3:okhttp-jvm:5.3.2": "c771f48075b763f6c322055e21129a94b7de4c1faf3f8f58ace320b0c9517a30"}
    | _KOTLIN,
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'[{"title": "Real tea"}]\n' if self.path == "/offers" else b"real\n")
        if self.path == "/stream":
            self.server.closing.wait()

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """A loopback server that lists the `paths` that reached it. Its answer to /stream never ends."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as running:
        running.paths, running.closing, running.port = [], threading.Event(), running.server_address[1]
        threading.Thread(target=running.serve_forever, args=(0.05,)).start()
        yield running
        running.closing.set()
        running.shutdown()


@pytest.fixture
def caller(client, jvm_environ, server, tool, workdir):
    """`caller(5)` installs the small app in caller/ with that OkHttp. The client's `start()` launches it."""
    started = []

    def install(okhttp, cleartext=True):
        libraries, classes = jars.download(_OKHTTP[okhttp]), workdir / "classes"
        visible = os.pathsep.join(
            map(str, [*libraries, *runpy.run_path(str(REPOSITORY / "helper/build.py"))["tools"]("android")])
        )
        source = Path(__file__).parent / "caller/MainActivity.java"
        subprocess.run(
            [tool("javac"), "-g", "-proc:none", "-nowarn", "-cp", visible, "-d", classes, source], check=True
        )
        internet = ["android.permission.INTERNET"]
        apk = build_apk(workdir / "app.apk", CALLER, version_code=okhttp, permissions=internet, cleartext=cleartext)
        # As Gradle would have left it.
        _, artifact, version = next(iter(_OKHTTP[okhttp])).split(":")
        cached = workdir / "gradle/caches/modules-2/files-2.1/com.squareup.okhttp3" / artifact / version / "hash"
        cached.mkdir(parents=True)
        shutil.copy(libraries[0], cached / "okhttp.jar")
        environ = jvm_environ | {"GRADLE_USER_HOME": str(workdir / "gradle")}
        droid = client(environ, cwd=as_if_built(workdir, CALLER, apk.read_bytes(), [classes, *libraries]))
        droid.install_apk(variant="debug")
        extras = [{"name": "port", "value": str(server.port)}]
        droid.start = lambda **options: droid.launch_app(extras=extras, stop_before_start=True, **options)
        started.append(droid)
        return droid

    yield install
    for droid in started:
        droid.stop_app(observe=False)


@pytest.fixture(autouse=True)
def no_mocks_left(app_environ):
    """Mocks outlast a test, and would make later launches wait for a debugger."""
    yield
    state = Path(app_environ["ANDROID_MCP_STATE_DIR"])
    for file in [*state.glob("devices/*/mocks-*.json"), *state.glob("devices/*/okhttp-*")]:
        file.unlink()
