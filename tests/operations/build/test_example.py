"""The build operations on the example, with real Gradle and Google's plugin."""

import json
import os
import re

import pytest
from example import GROCERIES, SOURCES, edit, gradle

from droidloop.dispatch.render import render
from droidloop.project.gradle.outputs import find_built, mapping_for
from droidloop.virtual.controls import InstrumentedTest
from droidloop.virtual.system.packages import Package

RES = "app/src/main/res"
MANIFEST = "app/src/main/AndroidManifest.xml"
SCRIPT = "app/build.gradle.kts"
FLAVOURS = """
android {
    flavorDimensions += "tier"
    productFlavors {
        create("free") { applicationIdSuffix = ".free" }
        create("upload") { applicationId = "com.example.other" }
    }
    buildTypes { create("staging") { initWith(getByName("debug")); applicationIdSuffix = ".staging" } }
}
"""
# Prints what the plugin itself makes of each module.
ASK_THE_PLUGIN = """
gradle.beforeProject { module ->
    module.pluginManager.withPlugin('com.android.base') {
        module.afterEvaluate { println 'answer ' + groovy.json.JsonOutput.toJson([
            name: module.path, namespace: module.android.namespace, compile_sdk: module.android.compileSdk,
            min_sdk: module.android.defaultConfig.minSdk]) }
    }
    module.pluginManager.withPlugin('com.android.application') {
        def components = module.androidComponents
        components.onVariants(components.selector().all(), { println 'answer ' + groovy.json.JsonOutput.toJson([
            name: it.name, build_type: it.buildType, debuggable: it.debuggable, application_id: it.applicationId.get()])
        } as Action)
    }
}
"""

# The first build downloads the plugin and every library.
pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def builder(example_copy, client, environ):
    return client(environ, cwd=example_copy)


@pytest.fixture
def runner(example_copy, client, device_environ):
    return client(device_environ, cwd=example_copy)


def append(file, text):
    file.write_text(file.read_text(encoding="utf-8") + text, encoding="utf-8")


def line_of(file, text):
    return file.read_text(encoding="utf-8").partition(text)[0].count("\n") + 1


@pytest.mark.parametrize(
    ("source", "file", "old", "new", "words"),
    [
        ("kotlinc", f"{SOURCES}/data/Rules.kt", "/ bought", "/ bougt", "Unresolved reference 'bougt'"),
        ("javac", f"{SOURCES}/AisleActivity.java", "R.id.cancel", "R.id.cancl", "symbol: variable cancl"),
        ("ksp", f"{SOURCES}/data/GroceriesDatabase.kt", "DELETE FROM items", "DELETE FROM itms", "no such table"),
        ("aapt2", f"{RES}/layout/activity_aisle.xml", "@string/cancel", "@string/cancl", "string/cancl"),
        ("aapt2", f"{RES}/layout/activity_aisle.xml", "</LinearLayout>", "</Linear>", "mismatched tag"),
        ("aapt2", f"{RES}/values/strings.xml", ">Cancel<", ">Don't<", "An apostrophe must be"),
        ("aapt2", f"{RES}/values/strings.xml", '"sign_in"', '"cancel" ', "more than one time"),
        ("manifest", MANIFEST, "</application>", "</applicaton>", "mismatched tag"),
        ("manifest", MANIFEST, '"true"\n            android:windowSoft', '"" other:x="" android:windowSoft', "prefix"),
        ("script", SCRIPT, "minSdk =", "minSdkk =", "Unresolved reference 'minSdkk'"),
    ],
)
def test_each_tools_error_leads_to_the_edited_line(source, file, old, new, words, example_copy, builder):
    edit(example_copy / file, old, new)
    failure = builder.fails("BUILD_FAILED", "run_app")
    error = failure.result.compile_errors[0]
    assert (error.source, error.file) == (source, file) and words in error.message
    # Room names the function under its annotation, and the XML parser the start of the tag.
    assert abs(error.line - line_of(example_copy / file, new)) <= (2 if words in ("no such table", "prefix") else 0)
    assert f"  | {error.source_line}" in render(failure).text
    assert "Execution failed" not in render(failure).text


def test_the_manifest_mergers_error(example_copy, builder):
    edit(example_copy / MANIFEST, 'android:exported="true"\n            android:windowSoft', "android:windowSoft")
    [error] = builder.fails("BUILD_FAILED", "run_app").result.compile_errors
    assert (error.source, error.file, error.source_line) == ("manifest", MANIFEST, "<activity")
    assert "android:exported needs to be explicitly specified" in error.message


def test_unit_tests_fail_at_their_line_and_count_when_up_to_date(example_copy, builder):
    file = "app/src/test/java/com/example/groceries/data/RulesTest.kt"
    edit(example_copy / file, "assertEquals(25", "assertEquals(26")
    [failure] = builder.fails("TESTS_FAILED", "run_gradle_task", task=":app:testDebugUnitTest").result.failing_tests
    assert failure.test_name == "the budget is shared among what is bought"
    assert (failure.file, failure.line) == (file, line_of(example_copy / file, "assertEquals(26"))
    for _ in range(2):
        result = builder.run_gradle_task(task=":app:testDebugUnitTest", extra_args=["--tests", "*password*"])
        assert [(suite.total, suite.failures) for suite in result.test_results] == [(1, 0)]
    assert ":app:testDebugUnitTest UP-TO-DATE" in result.raw_output_tail


