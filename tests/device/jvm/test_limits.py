"""What a JVM device cannot do is refused, or named as its limit."""

import pytest
from jvm_device import API_DEMOS

from droidloop.formats.logs.jvm_limits import mark_jvm_limits


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("dumpsys_meminfo", {}),
        ("dumpsys_gfxinfo", {}),
        ("measure_cold_start", {}),
        ("record_screen", {}),
        ("record_screen", {"mode": "start"}),
        ("set_input_visualization", {"enabled": True}),
        ("run_instrumented_tests", {}),
        ("run_gradle_task", {"task": "installDebug"}),
    ],
)
def test_an_operation_that_needs_android_is_unsupported(client, jvm_environ, example, operation, arguments):
    error = client(jvm_environ, cwd=example).fails("UNSUPPORTED", operation, **arguments)
    assert "JVM device" in error.message and "emulator" in error.next_step


def test_a_crash_for_want_of_another_app_is_named_as_the_devices_limit(api_demos):
    api_demos.launch_app(package=API_DEMOS, activity=".content.PickContact")
    error = api_demos.fails("UNSUPPORTED", "click_element", target="Pick a Phone")
    assert "a JVM device has no other apps" in error.message and "not a bug in the app" in error.next_step
    assert api_demos.get_app_errors(package=API_DEMOS).crashes[-1].device_limit == "other apps"


@pytest.mark.parametrize(
    ("heading", "thrower", "limit"),
    [
        ("java.lang.UnsatisfiedLinkError: no maps in java.library.path", "java.lang.Runtime", "native libraries"),
        (
            "java.lang.ExceptionInInitializerError: Exception java.lang.UnsatisfiedLinkError: no maps",
            "java.lang.Runtime",
            "native libraries",
        ),
        ("java.lang.UnsupportedOperationException", "android.webkit.WebViewFactory", "WebView"),
        ("com.google.android.gms.common.api.ApiException: 17", "com.google.android.gms.common.Util", "Play services"),
        (
            "java.lang.NullPointerException: CameraUpdateFactory is not initialized",
            "com.google.android.gms.common.internal.Preconditions",
            "Play services",
        ),
        ("java.security.KeyStoreException: AndroidKeyStore not found", "java.security.KeyStore", "Android Keystore"),
        ("java.lang.IllegalArgumentException: no id", "com.google.android.gms.common.internal.Preconditions", None),
        ("java.lang.Throwable: A WebView method was called on thread 'io'", "android.webkit.WebView", None),
        ("android.content.ActivityNotFoundException: Unable to find explicit activity", "android.app.Activity", None),
    ],
)
def test_limits_are_told_from_the_apps_own_bugs(offline, heading, thrower, limit):
    trace = (
        "java.lang.RuntimeException: Unable to start\n\tat android.app.ActivityThread.start(ActivityThread.java:1)\n"
        f"Caused by: {heading}\n\tat {thrower}.run(Thrower.java:1)\n\tat com.example.Main.onCreate(Main.kt:2)\n"
    )
    [crash] = offline.get_app_errors(text=trace).crashes
    assert crash.device_limit is None
    mark_jvm_limits([crash])
    assert crash.device_limit == limit
