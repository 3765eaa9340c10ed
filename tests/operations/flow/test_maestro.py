"""The hand-over to Maestro. A script stands in for its launcher, and answers as its command line is documented to."""

import json
import sys

import pytest
from rig import NOTES

from droidloop.virtual.server import PrivateAdbServer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script with a #! line")

STAND_IN = """
import json, os, pathlib, sys
argv, env = sys.argv[1:], dict(os.environ)
pathlib.Path(__file__ + ".json").write_text(json.dumps([argv, env, pathlib.Path(argv[-1]).read_text()]))
typed = env.get("MAESTRO_PARAM_PIN", "")
print("Input text", typed)
if typed == "no report":
    sys.exit(1)
failure = f"<failure>Element not found: {typed}</failure>" if typed else ""
case = f'<testsuites><testsuite name="s"><testcase name="flow">{failure}</testcase></testsuite></testsuites>'
pathlib.Path(argv[argv.index("--output") + 1]).write_text(case)
sys.exit(bool(failure))
"""


@pytest.fixture
def maestro(tmp_path):
    path = tmp_path / "maestro"
    path.write_text(f"#!{sys.executable}{STAND_IN}")
    path.chmod(0o755)
    return path


@pytest.fixture
def scripting(client, device_environ, maestro):
    return client(device_environ, MAESTRO_PATH=maestro, ALLOW_FLOW_SCRIPTS=1, OWN_PACKAGES=NOTES)


def received(maestro):
    return json.loads(maestro.with_suffix(".json").read_text())


def test_maestro_gets_the_device_to_itself_without_analytics(scripting, flow, maestro, phone):
    scripting.inspect_screen()
    result = scripting.run_maestro_flow(name=flow("- launchApp\n- evalScript: ${1}"), engine="maestro")
    argv, env, _ = received(maestro)
    assert result.flows[0].engine == "maestro" and argv[:3] == ["--device", phone.serial, "test"]
    assert env["MAESTRO_CLI_NO_ANALYTICS"] and not phone.helper_pid and not phone.pid(NOTES)


def test_params_stay_off_the_command_line_and_out_of_the_reply(scripting, flow, maestro):
    arguments = {"name": flow("- inputText: ${PIN}"), "engine": "maestro", "params": {"PIN": "s3cr3t-value"}}
    error = scripting.fails("FLOW_FAILED", "run_maestro_flow", **arguments)
    argv, env, entry = received(maestro)
    assert "Element not found" in error.message and env["MAESTRO_PARAM_PIN"] == "s3cr3t-value"
    assert "s3cr3t" not in repr([argv, entry, error.details, error.message])
    scripting.fails("MAESTRO_ERROR", "run_maestro_flow", **arguments | {"params": {"PIN": "no report"}})


def test_without_maestro_the_error_names_the_command(client, device_environ, flow, tmp_path, phone):
    droid = client(device_environ, MAESTRO_PATH=tmp_path / "absent")
    name = flow("- launchApp\n- assertWithAI: It looks right")
    assert "flow.yaml:4: assertWithAI" in droid.fails("MAESTRO_NOT_INSTALLED", "run_maestro_flow", name=name).message
    assert "assertWithAI" in droid.fails("UNSUPPORTED", "run_maestro_flow", name=name, engine="native").message
    assert not phone.pid(NOTES)


@pytest.mark.parametrize(
    "command",
    [
        "launchApp: com.android.settings",
        "clearState: ${output.app}",
        "stopApp: a.b; echo",
        "openLink: 'a://b\"; echo \"'",
        "takeScreenshot: ../../x",
        "assertScreenshot: ../../x.png",
    ],
)
def test_maestro_is_held_to_the_same_rules(scripting, flow, maestro, command):
    scripting.fails("PERMISSION_DENIED", "run_maestro_flow", name=flow(f"- {command}"), engine="maestro")
    assert not maestro.with_suffix(".json").exists()


def test_a_parameter_is_no_way_to_run_a_script(client, device_environ, flow, maestro):
    droid = client(device_environ, MAESTRO_PATH=maestro)
    droid.fails("PERMISSION_DENIED", "run_maestro_flow", name=flow("- back"), engine="maestro", params={"A": "${f()}"})


def test_maestro_is_not_sent_to_another_emulator_of_the_same_name(client, environ, flow, maestro, phone):
    with PrivateAdbServer(None) as server:
        server.attach(phone, "emulator-5554")
        droid = client(environ | server.env, MAESTRO_PATH=maestro)
        error = droid.fails("UNSUPPORTED", "run_maestro_flow", name=flow("- back"), engine="maestro")
    assert "cannot reach emulator-5554" in error.message and not maestro.with_suffix(".json").exists()
