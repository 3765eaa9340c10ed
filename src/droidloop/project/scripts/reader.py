"""Follows a script through its plugins, functions and loops, and notes what it sets and how sure that is."""

from __future__ import annotations

import posixpath
import re
from collections import ChainMap, defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from droidloop.project.scripts.logic import BuildLogic, Function, Script
from droidloop.project.scripts.plugins import applied_script, awaited_plugins, plugin_request
from droidloop.project.scripts.scope import ALL, COMPUTED, CONTAINERS, LOOPS, ScriptScope
from droidloop.project.scripts.statements import ChainPart, Statement
from droidloop.project.scripts.values import Value, flattened

# A script that takes more than this is given up on.
_MAX_STEPS = 50_000
_MAX_DEPTH = 60
_MAX_OVERLOADS = 20
# These hold nothing that we report, and lint and testOptions have a targetSdk of their own.
_SKIPPED = ("tasks", "task", "lint", "lintOptions", "testOptions", "signingConfigs", "sourceSets", "publishing")
_NAMED = re.compile(r"(\w+)\s*=(?!=)(.*)", re.DOTALL)
_LEAVES = re.compile(r"(return|continue|break)\b")
_CHANGES = re.compile(r"\w+\s*(\+=|<<|\.(add|remove|put))")


class Fact(NamedTuple):
    """A call or an assignment, with the `ScriptScope` fields that say what it is about. `element` declares one."""

    name: str
    values: list[Value]
    certain: bool
    container: str | None
    element: str | None


class Block(NamedTuple):
    statements: list[Statement]
    scope: ScriptScope


