"""Telling a crash that comes from what a JVM device lacks from a bug in the app."""

from __future__ import annotations

from collections.abc import Iterable

from droidloop.formats.logs.crash import Crash
from droidloop.formats.logs.stack import Thrown

_WEBVIEW_LOADERS = ("android.webkit.WebViewFactory", "androidx.webkit.internal.WebViewGlueCommunicator")
_PLAY_SERVICES = "com.google.android.gms."
# What a NullPointerException's message quotes when the app has used the null that Android gives for missing hardware.
_HARDWARE = {
    'invoke "android.hardware.Sensor.': "sensors",
    'invoke "android.nfc.NfcAdapter.': "NFC",
    'return value of "android.media.audiofx.': "sound",
}


def mark_jvm_limits(crashes: Iterable[Crash]) -> None:
    """Set `device_limit` on crashes that happened on a JVM device."""
    for crash in crashes:
        crash.device_limit = next(filter(None, map(_missing_part, crash.chain)), None)


def _missing_part(thrown: Thrown) -> str | None:
    name, message = thrown.exception, thrown.message
    classes = [frame.class_name or "" for frame in thrown.frames]
    # When a class failed to initialise earlier, the JVM gives the first error only as text.
    if "java.lang.UnsatisfiedLinkError" in (name, *message.replace(":", " ").split()):
        return "native libraries"
    if any(each.startswith(_WEBVIEW_LOADERS) for each in classes):
        return "WebView"
    # Play services' client libraries also check their arguments, and those exceptions are the app's.
    thrown_by_client = bool(classes) and classes[0].startswith(_PLAY_SERVICES)
    if name.startswith(_PLAY_SERVICES) or (thrown_by_client and message.endswith("Factory is not initialized")):
        return "Play services"
    if name.startswith("java.security.") and "AndroidKeyStore" in message:
        return "Android Keystore"
    hardware = next((part for words, part in _HARDWARE.items() if words in message), None)
    if hardware and name == "java.lang.NullPointerException":
        return hardware
    origin = next((each for each in classes if not each.startswith(("java.", "jdk."))), "")
    unfinished = name == "java.lang.UnsupportedOperationException" and origin.startswith("org.robolectric.")
    if unfinished or origin.startswith("droidloop.jvm.services."):
        return "support for this call to the system"
    return None
