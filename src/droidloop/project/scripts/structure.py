"""A project's modules and versions, from its files alone. What only Gradle could tell is named as unknown."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path

from droidloop.core.textfile import parse_properties
from droidloop.project.scripts.android import WANTED, AndroidFacts
from droidloop.project.scripts.logic import BuildLogic, Script
from droidloop.project.scripts.modules import Module, ModuleType, Structure
from droidloop.project.scripts.reader import Reader
from droidloop.project.scripts.settings import BuildSettings, Include
from droidloop.project.scripts.values import Value, whole_number
from droidloop.project.source.files import BUILD_SCRIPTS, subfolders

_MULTIPLATFORM = ("org.jetbrains.kotlin.multiplatform", "kotlin-multiplatform")
# The first that fits is the module's type.
_TYPES: dict[ModuleType, tuple[str, ...]] = {
    "android-app": ("com.android.application", "android", "AppPlugin"),
    "android-feature": ("com.android.dynamic-feature",),
    "android-test": ("com.android.test",),
    "kmm-shared": _MULTIPLATFORM,
    "android-library": ("com.android.library", "android-library", "LibraryPlugin"),
    "jvm-library": ("org.jetbrains.kotlin.jvm", "kotlin", "java", "java-library", "application", "kotlin-dsl"),
}
# Plugins that add build types of their own.
_ADD_VARIANTS = ("androidx.baselineprofile", "androidx.baselineprofile.apptarget", "dev.flutter.flutter-gradle-plugin")
_ANDROID_PLUGIN = r"com\.android\.(application|library|test|kotlin\.multiplatform\.library|tools\.build:gradle)"
_KOTLIN_PLUGIN = r"org\.jetbrains\.kotlin(\.(android|jvm|multiplatform|plugin\.\w+)|:kotlin-gradle-plugin)"


def read_structure(project: Path) -> Structure:
    settings = BuildSettings(project)
    logic = settings.logic
    root = Reader(logic, "", WANTED)
    root.read(_build_script(logic, ""))
    readers = {name: _read_module(name, include, root) for name, include in settings.includes.items()}
    modules = [_module(name, settings.includes[name], readers[name]) for name in sorted(readers)]
    root_module = _module(":", Include(".", True), root)
    if root_module.type != "unknown" and (root_module.source_sets or not modules):
        modules.insert(0, root_module)
    versions = dict(settings.versions)
    for reader in (*readers.values(), root):
        classpath = (str(value) for fact in reader.facts if fact.name == "classpath" for value in fact.values)
        versions |= dict(each.rsplit(":", 1) for each in classpath if each.count(":") == 2) | reader.plugin_versions
    wrapper = parse_properties(logic.text("gradle/wrapper/gradle-wrapper.properties") or "")
    gradle = re.search(r"gradle-([\w.+-]{1,40})-(bin|all)\.zip", wrapper.get("distributionUrl", ""))
    return Structure(
        modules=modules,
        modules_computed=settings.computed,
        included_builds=settings.included_builds,
        has_kmm=any(module.multiplatform for module in modules),
        has_compose_multiplatform=any("org.jetbrains.compose" in each.plugins for each in (root, *readers.values())),
        android_gradle_plugin_version=_version(versions, _ANDROID_PLUGIN, logic, "agp", "androidGradlePlugin"),
        kotlin_version=_version(versions, _KOTLIN_PLUGIN, logic, "kotlin"),
        gradle_version=gradle[1] if gradle else None,
        problems=settings.problems,
    )


def _build_script(logic: BuildLogic, folder: str) -> Script | None:
    """Some builds name each module's script after its folder."""
    own = posixpath.basename(folder)
    names = (*BUILD_SCRIPTS, *((f"{own}.gradle.kts", f"{own}.gradle") if own else ()))
    return next(filter(None, (logic.script(posixpath.join(folder, name)) for name in names)), None)


def _read_module(name: str, include: Include, root: Reader) -> Reader:
    logic, folder = root.logic, include.folder
    reader = Reader(logic, folder or "", WANTED)
    if folder:
        reader.properties.update(parse_properties(logic.text(f"{folder}/gradle.properties") or ""))
        reader.inherit(root, name)
        reader.read(_build_script(logic, folder))
    return reader


def _module(name: str, include: Include, reader: Reader) -> Module:
    folder = reader.logic.project / (include.folder or "")
    source_sets = subfolders(folder / "src") if include.folder and "src" in subfolders(folder) else []
    multiplatform = "commonMain" in source_sets or any(map(reader.plugins.get, _MULTIPLATFORM))
    plugins = reader.plugins | ({_MULTIPLATFORM[0]: True} if multiplatform else {})
    module = Module(
        name=name,
        relative_path=include.folder,
        type=_type(plugins) if not reader.gave_up else "unknown",
        source_sets=source_sets,
        multiplatform=multiplatform,
        unknown=[] if include.certain else ["included"],
    )
    if include.folder_is_computed:
        module.unknown.append("relative_path")
    if module.type == "unknown":
        module.unknown.append("type")
    elif module.type.startswith("android") or any(re.fullmatch(_ANDROID_PLUGIN, plugin) for plugin in plugins):
        _add_android(module, reader)
    return module


def _type(plugins: dict[str, bool]) -> ModuleType:
    for kind, ids in _TYPES.items():
        if applied := [plugins[each] for each in ids if each in plugins]:
            return kind if any(applied) else "unknown"
    return "unknown"


def _add_android(module: Module, reader: Reader) -> None:
    facts = AndroidFacts(reader.facts)
    module.namespace = _text(facts.value("namespace")) if facts.is_set("namespace") else _manifest_package(reader)
    module.compile_sdk = whole_number(facts.value("compileSdk"))
    module.min_sdk = whole_number(facts.value("minSdk"))
    fields = ["namespace", "compile_sdk", "min_sdk"]
    if module.type == "android-app":
        module.application_id = _text(facts.value("applicationId", None if reader.missed_a_part else module.namespace))
        module.version_code = whole_number(facts.value("versionCode"))
        module.version_name = _text(facts.value("versionName"))
        module.target_sdk = whole_number(facts.value("targetSdk"))
        module.flavors = None if reader.missed_a_part else facts.elements("productFlavors")
        if not (reader.missed_a_part or any(plugin in reader.plugins for plugin in _ADD_VARIANTS)):
            module.build_types = facts.elements("buildTypes")
            module.variants = facts.variants(module.application_id)
        fields += ["application_id", "version_code", "version_name", "target_sdk", "build_types", "flavors", "variants"]
    module.unknown += [field for field in fields if getattr(module, field) is None]


def _manifest_package(reader: Reader) -> str | None:
    """Where the namespace stood before version 7 of the Android plugin."""
    manifest = reader.logic.text(posixpath.join(reader.folder, "src/main/AndroidManifest.xml")) or ""
    found = re.search(r"""<manifest\b[^<>]*?\spackage\s*=\s*["']([\w.]+)""", manifest)
    return found[1] if found else None


def _version(versions: dict[str, str], pattern: str, logic: BuildLogic, *catalog_keys: str) -> str | None:
    declared = [version for name, version in versions.items() if re.fullmatch(pattern, name) and version[:1].isdigit()]
    named = [_text(logic.names.get(f"libs.versions.{key}")) for key in catalog_keys]
    return next(filter(None, (*declared, *named)), None)


def _text(value: Value) -> str | None:
    return value if isinstance(value, str) else None
