"""run_app: choosing the variant, installing, launching and resuming."""

import socket

import pytest
from apks import build_apk
from rig import NOTES

from droidloop.dispatch.render import render
from droidloop.virtual.apps.notes_data import PASSWORD

FLAVOURS = "flavorDimensions 'tier'\nproductFlavors { free { dimension 'tier' }\npaid { dimension 'tier' } }"
COMPUTED = "file('brands').list().each { brand -> productFlavors.create(brand) }"


@pytest.fixture
def builds(project, tmp_path):
    """`builds("freeDebug")` has the wrapper write that variant's APK."""

    def plan(variant="debug", *, build_dir="app/build", version_code=1):
        apk = build_apk(tmp_path / f"{version_code}.apk", version_code=version_code)
        project.gradle(writes=project.apk_files(f"{build_dir}/outputs/apk/{variant}", variant, NOTES, apk))

    return plan


def test_one_app_needs_no_arguments_and_is_installed_only_when_it_changed(project, builds, droid, phone):
    builds()
    first = droid.run_app()
    assert (first.package, first.installed, phone.foreground) == (NOTES, True, NOTES)
    assert any('"Sign in"' in line for line in first.screen)
    pid = phone.pid(NOTES)
    again = droid.run_app()
    assert not again.installed and again.screen and phone.pid(NOTES) != pid
    builds(version_code=2)
    assert droid.run_app().installed
    assert project.tasks == [":app:assembleDebug"] * 3


def test_compile_errors_need_no_device(project, offline):
    project.gradle("e: /p/A.kt:1:2 Oops\n", status=1)
    assert offline.fails("BUILD_FAILED", "run_app").details["compile_errors"][0]["message"] == "Oops"


def test_a_crash_at_launch_is_an_error(builds, droid, phone):
    builds()
    phone.faults.crash_at_launch = True
    droid.fails("APP_CRASHED", "run_app")


def test_flavours_are_listed_and_the_choice_is_remembered(project, builds, droid, client, device_environ):
    project.module("app", FLAVOURS)
    assert ":app freeDebug, :app paidDebug." in droid.fails("INVALID_INPUT", "run_app").message
    assert ":app paidRelease" in droid.fails("INVALID_INPUT", "run_app", variant="padDebug").message
    assert project.calls == []
    builds("paidDebug")
    droid.run_app(variant="paidDebug")
    assert client(device_environ).run_app().variant == "paidDebug"
    assert droid.run_app(variant="debug").variant == "paidDebug"


def test_a_variant_that_failed_is_not_remembered(project, builds, droid):
    project.gradle("e: /p/A.kt:1:2 Only in release\n", status=1, task=":app:assembleRelease")
    builds()
    droid.fails("BUILD_FAILED", "run_app", variant="release")
    assert droid.run_app().variant == "debug"


def test_a_remembered_variant_that_gradle_no_longer_knows_is_forgotten(project, builds, droid):
    project.module("app", COMPUTED)
    builds("zenDebug")
    droid.run_app(module="app", variant="zenDebug")
    project.gradle("* What went wrong:\nCannot locate tasks that match it.\n", status=1, task=":app:assembleZenDebug")
    assert "no longer has :app zenDebug" in droid.fails("BUILD_FAILED", "run_app").next_step
    project.answer(["acmeDebug"])
    builds("acmeDebug")
    assert droid.run_app().variant == "acmeDebug"


def test_gradle_is_asked_before_a_variant_is_said_not_to_exist(project, builds, droid):
    project.answer(["debug", "release", "benchmark"])
    builds("benchmark")
    assert droid.run_app(variant="benchmark").variant == "benchmark"


def test_an_app_in_the_root_module(project, builds, droid):
    project.write("settings.gradle", "")
    project.module(".")
    builds(build_dir="build")
    assert droid.run_app().summary.startswith("built debug in")


