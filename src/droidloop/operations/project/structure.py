"""The project's modules, apps and versions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from msgspec import structs

from droidloop.core.result import Reply, Result, counted, quoted
from droidloop.project.scripts.modules import Module, Structure, Variant
from droidloop.runtime.operation import Context
from droidloop.runtime.scanning import ScanOperation

_NAMES_PER_LINE = 12


class ProjectStructure(Result, Structure):
    root_path: str

    def describe(self, reply: Reply) -> None:
        versions = {
            "gradle": self.gradle_version,
            "android plugin": self.android_gradle_plugin_version,
            "kotlin": self.kotlin_version,
        }
        traits = [f"{name} {version or 'unknown'}" for name, version in versions.items()]
        if self.has_kmm:
            traits.append("multiplatform")
        if self.has_compose_multiplatform:
            traits.append("compose multiplatform")
        reply.line(f"{self.root_path}: {counted(len(self.modules), 'module')}; {', '.join(traits)}")
        if self.modules_computed:
            reply.line("the settings script computes its includes, so modules were found by their build scripts")
        if self.included_builds:
            reply.line(f"included builds: {', '.join(self.included_builds)}")
        reply.lines(self.problems)
        apps = [module for module in self.modules if module.type == "android-app"]
        reply.lines(line for app in apps for line in _app_lines(app))
        others = sorted((each for each in self.modules if each.type != "android-app"), key=lambda each: each.type)
        for kind, modules in groupby(others, key=lambda module: module.type):
            names = _siblings_joined([_name(module) for module in modules])
            rows = (names[start : start + _NAMES_PER_LINE] for start in range(0, len(names), _NAMES_PER_LINE))
            reply.lines(f"{kind}: {' '.join(row)}" for row in rows)


class GetProjectStructure(ScanOperation[ProjectStructure], kw_only=True):
    """Modules, application ids, SDK levels, variants and tool versions, read without running Gradle.

    Groovy and Kotlin scripts, version catalogs and convention plugins are followed. A module's `unknown` lists the
    fields that only Gradle could tell.
    """

    def run(self, ctx: Context) -> ProjectStructure:
        from droidloop.project.scripts.structure import read_structure

        project = ctx.workspace.project
        return ProjectStructure(root_path=str(project), **structs.asdict(read_structure(project)))


def _app_lines(app: Module) -> Iterator[str]:
    version = quoted(app.version_name, 40) if app.version_name else "unknown"
    yield f"android-app {_name(app)} {app.application_id or 'with an unknown id'}, version {version}"
    levels = {"min": app.min_sdk, "target": app.target_sdk, "compile": app.compile_sdk}
    yield "  sdk: " + ", ".join(f"{name} {level or 'unknown'}" for name, level in levels.items())
    yield f"  source sets: {' '.join(app.source_sets) or 'none'}"
    if app.variants is None:
        yield "  variants: unknown (run_app asks Gradle)"
    else:
        yield "  variants: " + " ".join(_variant(variant, app) for variant in app.variants)


def _variant(variant: Variant, app: Module) -> str:
    same_id = variant.application_id == app.application_id
    return variant.name if same_id else f"{variant.name} ({variant.application_id or 'unknown id'})"


def _name(module: Module) -> str:
    """With its folder, unless the name implies it."""
    implied = module.relative_path == (module.name[1:].replace(":", "/") or ".")
    elsewhere = "a computed folder" if "relative_path" in module.unknown else "a folder outside the project"
    return module.name if implied else f"{module.name}(in {module.relative_path or elsewhere})"


def _siblings_joined(names: list[str]) -> list[str]:
    """`:a:b` and `:a:c` as `:a:{b,c}`."""
    children: dict[str, list[str]] = {}
    for name in names:
        parent, _, child = name.rpartition(":")
        children.setdefault(parent or name, []).append(child if parent else "")
    joined = []
    for parent, group in children.items():
        if "" in group:
            joined.append(parent)
        if named := list(filter(None, group)):
            joined.append(f"{parent}:{{{','.join(named)}}}" if len(named) > 1 else f"{parent}:{named[0]}")
    return joined