class Reader:
    """Reads the scripts of one project directory. `wanted` names the calls and assignments to note."""

    def __init__(self, logic: BuildLogic, folder: str, wanted: frozenset[str]) -> None:
        self.logic = logic
        self.folder = folder
        self.facts: list[Fact] = []
        self.plugins: dict[str, bool] = {}
        """Each applied plugin's id, and whether it is certain to be applied."""
        self.plugin_versions: dict[str, str] = {}
        self.gave_up = False
        self.missed_a_part = False
        """Whether it applies a plugin or a script that we cannot name or read."""
        root = logic.project.as_posix()
        self.properties: dict[str, Value] = {"rootDir": root, "settingsDir": root, "projectDir": f"{root}/{folder}"}
        self._wanted = wanted
        self._closures: dict[str, Block] = {}
        self._for_others: list[tuple[str, Block]] = []
        self._waiting: defaultdict[str, list[Block]] = defaultdict(list)
        self._running: list[Statement] = []
        self._steps = self._depth = 0

    def inherit(self, root: Reader, name: str) -> None:
        """Take what the root project's script does for the module of this name."""
        self.properties.update({**root.properties, "namespace": None, **self.properties})
        self._closures.update(root._closures)
        for whom, (statements, scope) in root._for_others:
            if whom in (name, name[1:], "subprojects", "allprojects"):
                self._run(statements, replace(scope, properties=self.properties))

    def read(self, script: Script | None) -> None:
        if script:
            self._run_script(script, certain=True)
        for block in self._waiting.pop("afterEvaluate", ()):
            self._run(*block)

    def _run_script(self, script: Script, *, certain: bool) -> None:
        self._run(script.statements, ScriptScope(self.logic, self.properties, script, ChainMap(), certain=certain))

    def _run(self, statements: list[Statement], scope: ScriptScope, item: Value = None) -> None:
        """`item` is what a closure's parameter holds."""
        scope = replace(scope, variables=scope.variables.new_child())
        self._depth += 1
        self._steps += 1
        for statement in statements:
            self._steps += 1
            if self._steps > _MAX_STEPS or self._depth > _MAX_DEPTH:
                self.gave_up = True
                break
            if statement.kind == "parameters":
                scope.variables.update(
                    {link.name: item if len(statement.links) < 3 else None for link in statement.links}
                )
            elif statement.kind == "variable":
                self._declare(statement, scope)
            elif statement.kind in ("call", "assignment") and statement.links:
                self._statement(statement, scope)
            elif statement.kind in ("call", "control"):
                self._run(statement.body or [], scope.unless(True))
                scope = scope.unless(any(_LEAVES.match(inner.text) for inner in statement.body or ()))
        self._depth -= 1

    def _statement(self, statement: Statement, scope: ScriptScope) -> None:
        *owners, last = statement.links
        names = {link.name for link in statement.links}
        if not names.isdisjoint(_SKIPPED) or (last.name == "dependencies" and scope.block != "buildscript"):
            return
        if self._assign(statement, scope) or self._apply(statement, scope):
            return
        if (blocks := awaited_plugins(statement)) is not None:
            for plugins, body in blocks:
                self._run_with(plugins, body, scope)
            return
        if statement.body is not None and last.name in LOOPS and owners and names.isdisjoint(CONTAINERS):
            items = scope.value(statement.text.rpartition(f".{last.name}")[0].removesuffix("?"))
            for item in items if isinstance(items, list) else [None]:
                self._run(statement.body, scope.with_it(item).unless(not isinstance(items, list)), item)
            return
        if last.name == "set" and owners:
            last = owners.pop()._replace(arguments=last.arguments)
        for link in owners:
            scope = self._enter(link, scope, opens=False)
        followed = statement.kind == "call" and self._call(statement, scope)
        if last.name in self._wanted or (last.name == "version" and scope.block.endswith("Sdk")):
            self._note(statement, last, scope)
        if statement.body is not None and statement.kind == "call":
            self._block(statement, scope, is_own_function=followed)
        elif scope.container and not scope.element and not followed:
            self._enter(last, scope, opens=False)

    def _enter(self, link: ChainPart, scope: ScriptScope, *, opens: bool) -> ScriptScope:
        inner = scope.enter(link, opens=opens)
        if inner.container and inner.element not in (scope.element, ALL, None):
            self.facts.append(Fact("element", [], inner.certain, inner.container, inner.element))
        return inner

    def _note(self, statement: Statement, link: ChainPart, scope: ScriptScope) -> None:
        name, element = link.name, scope.element
        values = flattened([scope.value(argument) for argument in link.arguments or ()])
        if name == "version":
            name = scope.block
        elif name.endswith("Sdk") and link.arguments is None:
            return
        elif name == "initWith":
            values = [_last_word(statement.text.removesuffix(".get())"))]
        elif statement.body is not None and statement.kind == "assignment":
            values = [None]
        first = statement.links[0]
        if first.name in ("project", "findProject") and first.arguments:
            element = str(scope.value(first.arguments[0]) or COMPUTED)
        self.facts.append(Fact(name, values, scope.certain, scope.container, element))
        if name == "namespace" and values:
            self.properties[name] = values[0] if scope.certain else None

    def _block(self, statement: Statement, scope: ScriptScope, *, is_own_function: bool) -> None:
        name, body, argument = statement.name, statement.body or [], "".join(statement.arguments[:1])
        if name in ("subprojects", "allprojects", "project"):
            self._for_others.append((str(scope.value(argument) or name), Block(body, scope)))
        elif name == "afterEvaluate":
            self._waiting[name].append(Block(body, scope))
        elif name in ("withId", "withPlugin") and isinstance(plugin := scope.value(argument), str):
            self._run_with([plugin], body, scope)
        elif name == "with" and argument.endswith(CONTAINERS):
            self._run(body, scope.enter(ChainPart(_last_word(argument)), opens=True))
        elif name == "configure" and "projects" in argument:
            self._for_others.append(("subprojects", Block(body, scope.unless(True))))
        else:
            inner = self._enter(statement.links[-1], scope, opens=not is_own_function)
            inner = inner.with_it(None) if name in ("let", "also") else inner
            self._run(body, inner.unless("?." in statement.text))

    def _run_with(self, plugins: list[str], body: list[Statement], scope: ScriptScope) -> None:
        """Run a block when one of these plugins is applied. With none named, it may or may not run."""
        if not plugins:
            self._run(body, scope.unless(True))
        for plugin in plugins:
            if plugin in self.plugins:
                self._run(body, scope.unless(not self.plugins[plugin]))
            else:
                self._waiting[plugin].append(Block(body, scope))

    def _declare(self, statement: Statement, scope: ScriptScope) -> None:
        name, expression = statement.name, statement.arguments[0]
        if scope.container and not scope.element and re.match(r"by (creating|getting|registering)", expression):
            self._run(statement.body or [], self._enter(ChainPart(name), scope, opens=True))
        elif extra := re.fullmatch(r"by [\w.]*extra\((.*)\)", expression, re.DOTALL):
            self.properties[name] = scope.value(extra[1]) if scope.certain else None
        elif not re.fullmatch(r"by (project|settings|[\w.]*extra)", expression):
            scope.variables[name] = self._assigned(name, statement, expression, scope)

    def _assign(self, statement: Statement, scope: ScriptScope) -> bool:
        """Take in a change to a variable or to an extra property."""
        first, name, arguments = statement.links[0].name, statement.name, statement.arguments
        is_extra = scope.block in ("ext", "extra") or any(
            link.name in ("ext", "extra") for link in statement.links[:-1]
        )
        if is_extra and name == "set" and len(arguments) == 2:
            self.properties[str(scope.value(arguments[0]))] = scope.value(arguments[1]) if scope.certain else None
        elif is_extra and statement.kind == "assignment":
            value = self._assigned(name, statement, arguments[0], scope)
            self.properties[name] = value if scope.certain else None
        elif first not in scope.variables or name in self._wanted:
            return False
        elif statement.kind == "assignment" and first == name:
            scope.assign(name, self._assigned(name, statement, arguments[0], scope))
        elif statement.kind == "assignment" or _CHANGES.match(statement.text):
            scope.assign(first, None)
        else:
            return False
        return True

    def _assigned(self, name: str, statement: Statement, expression: str, scope: ScriptScope) -> Value:
        if statement.body is None:
            return scope.value(expression)
        if not expression:
            self._closures[name] = Block(statement.body, scope)
        return None

    def _apply(self, statement: Statement, scope: ScriptScope) -> bool:
        """Take in a statement that applies a plugin or another script."""
        if (source := applied_script(statement)) is not None:
            path = scope.value(source)
            if script := self.logic.script(posixpath.join(self.folder, path)) if isinstance(path, str) else None:
                self._run_script(script, certain=scope.certain)
            self.missed_a_part |= not script
            return True
        request = plugin_request(statement, in_plugins_block=scope.block == "plugins")
        if not request:
            return False
        plugin = request.class_name or scope.value(request.id)
        if not isinstance(plugin, str):
            self.missed_a_part |= request.applied
            return True
        if isinstance(version := scope.value(request.version), str):
            self.plugin_versions[plugin] = version
        if request.applied and self.plugins.get(plugin) not in (True, scope.certain):
            self._run_plugin(plugin, scope)
        return True

    def _run_plugin(self, plugin: str, scope: ScriptScope) -> None:
        self.plugins[plugin] = scope.certain
        if script := self.logic.script_plugins.get(plugin):
            self._run_script(script, certain=scope.certain)
        elif function := self.logic.apply_function(self.logic.plugin_classes.get(plugin, plugin)):
            self._run_function(function, [], replace(scope, block=""))
        for body, waiting in self._waiting.pop(plugin, ()):
            self._run(body, waiting.unless(not scope.certain))

    def _call(self, statement: Statement, scope: ScriptScope) -> bool:
        """Follow a call into the project's own code, also one such as `defaultConfig(::shared)` or `android shared`."""
        name, arguments = statement.name, statement.arguments
        if len(arguments) == 1 and (arguments[0].startswith("::") or arguments[0] in self._closures):
            scope = scope.enter(statement.links[-1], opens=True)
            name, arguments = arguments[0].removeprefix("::"), []
        if closure := self._closures.get(name):
            self._run(
                closure.statements, replace(scope, script=closure.scope.script, variables=closure.scope.variables)
            )
            return True
        functions = [] if name == "apply" else self.logic.functions(name, scope.script)
        for function in functions[:_MAX_OVERLOADS]:
            self._run_function(function, arguments, scope.unless(len(functions) > 1))
        return bool(functions)

    def _run_function(self, function: Function, arguments: list[str], scope: ScriptScope) -> None:
        if function.declaration in self._running:
            return
        outer: ChainMap[str, Value] = scope.variables if function.script is scope.script else ChainMap()
        variables = outer.new_child(_bound(function.declaration.arguments, arguments, scope))
        self._running.append(function.declaration)
        inner = replace(scope, script=function.script, variables=variables, owners=function.owners)
        self._run(function.declaration.body or [], inner)
        self._running.pop()


def _bound(parameters: list[str], arguments: list[str], caller: ScriptScope) -> dict[str, Value]:
    named = {found[1]: found[2] for argument in arguments if (found := _NAMED.fullmatch(argument))}
    positional = [caller.value(argument) for argument in arguments if not _NAMED.fullmatch(argument)]
    values: dict[str, Value] = {}
    for index, parameter in enumerate(parameters):
        declared, _, default = parameter.partition("=")
        name = _last_word(declared.partition(":")[0])
        if declared.startswith("vararg "):
            values[name] = flattened(positional[index:])
        else:
            values[name] = positional[index] if index < len(positional) else caller.value(named.get(name, default))
    return values


def _last_word(text: str) -> str:
    return "".join(re.findall(r"\w+", text)[-1:])
