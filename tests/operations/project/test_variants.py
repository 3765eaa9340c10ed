"""An app's id, SDK levels and variants: right where the files tell, and unknown where they do not."""

import pytest

APP = 'plugins { id("com.android.application") }\n'
SHARED = {
    "gradle.properties": "sdk.min=24\nMIN = 24\n",
    "gradle/libs.versions.toml": '[versions]\nandroid-minSdk = "24"\n',
    "build.gradle": "ext { minSdkVersion = 24; versions = [min: 24, 'other': 1] }\napply from: 'gradle/more.gradle'",
    "gradle/more.gradle": "ext.lowest = 24\next.common = { minSdkVersion 24 }",
    "buildSrc/src/main/kotlin/Config.kt": """
        package config
        object Sdk { private const val BASE = 20; const val MIN = BASE + 4 }
        fun Project.oldest(level: Int = 24) { extensions.configure<BaseExtension> { defaultConfig.minSdk = level } }
    """,
}


@pytest.fixture
def app(project, offline):
    def read(script, name="build.gradle.kts", files=()):
        project({f"app/{name}": APP + script, **dict(files)})
        return offline.get_project_structure().modules[0]

    return read


def variants(module):
    return {variant.name: variant.application_id for variant in module.variants}


@pytest.mark.parametrize(
    ("suffix", "script"),
    [
        ("", "android { defaultConfig { minSdkVersion 24 } }"),
        ("", "android\n{\n defaultConfig { minSdkVersion (24) } }"),
        ("", "android.defaultConfig.minSdk = rootProject.ext.minSdkVersion"),
        ("", "android { defaultConfig { minSdkVersion rootProject.minSdkVersion } }"),
        ("", "android { defaultConfig { minSdk versions.min } }"),
        ("", "android { defaultConfig { minSdk lowest as int } }"),
        ("", "android { defaultConfig common }"),
        ("", "android { defaultConfig { minSdk Integer.parseInt(MIN) } }"),
        ("", "def level = 21\nlevel = 24\nandroid { defaultConfig { minSdk level } }"),
        (".kts", "android { defaultConfig { minSdk =\n libs.versions.android.minSdk\n .get()\n .toInt() } }"),
        (".kts", 'android { defaultConfig { minSdk = (property("sdk.min") as String).toInt() } }'),
        (".kts", 'android { defaultConfig { minSdk = rootProject.extra["lowest"] as Int } }'),
        (".kts", "import config.Sdk\nandroid { defaultConfig { minSdk = Sdk.MIN } }"),
        (".kts", "android { defaultConfig { minSdk { version = release(24) } } }"),
        (".kts", "oldest()"),
        (".kts", "oldest(level = 21)\nandroid { defaultConfig { minSdk = 24 } }"),
        (".kts", "val level = 24\nif (ci) { val level = 1 }\nandroid { defaultConfig { minSdk = level } }"),
        (".kts", 'android { defaultConfig { minSdk = 24 }; productFlavors { create("new") { minSdk = 33 } } }'),
    ],
)
def test_a_level_that_the_files_decide(app, suffix, script):
    assert app(script, f"build.gradle{suffix}", SHARED).min_sdk == 24


@pytest.mark.parametrize(
    "statements",
    [
        "minSdk = if (ci) 21 else 24",
        "minSdk = ci ? 21 : 24",
        "minSdk = 24\nif (ci) minSdk = 21",
        "minSdk = 24\nif (ci)\n minSdk = 21",
        "minSdk = when (mode) { 1 -> 21\n else -> 24 }",
        "minSdk = flutter.minSdkVersion",
        'minSdk = System.getenv("MIN").toInt()',
        'minSdk = findProperty("absent") ?: 24',
        "minSdk = 24 - 3",
        "var level = 24\nif (ci) level = 21\nminSdk = level",
        "custom?.let { minSdk = 24 }",
        "if (ci) return\nminSdk = 24",
    ],
)
def test_a_level_that_they_do_not_is_unknown(app, statements):
    module = app(f"android {{ defaultConfig {{\n{statements}\n}} }}", files=SHARED)
    assert (module.min_sdk, "min_sdk" in module.unknown) == (None, True)


