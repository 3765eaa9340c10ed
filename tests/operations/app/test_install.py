import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from apks import build_apk
from rig import NOTES

from droidloop.core.errors import AndroidError

APP = "com.example.fresh"


@pytest.fixture
def apk(workdir):
    return build_apk(workdir / "my app.apk", APP)


def sent(phone, word):
    return [command for command in phone.commands if word in command]


@pytest.mark.parametrize("api", [26, 36])
def test_an_apk_arrives_byte_for_byte(client, device_environ, attach, apk, api):
    phone = attach(api=api)
    result = client(device_environ, OWN_PACKAGES=APP).install_apk(local_path=apk.name, serial=phone.serial)
    assert (result.package, result.installed, result.output, result.local_path) == (APP, True, "Success", str(apk))
    assert list(phone.package(APP).apks.values()) == [apk.read_bytes()]


def test_splits_are_installed_together(trusted, phone, apk, workdir):
    split = build_apk(workdir / "en.apk", APP, split="config.en")
    assert trusted.install_apk(splits=[split, apk]).version_code == 1
    assert set(phone.package(APP).apks.values()) == {apk.read_bytes(), split.read_bytes()}
    assert "one base APK" in trusted.fails("INVALID_INPUT", "install_apk", local_path=split).message
    other = build_apk(workdir / "other.apk", signer=None)
    assert "several apps" in trusted.fails("INVALID_INPUT", "install_apk", splits=[apk, other]).message


def test_a_test_only_build_and_an_older_build_install_and_keep_the_data(trusted, phone, apk, workdir):
    trusted.install_apk(local_path=build_apk(workdir / "new.apk", APP, version_code=2, test_only=True))
    (phone.data_directory(APP) / "note").write_text("mine")
    trusted.install_apk(local_path=apk)
    assert phone.package(APP).version_code == 1
    assert (phone.data_directory(APP) / "note").read_text() == "mine"


def test_another_signer_is_explained_and_nothing_is_uninstalled(trusted, phone, apk, workdir):
    trusted.install_apk(local_path=apk)
    (phone.data_directory(APP) / "note").write_text("mine")
    error = trusted.fails("INSTALL_FAILED", "install_apk", local_path=build_apk(workdir / "b.apk", APP, signer="other"))
    assert error.details["reason"] == "INSTALL_FAILED_UPDATE_INCOMPATIBLE"
    assert "erases its data" in error.next_step
    assert (phone.data_directory(APP) / "note").read_text() == "mine"


@pytest.mark.parametrize(
    ("reason", "fix"),
    [
        ("INSTALL_FAILED_VERSION_DOWNGRADE", "versionCode"),
        ("INSTALL_FAILED_TEST_ONLY", "test-only"),
        ("INSTALL_FAILED_NO_MATCHING_ABIS", "abiFilters"),
        ("INSTALL_FAILED_OLDER_SDK", "minSdk"),
        ("INSTALL_FAILED_DEPRECATED_SDK_VERSION", "targetSdk"),
        ("INSTALL_FAILED_MISSING_SPLIT", "splits"),
        ("INSTALL_FAILED_INVALID_APK", "Build it again"),
        ("INSTALL_FAILED_CONFLICTING_PROVIDER", "authority"),
        ("INSTALL_FAILED_DUPLICATE_PERMISSION", "same permission"),
        ("INSTALL_FAILED_VERIFICATION_FAILURE", "Verify apps"),
        ("INSTALL_FAILED_USER_RESTRICTED", "Install via USB"),
        ("INSTALL_FAILED_ABORTED", "prompt"),
        ("INSTALL_PARSE_FAILED_NOT_APK", "damaged"),
        ("INSTALL_PARSE_FAILED_MANIFEST_MALFORMED", "android:exported"),
        ("INSTALL_FAILED_SOMETHING_NEW", "get_logcat"),
    ],
)
def test_each_refusal_comes_with_its_fix(trusted, phone, apk, reason, fix):
    phone.faults.install_failure = reason
    error = trusted.fails("INSTALL_FAILED", "install_apk", local_path=apk)
    assert error.details["reason"] == reason
    assert fix in error.next_step
    assert not sent(phone, "uninstall")


def test_an_unsigned_apk_is_explained(trusted, workdir):
    unsigned = build_apk(workdir / "a.apk", APP, signer=None)
    assert "not signed" in trusted.fails("INSTALL_FAILED", "install_apk", local_path=unsigned).next_step


