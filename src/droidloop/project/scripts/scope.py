"""A point in a script: the names that it sees, and what a statement there configures."""

from __future__ import annotations

import re
from collections import ChainMap

from msgspec import Struct
from msgspec.structs import replace

from droidloop.project.scripts.logic import BuildLogic, Script
from droidloop.project.scripts.statements import ChainPart
from droidloop.project.scripts.values import Value, value_of

CONTAINERS = ("buildTypes", "productFlavors", "versionCatalogs")
LOOPS = ("forEach", "each", "all", "configureEach", "onEach", "whenObjectAdded")
ALL, COMPUTED = "*", "?"
_BY_NAME = ("create", "register", "maybeCreate", "getByName", "named", "findByName", "get")
_SCOPE_FUNCTIONS = ("apply", "with", "run", "also", "let")
_ALWAYS_RUN = re.compile(
    r"configure|getByType|the|defaultConfig|kotlin|plugins|pluginManage(r|ment)|buildscript|dependencies|ext|extra"
    r"|gradlePlugin|dependencyResolutionManagement|finalizeDsl|\w*Sdk|\w*([Aa]ndroid|Extension)\w*"
)
_PROPERTY_OWNERS = re.compile(r"((rootProject|project|target|providers|properties|extra|ext|gradle|settings)\.)*")


class ScriptScope(Struct):
    logic: BuildLogic
    properties: dict[str, Value]
    """The project's extra properties."""
    script: Script
    variables: ChainMap[str, Value]
    owners: tuple[str, ...] = ()
    """The classes and objects around it."""
    certain: bool = True
    """False under a condition, in a loop that we cannot unroll, or in a block that we do not know."""
    block: str = ""
    container: str | None = None
    element: str | None = None
    """The build type or flavour that it is about: a name, ALL or COMPUTED."""

    def unless(self, doubtful: bool) -> ScriptScope:
        return replace(self, certain=False) if doubtful else self

    def with_it(self, item: Value) -> ScriptScope:
        return replace(self, variables=self.variables.new_child({"it": item}))

    def value(self, expression: str) -> Value:
        return value_of(expression, self._lookup, kotlin=self.script.kotlin)

    def assign(self, name: str, value: Value) -> None:
        """Change a variable, in the scope that declared it."""
        next(scope for scope in self.variables.maps if name in scope)[name] = value if self.certain else None

    def enter(self, link: ChainPart, *, opens: bool) -> ScriptScope:
        """The place inside `link { }`, or after `link.` if it opens no block."""
        if link.name in _SCOPE_FUNCTIONS:
            return self
        if link.name in CONTAINERS:
            return replace(self, container=link.name, element=None)
        if link.name == "beforeVariants":
            return replace(self, container=link.name, element=ALL, certain=False)
        if self.container and not self.element:
            return replace(self, element=self._element_name(link))
        if self.block == "plugins" and opens:
            # A registration in `gradlePlugin { plugins { … } }`.
            return replace(self, block=link.name, element=self._element_name(link))
        return replace(self, block=link.name).unless(opens and not _ALWAYS_RUN.fullmatch(link.name))

    def _element_name(self, link: ChainPart) -> str:
        name: Value = None
        if link.name in LOOPS:
            name = ALL
        elif link.name in _BY_NAME and link.arguments:
            name = self.value(re.sub(r"^name\s*=", "", link.arguments[0]))
        elif not link.arguments:
            name = self.value(link.name) if link.name[0] in "\"'" else link.name
        return name if isinstance(name, str) and name else COMPUTED

    def _lookup(self, name: str) -> Value:
        bare = "rootDir" if name == "rootProject.projectDir" else _PROPERTY_OWNERS.sub("", name, count=1)
        for names, wanted in ((self.variables, name), (self.properties, bare)):
            head, *keys = [wanted] if wanted in names else wanted.split(".")
            # Plugins get the project and the catalog through variables of their own.
            if head in names and not (head in ("project", "target", "libs") and names[head] is None):
                value = names[head]
                for key in keys:
                    value = value.get(key) if isinstance(value, dict) else None
                return value
        return self.logic.constant(bare, self.script, self.owners)
