"""Whether the list of an app's classes still describes its APK, which decides if install_apk runs Gradle."""

import json
import os

import pytest

from droidloop.project.gradle.classes import is_current, read_class_list


def make_newer(path):
    os.utime(path, (4e9, 4e9))


@pytest.mark.parametrize(
    ("change", "current"),
    [
        (lambda build: None, True),
        (lambda build: make_newer(build / "outputs/apk/debug/app.apk"), False),
        (lambda build: make_newer(build / "classes/a/Main.class"), False),
        (lambda build: (build / "library.jar").unlink(), False),
    ],
    ids=["untouched", "built again without the script", "compiled again", "cache cleaned"],
)
def test_a_later_build_outdates_the_list(tmp_path, change, current):
    apk = tmp_path / "outputs/apk/debug/app.apk"
    listed = {"classpath": [str(tmp_path / "classes"), str(tmp_path / "library.jar")], "apk_folder": str(apk.parent)}
    for name in (apk, "classes/a/Main.class", "library.jar", "intermediates/droidloop/debug.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(listed))
    change(tmp_path)
    assert is_current(read_class_list(apk, "debug"), apk) == current
    assert read_class_list(apk, "release") is None
