"""A project, a phone and one working call of every operation, for tests that hold the whole catalog to a rule."""

import json

import pytest
from apks import build_apk
from PIL import Image
from rig import NOTES, dump, node, row

from droidloop.virtual.controls import InstrumentedTest
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

_LOG = "01-02 03:04:05.678  5  5 E Notes: {}\n"
_FILES = {
    "settings.gradle": "include ':app'\n",
    "app/build.gradle": "plugins { id 'com.android.application' }",
    "app/src/main/res/values/strings.xml": '<resources><string name="email">Email</string></resources>',
    "app/src/main/java/é x/Card.kt": "@Preview\n@Composable\nfun Card() {}\n",
    "gradlew": "#!/bin/sh\necho BUILD SUCCESSFUL\n",
    "gradlew.bat": "@echo BUILD SUCCESSFUL",
    ".maestro/é a.yaml": f"appId: {NOTES}\n---\n- takeScreenshot: é b\n",
    "é mapping.txt": "a.Long -> a.b:\n",
    "é log.txt": _LOG.format("--> GET https://a.test/") + _LOG.format("<-- 200 https://a.test/ (1ms)"),
    "é screen.xml": dump(node(node(text="Email", clickable=True, bounds=row(1)))),
}
_SOON = {"timeout": 0.05}
_STROKE = {"from_x": 500, "from_y": 900, "to_x": 500, "to_y": 800, "duration": 0.01}
# In an order in which each can succeed, from the notes app's first screen.
_CALLS = {
    "get_logcat": [{}, {"package": NOTES}, {"file": "é log.txt"}],
    "get_app_errors": [{"package": NOTES, "min_level": "V"}, {"file": "é log.txt"}],
    "get_network_calls": [{}, {"package": NOTES, "max_calls": 1}, {"file": "é log.txt"}],
    "run_shell": [{"command": ["logcat", "-d"]}, {"command": ["dumpsys", "package", NOTES]}],
    "inspect_screen": [{}, {"target": "Password"}, {"file": "é screen.xml"}],
    "get_ui_hierarchy": [{}, {"save": True}],
    "take_screenshot": [{"path_only": True}, {"target": "Email", "compare": "é design.png"}],
    "audit_screen": [{}, {"file": "é screen.xml", "density": 420}],
    "check_screen": [{"under": ["dark"]}],
    "find_source": [{"target": "Email"}],
    "wait_for_element": [{"target": "Email", **_SOON}],
    "wait_for_app": [{"package": NOTES, **_SOON}],
    "wait_for_idle": [{}],
    "batch": [{"actions": [{"name": "get_logcat"}, {"name": "inspect_screen"}]}],
    "save_flow": [{"name": "é saved", "overwrite": True}],
    "run_maestro_flow": [{"name": "é a", "element_timeout": 0.1}],
    "list_maestro_flows": [{}],
    "validate_maestro_flow": [{"name": "é a"}],
    "click_element": [{"target": "Email"}, {"selector": {"text_contains": "Welcome"}, "observe": False}],
    "input_text": [{"target": "Email", "text": "a"}],
    "long_press": [{"target": "Email", "duration": 0.01}],
    "tap": [{"x": 5, "y": 200}],
    "swipe": [_STROKE],
    "drag": [_STROKE],
    "press_key": [{"key": "tab"}],
    "open_deep_link": [{"uri": "notes://note?id=3"}],
    "send_intent": [{"action": "VIEW", "data": "notes://note?id=3", "package": NOTES}],
    "get_notifications": [{"package": NOTES}],
    "read_app_data": [{"package": NOTES}, {"package": NOTES, "path": "shared_prefs/settings.xml"}],
    "scroll": [{"direction": "up", "duration": 0.01, "timeout": 0.05}],
    "list_devices": [{}],
    "get_device_info": [{}],
    "get_current_app": [{}],
    "wake_device": [{}],
    "wake_and_unlock": [{}],
    "set_orientation": [{"orientation": "natural"}],
    "set_input_visualization": [{"enabled": False}],
    "doctor": [{}],
    "connect_device": [{"address": "127.0.0.1:1"}],
    "start_emulator": [{"list_only": True}],
    "configure_device": [{"font_scale": 1}],
    "record_screen": [{"mode": "start"}, {"mode": "stop"}],
    "list_packages": [{}],
    "get_app_info": [{"package": NOTES}],
    "resize_logcat_buffer": [{"size_mb": 4}],
    "push_file": [{"local_path": "é log.txt", "remote_path": "/sdcard/é a"}],
    "pull_file": [{"remote_path": "/sdcard/é a"}, {"remote_path": "shared_prefs/settings.xml", "package": NOTES}],
    "pull_room_database": [{"package": NOTES}, {"package": NOTES, "query": "select 1"}],
    "pull_anr_traces": [{}],
    "deobfuscate_stacktrace": [{"stacktrace": "at a.b.c(SourceFile:4)", "mapping": "é mapping.txt"}],
    "dumpsys_meminfo": [{"package": NOTES}],
    "dumpsys_gfxinfo": [{"package": NOTES}],
    "get_project_structure": [{}],
    "list_compose_previews": [{}],
    "get_compose_previews_tree": [{}],
    "get_compose_preview_source": [{"file_path": "app/src/main/java/é x/Card.kt", "function_name": "Card"}],
    "describe_compose_codebase": [{}],
    "run_gradle_task": [{"task": "assembleDebug", "tail_bytes": 4096}],
    "measure_cold_start": [{"package": NOTES, "runs": 1}],
    "install_apk": [{"local_path": "é app.apk"}, {"module": ":app"}],
    "run_app": [{}],
    "render_preview": [{"function": "Card"}],
    "mock_http": [{"package": NOTES, "clear": True}],
    "watch_code": [{"package": NOTES, "at": "Card.kt:3", "action": {"name": "inspect_screen"}}],
    "run_instrumented_tests": [{}],
    "set_permissions": [{"package": NOTES, "grant": ["camera"]}],
    "launch_app": [{"package": NOTES}],
    "explore_app": [{"package": NOTES, "max_steps": 1}],
    "stop_app": [{"package": NOTES}],
    "clear_app_data": [{"package": NOTES}],
    "release_device": [{}],
    "uninstall_app": [{"package": NOTES}],
}


