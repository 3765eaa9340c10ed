"""A token that an app logs, and a password that was typed, come out of no operation and go into no file."""

import json
import subprocess
import sys

import pytest
from rig import NOTES

from droidloop.core.errors import AndroidError
from droidloop.dispatch.catalog import MODULES
from droidloop.dispatch.render import error_data, render
from droidloop.virtual.apps.notes_data import PLANTED_TOKEN

PASSWORD = 'tr0ub4dor "&" é'
SECRET = "s3cr3t-of-the-user"
# Whatever escapes the rest of a value, these parts stay as they are.
TELLTALES = (PLANTED_TOKEN, "tr0ub4dor", SECRET)
LEAKY_LINES = [
    f"Authorization: Bearer {PLANTED_TOKEN}",
    f"java.io.IOException: 401 for https://a.test/?api_key={PLANTED_TOKEN}",
    json.dumps({"access_token": PLANTED_TOKEN}),
]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")


def everything_said(droid, operation, arguments):
    progress = []
    try:
        outcome = droid.dispatcher.call(operation, arguments, progress=progress.append)
        data = outcome.to_data()
    except AndroidError as error:
        outcome, data = error, error_data(error)
    return "\n".join([render(outcome).text, json.dumps(data), repr(outcome), *progress])


def leaks(text):
    return [line[:300] for line in text.split("\n") if any(telltale in line for telltale in TELLTALES)]


def leaking_files(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if leaks(path.read_bytes().decode(errors="replace"))]


def fail_to_sign_in(droid):
    droid.launch_app(package=NOTES, observe=False)
    typed = everything_said(droid, "input_text", {"target": "Password", "text": PASSWORD})
    return typed + everything_said(droid, "press_key", {"key": "enter"})


def test_the_sweeps_cover_the_catalog(calls):
    assert set(calls) == set(MODULES)


def test_no_operation_lets_a_secret_out(trusted, phone, calls, project, tmp_path):
    droid = trusted(one_shot=True, SECRET_WORD=SECRET)
    said = {"signing in": fail_to_sign_in(droid)}
    assert "api.example.com/login?api_key=[REDACTED]" in said["signing in"]
    (project / ".maestro/failing").mkdir()
    (project / ".maestro/failing/a.yaml").write_text(f"appId: {NOTES}\n---\n- pressKey: Enter\n- tapOn: Nothing\n")
    failing = {
        "run_maestro_flow": [{"name": "failing", "element_timeout": 0.1}],
        "click_element": [{"target": "Nothing"}],
        "wait_for_element": [{"target": "Nothing", "timeout": 0.1}],
        "batch": [{"actions": [{"name": "get_logcat"}, {"name": "click_element", "input": {"target": "Nothing"}}]}],
        "run_shell": [{"command": ["logcat", "-d", "-v", form]} for form in ("brief", "raw", "long")],
    }
    for operation, argument_sets in calls.items():
        for number, arguments in enumerate(failing.get(operation, []) + argument_sets):
            # An action reports only what is new.
            for line in (*LEAKY_LINES, f"tried {PASSWORD} and {SECRET}"):
                phone.log("E", "Notes", line, package=NOTES if phone.pid(NOTES) else None)
            said[f"{operation} {number}"] = everything_said(droid, operation, arguments)

    assert {call: leaks(text) for call, text in said.items() if leaks(text)} == {}
    for call in ("get_logcat 0", "get_app_errors 0", "get_network_calls 0", "run_shell 0", "batch 0", "tap 0"):
        assert "[REDACTED]" in said[call], call
    assert "[REDACTED]" in next(project.glob(".droidloop/flows/*report.xml")).read_text("utf-8")
    assert "PASSWORD" in next(tmp_path.glob("state/**/journal.jsonl")).read_text("utf-8")
    assert leaking_files(project, tmp_path / "state") == []


@posix_only
def test_what_a_build_prints_and_its_tests_report_is_redacted(trusted, project):
    report = project / "app/build/test-results/test/TEST-a.B.xml"
    report.parent.mkdir(parents=True)
    failure = f'<failure message="{LEAKY_LINES[1]}">{LEAKY_LINES[1]}\n\tat a.B.c(B.kt:1)</failure>'
    report.write_text(f'<testsuite name="a.B"><testcase classname="a.B" name="c">{failure}</testcase></testsuite>')
    printed = "".join(f"echo '{line}'\n" for line in ("> Task :app:test", *LEAKY_LINES, f"storePassword: {PASSWORD}"))
    (project / "gradlew").write_text(f"#!/bin/sh\n{printed}exit 1\n")
    # The second tail starts within the token, after the name that gives it away.
    for tail_bytes in (4096, len(PLANTED_TOKEN) + 4 + len(f"storePassword: {PASSWORD}".encode())):
        said = everything_said(trusted(), "run_gradle_task", {"task": "test", "tail_bytes": tail_bytes})
        assert "401 for https://a.test/?api_key=[REDACTED]" in said
        assert leaks(said) == []


@posix_only
def test_what_maestro_prints_is_redacted(trusted, project):
    maestro = project / "maestro"
    maestro.write_text("#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in LEAKY_LINES))
    maestro.chmod(0o755)
    said = everything_said(trusted(MAESTRO_PATH=maestro), "run_maestro_flow", {"name": "é a", "engine": "maestro"})
    assert "Authorization: [REDACTED]" in said
    assert leaks(said) == []


def test_a_failed_tests_evidence_holds_no_secret(trusted, device_environ, project):
    fail_to_sign_in(trusted())
    (project / "pytest.ini").write_text("[pytest]\n")
    (project / "test_it.py").write_text(
        "def test(android):\n    android.press_key(key='enter')\n    android.click_element(target='Nothing')\n"
    )
    argv = [sys.executable, "-m", "pytest", "-p", "droidloop.pytest_plugin.hooks", "--junitxml=report.xml", "-l"]
    environ = {name: value for name, value in device_environ.items() if not name.startswith("PYTEST_")}
    environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUTF8": "1", "ANDROID_MCP_SECRET_WORD": SECRET}
    output = subprocess.run(argv, cwd=project, env=environ, capture_output=True, encoding="utf-8").stdout
    assert "Authorization: [REDACTED]" in output
    assert leaks(output) == leaking_files(project) == []


@posix_only
def test_no_child_process_inherits_a_secret(client, environ, device_environ, project, tmp_path):
    seen = tmp_path / "seen"
    seen.mkdir()
    for name in ("gradlew", "adb", "maestro", "emulator/emulator"):
        program = project / name
        program.parent.mkdir(exist_ok=True)
        program.write_text(f'#!/bin/sh\nexport -p > "{seen}/{program.name}$1"\necho Pixel\n')
        program.chmod(0o755)
    settings = {"SECRET_WORD": SECRET, "ADB_PATH": project / "adb", "MAESTRO_PATH": project / "maestro"}
    droid = client(device_environ, **settings)
    droid.text("doctor")
    droid.text("run_gradle_task", task="help")
    droid.text("run_maestro_flow", name="é a", engine="maestro")
    droid.text("start_emulator", avd="Pixel", timeout=1)
    client(environ, **settings).text("list_devices")
    started = {"adbversion", "adb-L", "gradlew--console=plain", "maestro--device", "emulator-list-avds", "emulator-avd"}
    assert {path.name for path in seen.iterdir()} >= started
    assert leaking_files(seen) == []
