"""Every operation's name and module. A call imports only the module that it needs."""

from __future__ import annotations

from importlib import import_module

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.result import Result, quoted
from droidloop.runtime.operation import Operation

# Group, then operation, then module: `click_element` is the class ClickElement in operations/input/touch.py.
GROUPS = {
    "device": {
        "list_devices": "info",
        "get_device_info": "info",
        "get_current_app": "info",
        "wake_device": "wake",
        "wake_and_unlock": "wake",
        "set_orientation": "display",
        "set_input_visualization": "display",
        "doctor": "doctor",
        "connect_device": "connect",
        "release_device": "release",
        "start_emulator": "emulator",
        "configure_device": "configure",
    },
    "screen": {
        "inspect_screen": "inspect",
        "get_ui_hierarchy": "hierarchy",
        "take_screenshot": "screenshot",
        "record_screen": "record",
        "audit_screen": "audit",
    },
    "input": {
        "tap": "touch",
        "click_element": "touch",
        "long_press": "touch",
        "input_text": "text",
        "swipe": "touch",
        "drag": "touch",
        "scroll": "scroll",
        "press_key": "key",
    },
    "wait": {
        "wait_for_element": "element",
        "wait_for_app": "app",
        "wait_for_idle": "idle",
    },
    "app": {
        "list_packages": "packages",
        "get_app_info": "packages",
        "launch_app": "launch",
        "stop_app": "stop",
        "open_deep_link": "launch",
        "send_intent": "intent",
        "get_notifications": "notifications",
        "read_app_data": "data",
        "install_apk": "install",
        "uninstall_app": "remove",
        "clear_app_data": "remove",
        "set_permissions": "permissions",
    },
    "log": {
        "get_logcat": "logcat",
        "get_app_errors": "errors",
        "get_network_calls": "network",
        "resize_logcat_buffer": "logcat",
    },
    "file": {
        "pull_file": "transfer",
        "push_file": "transfer",
        "run_shell": "shell",
    },
    "project": {
        "get_project_structure": "structure",
        "list_compose_previews": "previews",
        "get_compose_previews_tree": "previews",
        "get_compose_preview_source": "previews",
        "describe_compose_codebase": "codebase",
        "find_source": "source",
    },
    "build": {
        "run_gradle_task": "gradle",
        "run_instrumented_tests": "instrumented",
        "run_app": "app",
        "render_preview": "preview",
    },
    "flow": {
        "batch": "batch",
        "run_maestro_flow": "run",
        "list_maestro_flows": "files",
        "validate_maestro_flow": "files",
        "save_flow": "save",
    },
    "check": {
        "check_screen": "screen",
        "explore_app": "explore",
    },
    "debug": {
        "mock_http": "mock",
        "watch_code": "watch",
    },
    "diagnose": {
        "pull_room_database": "database",
        "pull_anr_traces": "anr",
        "deobfuscate_stacktrace": "retrace",
        "dumpsys_meminfo": "dumpsys",
        "dumpsys_gfxinfo": "dumpsys",
        "measure_cold_start": "cold_start",
    },
}
MODULES = {
    name: f"droidloop.operations.{group}.{module}"
    for group, operations in GROUPS.items()
    for name, module in operations.items()
}

# devilge's names for jobs that have one operation here. They are hints in an error, not aliases.
_DEVILGE_NAMES = {
    "dump_ui": "inspect_screen",
    "input_tap": "tap",
    "tap_text": "click_element",
    "tap_resource_id": "click_element",
    "set_text": "input_text",
    "input_swipe": "swipe",
    "input_key": "press_key",
    "wait_for_text": "wait_for_element",
    "wait_for_resource_id": "wait_for_element",
    "inspect_packages": "list_packages",
    "force_stop_app": "stop_app",
}


def operation_type(name: str) -> type[Operation[Result]]:
    if name not in MODULES:
        bare = name.removeprefix("devilge_")
        ours = _DEVILGE_NAMES.get(bare, bare)
        hint = f"Use {ours}." if ours in MODULES else did_you_mean(name, MODULES)
        message = f"There is no operation {quoted(name, 80)}."
        raise AndroidError(Code.INVALID_INPUT, message, hint or "`android-cli --help` lists them.")
    found: type[Operation[Result]] = getattr(import_module(MODULES[name]), name.title().replace("_", ""))
    return found
