import io
import re
import struct
import subprocess
import zipfile

import pytest
from apks import build_apk
from hypothesis import given
from hypothesis import strategies as st

from droidloop.core.errors import AndroidError, Code
from droidloop.device.apps.install import install_failure
from droidloop.device.apps.packages import parse_package
from droidloop.device.recorder import is_playable
from droidloop.project.gradle.apk import apk_hash, read_apk

GOOGLE = "com.google.android.googlequicksearchbox"
SHARED_UID = """\
Packages:
  Package [a.b] (1):
    userId=10077
    sharedUser=SharedUserSetting{2 a.shared/10077}
    versionCode=3 minSdk=21 targetSdk=28
    versionName=null
    flags=[ DEBUGGABLE HAS_CODE ]
    requested permissions:
      android.permission.CAMERA
      android.permission.READ_SMS: restricted=true
    User 0: ceDataInode=1 installed=true hidden=false

Shared users:
  SharedUser [a.shared] (2):
    userId=10077
    User 0:
      runtime permissions:
        android.permission.CAMERA: granted=true
"""


def test_a_real_dump_gives_the_updated_app_and_not_the_factory_one(corpus):
    dump = (corpus / "dumpsys/package_google_app_utf16.txt").read_bytes().decode("utf-16")
    app = parse_package(dump, GOOGLE)
    assert (app.uid, app.version_code, app.version_name) == (10143, 301776839, "17.40.19.sa.arm64")
    assert (app.min_sdk, app.target_sdk, app.system, app.debuggable) == (32, 37, True, False)
    assert (app.first_install_time, app.installer) == ("2026-03-11 17:11:39", "com.android.vending")
    assert app.holds("android.permission.READ_SMS")
    assert not app.holds("android.permission.SYSTEM_ALERT_WINDOW")
    assert parse_package(dump, "com.google.android") is None


def test_an_app_with_a_shared_uid_holds_that_uids_permissions():
    app = parse_package(SHARED_UID, "a.b")
    assert (app.uid, app.debuggable, app.version_name) == (10077, True, None)
    assert {name: app.holds(name) for name in app.requested_permissions} == {
        "android.permission.CAMERA": True,
        "android.permission.READ_SMS": False,
    }


def test_an_app_of_which_only_the_data_is_left_is_not_installed():
    assert parse_package(SHARED_UID.replace("installed=true", "installed=false"), "a.b") is None


@given(st.lists(st.sampled_from(SHARED_UID.splitlines()) | st.text(max_size=20)))
def test_any_dump_gives_a_package_or_none(lines):
    app = parse_package("\n".join(["Packages:", "  Package [a.b] (1):", *lines]), "a.b")
    assert app is None or app.package == "a.b"


@pytest.mark.parametrize("options", [{}, {"version_code": 2_100_000_000}, {"split": "config.en"}])
def test_an_apk_reads_as_aapt_reads_it(tmp_path, tool, options):
    apk = build_apk(tmp_path / "a.apk", "org.Some_app.v2", signer=None, **options)
    badging = subprocess.run([tool("aapt"), "dump", "badging", apk], capture_output=True, text=True).stdout
    theirs = dict(re.findall(r"(\w+)='([^']*)'", badging.splitlines()[0]))
    ours = read_apk(apk)
    assert (ours.package, str(ours.version_code)) == (theirs["name"], theirs["versionCode"])
    assert ours.split == theirs.get("split")


def test_only_the_manifest_of_an_apk_is_read(tmp_path):
    apk = build_apk(tmp_path / "a.apk", signer=None, files=[("classes.dex", b"sound" * 100)])
    apk.write_bytes(apk.read_bytes().replace(b"sound", b"wrong"))
    assert zipfile.ZipFile(apk).testzip() == "classes.dex"
    assert read_apk(apk).version_code == 1


def test_an_app_bundle_is_named_as_such(tmp_path):
    with zipfile.ZipFile(tmp_path / "app.aab", "w") as bundle:
        bundle.writestr("BundleConfig.pb", b"")
    with pytest.raises(AndroidError, match="app bundle"):
        read_apk(tmp_path / "app.aab")


@given(edits=st.lists(st.tuples(st.integers(0, 1500), st.binary(min_size=1, max_size=4)), max_size=6))
def test_any_manifest_gives_a_package_or_a_coded_error_and_no_noise(tmp_path, capfd, edits):
    manifest = bytearray(zipfile.ZipFile(build_apk(tmp_path / "a.apk", signer=None)).read("AndroidManifest.xml"))
    for offset, data in edits:
        manifest[offset : offset + len(data)] = data
    with zipfile.ZipFile(tmp_path / "b.apk", "w") as apk:
        apk.writestr("AndroidManifest.xml", bytes(manifest))
    try:
        assert re.fullmatch(r"[A-Za-z][\w.]*", read_apk(tmp_path / "b.apk").package)
    except AndroidError as error:
        assert error.code is Code.INVALID_INPUT
    assert capfd.readouterr() == ("", "")


def test_the_hash_follows_content_and_not_names_or_order(tmp_path):
    a, b, copy = (tmp_path / name for name in "abc")
    for path, data in ((a, b"1"), (b, b"2"), (copy, b"1")):
        path.write_bytes(data)
    assert apk_hash([a, b]) == apk_hash([b, copy]) != apk_hash([a])


@given(st.text() | st.text().map("Failure [INSTALL_FAILED_{}]".format))
def test_any_answer_to_an_install_gives_an_error_with_a_next_step(output):
    error = install_failure(output)
    assert error.code is Code.INSTALL_FAILED
    assert error.next_step


def test_a_video_is_playable_only_with_its_index():
    start = struct.pack(">I4s4x", 12, b"ftyp")
    index = struct.pack(">I4s", 8, b"moov")
    assert is_playable(io.BytesIO(start + struct.pack(">I4sQ4s", 1, b"mdat", 20, b"data") + index))
    assert not is_playable(io.BytesIO(start + struct.pack(">I4s", 0, b"mdat") + index))


@given(st.binary().filter(lambda data: b"moov" not in data))
def test_no_bytes_without_an_index_are_playable(data):
    assert not is_playable(io.BytesIO(data))
