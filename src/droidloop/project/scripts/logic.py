"""A project's own build logic (buildSrc and included builds): its plugins, functions and constants."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from droidloop.core.textfile import parse_properties
from droidloop.project.scripts.statements import Statement, parse_statements
from droidloop.project.scripts.values import Value, value_of
from droidloop.project.source.files import inside, read_source, walk
from droidloop.project.source.lexer import lex

_MAX_NESTING = 8


class Script:
    """A build script, or a source file of the build logic."""

    def __init__(self, path: str, text: str) -> None:
        code = lex(text, path)
        self.path = path
        self.kotlin = path.endswith((".kt", ".kts"))
        self.package = code.package
        self.imports = code.imports
        self.statements = parse_statements(code)
        self.functions: defaultdict[str, list[Function]] = defaultdict(list)
        self.constants: dict[str, Constant] = {}
        self._index(self.statements, ())

    def _index(self, statements: list[Statement], owners: tuple[str, ...]) -> None:
        for statement in statements:
            if statement.kind == "function":
                self.functions[statement.name].append(Function(statement, self, owners))
            elif statement.kind == "variable" and (owners or not is_script(self.path)):
                fixed = statement.body is None and not re.search(r"\b(var|def)\s", statement.text)
                expression = statement.arguments[0] if fixed else ""
                self.constants[".".join((*owners, statement.name))] = Constant(expression, self, owners)
            elif statement.kind == "type" and len(owners) < _MAX_NESTING:
                # A companion object has no name: its members belong to its class.
                self._index(statement.body or [], (*owners, statement.name) if statement.name else owners)


class Function(NamedTuple):
    declaration: Statement
    script: Script
    owners: tuple[str, ...]


class Constant(NamedTuple):
    expression: str
    script: Script
    owners: tuple[str, ...]


def is_script(path: str) -> bool:
    return path.endswith((".gradle", ".gradle.kts"))


class BuildLogic:
    def __init__(self, project: Path) -> None:
        self.project = project
        self.names: dict[str, Value] = {}
        """What every script can see: catalog entries and gradle.properties."""
        self.script_plugins: dict[str, Script] = {}
        self.plugin_classes: dict[str, str] = {}
        """The simple name of the class behind each plugin id."""
        self._scripts: dict[str, Script | None] = {}
        self._functions: defaultdict[str, list[Function]] = defaultdict(list)
        self._constants: defaultdict[str, list[Constant]] = defaultdict(list)
        self._values: dict[Constant, Value] = {}
        self._depth = 0

    def text(self, path: str) -> str | None:
        """A file's text, if it lies in the project."""
        relative = None if "\0" in path else inside(self.project, self.project / path)
        return read_source(self.project / relative) if relative else None

    def script(self, path: str) -> Script | None:
        if path not in self._scripts:
            text = self.text(path)
            self._scripts[path] = None if text is None else Script(path, text)
        return self._scripts[path]

    def add_build(self, folder: str) -> list[Script]:
        """Take in a build that may hold plugins. Returns its build scripts, which register the plugins' ids."""
        files = list(walk(self.project, folder, tests=False))
        scripts = [file for file in files if is_script(file.name) and not file.source_set]
        plugin_markers = ("kotlin-dsl", "gradle-plugin", "gradlePlugin", "gradleApi")
        if folder != "buildSrc" and not any(
            marker in (file.read() or "").replace("gradlePluginPortal", "")
            for file in scripts
            for marker in plugin_markers
        ):
            return []
        for file in files:
            if "/META-INF/gradle-plugins/" in file.path:
                implementation = parse_properties(file.read() or "").get("implementation-class", "")
                self.plugin_classes[file.name.removesuffix(".properties")] = implementation.rpartition(".")[2]
            elif file.source_set and file.name.endswith((".kt", ".kts", ".groovy", ".gradle", ".java")):
                self._add_source(file.path, file.name)
        return [script for file in scripts if file.name.startswith("build.") and (script := self.script(file.path))]

    def functions(self, name: str, caller: Script) -> list[Function]:
        """The functions that a call may mean. The caller's own come first, as they do for the compiler."""
        return caller.functions.get(name) or self._functions.get(name) or []

    def apply_function(self, class_name: str) -> Function | None:
        found = [function for function in self._functions.get("apply", ()) if function.owners[-1:] == (class_name,)]
        return found[0] if len(found) == 1 else None

    def constant(self, name: str, script: Script, owners: tuple[str, ...]) -> Value:
        """A constant's value as seen from a place in a file, or else what the name means everywhere."""
        for length in range(len(owners), -1, -1):
            if own := script.constants.get(".".join((*owners[:length], name))):
                return self._value(own)
        head, dot, rest = name.partition(".")
        shared = self._constants.get(script.imports.get(head, head) + dot + rest) or []
        return self._value(shared[0]) if len(shared) == 1 else self.names.get(name)

    def _value(self, constant: Constant) -> Value:
        if constant not in self._values and self._depth < _MAX_NESTING:
            # Meanwhile it is unknown, which ends a circular definition.
            self._values[constant] = None
            self._depth += 1
            self._values[constant] = value_of(
                constant.expression,
                lambda name: self.constant(name, constant.script, constant.owners),
                kotlin=constant.script.kotlin,
            )
            self._depth -= 1
        return self._values.get(constant)

    def _add_source(self, path: str, name: str) -> None:
        if not (script := self.script(path)):
            return
        prefix = script.package and f"{script.package}."
        if is_script(name):
            self.script_plugins[prefix + name.removesuffix(".kts").removesuffix(".gradle")] = script
            return
        for function_name, functions in script.functions.items():
            self._functions[function_name] += functions
        for constant_name, constant in script.constants.items():
            for alias in {constant_name, prefix + constant_name}:
                self._constants[alias].append(constant)