@pytest.fixture
def calls():
    return _CALLS


@pytest.fixture
def project(workdir):
    for name, text in _FILES.items():
        (workdir / name).parent.mkdir(parents=True, exist_ok=True)
        (workdir / name).write_text(text, encoding="utf-8", newline="\n")
    runner = f'<instrumentation android:name="a.Runner" android:targetPackage="{NOTES}"/>'
    for variant, package, extra in (("debug", NOTES, ""), ("debugAndroidTest", f"{NOTES}.test", runner)):
        apk = build_apk(workdir / "app/build/outputs/apk" / variant / "é.apk", package, extra=extra)
        metadata = {"artifactType": {"type": "APK"}, "applicationId": package, "variantName": variant}
        apk.with_name("output-metadata.json").write_text(json.dumps(metadata | {"elements": [{"outputFile": "é.apk"}]}))
    build_apk(workdir / "é app.apk")
    Image.new("RGB", (90, 20)).save(workdir / "é design.png")
    return workdir


@pytest.fixture
def phone():
    with VirtualPhone() as phone:
        phone.script_tests([InstrumentedTest("a.B", "c", "pass", 0)])
        yield phone


@pytest.fixture
def device_environ(environ, phone, workdir):
    """The stand-in server takes any serial and dials nothing but loopback. With no PATH or SDK, no emulator starts."""
    with PrivateAdbServer() as server:
        server.attach(phone, serial="é phone/1:5555")
        yield environ | server.env | {"PATH": "", "ANDROID_HOME": str(workdir)}


@pytest.fixture
def trusted(client, device_environ, project):
    """`trusted()` is a client that may do everything."""
    return lambda **options: client(device_environ, ENABLE_DANGEROUS=1, SHELL_ALLOWLIST="logcat;dumpsys", **options)
