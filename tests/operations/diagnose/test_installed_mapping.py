import json
import os
import time

import pytest
from apks import build_apk
from rig import NOTES

from droidloop.virtual.system.crashes import Throwable

MAPPING = """\
# pg_map_id: 1234abc
com.example.notes.Store -> a.a:
# {"id":"sourceFile","fileName":"Store.kt"}
    1:3:void save():57:59 -> a
com.example.notes.FullException -> a.c:
"""
R8_MARK = b'~~R8{"backend":"dex","pg-map-id":"%s"}'


@pytest.fixture
def release(workdir, write, kotlin_file, tool):
    """`release(dex)` builds the project's release APK with that code, beside MAPPING."""
    tool("aapt")
    kotlin_file("Store", {58: "throw FullException()"})
    folder = "app/build/outputs/apk/release"
    metadata = {
        "artifactType": {"type": "APK"},
        "applicationId": NOTES,
        "variantName": "release",
        "elements": [{"outputFile": "app.apk"}],
    }
    write(f"{folder}/output-metadata.json", json.dumps(metadata))
    write("app/build/outputs/mapping/release/mapping.txt", MAPPING)
    return lambda dex: str(build_apk(workdir / folder / "app.apk", files=[("classes.dex", dex)]))


@pytest.fixture
def owner(client, device_environ):
    return client(device_environ, OWN_PACKAGES=NOTES)


def crash(phone, file="SourceFile"):
    error = Throwable("java.lang.RuntimeException", "a.c: full", (), Throwable("a.c", "full", (f"a.a.a({file}:2)",)))
    phone.run(lambda android: android.crashes.java(android.activities.process_of(android.packages[NOTES]), error))


def is_retraced(client):
    text = client.text("get_app_errors", package=NOTES)
    assert '"full"' in text
    return "a.c: " not in text and "Store.kt:58  throw FullException()" in text


@pytest.mark.parametrize(
    ("dex", "fits"),
    [
        (R8_MARK % b"1234abc", True),
        (b'~~R8{"backend":"cf","pg-map-id":"5da8853"}\0' + R8_MARK % b"1234abc", True),
        (R8_MARK % b"7654321", False),
        (b'~~D8{"backend":"dex"}', False),
    ],
)
def test_a_crash_is_retraced_only_if_the_installed_code_was_built_with_the_mapping(owner, phone, release, dex, fits):
    owner.install_apk(local_path=release(dex))
    crash(phone)
    assert is_retraced(owner) == fits


def test_without_the_compilers_mark_a_mapping_newer_than_the_apk_is_not_used(owner, phone, release, workdir):
    owner.install_apk(local_path=release(b"code"))
    crash(phone)
    assert is_retraced(owner)
    os.utime(workdir / "app/build/outputs/mapping/release/mapping.txt", (time.time() + 60,) * 2)
    assert not is_retraced(owner)


def test_a_build_that_was_never_installed_is_not_used(owner, phone, release):
    owner.install_apk(local_path=release(R8_MARK % b"7654321"))
    release(R8_MARK % b"1234abc")
    crash(phone)
    assert not is_retraced(owner)


def test_a_crash_from_before_the_install_is_left_alone(owner, phone, release):
    apk = release(R8_MARK % b"1234abc")
    crash(phone)
    # The package manager gives its times in whole seconds.
    time.sleep(1.1)
    owner.install_apk(local_path=apk)
    assert not is_retraced(owner)


def test_frames_that_name_their_mapping_need_no_apk(owner, phone, release):
    crash(phone, "r8-map-id-1234abc")
    assert is_retraced(owner)
