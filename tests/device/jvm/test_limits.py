"""What a JVM device cannot do is refused, or named as its limit."""

import json
import os
import subprocess

import pytest

from droidloop.formats.logs.jvm_limits import mark_jvm_limits
from droidloop.virtual.jvm import jars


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


NATIVE_APP = """
package com.example.nat;

public class MainActivity extends android.app.Activity {
    @Override
    protected void onCreate(android.os.Bundle state) {
        super.onCreate(state);
        System.loadLibrary("engine");
        start();
    }

    private native void start();
}
"""


def test_a_crash_in_native_code_is_named_as_the_devices_limit(client, jvm_environ, built, workdir, tool):
    apk = built(package="com.example.nat")
    (source := workdir / "MainActivity.java").write_text(NATIVE_APP)
    android = os.pathsep.join(map(str, jars.fetch(35)))
    subprocess.run([tool("javac"), "-proc:none", "-cp", android, "-d", workdir / "classes", source], check=True)
    (listed := workdir / "app/build/intermediates/droidloop/debug.json").parent.mkdir(parents=True)
    listed.write_text(json.dumps({"classpath": [str(workdir / "classes")], "apk_folder": str(apk.parent)}))
    droid = client(jvm_environ)
    droid.install_apk(variant="debug")
    error = droid.fails("UNSUPPORTED", "launch_app")
    assert "a JVM device has no native libraries" in error.message and "not a bug in the app" in error.next_step
    assert droid.get_app_errors().crashes[-1].device_limit == "native libraries"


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
        (
            'java.lang.NullPointerException: Cannot invoke "android.nfc.NfcAdapter.isEnabled()" because "nfc" is null',
            "com.example.Reader",
            "NFC",
        ),
        ('java.lang.NullPointerException: Cannot invoke "android.hardware.SensorManager.flush()"', "a.Reader", None),
        ("java.lang.IllegalArgumentException: no id", "com.google.android.gms.common.internal.Preconditions", None),
        ("java.lang.Throwable: A WebView method was called on thread 'io'", "android.webkit.WebView", None),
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
