"""Which modules a build has, and the catalogs and build logic that they share."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from droidloop.core.textfile import parse_properties
from droidloop.project.scripts.catalog import Catalog
from droidloop.project.scripts.logic import BuildLogic
from droidloop.project.scripts.reader import Fact, Reader
from droidloop.project.scripts.scope import COMPUTED
from droidloop.project.source.files import BUILD_SCRIPTS, inside, walk
from droidloop.project.workspace import SETTINGS_FILES

_WANTED = frozenset(("include", "includeFlat", "includeBuild", "projectDir", "name", "from"))
_MODULE_NAME = re.compile(r"""["'](:[\w:.-]+)["']""")


class Include(NamedTuple):
    folder: str | None
    """From the project's root. None if it lies outside, or is computed."""
    certain: bool
    folder_is_computed: bool = False


class BuildSettings:
    def __init__(self, project: Path) -> None:
        self.project = project
        self.logic = logic = BuildLogic(project)
        self.problems: list[str] = []
        logic.names.update(parse_properties(logic.text("gradle.properties") or ""))
        reader = Reader(logic, "", _WANTED)
        script = next(filter(None, map(logic.script, SETTINGS_FILES)), None)
        reader.read(script)
        self.versions = reader.plugin_versions
        """By plugin id, and by a library's `group:name`."""
        self._read_catalogs(reader.facts)
        self._read_refresh_versions()
        builds = [self._folder(fact) for fact in reader.facts if fact.name == "includeBuild"]
        self.included_builds = list(dict.fromkeys(build for build in builds if build and build != "."))
        for folder in dict.fromkeys(("buildSrc", *self.included_builds)):
            self._read_build_logic(folder)
        self.includes = self._declared_includes(reader.facts)
        self.computed = (
            (not script and any((project / name).exists() for name in SETTINGS_FILES))
            or reader.gave_up
            or reader.missed_a_part
            or any(
                not isinstance(value, str) for fact in reader.facts if fact.name == "include" for value in fact.values
            )
        )
        """Whether code decides which modules there are."""
        if self.computed:
            moves = (fact for fact in reader.facts if fact.name == "projectDir")
            self.includes |= self._found_includes(moved=any(fact.element == COMPUTED for fact in moves))

    def _folder(self, fact: Fact) -> str | None:
        path = fact.values[0] if fact.values else None
        return inside(self.project, self.project / path) if isinstance(path, str) and "\0" not in path else None

    def _read_catalogs(self, facts: list[Fact]) -> None:
        paths = {"libs": "gradle/libs.versions.toml"}
        for fact in facts:
            if fact.name == "from" and fact.element and (path := self._folder(fact)):
                paths[fact.element] = path
        for name, path in paths.items():
            try:
                catalog = Catalog(name, self.logic.text(path) or "")
            except ValueError as error:
                self.problems.append(f"{path} is not valid TOML: {error}")
                continue
            self.logic.names.update(catalog.names)
            self.versions = catalog.versions | self.versions

    def _read_refresh_versions(self) -> None:
        """The refreshVersions plugin keeps versions in a file of its own."""
        versions = parse_properties(self.logic.text("versions.properties") or "")
        for key, plugin in (
            ("plugin.android", "com.android.application"),
            ("version.kotlin", "org.jetbrains.kotlin.jvm"),
        ):
            if key in versions:
                self.versions.setdefault(plugin, versions[key])

    def _read_build_logic(self, folder: str) -> None:
        if inside(self.project, self.project / folder) != folder:
            return
        for script in self.logic.add_build(folder):
            reader = Reader(self.logic, posixpath.dirname(script.path), frozenset(("id", "implementationClass")))
            reader.read(script)
            ids = {fact.element: fact.values[0] for fact in reader.facts if fact.name == "id" and fact.values}
            for fact in reader.facts:
                if fact.name == "implementationClass" and fact.values:
                    plugin = ids.get(fact.element, fact.element)
                    self.logic.plugin_classes[str(plugin)] = str(fact.values[0]).rpartition(".")[2]

    def _declared_includes(self, facts: list[Fact]) -> dict[str, Include]:
        includes: dict[str, Include] = {}
        for fact in facts:
            names = [_module_name(value) for value in fact.values if isinstance(value, str) and "\0" not in value]
            about = _module_name(fact.element or "")
            if fact.name in ("include", "includeFlat"):
                for name in names:
                    folder = name[1:].replace(":", "/")
                    within = fact.name == "include" and inside(self.project, self.project / folder) == folder
                    certain = fact.certain or (name in includes and includes[name].certain)
                    includes[name] = Include(folder if within else None, certain)
            elif fact.name == "projectDir" and about in includes:
                computed = not (fact.values and isinstance(fact.values[0], str))
                includes[about] = Include(self._folder(fact), includes[about].certain, computed)
            elif fact.name == "name" and about in includes and names:
                includes[about.rpartition(":")[0] + names[0]] = includes.pop(about)
        return {
            name: include
            for name, include in includes.items()
            if include.certain or (include.folder and (self.project / include.folder).is_dir())
        }

    def _found_includes(self, *, moved: bool) -> dict[str, Include]:
        """The folders with a build script that belong to no other build, under the names Gradle would give them."""
        files = [file for file in walk(self.project) if "/" in file.path and not file.source_set]
        nested = [posixpath.dirname(file.path) for file in files if file.name in SETTINGS_FILES]
        other_builds = tuple(f"{folder}/" for folder in ("buildSrc", *self.included_builds, *nested))
        taken = {include.folder for include in self.includes.values()}
        scripts = [file for file in files if file.name in BUILD_SCRIPTS and not file.path.startswith(other_builds)]
        mentioned = {name for file in scripts if moved for name in _MODULE_NAME.findall(file.read() or "")}
        found = {}
        for folder in (posixpath.dirname(file.path) for file in scripts):
            name = _module_name(folder.replace("/", ":"))
            if moved and name not in mentioned:
                # A script that sets each module's folder does so to give it a short name.
                name = _module_name(posixpath.basename(folder))
            if folder not in taken and name not in self.includes:
                found[_module_name(folder.replace("/", ":")) if name in found else name] = Include(folder, False)
        return found


def _module_name(path: str) -> str:
    return f":{path.removeprefix(':')}"
