"""Real APKs for tests, built by aapt and signed by apksigner. Import `build_apk`; it skips where a tool is missing."""

import functools
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from rig import NOTES

FRAMEWORK = Path("/usr/share/android-framework-res/framework-res.apk")
_PASSWORD = "android"


def build_apk(
    path,
    package=NOTES,
    *,
    version_code=1,
    debuggable=True,
    test_only=False,
    cleartext=False,
    min_sdk=24,
    permissions=(),
    split=None,
    extra="",
    files=(),
    signer="debug",
    application=None,
):
    """Write an APK to `path`, and return that.

    `extra` is more XML for the manifest, `files` holds (name, bytes) pairs, and a `signer` of None leaves it unsigned.
    `application` takes the place of the usual element of that name.
    """
    uses = "".join(f'<uses-permission android:name="{name}"/>' for name in permissions)
    usual = f"""
        <application android:debuggable="{str(debuggable).lower()}" android:testOnly="{str(test_only).lower()}"
            {'android:usesCleartextTraffic="true"' if cleartext else ""}>
          <activity android:name=".MainActivity" android:exported="true"><intent-filter>
            <action android:name="android.intent.action.MAIN"/>
            <category android:name="android.intent.category.LAUNCHER"/>
          </intent-filter></activity>
        </application>"""
    manifest = f"""
        <manifest xmlns:android="http://schemas.android.com/apk/res/android" package="{package}"
            android:versionCode="{version_code}" android:versionName="{version_code}.0"
            {f'split="{split}"' if split else ""}>
          <uses-sdk android:minSdkVersion="{min_sdk}" android:targetSdkVersion="34"/>
          {uses}{extra}{"<application/>" if split else application or usual}
        </manifest>"""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_built(manifest.strip(), tuple(files), signer))
    return path


@functools.cache
def _built(manifest, files, signer):
    if not FRAMEWORK.is_file():
        pytest.skip("android-framework-res is not installed")
    with tempfile.TemporaryDirectory() as folder:
        source, apk, keystore = (Path(folder, name) for name in ("AndroidManifest.xml", "app.apk", "keystore"))
        source.write_text(manifest, encoding="utf-8")
        _run("aapt", "package", "-M", source, "-I", FRAMEWORK, "-F", apk)
        with zipfile.ZipFile(apk, "a") as archive:
            for name, data in files:
                archive.writestr(name, data)
        if signer:
            keystore.write_bytes(_keystore(signer))
            _run("apksigner", "sign", "--ks", keystore, "--ks-pass", f"pass:{_PASSWORD}", "--v1-signing-enabled", apk)
        return apk.read_bytes()


@functools.cache
def _keystore(signer):
    with tempfile.TemporaryDirectory() as folder:
        keystore = Path(folder, "keystore")
        key = ("-alias", signer, "-dname", f"CN={signer}", "-keyalg", "EC")
        _run("keytool", "-genkeypair", "-keystore", keystore, "-storepass", _PASSWORD, *key)
        return keystore.read_bytes()


def _run(name, *arguments):
    program = shutil.which(name) or pytest.skip(f"{name} is not installed")
    # A JVM that lives for a second gains nothing from its optimising compiler.
    environ = os.environ | {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    done = subprocess.run([program, *arguments], env=environ, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
