"""A small, typical call of every operation."""

from dataclasses import dataclass, field

from benchmarks.clients import Arguments
from benchmarks.device.phones import NOTES
from benchmarks.inputs.project import PREVIEW, PREVIEW_FILE

OTHER_APP = "com.example.other"
REMOTE_FILE = "/sdcard/Download/report.bin"
# These run an app's own code, which the virtual device cannot. real_operations.py has them.
NEED_A_REAL_APP = ("render_preview", "mock_http", "watch_code", "check_screen", "explore_app")


@dataclass(frozen=True)
class Case:
    """It starts on the notes app's list. `before` are calls that arrange more, and are not timed."""

    arguments: Arguments = field(default_factory=dict)
    shows: str = ""
    before: list[tuple[str, Arguments]] = field(default_factory=list)
    signed_in: bool = True


def cases(serial: str, trace: str) -> dict[str, Case]:
    app, other, other_apk = {"package": NOTES}, {"package": OTHER_APP}, {"local_path": "other.apk"}
    stroke = {"from_x": 540, "from_y": 1800, "to_x": 540, "to_y": 900}
    read = ("inspect_screen", {})

    def tap(label: str) -> tuple[str, Arguments]:
        return "click_element", {"target": label}

    return {
        "list_devices": Case(shows=serial),
        "get_device_info": Case(shows="Virtual Phone"),
        "get_current_app": Case(shows=NOTES),
        "wake_device": Case(),
        "wake_and_unlock": Case(),
        "set_orientation": Case(
            {"orientation": "landscape"}, before=[("set_orientation", {"orientation": "portrait"})]
        ),
        "set_input_visualization": Case({"enabled": True}),
        "configure_device": Case({"dark_mode": True}, before=[("configure_device", {"restore": True})]),
        "doctor": Case(),
        "connect_device": Case({"address": serial}, serial),
        "release_device": Case(before=[read]),
        "start_emulator": Case({"list_only": True}, "Pixel_9"),
        "inspect_screen": Case(shows="Note 1"),
        "get_ui_hierarchy": Case(shows="Note 1"),
        "take_screenshot": Case(),
        "record_screen": Case({"duration": 1}, ".mp4"),
        "audit_screen": Case(shows="sort"),
        "tap": Case({"x": 540, "y": 460}, "Edit note"),
        "click_element": Case({"target": "Note 2"}, "Edit note"),
        "long_press": Case({"target": "Note 2"}, "Delete note?"),
        "input_text": Case({"target": "Email", "text": "reader@example.com"}, "reader@", signed_in=False),
        "swipe": Case(stroke, "Note 13"),
        "drag": Case(stroke, "Note 13"),
        "scroll": Case({"direction": "up"}, "Note 14"),
        "press_key": Case({"key": "back"}, "Notes", before=[tap("More")]),
        "wait_for_element": Case({"target": "Note 2"}),
        "wait_for_app": Case(app, NOTES),
        "wait_for_idle": Case(),
        "list_packages": Case(shows=NOTES),
        "get_app_info": Case(app, NOTES),
        "launch_app": Case(app, "Note 1", [("stop_app", app)]),
        "stop_app": Case(app, NOTES),
        "open_deep_link": Case({"uri": "notes://note?id=3"}, "Text of note 3"),
        "send_intent": Case(app | {"action": "VIEW", "data": "notes://note?id=3"}, "Text of note 3"),
        "get_notifications": Case(app, "0 notifications"),
        "read_app_data": Case(app, "notes.db"),
        "install_apk": Case(other_apk, OTHER_APP),
        "uninstall_app": Case(other, OTHER_APP, [("install_apk", other_apk)]),
        "clear_app_data": Case(other, OTHER_APP, [("install_apk", other_apk)]),
        "set_permissions": Case(app | {"grant": ["android.permission.CAMERA"]}, "CAMERA"),
        "get_logcat": Case(app, "Started"),
        "get_app_errors": Case(app, "quota exceeded", [tap("More"), tap("Log error")]),
        "get_network_calls": Case(app, "/login", [tap("Sign in")], signed_in=False),
        "resize_logcat_buffer": Case({"size_mb": 4}),
        "pull_file": Case({"remote_path": REMOTE_FILE}, "report"),
        "push_file": Case({"local_path": "other.apk", "remote_path": "/sdcard/Download/other.apk"}, "other.apk"),
        "run_shell": Case({"command": ["getprop", "ro.product.model"]}, "Virtual Phone"),
        "get_project_structure": Case(shows=":app"),
        "list_compose_previews": Case(shows=PREVIEW),
        "get_compose_previews_tree": Case(shows=PREVIEW),
        "get_compose_preview_source": Case({"file_path": PREVIEW_FILE, "function_name": PREVIEW}, "AppTheme"),
        "describe_compose_codebase": Case(),
        "find_source": Case({"target": "Sign in"}, "Login.kt", signed_in=False),
        "batch": Case({"actions": [{"name": name, "input": input} for name, input in (tap("More"), read)]}, "Camera"),
        "run_maestro_flow": Case({"name": "tour"}),
        "list_maestro_flows": Case(shows="tour"),
        "validate_maestro_flow": Case({"name": "tour"}),
        "save_flow": Case({"name": "saved", "overwrite": True}, "tapOn", [("launch_app", app), tap("More")]),
        "pull_room_database": Case(app | {"query": "select * from notes limit 5"}, "Note 5"),
        "pull_anr_traces": Case(app, "main"),
        "deobfuscate_stacktrace": Case({"stacktrace": trace, "mapping": "mapping.txt"}, NOTES),
        "dumpsys_meminfo": Case(app),
        "dumpsys_gfxinfo": Case(app),
        "measure_cold_start": Case(app),
        # These come last, since they replace the factory's copy of the app.
        "run_gradle_task": Case({"task": ":app:assembleDebug"}),
        "run_app": Case(shows="Note 1"),
        "run_instrumented_tests": Case(),
    }
