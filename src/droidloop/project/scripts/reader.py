"""Follows a script through its plugins, functions and loops, and notes what it sets and how sure that is."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple

from droidloop.project.scripts.logic import BuildLogic, Function, Script
from droidloop.project.scripts.plugins import applied_script, plugin_request
from droidloop.project.scripts.statements import Link, Statement
from droidloop.project.scripts.values import Value, flattened, value_of

# A script that takes more than this is given up on, and all that it sets is unknown.
_MAX_STEPS = 50_000
_MAX_DEPTH = 60
_CONTAINERS = ("buildTypes", "productFlavors", "versionCatalogs")
_BY_NAME = ("create", "register", "maybeCreate", "getByName", "named", "findByName", "get")
_LOOPS = ("forEach", "each", "all", "configureEach", "onEach", "whenObjectAdded")
# Blocks that always run, and blocks that hold nothing we report (lint and testOptions have a targetSdk of their own).
_ALWAYS_RUN = re.compile(
    r"apply|with|run|also|let|configure|getByType|the|defaultConfig|kotlin|plugins|pluginManage(r|ment)|buildscript"
    r"|dependencies|ext|extra|gradlePlugin|dependencyResolutionManagement|finalizeDsl|\w*Sdk|\w*([Aa]ndroid|Extension)\w*"
)
_SKIPPED = ("tasks", "task", "lint", "lintOptions", "testOptions", "signingConfigs", "sourceSets", "publishing")
_PROPERTY_OWNERS = re.compile(r"((rootProject|project|target|providers|properties|extra|ext|gradle|settings)\.)*")
_NAMED = re.compile(r"(\w+)\s*=(?!=)(.*)", re.DOTALL)
_LEAVES = re.compile(r"\b(return|continue|break)\b")


class Fact(NamedTuple):
    name: str
    values: list[Value]
    certain: bool
    """False under a condition, in a loop that we cannot unroll, or in a block that we do not know."""
    container: str | None
    element: str | None
    """The build type or flavour that it is about, `*` for all of them, or `?` for one whose name is computed."""


class Place(NamedTuple):
    script: Script
    variables: dict[str, Value]
    owners: tuple[str, ...] = ()
    certain: bool = True
    block: str = ""
    container: str | None = None
    element: str | None = None
    depth: int = 0


class Block(NamedTuple):
    statements: list[Statement]
    place: Place


class Reader:
    """Reads the scripts of one project directory. `wanted` names the calls and assignments to note."""

    def __init__(self, logic: BuildLogic, folder: str, wanted: frozenset[str], properties: dict[str, Value]) -> None:
        self.logic = logic
        self.folder = folder
        self.facts: list[Fact] = []
        self.plugins: dict[str, bool] = {}
        """Each applied plugin's id, and whether it is certain to be applied."""
        self.plugin_versions: dict[str, str] = {}
        self.for_others: list[tuple[str, Block]] = []
        """Blocks that configure other projects, with a project's name, `subprojects` or `allprojects`."""
        self.complete = True
        root = logic.project.as_posix()
        self.properties = properties | {"rootDir": root, "settingsDir": root, "projectDir": f"{root}/{folder}"}
        self._wanted = wanted
        self._waiting: defaultdict[str, list[Block]] = defaultdict(list)
        self._running: list[Statement] = []
        self._steps = 0

    def read(self, script: Script | None, inherited: list[Block] | None = None) -> None:
        for statements, place in inherited or ():
            self._run(statements, place._replace(variables=dict(place.variables)))
        if script:
            self._run(script.statements, Place(script, {}))
        for block in self._waiting.pop("afterEvaluate", ()):
            self._run(*block)

    def _run(self, statements: list[Statement], place: Place) -> None:
        place = place._replace(depth=place.depth + 1)
        for statement in statements:
            self._steps += 1
            if self._steps > _MAX_STEPS or place.depth > _MAX_DEPTH:
                self.complete = False
                return
            if statement.kind == "control":
                self._run(statement.body or [], place._replace(certain=False))
                if any(_LEAVES.match(inner.text) for inner in statement.body or ()):
                    place = place._replace(certain=False)
            elif statement.kind == "variable":
                self._declare(statement, place)
            elif statement.kind in ("call", "assignment") and statement.links:
                self._statement(statement, place)
            elif statement.kind == "call":
                self._run(statement.body or [], place._replace(certain=False))

    def _statement(self, statement: Statement, place: Place) -> None:
        links = statement.links
        if links[0].name in _SKIPPED or (statement.name == "dependencies" and place.block != "buildscript"):
            return
        if statement.name == "set" and len(links) > 1 and len(statement.arguments) == 1:
            links = [*links[:-2], Link(links[-2].name, statement.arguments)]
        if self._set_property(statement, place) or self._plugin(statement, place):
            return
        if statement.body is not None and statement.name in _LOOPS:
            items = self._value(statement.text.rpartition(".")[0].removesuffix("?"), place)
            if isinstance(items, list) or (len(links) > 1 and not any(link.name in _CONTAINERS for link in links)):
                self._loop(statement.body, items, place)
                return
        outside = place
        for link in links[:-1]:
            if link.name in _SKIPPED:
                return
            place = self._enter(link, place, opens=False)
        last = links[-1]
        called = statement.kind == "call" and self._call(statement, outside)
        if last.name in self._wanted or (last.name == "version" and place.block.endswith("Sdk")):
            self._note(statement, last, place)
        if statement.body is not None and statement.kind == "call":
            self._block(statement, place, known=called)
        elif place.container and not place.element and not called:
            self._enter(last, place, opens=False)

    def _note(self, statement: Statement, link: Link, place: Place) -> None:
        if link.name.endswith("Sdk") and link.arguments is None:
            return
        name = place.block if link.name == "version" else link.name
        cut_short = statement.body is not None and statement.kind == "assignment" and link.name != "version"
        values = [None] if cut_short else flattened([self._value(each, place) for each in link.arguments or ()])
        if name == "initWith":
            values = [re.findall(r"\w+", f"_ {statement.text}")[-1]]
        element = place.element
        if statement.links[0].name in ("project", "findProject") and statement.links[0].arguments:
            element = str(self._value(statement.links[0].arguments[0], place) or "?")
        self.facts.append(Fact(name, values, place.certain, place.container, element))
        if name == "namespace" and values:
            self.properties[name] = values[0] if place.certain else None

    def _block(self, statement: Statement, place: Place, *, known: bool) -> None:
        name, body = statement.name, statement.body or []
        first = self._value(statement.arguments[0], place) if statement.arguments else None
        if name in ("subprojects", "allprojects") or (name == "project" and isinstance(first, str)):
            self.for_others.append((str(first or name), Block(body, place)))
        elif name == "afterEvaluate":
            self._waiting[name].append(Block(body, place))
        elif name in ("withId", "withPlugin") and isinstance(first, str):
            if first in self.plugins:
                self._run(body, place._replace(certain=place.certain and self.plugins[first]))
            else:
                self._waiting[first].append(Block(body, place))
        elif name == "with" and statement.arguments and statement.arguments[0].endswith(_CONTAINERS):
            self._run(body, self._enter(Link(statement.arguments[0].rpartition(".")[2]), place, opens=True))
        else:
            inner = self._enter(statement.links[-1], place, opens=True)
            selective = name == "configure" and "projects" in statement.text
            sure = place.certain if known else inner.certain and not selective
            self._run(body, inner._replace(certain=sure))

    def _enter(self, link: Link, place: Place, *, opens: bool) -> Place:
        """The place inside `link { }`, or after `link.` if it opens no block."""
        if link.name in _CONTAINERS:
            return place._replace(container=link.name, element=None)
        always = bool(_ALWAYS_RUN.fullmatch(link.name))
        if place.block == "plugins" and opens and not place.container:
            # A plugin's registration in `gradlePlugin { plugins { … } }`.
            name = self._value(link.arguments[0], place) if link.arguments else link.name
            return place._replace(block=link.name, element=f"{self._steps} {name}")
        if not place.container or place.element or always:
            block = place.block if link.name in ("apply", "run", "with") else link.name
            return place._replace(block=block, certain=place.certain and (always or not opens))
        if link.name in _LOOPS:
            return place._replace(element="*")
        if link.name in _BY_NAME and link.arguments:
            name = self._value(re.sub(r"^name\s*=", "", link.arguments[0]), place)
        else:
            name = None if link.arguments else self._value(link.name, place) if link.name[0] in "\"'" else link.name
        element = name if isinstance(name, str) and name else "?"
        self.facts.append(Fact("element", [element], place.certain, place.container, element))
        return place._replace(element=element)

    def _loop(self, body: list[Statement], items: Value, place: Place) -> None:
        parameter = body[0].links[0].name if body and body[0].kind == "parameters" and body[0].links else "it"
        for item in items if isinstance(items, list) else [None]:
            place.variables[parameter] = item
            self._run(body, place._replace(certain=place.certain and isinstance(items, list)))

    def _declare(self, statement: Statement, place: Place) -> None:
        name, expression = statement.name, statement.arguments[0]
        if place.container and not place.element and re.match(r"by (creating|getting|registering)", expression):
            self._run(statement.body or [], self._enter(Link(name), place, opens=True))
        elif extra := re.fullmatch(r"by [\w.]*extra\((.*)\)", expression, re.DOTALL):
            self._store(self.properties, name, self._value(extra[1], place), place)
        elif not re.fullmatch(r"by (project|settings|[\w.]*extra)", expression):
            place.variables[name] = None if statement.body is not None else self._value(expression, place)

    def _set_property(self, statement: Statement, place: Place) -> bool:
        """Take in an assignment to a variable or to an extra property."""
        *owners, name = (link.name for link in statement.links)
        arguments = statement.arguments
        is_extra = bool({"ext", "extra"} & {*owners, place.block})
        if is_extra and name == "set" and len(arguments) == 2:
            name, arguments = str(self._value(arguments[0], place)), arguments[1:]
        elif statement.kind != "assignment" and not re.match(r"\w+\s*(\+=|<<|\.(add|remove))", statement.text):
            return False
        local = statement.links[0].name in place.variables
        if not is_extra and (not local or owners or name in self._wanted):
            if local and isinstance(place.variables[statement.links[0].name], list | dict):
                place.variables[statement.links[0].name] = None
            return False
        known = statement.body is None and (statement.kind == "assignment" or statement.name == "set")
        value = self._value(arguments[0], place) if known and arguments else None
        self._store(self.properties if is_extra else place.variables, name, value, place)
        return True

    def _store(self, names: dict[str, Value], name: str, value: Value, place: Place) -> None:
        names[name] = value if place.certain else None

    def _plugin(self, statement: Statement, place: Place) -> bool:
        """Take in a statement that applies a plugin or another script."""
        if (source := applied_script(statement)) is not None:
            path = self._value(source, place)
            script = self.logic.script(posixpath.join(self.folder, path)) if isinstance(path, str) else None
            if script:
                self._run(script.statements, Place(script, {}, certain=place.certain, depth=place.depth))
            return True
        request = plugin_request(statement, in_plugins_block=place.block == "plugins")
        if not request:
            return False
        plugin = request.class_name or self._value(request.id, place)
        if isinstance(plugin, str):
            if isinstance(version := self._value(request.version, place), str):
                self.plugin_versions[plugin] = version
            if request.applied and not self.plugins.get(plugin):
                self._apply(plugin, place)
        return True

    def _apply(self, plugin: str, place: Place) -> None:
        self.plugins[plugin] = place.certain
        if script := self.logic.script_plugins.get(plugin):
            self._run(script.statements, Place(script, {}, certain=place.certain, depth=place.depth))
        elif function := self.logic.apply_function(self.logic.plugin_classes.get(plugin, plugin)):
            self._run_function(function, [], place._replace(block=""))
        for body, waiting in self._waiting.pop(plugin, ()):
            self._run(body, waiting._replace(certain=waiting.certain and place.certain, depth=place.depth))

    def _call(self, statement: Statement, place: Place) -> bool:
        """Follow a call, or a reference such as `defaultConfig(::configure)`, into the project's own function."""
        references = [each[2:] for each in statement.arguments if each.startswith("::")]
        name = references[0] if references else statement.name
        functions = [] if name == "apply" else self.logic.functions(name, place.script)
        for function in functions:
            arguments = [] if references else statement.arguments
            self._run_function(function, arguments, place._replace(certain=place.certain and len(functions) == 1))
        return bool(functions)

    def _run_function(self, function: Function, arguments: list[str], place: Place) -> None:
        if function.declaration in self._running:
            return
        variables = dict(place.variables) if function.script is place.script else {}
        named = dict(found.groups() for each in arguments if (found := _NAMED.fullmatch(each)))
        for index, parameter in enumerate(function.declaration.arguments):
            declared, _, default = parameter.partition("=")
            name = re.findall(r"\w+", f"_ {declared.partition(':')[0]}")[-1]
            positional = index < len(arguments) and not _NAMED.fullmatch(arguments[index])
            variables[name] = self._value(arguments[index] if positional else named.get(name, default), place)
            if declared.startswith("vararg "):
                variables[name] = flattened([self._value(each, place) for each in arguments[index:]])
        inner = place._replace(script=function.script, variables=variables, owners=function.owners)
        self._running.append(function.declaration)
        self._run(function.declaration.body or [], inner)
        self._running.pop()

    def _value(self, expression: str, place: Place) -> Value:
        return value_of(expression, lambda name: self._lookup(name, place), kotlin=place.script.kotlin)

    def _lookup(self, name: str, place: Place) -> Value:
        if name == "rootProject.projectDir":
            name = "rootDir"
        bare = _PROPERTY_OWNERS.sub("", name, count=1)
        scopes = ((place.variables, name), (self.properties, bare))
        for names, wanted in scopes:
            head, *keys = [wanted] if wanted in names else wanted.split(".")
            if head in names and not (head in ("project", "target", "libs") and names[head] is None):
                value = names[head]
                for key in keys:
                    value = value.get(key) if isinstance(value, dict) else None
                return value
        return self.logic.constant(bare, place.script, place.owners)
