"""What start_emulator and install_apk choose and refuse for a JVM device."""

import sys

import pytest
from apks import build_apk

from droidloop.core.settings import Settings
from droidloop.operations.device.jvm.start import choose_runtime
from droidloop.project.gradle import jdk


@pytest.fixture
def install_jdks(tmp_path, monkeypatch):
    """Makes these the only JDKs on the computer. The first is the build's."""

    def install(*versions):
        homes = [tmp_path / f"jdk-{version}" for version in versions]
        for home, version in zip(homes, versions, strict=True):
            (home / "bin").mkdir(parents=True)
            (home / "bin" / ("javac.exe" if sys.platform == "win32" else "javac")).touch()
            (home / "release").write_text(f'JAVA_VERSION="{version}.0.1"\n')
        monkeypatch.setattr(jdk, "_installed", lambda settings: iter(homes))

    return install


@pytest.mark.parametrize(
    ("installed", "asked", "api", "java"),
    [((17, 25), None, 35, 17), ((21, 17), None, 36, 21), ((17, 25, 21), 36, 36, 21), ((21, 17), 34, 34, 21)],
)
def test_the_builds_jdk_is_used_unless_it_is_too_old(install_jdks, tmp_path, installed, asked, api, java):
    install_jdks(*installed)
    assert choose_runtime(Settings(), None, asked) == (api, tmp_path / f"jdk-{java}")


@pytest.mark.parametrize(
    ("installed", "api", "expected"),
    [((), None, "none was found"), ((11,), None, "needs JDK 17"), ((11, 17), 36, "Or pass api: 35")],
)
def test_a_missing_or_old_jdk(install_jdks, offline, installed, api, expected):
    install_jdks(*installed)
    assert expected in str(offline.fails("JDK_NOT_FOUND", "start_emulator", jvm=True, api=api))


@pytest.mark.parametrize(
    "arguments",
    [{"api": 35}, {"jvm": True, "api": 33}, {"jvm": True, "list_only": True}, {"jvm": True, "avd": "Up.."}],
)
def test_arguments_that_do_not_fit(offline, arguments):
    offline.fails("INVALID_INPUT", "start_emulator", **arguments)


def test_no_device_names_the_jvm_device(client, environ, adb_server):
    assert "jvm: true" in client(environ | adb_server.env).fails("NO_DEVICE", "inspect_screen").next_step


def test_a_release_build_and_a_bare_apk_are_refused(client, jvm_environ, built, workdir):
    built("app", "release", "release", debuggable=False)
    droid = client(jvm_environ)
    assert "not debuggable" in droid.fails("UNSUPPORTED", "install_apk", variant="release").message
    bare = build_apk(workdir / "download.apk")
    assert "only what your project built" in droid.fails("UNSUPPORTED", "install_apk", local_path=str(bare)).message
