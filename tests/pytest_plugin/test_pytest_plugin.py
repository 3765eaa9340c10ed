import subprocess
import sys
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest
from rig import NOTES

from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

RECORDING_TEST = """
import os, pathlib, time, pytest

@pytest.mark.parametrize("number", range(12))
def test_on_a_device(android, number):
    start = time.time()
    serial = android.launch_app(package="com.example.notes", stop_before_start=True).serial
    pathlib.Path(f"{number}.txt").write_text(f"{serial} {os.environ['PYTEST_XDIST_WORKER']} {start} {time.time()}")
"""


@pytest.fixture
def run_pytest(workdir):
    (workdir / "pytest.ini").write_text("[pytest]\n")

    def run(environ, *arguments):
        argv = [sys.executable, "-m", "pytest", "-p", "droidloop.pytest_plugin.hooks", "-p", "xdist", *arguments]
        environ = {name: value for name, value in environ.items() if not name.startswith("PYTEST_")}
        environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUTF8": "1"}
        return subprocess.run(argv, cwd=workdir, env=environ, capture_output=True, encoding="utf-8").stdout

    return run


def test_it_imports_and_collects_nothing_where_it_is_not_used(run_pytest, environ, workdir, flow):
    flow("- back")
    (workdir / "test_plain.py").write_text(
        "import sys\ndef test():\n    assert not {'msgspec', 'droidloop.core.settings'} & set(sys.modules)"
    )
    assert " 1 passed in " in run_pytest(environ)
    assert not (workdir.parent / "state").exists()


def test_flows_are_tests_and_a_failure_carries_evidence(run_pytest, device_environ, workdir, flow):
    flow("- launchApp\n- assertVisible: ${TITLE}", "good")
    flow("- launchApp\n- assertTrue: false", "bad", header="tags: [smoke]\n")
    flow("- tapOnn: x", "broken")
    flow("- back", "shared/part")
    (workdir / "conftest.py").write_text(
        "import pytest\n@pytest.fixture\ndef android_flow_params():\n    return {'TITLE': 'Welcome.*'}"
    )
    output = run_pytest(device_environ, "--android-flows", "--junitxml=report.xml")
    assert "2 failed, 1 passed" in output
    for expected in ("bad.yaml:5", "Did you mean tapOn?", "Android screen (", "Welcome to Notes", "Android log ("):
        assert expected in output
    assert "android_screenshot" in (workdir / "report.xml").read_text("utf-8")
    assert "1/3 tests collected" in run_pytest(device_environ, "--android-flows", "-k", "smoke", "--collect-only")


def test_it_does_not_guess_between_devices(run_pytest, environ, adb_server, attach, workdir):
    attach(), attach()
    (workdir / "test_one.py").write_text("def test(android): pass")
    assert "DEVICE_AMBIGUOUS" in run_pytest(environ | adb_server.env)


@pytest.fixture
def share(run_pytest, environ, adb_binary, workdir):
    """`share(workers, phones, other_phones)` runs a suite on two servers; gives each test's serial, worker and span."""
    (workdir / "test_farm.py").write_text(RECORDING_TEST)

    def run(workers, *phones_by_server):
        with ExitStack() as stack:
            options = ["-n", str(workers)]
            for phones in phones_by_server:
                server = stack.enter_context(PrivateAdbServer(adb_binary))
                options.append(f"--android-server=127.0.0.1:{server.port}")
                for phone in phones:
                    server.attach(phone)
            output = run_pytest(environ, *options)
        assert "12 passed" in output, output
        uses = (path.read_text().split() for path in workdir.glob("*.txt"))
        return [(serial, worker, (float(start), float(end))) for serial, worker, start, end in uses]

    return run


def never_overlap(spans):
    return all(earlier[1] <= later[0] for earlier, later in pairwise(sorted(spans)))


def test_four_workers_each_get_one_of_four_devices_on_two_servers(share):
    with VirtualPhone() as a, VirtualPhone() as b, VirtualPhone() as c, VirtualPhone() as d:
        uses = share(4, [a, b], [c, d])
    serials = {serial for serial, _, _ in uses}
    assert len(serials) == len({(serial, worker) for serial, worker, _ in uses}) == 4
    assert all(never_overlap(span for each, _, span in uses if each == serial) for serial in serials)


def test_workers_take_turns_when_there_are_too_few_devices(share):
    with VirtualPhone() as phone:
        uses = share(2, [phone], [])
    assert len({worker for _, worker, _ in uses}) == 2
    assert never_overlap(span for _, _, span in uses)


CRASHING_TESTS = """
import pytest
from droidloop import AndroidError

@pytest.fixture
def notes(android):
    android.launch_app(package="com.example.notes", clean=True)
    android.input_text(target="Password", text="correct horse")
    android.press_key(key="enter")
    return android

def test_expects_a_crash(notes):
    with pytest.raises(AndroidError, match="APP_CRASHED"):
        notes.click_element(target="Export")

def test_fails_for_another_reason(android):
    assert False

def test_does_not_look(notes):
    notes.click_element(target="Export", observe=False)
"""


def test_a_crash_that_no_call_reported_fails_the_test_and_stays_out_of_other_reports(
    run_pytest, device_environ, workdir
):
    (workdir / "test_crash.py").write_text(CRASHING_TESTS)
    output = run_pytest(device_environ | {"ANDROID_MCP_OWN_PACKAGES": NOTES})
    assert "2 failed, 1 passed" in output, output
    other_failure, crash = output.split("_ test_does_not_look _")
    assert "crashed or froze after" in crash and "Export.kt:42" in crash
    assert "Android log (" in other_failure and "Export.kt" not in other_failure


JVM_TESTS = """
import os, pathlib, pytest

@pytest.mark.parametrize("number", range(2))
def test_the_app_is_installed(android, number):
    launched = android.launch_app()
    assert "Welcome" in android.text(launched)
    pathlib.Path(f"{number}.txt").write_text(launched.serial)
"""


@pytest.mark.timeout(900)
def test_each_worker_gets_a_jvm_device_with_the_projects_app(run_pytest, jvm_home, example_copy, workdir):
    (workdir / "test_app.py").write_text(JVM_TESTS)
    output = run_pytest(jvm_home | {"ANDROID_MCP_PROJECT_ROOT": str(example_copy)}, "--android-jvm", "-n", "2")
    assert "2 passed" in output, output
    serials = {path.read_text() for path in workdir.glob("*.txt")}
    assert len(serials) == 2 and all(serial.startswith("jvm-") for serial in serials)
    assert not any(Path(jvm_home["ANDROID_MCP_STATE_DIR"], "jvm", serial).exists() for serial in serials)
