"""The large inputs, each of which can be made at any size, and the calls that work on them."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.clients import Arguments, Python
from benchmarks.device.phones import NOTES
from benchmarks.inputs import logs, project
from benchmarks.inputs.screen import BUTTON, write_screen
from benchmarks.lab import Lab
from benchmarks.report import MB


@dataclass(frozen=True)
class Work:
    operation: str
    arguments: Arguments = field(default_factory=dict)
    shows: str = ""
    ok: bool = True
    serials: tuple[str, ...] = ()
    """The call is made on all of these at once."""
    most_seconds: float | None = None
    most_memory: int | None = None


@dataclass(frozen=True)
class Load:
    name: str
    tenth: int
    full: int
    make: Callable[[Lab, Path, int], list[Work]]
    """Fills a directory with an input of that size."""


def ready_phone(lab: Lab, screen: Path | None = None) -> tuple[str]:
    """A phone on which the helper is already running."""
    serial = lab.phones.add(screen)
    if not screen:
        lab.phones.prepare_notes(serial, True, True)
    with closing(Python(lab.place(serial))) as client:
        client.call("take_screenshot", {"refs": True}).require()
    return (serial,)


def _screen(lab: Lab, root: Path, nodes: int) -> list[Work]:
    phone = ready_phone(lab, write_screen(root / "screen.xml", nodes))
    return [
        Work("inspect_screen", shows=BUTTON, serials=phone),
        Work("get_ui_hierarchy", serials=phone),
        Work("audit_screen", serials=phone),
        Work("take_screenshot", {"refs": True}, serials=phone),
        Work("click_element", {"target": BUTTON, "observe": False}, BUTTON, serials=phone),
        Work("wait_for_element", {"target": BUTTON}, serials=phone),
    ]


def _log(lab: Lab, root: Path, size: int) -> list[Work]:
    file = {"file": logs.write_log(root / "logcat.txt", size).name}
    return [
        Work("get_logcat", file, logs.LAST_CRASH, most_memory=200 * MB),
        Work("get_app_errors", file | {"package": NOTES}, logs.LAST_CRASH, most_memory=200 * MB),
        Work("get_network_calls", file, logs.LAST_URL, most_memory=200 * MB),
    ]


def _build_output(lab: Lab, root: Path, size: int) -> list[Work]:
    project.write_project(root, 20)
    project.replay_build(root, logs.write_build_output(root / "build.log", size, root), status=1)
    return [Work("run_gradle_task", {"task": ":app:assembleDebug"}, logs.BUILD_ERROR, ok=False, most_memory=200 * MB)]


def _project(lab: Lab, root: Path, files: int) -> list[Work]:
    project.write_project(root, files)
    phone = ready_phone(lab)
    lab.phones.prepare_notes(phone[0], False, True)
    return [
        Work("get_project_structure", shows=":app"),
        Work("list_compose_previews", shows=project.PREVIEW, most_seconds=1.5),
        Work("get_compose_previews_tree", shows=project.PREVIEW, most_seconds=1.5),
        Work("get_compose_preview_source", {"file_path": "Login.kt", "function_name": project.PREVIEW}, "AppTheme"),
        Work("describe_compose_codebase"),
        Work("find_source", {"target": "Sign in"}, "Login.kt", serials=phone),
    ]


def _mapping(lab: Lab, root: Path, size: int) -> list[Work]:
    trace, last_class = logs.write_mapping(root / "mapping.txt", size)
    return [Work("deobfuscate_stacktrace", {"stacktrace": trace, "mapping": "mapping.txt"}, last_class)]


def _apk(lab: Lab, root: Path, size: int) -> list[Work]:
    project.write_project(root, 20)
    project.write_build_outputs(root, project.write_apk(root / "notes.apk", size=size))
    phone = ready_phone(lab)
    return [
        Work("install_apk", {"local_path": "notes.apk"}, NOTES, serials=phone),
        Work("run_app", shows=NOTES, serials=phone),
    ]


def _flow(lab: Lab, root: Path, steps: int) -> list[Work]:
    project.write_flow(project.write_project(root, 20), "tour", steps)
    return [
        Work("list_maestro_flows", shows="tour"),
        Work("validate_maestro_flow", {"name": "tour"}),
        Work("run_maestro_flow", {"name": "tour"}, serials=ready_phone(lab)),
    ]


def _devices(lab: Lab, root: Path, count: int) -> list[Work]:
    serials = tuple(serial for _ in range(count) for serial in ready_phone(lab))
    return [
        Work("inspect_screen", shows="Note 1", serials=serials),
        Work("click_element", {"target": "Sync"}, "Sync", serials=serials),
    ]


LOADS = [
    Load("5,000-node screen", 500, 5000, _screen),
    Load("100 MB log", 10 * MB, 100 * MB, _log),
    Load("100 MB build output", 10 * MB, 100 * MB, _build_output),
    Load("4,000-file project", 400, 4000, _project),
    Load("100 MB mapping", 10 * MB, 100 * MB, _mapping),
    Load("200 MB APK", 20 * MB, 200 * MB, _apk),
    Load("500-step flow", 50, 500, _flow),
    Load("16 devices at once", 2, 16, _devices),
]
