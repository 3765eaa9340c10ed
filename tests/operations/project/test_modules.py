"""Which modules get_project_structure finds, and what it takes them for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

APP = 'plugins { id("com.android.application") }\n'
LIBRARY = "apply plugin: 'com.android.library'\n"


@pytest.fixture
def modules(project, offline):
    def read(files):
        project(files)
        return {module.name: module for module in offline.get_project_structure().modules}

    return read


def test_each_include_counts_once_and_lookalikes_do_not(modules):
    found = modules(
        {
            "settings.gradle.kts": """
                pluginManagement { repositories { google { content { includeGroupByRegex("com.android.*") } } } }
                include("app")
                include(":app", ":core:data",
                    ":core:ui", // the widgets
                )
                // include(":old")
                /* include(":older") /* nested */ include(":oldest") */
                println("include(':printed')")
            """,
            "app/build.gradle.kts": APP + 'android { splits { abi { include("x86") } } }',
            "core/data/build.gradle": LIBRARY,
            "old/build.gradle": LIBRARY,
        }
    )
    assert {name: module.type for name, module in found.items()} == {
        ":app": "android-app",
        ":core:data": "android-library",
        ":core:ui": "unknown",
    }


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("settings.gradle", "include ':feature:a',\n        ':feature:b'"),
        ("settings.gradle", "['a', 'b'].each { name -> include \":feature:$name\" }"),
        ("settings.gradle", "def all = [':feature:a', ':feature:b']\ninclude(*all)"),
        ("settings.gradle.kts", 'listOf("a", "b").forEach { include(":feature:$it") }'),
        ("settings.gradle.kts", 'fun feature(name: String) = include(":feature:" + name)\nfeature("a"); feature("b")'),
        ("settings.gradle.kts", 'fun of(vararg all: String) { all.forEach { include(":feature:$it") } }\nof("a", "b")'),
    ],
)
def test_loops_and_functions_over_literals_are_followed(modules, name, script):
    found = modules({name: script, **{f"feature/{each}/build.gradle": LIBRARY for each in "abc"}})
    assert list(found) == [":feature:a", ":feature:b"]
    assert "included" not in found[":feature:a"].unknown


def test_includes_computed_from_the_disk_are_found_by_their_scripts_and_marked(modules, offline):
    found = modules(
        {
            "settings.gradle.kts": """
                include(":app")
                file("feature").listFiles().forEach { include(":feature:${it.name}") }
                if (file("private").exists()) include(":private")
            """,
            "app/build.gradle.kts": APP,
            "feature/a/build.gradle": LIBRARY,
            "buildSrc/build.gradle": "",
            "samples/settings.gradle": "",
            "samples/one/build.gradle": LIBRARY,
            "node_modules/lib/android/build.gradle": LIBRARY,
        }
    )
    assert {name: "included" in module.unknown for name, module in found.items()} == {":app": False, ":feature:a": True}
    assert "computes its includes" in offline.text("get_project_structure")


def test_modules_that_a_loop_moves_have_the_names_that_other_scripts_use(modules):
    found = modules(
        {
            "settings.gradle": """
                rootDir.eachDirRecurse { dir -> include ":${dir.name}"; project(":${dir.name}").projectDir = dir }
            """,
            "app/build.gradle": APP + "dependencies { implementation project(':sync-api') }",
            "sync/sync-api/build.gradle": LIBRARY,
        }
    )
    assert found[":sync-api"].relative_path == "sync/sync-api"


def test_moved_and_renamed_modules(modules):
    found = modules(
        {
            "settings.gradle": """
                include ':a', ':b', ':c'
                project(':a').projectDir = file('libs/one')
                project(':b').projectDir = new File(rootProject.projectDir, 'libs/two')
                project(':c').name = 'three'
            """,
            "libs/one/build.gradle": LIBRARY,
            "libs/two/two.gradle.kts": APP,
        }
    )
    assert [(name, module.relative_path, module.type) for name, module in found.items()] == [
        (":a", "libs/one", "android-library"),
        (":b", "libs/two", "android-app"),
        (":three", "c", "unknown"),
    ]


def test_nothing_outside_the_project_is_read(modules, workdir, link):
    outside = workdir.parent / "outside"
    outside.mkdir()
    (outside / "build.gradle").write_text(APP, encoding="utf-8")
    link(workdir / "linked", outside)
    found = modules(
        {
            "settings.gradle": "include ':moved', ':linked', ':a'\nproject(':moved').projectDir = file('../outside')",
            "a/build.gradle": "apply from: '../../outside/build.gradle'",
        }
    )
    assert {module.type for module in found.values()} == {"unknown"}
    assert found[":moved"].relative_path is None


def test_the_root_can_be_the_app(modules):
    found = modules({"settings.gradle": "rootProject.name = 'one'", "build.gradle": APP})
    assert [(name, module.relative_path, module.type) for name, module in found.items()] == [(":", ".", "android-app")]


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("plugins { alias(libs.plugins.the.app) }", "android-app"),
        ("plugins { id(libs.plugins.the.app.get().pluginId) }", "android-app"),
        ('plugins { id("com.android.application") version "8.1.0" apply false }', "unknown"),
        ('plugins { id("my.app") }', "android-app"),
        ('plugins { id("my.scripts.feature") }', "android-library"),
        ("plugins { id(Plugins.Android.library) }", "android-library"),
        ("apply<AppConventionPlugin>()", "android-app"),
        ('plugins { kotlin("jvm") }', "jvm-library"),
        ("plugins { `java-library` }", "jvm-library"),
        ('plugins { kotlin("multiplatform"); id("com.android.library") }', "kmm-shared"),
        ('plugins { kotlin("multiplatform"); id("com.android.application") }', "android-app"),
        ('plugins { id("com.android.test") }', "android-test"),
        ('plugins { id("published.android.application") }', "unknown"),
        ('if (alone) apply(plugin = "com.android.application") else apply(plugin = "com.android.library")', "unknown"),
        ('// id("com.android.application")\nplugins { id("com.android.library") }', "android-library"),
    ],
)
def test_the_type_follows_the_plugins_that_are_really_applied(modules, script, kind):
    sources = "build-logic/src/main/kotlin"
    found = modules(
        {
            "settings.gradle.kts": 'pluginManagement { includeBuild("build-logic") }\ninclude(":app")',
            "gradle/libs.versions.toml": '[plugins]\nthe-app = "com.android.application:8.1.0"',
            "build-logic/build.gradle.kts": """
                plugins { `kotlin-dsl` }
                gradlePlugin { plugins {
                    register("app") { id = "my.app"; implementationClass = "my.AppConventionPlugin" }
                } }
            """,
            f"{sources}/App.kt": """
                package my
                class AppConventionPlugin : Plugin<Project> {
                    override fun apply(target: Project) = with(target) {
                        with(pluginManager) { apply("com.android.application") }
                    }
                }
            """,
            f"{sources}/Plugins.kt": 'object Plugins { object Android { const val library = "com.android.library" } }',
            f"{sources}/feature.gradle.kts": 'package my.scripts\nplugins { id("com.android.library") }',
            "app/build.gradle.kts": script,
        }
    )
    assert found[":app"].type == kind


def test_versions_and_multiplatform(project, offline):
    project(
        {
            "gradle/libs.versions.toml": """
                [versions]
                tools = "8.7.2"
                lang = { strictly = "2.1.0" }
                [libraries]
                android-plugin = { group = "com.android.tools.build", name = "gradle", version.ref = "tools" }
                [plugins]
                kmp = { id = "org.jetbrains.kotlin.multiplatform", version.ref = "lang" }
            """,
            "gradle/wrapper/gradle-wrapper.properties": r"distributionUrl=https\://example.com/gradle-8.11-bin.zip",
            "app/build.gradle.kts": 'plugins { alias(libs.plugins.kmp); id("org.jetbrains.compose") }',
            "app/src/commonMain/kotlin/A.kt": "",
            "app/src/iosMain/kotlin/A.kt": "",
        }
    )
    data = offline.get_project_structure().to_data()
    assert data["modules"][0]["source_sets"] == ["commonMain", "iosMain"]
    assert (data["has_kmm"], data["has_compose_multiplatform"]) == (True, True)
    versions = [data[f"{tool}_version"] for tool in ("android_gradle_plugin", "kotlin", "gradle")]
    assert versions == ["8.7.2", "2.1.0", "8.11"]


def test_versions_from_a_buildscript_block(project, offline):
    script = """
        buildscript {
            ext.kotlin_version = '1.9.22'
            dependencies {
                classpath 'com.android.tools.build:gradle:7.4.2'
                classpath "org.jetbrains.kotlin:kotlin-gradle-plugin:$kotlin_version"
            }
        }
    """
    project({"build.gradle": script})
    structure = offline.get_project_structure()
    assert (structure.android_gradle_plugin_version, structure.kotlin_version) == ("7.4.2", "1.9.22")


def test_a_broken_catalog_is_named_and_the_rest_is_read(project, offline):
    project({"gradle/libs.versions.toml": "[versions\n", "app/build.gradle": APP})
    text = offline.text("get_project_structure")
    assert "gradle/libs.versions.toml is not valid TOML" in text
    assert "android-app :app" in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_scripts_as_windows_saves_them(modules, encoding):
    app = APP + "android {\n  defaultConfig {\n    applicationId 'com.example'\n  }\n}\n"
    files = {"settings.gradle": "include ':app'\n", "app/build.gradle": app}
    found = modules({name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()})
    assert found[":app"].application_id == "com.example"


def test_scripts_that_never_end_are_given_up_on(modules):
    doubling = "\n".join(f"fun f{n}() {{ f{n + 1}(); f{n + 1}() }}" for n in range(40))
    found = modules(
        {
            "settings.gradle": "include ':a', ':b', ':c'",
            "a/build.gradle": APP + "apply from: 'build.gradle'",
            "b/build.gradle.kts": f"{APP}{doubling}\nf0()",
            "c/build.gradle": APP + "android {" * 5000,
        }
    )
    assert {module.type for module in found.values()} == {"unknown"}


def test_several_projects_need_a_choice(offline, workdir):
    for name in ("one", "two"):
        (workdir / name).mkdir()
        (workdir / name / "settings.gradle").write_text(f"include ':{name}'", encoding="utf-8")
    assert "one, two" in offline.fails("PROJECT_NOT_FOUND", "get_project_structure").next_step
    assert offline.get_project_structure(project="two").modules[0].name == ":two"


WORDS = """include project( plugins android productFlavors buildTypes create( apply from: plugin: id alias( val def fun
    class object if else ext. x = += + . , ; { } ( ) [ ] -> :: ?: " ' \"\"\" ${ $x "a" ':b' 1 /* */ // ` \\ .each .set(
    listOf( minSdk initWith( by with( subprojects projectDir dimension flavorDimensions namespace kotlin( file( @"""
SCRIPTS = st.lists(st.sampled_from([*WORDS.split(), " ", " ", "\n", "\n", "\0"]), max_size=60).map("".join)


@given(settings=SCRIPTS, script=SCRIPTS, suffix=st.sampled_from(["", ".kts"]))
def test_any_script_gives_a_structure(project, offline, workdir, settings, script, suffix):
    for old in workdir.glob("**/*.gradle*"):
        old.unlink()
    project(
        {
            f"settings.gradle{suffix}": f'include(":app")\n{settings}'.encode(),
            f"app/build.gradle{suffix}": (APP + script).encode(),
            "buildSrc/src/main/kotlin/Logic.kt": script.encode(),
        }
    )
    assert "module" in offline.text("get_project_structure")


@pytest.mark.parametrize(
    "code",
    [
        "plugins.all { when (this) {\n is LibraryPlugin -> levels(21)\n is AppPlugin -> levels(26)\n} }",
        "plugins.all { when (it) {\n is AppPlugin, is TestPlugin -> { levels(26) }\nis LibraryPlugin->levels(21)}}",
        "plugins.all { if (this is LibraryPlugin) levels(21)\n else if (this is AppPlugin) { levels(26) } }",
        "plugins.withType<AppPlugin> { levels(26) }\nplugins.withType(LibraryPlugin::class.java) { levels(21) }",
    ],
)
def test_build_logic_that_goes_by_a_plugins_class(modules, code):
    levels = "fun levels(min: Int) { android { defaultConfig { minSdk = min } } }"
    found = modules(
        {
            "settings.gradle": "include ':app', ':ui'",
            "buildSrc/build.gradle.kts": "plugins { `kotlin-dsl` }",
            "buildSrc/src/main/kotlin/rules.gradle.kts": f"{code}\n{levels}",
            "app/build.gradle": "plugins { id 'rules'\n id 'com.android.application' }",
            "ui/build.gradle": "plugins { id 'com.android.library'\n id 'rules' }",
        }
    )
    assert (found[":app"].min_sdk, found[":ui"].min_sdk) == (26, 21)


def test_a_computed_folder_is_not_said_to_be_outside(project, offline):
    project({"settings.gradle": "include ':a'\nproject(':a').projectDir = locate('a')"})
    assert ":a(in a computed folder)" in offline.text("get_project_structure")