def test_a_full_disk_is_explained(trusted, phone, apk):
    phone.faults.disk_full = True
    assert "Free some space" in trusted.fails("INSTALL_FAILED", "install_apk", local_path=apk).next_step


def test_replace_false_leaves_an_installed_app_alone(trusted, phone, apk):
    trusted.install_apk(local_path=apk, replace=False)
    trusted.fails("INSTALL_FAILED", "install_apk", local_path=apk, replace=False)
    assert len(sent(phone, "install-commit")) == 1


def test_an_unchanged_build_is_skipped_only_while_it_is_the_installed_copy(client, device_environ, phone, apk):
    def installs():
        later_process = client(device_environ, one_shot=True, OWN_PACKAGES=APP)
        return later_process.install_apk(local_path=apk, skip_unchanged=True).installed

    assert [installs(), installs()] == [True, False]
    phone.install(phone.package(APP))
    assert [installs(), installs()] == [True, False]
    build_apk(apk, APP, version_code=2, test_only=True)
    assert installs()
    assert len(sent(phone, "install-commit")) == 3


def test_a_module_and_variant_name_the_apk_for_this_device(droid, phone, built):
    built("app", "free/debug", "freeDebug", package=APP, abis=("x86_64", "arm64-v8a"))
    built("app", "paid/debug", "paidDebug", package=APP)
    assert droid.install_apk(module=":app", variant="freeDebug").local_path.endswith("arm64-v8a.apk")
    assert phone.package(APP)
    assert "freeDebug, :app paidDebug" in droid.fails("INVALID_INPUT", "install_apk", module=":app").message
    assert "run_app" in droid.fails("NOT_FOUND", "install_apk", module=":wear").next_step


@pytest.mark.parametrize("arguments", [{}, {"local_path": "a.apk", "module": ":app"}, {"local_path": "missing.apk"}])
def test_ordinary_mistakes_are_invalid_input(offline, arguments):
    offline.fails("INVALID_INPUT", "install_apk", **arguments)


def test_a_file_that_is_no_apk_never_reaches_the_device(trusted, phone, workdir):
    (workdir / "a.apk").write_text("<html>Not found</html>")
    assert "not an APK" in trusted.fails("INVALID_INPUT", "install_apk", local_path="a.apk").message
    assert not sent(phone, "install-create")


def test_installs_from_several_clients_take_turns(client, device_environ, phone, apk):
    clients = [client(device_environ, OWN_PACKAGES=APP) for _ in range(4)]
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(lambda each: each.install_apk(local_path=apk).installed, clients))
    steps = [word for command in phone.commands for word in command if word.startswith("install-")]
    assert steps == ["install-create", "install-write", "install-commit"] * 4


def test_a_cancelled_install_leaves_no_session_and_no_app(trusted, phone, apk):
    cancelled = threading.Event()
    with pytest.raises(AndroidError, match="CANCELLED"):
        trusted.dispatcher.call(
            "install_apk", {"local_path": apk}, progress=lambda _: cancelled.set(), cancelled=cancelled
        )
    assert phone.run(lambda android: android.packages.sessions) == {}
    assert phone.package(APP) is None


def test_a_connection_lost_at_the_commit_is_an_unknown_outcome_and_is_not_repeated(trusted, phone, apk):
    phone.faults.cut_after_command = "cmd package install-commit"
    trusted.fails("OUTCOME_UNKNOWN", "install_apk", local_path=apk)
    assert len(sent(phone, "install-commit")) == 1


def test_a_large_apk_is_streamed(device_environ, phone, workdir):
    apk = build_apk(workdir / "large.apk", NOTES + ".large", files=[("assets/blob", bytes(24 << 20))])
    script = (
        "import tracemalloc, droidloop.project.gradle.apk; from droidloop import OperationDispatcher;"
        "tracemalloc.start(); OperationDispatcher().call('install_apk', {'local_path': 'large.apk'});"
        "print(tracemalloc.get_traced_memory()[1])"
    )
    environ = device_environ | {"ANDROID_MCP_ENABLE_DANGEROUS": "1"}
    peak = subprocess.run([sys.executable, "-c", script], env=environ, cwd=workdir, capture_output=True, check=True)
    assert int(peak.stdout) < apk.stat().st_size / 2
    assert list(phone.package(NOTES + ".large").apks.values()) == [apk.read_bytes()]
