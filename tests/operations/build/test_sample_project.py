"""The sample project on real Gradle, with the real Kotlin plugin and JUnit."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from apks import FRAMEWORK
from rig import NOTES, REPOSITORY

from droidloop.dispatch.render import render
from droidloop.virtual.apps.notes_data import PASSWORD

EXPORT = "app/src/main/java/com/example/notes/Export.kt"

# The first build downloads the Kotlin plugin.
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def sample(tool, tmp_path_factory):
    for name in ("gradle", "aapt", "zipalign", "apksigner", "keytool"):
        tool(name)
    if not FRAMEWORK.is_file():
        pytest.skip("android-framework-res is not installed")
    root = tmp_path_factory.mktemp("gradle") / "my notes"
    shutil.copytree(REPOSITORY / "tests/sample_project", root, ignore=shutil.ignore_patterns("build", ".gradle"))
    yield root
    stop = [tool("gradle"), "--stop"]
    subprocess.run(stop, env=os.environ | own_daemon(root), check=True, capture_output=True)


def own_daemon(root):
    """With a registry of its own the daemon is ours alone, so stopping it leaves the developer's running."""
    registry = f'"-Dorg.gradle.daemon.registry.base={root.parent / "daemons"}"'
    return {"GRADLE_OPTS": f"{os.environ.get('GRADLE_OPTS', '')} {registry}"}


@pytest.fixture
def droid(sample, client, device_environ):
    return client(device_environ | own_daemon(sample), cwd=sample)


@contextmanager
def edited(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")
    try:
        yield
    finally:
        file.write_text(text, encoding="utf-8")


def test_from_a_compile_error_to_the_running_screen_and_its_crash(sample, droid, tool):
    assert ":app debug, :shop freeDebug, :shop paidDebug." in droid.fails("INVALID_INPUT", "run_app").message
    with edited(sample / EXPORT, "checkNotNull(selected)", "checkNotNull(selectd)"):
        text = render(droid.fails("BUILD_FAILED", "run_app", module="app")).text
    assert f"{EXPORT}:42:29: Unresolved reference 'selectd'." in text
    assert "  | val note = checkNotNull(selectd)" in text

    running = droid.run_app()
    assert (running.package, running.installed) == (NOTES, True)
    assert any('"Sign in"' in line for line in running.screen)
    subprocess.run([tool("apksigner"), "verify", sample / "app/build/outputs/apk/debug/app-debug.apk"], check=True)
    assert not droid.run_app().installed

    droid.input_text(target="#email", text="ada@example.com")
    droid.input_text(target="#password", text=PASSWORD)
    droid.press_key(key="enter")
    assert f"at {EXPORT}:42  val note = checkNotNull(selected)" in droid.text("click_element", target="Export")


def test_unit_tests_fail_at_their_line_and_count_when_up_to_date(sample, droid):
    test_file = "app/src/test/java/com/example/notes/ExportTest.kt"
    with edited(sample / test_file, "shopping-list.md", "list.md"):
        [failure] = droid.fails("TESTS_FAILED", "run_gradle_task", task=":app:test").result.failing_tests
        assert (failure.test_name, failure.file, failure.line) == ("namesTheFileAfterTheTitle", test_file, 11)
        for _ in range(2):
            result = droid.run_gradle_task(task=":app:test", extra_args=["--tests", "*Heading"])
            assert [(suite.total, suite.failures) for suite in result.test_results] == [(1, 0)]
    assert ":app:test UP-TO-DATE" in result.raw_output_tail
    assert droid.run_gradle_task(task=":app:classes").test_results == []


def test_gradle_names_the_flavours_that_a_script_computes(sample, droid):
    computed = "productFlavors {\n file('src').list().each { create(it + 'Brand') }"
    with edited(sample / "shop/build.gradle", "productFlavors {", computed):
        message = droid.fails("INVALID_INPUT", "run_app", module="shop").message
    assert ":shop freeDebug, :shop mainBrandDebug, :shop paidDebug." in message


def test_a_java_error_is_reported_once_and_the_flavour_then_runs(sample, droid, phone):
    source = "shop/src/main/java/com/example/shop/MainActivity.java"
    with edited(sample / source, "(greeting)", "(greting)"):
        errors = droid.fails("BUILD_FAILED", "run_app", module="shop", variant="freeDebug").result.compile_errors
    assert [(error.source, error.file, error.line, error.column) for error in errors] == [("javac", source, 13, 24)]
    assert droid.run_app().package == phone.foreground == "com.example.shop.free"


def test_instrumented_tests_are_built_and_installed(droid, phone):
    assert droid.run_instrumented_tests(module="app").complete
    assert phone.package(f"{NOTES}.test")