def test_lint_reports_each_finding_once(example_copy, builder):
    file = "ui/src/main/res/layout/banner.xml"
    (example_copy / file).parent.mkdir(parents=True, exist_ok=True)
    (example_copy / file).write_text(
        '<TextView xmlns:android="http://schemas.android.com/apk/res/android"\n text="" />'
    )
    failure = builder.fails("BUILD_FAILED", "run_gradle_task", task=":ui:lintDebug")
    errors = [(each.id, each.file, each.line) for each in failure.result.lint_findings if each.severity == "error"]
    assert errors.count(("MissingPrefix", file, 2)) == 1


def test_the_script_reader_agrees_with_the_plugin(example_copy, builder, tmp_path):
    append(example_copy / SCRIPT, FLAVOURS)
    (tmp_path / "ask.gradle").write_text(ASK_THE_PLUGIN)
    output = gradle(example_copy, "help", "--no-configuration-cache", "--init-script", str(tmp_path / "ask.gradle"))
    answers = [json.loads(line[7:]) for line in output.splitlines() if line.startswith("answer ")]
    app, ui = builder.get_project_structure().modules
    ours = {each.name: each for each in (app, ui, *app.variants)}
    assert sorted(ours) == sorted(answer["name"] for answer in answers) and len(ours) == 8
    assert [{field: getattr(ours[answer["name"]], field) for field in answer} for answer in answers] == answers


def test_gradle_names_the_flavours_that_a_script_computes(example_copy, builder):
    append(example_copy / SCRIPT, FLAVOURS.replace('create("free")', 'create(file("src/main").name + "Brand")'))
    assert ":app mainBrandDebug, :app uploadDebug." in builder.fails("INVALID_INPUT", "run_app").message
    # A flavour may be called anything.
    assert builder.run_gradle_task(task=":app:assembleUploadDebug", extra_args=["--dry-run"]).success


def test_a_dynamic_feature_is_built_and_installed_with_its_app(example_copy, runner, phone):
    append(example_copy / "settings.gradle.kts", 'include(":recipes")\n')
    append(example_copy / SCRIPT, 'android.dynamicFeatures += ":recipes"\n')
    (example_copy / "recipes/src/main").mkdir(parents=True, exist_ok=True)
    (example_copy / "recipes/build.gradle").write_text(
        "plugins { id 'com.android.dynamic-feature' }\ndependencies { implementation project(':app') }\n"
        f"android {{ namespace = '{GROCERIES}.recipes'; compileSdk = 36; defaultConfig.minSdk = 26 }}"
    )
    (example_copy / "recipes/src/main/AndroidManifest.xml").write_text(
        '<manifest xmlns:dist="http://schemas.android.com/apk/distribution"><dist:module>'
        '<dist:delivery><dist:install-time/></dist:delivery><dist:fusing dist:include="true"/></dist:module></manifest>'
    )
    assert runner.run_app().installed
    assert len(phone.package(GROCERIES).apks) == 2
    assert not runner.run_app().installed


def test_instrumented_tests_get_the_modules_runner_arguments(example_copy, runner, phone):
    append(
        example_copy / "ui/build.gradle.kts",
        """android {
            defaultConfig.testInstrumentationRunnerArguments += mapOf("size" to "small", "server" to "a b")
            flavorDimensions += "tier"
            productFlavors.create("free") { testInstrumentationRunnerArguments["size"] = "large" }
            testOptions.execution = "ANDROIDX_TEST_ORCHESTRATOR"
        }""",
    )
    phone.script_tests([InstrumentedTest("a.RowTest", "shows")])
    result = runner.run_instrumented_tests(module="ui", variant="freeDebug")
    [command] = [command for command in phone.commands if command[:2] == ["am", "instrument"]]
    assert command[4:-1] == ["-e", "size", "large", "-e", "server", "a b"]
    assert "orchestrator" in render(result).text


def test_a_task_that_depends_on_an_install_meets_the_device_guards(
    example_copy, runner, phone, attach, client, environ, adb_server
):
    append(example_copy / SCRIPT, 'tasks.register("tryIt") { dependsOn("installDebug", "connectedCheck") }\n')
    call = {"task": "tryIt", "extra_args": ["--dry-run"]}
    assert ":app:installDebug SKIPPED" in runner.run_gradle_task(**call).raw_output_tail
    steps = [{"name": "run_gradle_task", "input": call}]
    assert "A batch does not install" in runner.fails("PERMISSION_DENIED", "batch", actions=steps).message
    attach()
    client(environ | adb_server.env, cwd=example_copy).fails("DEVICE_AMBIGUOUS", "run_gradle_task", **call)
    phone.install(Package(GROCERIES))
    assert "not debuggable" in runner.fails("PERMISSION_DENIED", "run_gradle_task", **call).message


def test_a_task_that_depends_on_an_uninstall_is_refused(example_copy, builder):
    append(example_copy / SCRIPT, 'tasks.register("reset") { dependsOn("uninstallAll", "signingReport") }\n')
    refused = builder.fails("PERMISSION_DENIED", "run_gradle_task", task="reset").details["refused_tasks"]
    assert {":app:uninstallDebug", ":app:signingReport"} <= set(refused)


if os.environ.get("DROIDLOOP_RELEASE_BUILD"):  # R8 takes minutes.

    def test_a_release_build_leaves_its_mapping_where_it_is_looked_for(example_copy, builder):
        builder.run_gradle_task(task=":app:assembleRelease", extra_args=["-x", "lintVitalRelease"])
        mapping = mapping_for(find_built(example_copy, None, "release").file_for([]))
        name = re.search(rf"^{GROCERIES}\.GroceriesViewModel -> (\S+):", mapping.read_text(), re.MULTILINE)[1]
        assert not name.endswith("GroceriesViewModel")
