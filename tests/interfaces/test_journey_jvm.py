"""The inner loop on the example, a real app, through each interface: edit, resume, process death, a flow, a crash."""

import json
import re
from pathlib import Path

import mcp
import pytest
from anyio.from_thread import start_blocking_portal
from example import GROCERIES, SOURCES, borrowed_copy, edit
from jvm_device import sign_in_to_groceries
from rig import run_cli, script

from droidloop import AndroidError, AndroidService, Settings
from droidloop.project.gradle.jdk import installed_jdks, java_version

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def project(example, example_sources):
    with borrowed_copy(example_sources) as copy:
        yield copy


@pytest.fixture
def variables(jvm_environ):
    return jvm_environ | {"ANDROID_MCP_SECRET_PASSWORD": "correct horse", "ANDROID_MCP_FLOWS_ROOT": "flows"}


def crash_site(project):
    lines = (project / SOURCES / "data/Rules.kt").read_text(encoding="utf-8").splitlines()
    return next(f"Rules.kt:{number}" for number, line in enumerate(lines, 1) if "budget / bought" in line)


def walk(call, project, interface):
    """`call(name, arguments)` gives a reply's text, and whether it is an error."""

    def step(name, expected, /, *, fails=False, **arguments):
        text, failed = call(name, arguments)
        assert expected in text and failed == fails, f"{name}: {text}"
        return text

    step("start_emulator", "jvm-35", jvm=True, api=35)
    assert "not Android" in step("run_app", "Welcome", clean=True)
    step("input_text", "zoë@example.com", target="Email", text="zoë@example.com")
    step("input_text", "••••", target="Password", secret="PASSWORD")
    step("click_element", "0 of 20 bought", target="Sign in")
    step("click_element", "Aisle: none", target="Bread")
    step("save_flow", "tapOn", name=interface, expect=["Aisle: none"])

    screen = project / SOURCES / "screens/DetailScreen.kt"
    label = f"Pick an aisle with {interface}"
    edit(screen, re.search('"(Choose|Pick an) aisle.*?"', screen.read_text(encoding="utf-8"))[0], f'"{label}"')
    step("run_app", label, resume=True)

    step("press_key", "", key="home")
    step("stop_app", GROCERIES, mode="kill")
    assert "cold" in step("launch_app", label)

    step("run_maestro_flow", "passed", name=interface)
    step("press_key", "0 of 20 bought", key="back")
    step("click_element", "Split budget", target="More options")
    assert "budget / bought" in step("click_element", crash_site(project), fails=True, target="Split budget")


def test_in_python(variables, project):
    with AndroidService(Settings.from_env(variables, project)) as android:

        def call(name, arguments):
            try:
                return android.text(getattr(android, name)(**arguments)), False
            except AndroidError as error:
                return android.text(error), True

        walk(call, project, "Python")

        logs = Path(variables["ANDROID_MCP_ARTIFACTS_DIR"], "gradle")
        earlier = set(logs.iterdir())
        assert not android.run_app().installed
        [only_build] = set(logs.iterdir()) - earlier
        assert "Reusing configuration cache" in only_build.read_text(encoding="utf-8")


def test_through_the_cli(variables, project):
    def call(name, arguments):
        done = run_cli(variables, name, "--json", json.dumps(arguments), "--format", "text", cwd=project)
        return (done.stderr if done.returncode else done.stdout).decode(), done.returncode != 0

    walk(call, project, "CLI")


def test_over_mcp(variables, project):
    server = mcp.StdioServerParameters(command=script("android-mcp"), env=variables, cwd=project)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(server)) as client:

        def call(name, arguments):
            result = portal.call(client.call_tool, name, arguments)
            text = result.content[0].text
            job = re.search(r'get_job {"job_id": "(.+?)"', text)
            return call("get_job", {"job_id": job[1]}) if job else (text, result.is_error)

        walk(call, project, "MCP")


@pytest.mark.parametrize("api", [34, 36])
def test_other_api_levels(api, start_jvm, client, example):
    if api == 36 and max(java_version(jdk) or 0 for jdk in installed_jdks(Settings())) < 21:
        pytest.skip("API 36 needs JDK 21")
    with start_jvm(api=api) as environ:
        droid = client(environ, cwd=example)
        assert droid.get_device_info().api_level == str(api)
        droid.install_apk(variant="debug")
        droid.launch_app()
        sign_in_to_groceries(droid)
        droid.click_element(target="More options")
        assert crash_site(example) in droid.text("click_element", target="Split budget")


def test_api_demos_is_driven(api_demos):
    api_demos.click_element(target="App")
    api_demos.click_element(target="Alert Dialogs")
    assert "Command two" in api_demos.text("click_element", target="List dialog")
    assert "You selected: 1 , Command two" in api_demos.text("click_element", target="Command two")


def test_the_demo(project, jvm_home, tmp_path):
    """With no SDK, which the copy's local.properties would name."""
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/groceries").symlink_to(project)
    properties = (project / "local.properties").rename(project / "set-aside.properties")
    try:
        done = run_cli(jvm_home, "demo", "--jvm", cwd=tmp_path)
    finally:
        properties.rename(project / "local.properties")
    assert done.returncode == 0, done.stderr
    for expected in ("stand-in", "not Android", "0 of 21 bought", crash_site(project), "budget / bought"):
        assert expected in done.stdout.decode()