def test_lint_has_a_target_of_its_own(app):
    module = app("android { defaultConfig { targetSdk = 35 }; lint { targetSdk = 1 }; testOptions.targetSdk = 2 }")
    assert module.target_sdk == 35


def test_the_root_configures_a_module_when_its_plugin_arrives(app):
    root = """
        subprojects {
            plugins.withId('com.android.application') { android { compileSdkVersion 'android-34'; namespace 'a.b' } }
            plugins.withId('com.android.library') { android { compileSdkVersion 1 } }
        }
    """
    module = app('android { namespace = "a.c" }', files={"build.gradle": root})
    assert (module.compile_sdk, module.application_id) == (34, "a.c")


def test_an_old_project_has_its_id_in_the_manifest(app):
    manifest = '<manifest xmlns:android="x"\n package="com.example.old"/>'
    assert app("", files={"app/src/main/AndroidManifest.xml": manifest}).application_id == "com.example.old"


def test_a_computed_id_is_not_replaced_by_the_namespace(app):
    module = app('android { namespace = "a.b"; defaultConfig { applicationId = brand().id } }')
    assert variants(module) == {"debug": None, "release": None}
    assert "application_id" in module.unknown


def test_flavours_combine_in_the_order_of_their_dimensions(app, offline):
    script = """
        android {
            defaultConfig { applicationId "com.example" }
            flavorDimensions "tier", "store"
            productFlavors {
                internal { dimension "store"; applicationIdSuffix "own" }
                free { dimension "tier"; applicationIdSuffix ".free" }
                androidTv { dimension "tier"; applicationId "com.example.tv" }
            }
            buildTypes { debug { applicationIdSuffix ".debug" } }
        }
    """
    assert variants(app(script, "build.gradle")) == {
        "freeInternalDebug": "com.example.free.own.debug",
        "freeInternalRelease": "com.example.free.own",
        "androidTvInternalDebug": "com.example.tv.own.debug",
        "androidTvInternalRelease": "com.example.tv.own",
    }
    assert "freeInternalDebug (com.example.free.own.debug)" in offline.text("get_project_structure")


def test_build_types_inherit_through_init_with(app):
    script = """
        android {
            namespace = "a.b"
            buildTypes {
                getByName("debug") { applicationIdSuffix = ".debug" }
                val staging by creating { initWith(getByName("debug")) }
                create("qa") { initWith(buildTypes["staging"]); isDebuggable = false }
                listOf("beta").forEach { name -> register(name) { applicationIdSuffix = ".$name" } }
            }
        }
        androidComponents { beforeVariants { it.enableUnitTest = false } }
    """
    assert [(each.name, each.debuggable, each.application_id) for each in app(script).variants] == [
        ("debug", True, "a.b.debug"),
        ("release", False, "a.b"),
        ("staging", True, "a.b.debug"),
        ("qa", False, "a.b.debug"),
        ("beta", False, "a.b.beta"),
    ]


@pytest.mark.parametrize(
    "script",
    [
        "android { productFlavors { Brand.entries.forEach { register(it.name) { } } } }",
        'android { productFlavors { if (ci) { create("ci") } } }',
        "android { productFlavors { addBrands(project) } }",
        "android { buildTypes { create(mode) { } } }",
        "android { variantFilter { ignore = true } }",
        'androidComponents { beforeVariants(selector().withBuildType("debug")) { it.enable = false } }',
        'apply(from = "$sdkRoot/flavours.gradle")',
        'apply(plugin = "androidx.baselineprofile")',
    ],
)
def test_variants_that_only_gradle_knows(app, offline, script):
    module = app(script)
    assert (module.variants, "variants" in module.unknown) == (None, True)
    assert "variants: unknown" in offline.text("get_project_structure")
