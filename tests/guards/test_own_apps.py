"""Every way to an install, a wipe or a grant stops at an app that is not the user's own."""

import pytest
from rig import NOTES

from droidloop.virtual.system.packages import Package

FLOWS = {
    "wipe": "clearState",
    "clean": "launchApp: {clearState: true}",
    "grant": "launchApp: {permissions: {camera: allow}}",
    "nested": "runFlow: {when: {notVisible: Nothing}, file: wipe.yaml}",
    "media": "addMedia: [a.png]",
    "script": "evalScript: ${http.get(URL)}",
}
HOME = {"name": "press_key", "input": {"key": "home"}}


@pytest.fixture
def droid(client, device_environ, project, phone):
    """The project has built the notes app, and the phone has the store's copy."""
    phone.install(Package(NOTES, debuggable=False, launchers=[".MainActivity"]))
    (project / ".maestro/a.png").touch()
    for name, command in FLOWS.items():
        (project / f".maestro/{name}.yaml").write_text(f"appId: {NOTES}\n---\n- pressKey: Home\n- {command}\n")
    yield client(device_environ)
    assert not phone.inputs
    assert not [argv for argv in phone.commands if {"clear", "grant", "install-create", "instrument"} & set(argv)]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("run_app", {}),
        ("run_app", {"resume": True}),
        ("run_instrumented_tests", {}),
        ("explore_app", {}),
        *(("run_maestro_flow", {"name": name}) for name in (*FLOWS, ".")),
        *(("batch", {"actions": [HOME, {"name": "run_maestro_flow", "input": {"name": name}}]}) for name in FLOWS),
        ("batch", {"actions": [HOME, {"name": "set_permissions", "input": {"package": NOTES, "grant": ["camera"]}}]}),
        ("batch", {"actions": [HOME, {"name": "run_gradle_task", "input": {"task": "installDebug"}}]}),
    ],
    ids=str,
)
def test_it_is_refused_before_anything_happens(droid, operation, arguments):
    droid.fails("PERMISSION_DENIED", operation, **arguments)


def test_a_replay_wipes_nothing(trusted, phone):
    droid = trusted()
    droid.launch_app(package=NOTES, clean=True, observe=False)
    droid.launch_app(package="com.android.settings", clean=True, observe=False)
    before = len(phone.commands)
    assert "outside the app" in droid.fails("FLOW_FAILED", "run_app", resume=True).result.resumed.reason
    assert not [argv for argv in phone.commands[before:] if "clear" in argv]
