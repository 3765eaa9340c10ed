"""Odd names work everywhere, and no path or link leads out of the allowed roots."""

import shutil
import sys

import pytest
from rig import NOTES

from droidloop.dispatch.catalog import MODULES, operation_type

# The virtual device has no emulator to start, and nothing listens on the port.
CANNOT_SUCCEED = {
    "start_emulator": "EMULATOR_FAILED",
    "connect_device": "DEVICE_NOT_FOUND",
    "render_preview": "UNSUPPORTED",
    "watch_code": "DEBUGGER_FAILED",
}
PATH_PARAMETERS = ("file", "local_path", "splits", "mapping", "file_path", "module_filter", "project", "compare")
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="making a link takes a privilege")


@pytest.fixture
def outside(project, tmp_path):
    """A copy of the project, beside the allowed roots."""
    return shutil.copytree(project, tmp_path / "outside")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_spaces_accents_and_colons_in_paths_and_serials_work_in_every_operation(trusted, calls):
    droid = trusted()
    serial = droid.launch_app(package=NOTES, observe=False).serial
    assert serial == "é phone/1:5555"
    for operation, argument_sets in calls.items():
        named = {"serial": serial} if "serial" in operation_type(operation).__struct_fields__ else {}
        for arguments in argument_sets:
            if operation in CANNOT_SUCCEED:
                droid.fails(CANNOT_SUCCEED[operation], operation, **arguments)
            else:
                droid.call(operation, **named, **arguments)


@needs_links
def test_no_parameter_reads_outside_the_roots(trusted, calls, project, outside):
    (project / "link").symlink_to(outside)
    droid = trusted()
    droid.launch_app(package=NOTES, observe=False)
    accepted = []
    for operation in MODULES:
        for name in set(PATH_PARAMETERS) & set(operation_type(operation).__struct_fields__):
            arguments = next((each for each in calls[operation] if name in each), calls[operation][0])
            for folder in ("../outside", "link", str(outside)):
                path = (
                    folder if name in ("project", "module_filter") else f"{folder}/{arguments.get(name, 'é log.txt')}"
                )
                reply = droid.text(operation, **arguments | {name: [path] if name == "splits" else path})
                if not reply.startswith(("PERMISSION_DENIED", "INVALID_INPUT")):
                    accepted.append((operation, name, folder, reply[:100]))
    # These look at the project only for the rule about whose app it is, or for the sources of a crash.
    about_an_app = ("send_intent", "get_notifications", "read_app_data", "mock_http", "check_screen")
    unused = {
        (operation, "project") for operation in ("clear_app_data", "set_permissions", "get_app_errors", *about_an_app)
    }
    assert [each for each in accepted if each[:2] not in unused] == []


@needs_links
@pytest.mark.parametrize("name", [".droidloop", ".maestro"])
def test_a_link_in_a_cloned_project_leads_no_write_outside(trusted, calls, project, outside, name):
    (outside / name).mkdir(exist_ok=True)
    shutil.rmtree(project / name, ignore_errors=True)
    (project / name).symlink_to(outside / name)
    before = contents(outside)
    droid = trusted()
    droid.launch_app(package=NOTES, observe=False)
    refused = set()
    for operation, argument_sets in calls.items():
        quick = {"observe": False} if "observe" in operation_type(operation).__struct_fields__ else {}
        if any(droid.text(operation, **each | quick).startswith("PERMISSION_DENIED") for each in argument_sets):
            refused.add(operation)
    assert contents(outside) == before
    assert refused >= ({"save_flow"} if name == ".maestro" else {"take_screenshot", "pull_file", "run_gradle_task"})


@needs_links
def test_a_saved_flow_is_not_written_through_a_link(trusted, project, outside):
    (project / ".maestro/file.yaml").symlink_to(outside / "settings.gradle")
    (project / ".maestro/folder").symlink_to(outside)
    droid = trusted()
    droid.launch_app(package=NOTES, observe=False)
    for name in ("file", "folder/new"):
        droid.fails("PERMISSION_DENIED", "save_flow", name=name, overwrite=True)