@pytest.mark.parametrize("listening", [True, False])
def test_a_react_native_app_gets_metros_port(listening, project, builds, droid):
    builds()
    with socket.socket() as metro:
        metro.bind(("127.0.0.1", 0))
        port = metro.getsockname()[1]
        if listening:
            metro.listen()
        project.write("gradle.properties", f"reactNativeDevServerPort={port}")
        assert "Metro" not in droid.text("run_app")
        project.write("../package.json", '{"dependencies": {"react-native": "0.80.0"}}')
        text = droid.text("run_app")
    assert ("is reversed for Metro" if listening else f"Metro is not listening on port {port}") in text
    assert droid.configure_device().reverse_ports == [port]
    assert droid.configure_device(restore=True).reverse_ports == []


def test_a_remembered_flavour_that_is_gone_is_forgotten(project, builds, droid):
    project.module("app", FLAVOURS)
    builds("paidDebug")
    droid.run_app(variant="paidDebug")
    project.module("app")
    builds()
    assert droid.run_app().variant == "debug"


def test_gradle_is_asked_for_computed_variants(project, builds, droid):
    project.module("app", COMPUTED)
    project.answer(["acmeDebug", "acmeDebugAndroidTest", "acmeRelease", "zenDebug"])
    assert ":app acmeDebug, :app zenDebug." in droid.fails("INVALID_INPUT", "run_app").message
    builds("zenDebug")
    droid.run_app(module="app", variant="zenDebug")
    assert droid.run_app().variant == "zenDebug"
    assert project.tasks == ["help", ":app:assembleZenDebug", ":app:assembleZenDebug"]


def test_gradle_is_asked_for_a_build_directory_out_of_sight(project, builds, droid):
    builds(build_dir="../elsewhere")
    project.answer(["debug"], build_dir=project.root.parent / "elsewhere")
    assert droid.run_app().installed
    assert not droid.run_app().installed
    assert project.tasks == [":app:assembleDebug", "help", ":app:assembleDebug"]


def test_a_module_that_is_no_app(project, offline):
    project.write("settings.gradle", "include ':app', ':ui'\n")
    project.module("ui", plugin="com.android.library")
    assert ":app" in offline.fails("INVALID_INPUT", "run_app", module="ui").next_step
    project.answer(["debug"])
    assert offline.fails("NOT_FOUND", "run_app", module="ap").next_step == "Did you mean :app?"


@pytest.mark.parametrize("arguments", [{"stop_before": "Pay"}, {"params": {"PASSWORD": "x"}}])
def test_replay_options_need_resume(arguments, project, offline):
    offline.fails("INVALID_INPUT", "run_app", **arguments)


def test_an_edit_that_leaves_the_apk_alone_is_no_longer_stale_afterwards(project, builds, droid):
    builds()
    droid.run_app()
    project.gradle()
    project.write("app/src/main/java/A.kt", "// a comment")
    assert "sources are newer" in droid.text("launch_app")
    assert "sources are newer" not in droid.text("run_app") + droid.text("launch_app")


def sign_in(droid, password=PASSWORD):
    droid.input_text(target="#email", text="ada@example.com")
    droid.input_text(target="#password", text=password)
    droid.press_key(key="hide_keyboard")
    droid.click_element(target="Sign in")


def test_resume_returns_to_the_screen_and_needs_the_password(builds, droid):
    builds()
    droid.run_app()
    sign_in(droid, "not the password")
    builds(version_code=2)
    result = droid.run_app(resume=True, params={"PASSWORD": "not the password"})
    assert (result.installed, result.resumed.complete, len(result.resumed.replayed)) == (True, True, 4)
    assert any("Wrong password" in line for line in result.screen)
    assert "not the password" not in render(result).text

    stopped = droid.run_app(resume=True, params={"PASSWORD": "not the password"}, stop_before="Sign in")
    assert len(stopped.resumed.replayed) == 3
    assert not any("Wrong password" in line for line in stopped.screen)


def test_clean_starts_with_no_data(builds, droid):
    builds()
    droid.run_app()
    sign_in(droid)
    assert '"Notes"' in droid.run_app().screen
    assert '"Welcome to Notes"' in droid.run_app(clean=True).screen


def test_a_crash_during_the_replay_is_an_error(builds, droid):
    builds()
    droid.run_app()
    sign_in(droid)
    droid.run_app()
    droid.fails("APP_CRASHED", "click_element", target="Export")
    assert "No note selected" in render(droid.fails("APP_CRASHED", "run_app", resume=True)).text
