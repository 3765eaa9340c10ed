"""Finding what a project has built."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import NOTES

from droidloop.core.errors import AndroidError
from droidloop.project.gradle.outputs import built_apks, built_apps, built_packages, find_apks, mapping_for

ARM = ["arm64-v8a", "armeabi-v7a"]


@pytest.fixture
def captured(corpus, project):
    def place(name):
        listing = (corpus / "metadata" / f"{name}.output-metadata.json").read_text(encoding="utf-8")
        project.write("app/build/outputs/apk/any/output-metadata.json", listing)
        for element in json.loads(listing)["elements"]:
            project.write(f"app/build/outputs/apk/any/{element['outputFile']}", "")
        return project.root

    return place


@pytest.mark.parametrize(
    ("name", "package", "variant", "abis", "file"),
    [
        ("abi-splits", "com.vladpen.cams", "release", ARM, "cams-arm64-v8a-release.apk"),
        ("abi-splits", "com.vladpen.cams", "release", ["x86_64", *ARM], "cams-x86_64-release.apk"),
        ("androidtest-apk", "com.EssentialWidget.org.test", "debugAndroidTest", ARM, "app-debug-androidTest.apk"),
        ("baseline-profiles", "com.aritxonly.deadliner", "release", ARM, "app-release.apk"),
        ("debug-apk", "com.EssentialWidget.org", None, ARM, "app-debug.apk"),
        ("single-release", "com.vladpen.cams", "release", ARM, "app-release.apk"),
        ("splits-universal", "com.vladpen.cams", "release", ARM, "app-arm64-v8a-release.apk"),
        ("splits-universal", "com.vladpen.cams", "release", ["riscv64"], "app-universal-release.apk"),
    ],
)
def test_captured_metadata(name, package, variant, abis, file, captured):
    root = captured(name)
    assert built_packages(root) == {package}
    assert [apk.name for apk in find_apks(root, ":app", variant, abis)] == [file]
    assert bool(built_apps(root)) == (name != "androidtest-apk")


def test_metadata_of_something_else_is_no_apk(captured):
    assert built_packages(captured("not-apk-linked-resources")) == set()


def test_no_split_for_the_processor(captured):
    with pytest.raises(AndroidError, match="the device runs riscv64"):
        find_apks(captured("abi-splits"), "app", "release", ["riscv64"])


@pytest.mark.parametrize("build_dir", ["app/build", "app/target", "build/app", "out/app", "build/app/build"])
def test_a_build_directory_is_found_where_it_was_moved(build_dir, project):
    project.module("wear")
    apk = project.built(f"{build_dir}/outputs/apk/debug", "debug")
    assert find_apks(project.root, ":app", None, ARM) == [apk]


@pytest.mark.parametrize("folder", ["apps/reports", "src/phone"])
def test_a_module_may_lie_in_a_folder_with_a_reserved_name(folder, project):
    project.module(folder)
    project.built(f"{folder}/build/outputs/apk/debug", "debug")
    assert [apk.module for apk in built_apps(project.root)] == [":" + folder.replace("/", ":")]


def test_flutter_builds_beside_the_android_folder(project):
    project.write("pubspec.yaml", "")
    project.module("android/app")
    apk = project.built("build/app/outputs/apk/debug", "debug")
    assert find_apks(project.root / "android", ":app", "debug", ARM) == [apk]


def test_a_module_is_found_in_a_folder_of_another_name(project):
    project.write("settings.gradle", "include ':phone'\nproject(':phone').projectDir = file('app')\n")
    apk = project.built("app/build/outputs/apk/debug", "debug")
    assert find_apks(project.root, ":phone", "debug", ARM) == [apk]


def test_a_build_type_stands_for_its_only_built_flavour(project):
    free = project.built("app/build/outputs/apk/free/debug", "freeDebug")
    assert find_apks(project.root, "app", "debug", ARM) == [free]
    paid = project.built("app/build/outputs/apk/paid/debug", "paidDebug")
    with pytest.raises(AndroidError, match=":app freeDebug, :app paidDebug"):
        find_apks(project.root, "app", "debug", ARM)
    assert find_apks(project.root, None, "PaidDebug", ARM) == [paid]


def test_the_newer_of_android_studios_apk_and_gradles_is_taken(project):
    os.utime(project.built("app/build/outputs/apk/debug", "debug"), (1e9, 1e9))
    studio = project.built("app/build/intermediates/apk/debug", "debug")
    assert find_apks(project.root, "app", None, ARM) == [studio]


def test_metadata_whose_apk_is_gone_names_nothing(project):
    project.built("app/build/outputs/apk/debug", "debug").unlink()
    with pytest.raises(AndroidError, match="no built debug APK"):
        find_apks(project.root, "app", None, ARM)


def test_the_mapping_is_that_of_the_apks_own_variant(project):
    release = project.built("app/build/outputs/apk/free/release", "freeRelease")
    debug = project.built("app/build/outputs/apk/free/debug", "freeDebug")
    mapping = project.write("app/build/outputs/mapping/freeRelease/mapping.txt", "")
    assert (mapping_for(release), mapping_for(debug)) == (mapping, None)


@given(st.integers(0, 200), st.binary(max_size=3))
def test_damaged_metadata_is_passed_over(project, position, junk):
    project.built("app/build/outputs/apk/debug", "debug")
    project.built("app/build/outputs/apk/release", "release")
    listing = project.metadata("release").encode()
    project.write("app/build/outputs/apk/release/output-metadata.json", listing[:position] + junk + listing[position:])
    assert (NOTES, "debug") in [(apk.application_id, apk.variant) for apk in built_apks(project.root)]


def test_metadata_that_nests_without_end_is_passed_over(project):
    project.write("app/build/outputs/apk/debug/output-metadata.json", '{"x":' + "[" * 100_000)
    assert built_apks(project.root) == []
