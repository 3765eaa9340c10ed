"""From a flow's text to its commands, with every problem's line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from msgspec import Struct, structs

from droidloop.core.errors import did_you_mean
from droidloop.core.result import quoted
from droidloop.formats.maestro import values
from droidloop.formats.maestro.commands import (
    COMMANDS,
    Command,
    Flow,
    Header,
    Options,
    Query,
)
from droidloop.formats.maestro.variables import UNDEFINED, Scope, has_script, has_variables, names_in
from droidloop.formats.maestro.yaml_tree import FlowError, Item, likely_cause, read_documents

S = TypeVar("S", bound=Struct)

MAX_ERRORS = 20
_ACTIONS = ("back", "hideKeyboard", "scroll", "clearKeychain", "pasteText")
_SCRIPT_COMMANDS = ("runScript", "evalScript")
_BOOLEANS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
_SUMMARY_CHARACTERS = 160


class Findings(Struct):
    """Problems as `file:line: message`."""

    errors: list[str] = []
    warnings: list[str] = []


def parse_flow(text: str, path: Path, file: str, findings: Findings) -> Flow | None:
    """The flow without its faulty commands, or None if too little is left. What is wrong goes to `findings`."""
    parser = Parser(file, findings)
    try:
        return parser.flow(read_documents(text), path)
    except FlowError as error:
        parser.report(FlowError(error.message + likely_cause(text), error.line))
        return None


class Parser:
    def __init__(self, file: str, findings: Findings) -> None:
        self.file = file
        self.findings = findings
        self._commands: list[Command] = []

    def flow(self, documents: list[Item], path: Path) -> Flow:
        if not documents or not isinstance(documents[0].value, dict):
            raise FlowError("A flow starts with a header: `appId: your.app.id`, then a line of `---`.", 1)
        header = self.struct(documents[0], Header, "the header")
        if header.app_id is None and header.url is None:
            self.report(FlowError("The header needs appId.", documents[0].line))
        if (header.js_engine or "").lower() == "rhino":
            self.report(FlowError("Maestro no longer has jsEngine: rhino.", documents[0].value["jsEngine"].line))
        if len(documents) < 2 or not isinstance(documents[1].value, list):
            raise FlowError("A line of `---` and a list of commands must follow the header.", documents[-1].line)
        if extra := next((document for document in documents[2:] if document.value is not None), None):
            raise FlowError("A flow has only one `---`; the commands after this one would never run.", extra.line)
        commands = self._command_list(documents[1].value)
        self._commands.sort(key=lambda command: command.line)

        # Every key and value is searched, so no place that Maestro evaluates can be missed.
        texts = [each for document in documents for each in _texts(document) if has_variables(each[0])]
        scripts = [(command.line, command.name) for command in self._commands if command.name in _SCRIPT_COMMANDS]
        scripts += [(line, quoted(text, 80)) for text, line in texts if has_script(text)]
        variables = {name for text, _ in texts for name in names_in(text)}
        return Flow(path, self.file, header, commands, self._commands, self._places(scripts), variables)

    def report(self, error: FlowError) -> None:
        if len(self.findings.errors) < MAX_ERRORS:
            self.findings.errors.append(f"{self.file}:{error.line or 1}: {error.message}")

    def struct(self, item: Item, kind: type[S], what: str) -> S:
        is_options = issubclass(kind, Options)
        given = item.value
        if not isinstance(given, dict):
            if given is None or not (shorthand := getattr(kind, "shorthand", None)):
                raise FlowError(f"{what} takes a map of options.", item.line)
            given = {shorthand: item}
        fields = _fields(kind)
        arguments = {}
        for key, value in given.items():
            if key not in fields:
                hint = self._nearest(key, fields)
                message = f"{what} has no option {quoted(key, 80)}.{hint}"
                if is_options and not getattr(kind, "lenient", False):
                    raise FlowError(message, value.line)
                # A header may hold any key, so only a likely typo gets a warning.
                if is_options or hint:
                    self.findings.warnings.append(f"{self.file}:{value.line}: {message}")
            elif value.value is not None:
                arguments[fields[key].name] = self._convert(value, fields[key].type, key)
        if missing := [key for key, field in fields.items() if field.required and field.name not in arguments]:
            raise FlowError(f"{what} needs {' and '.join(missing)}.", item.line)
        try:
            return kind(**arguments)
        except FlowError as error:
            raise FlowError(error.message, item.line) from None

    def _places(self, places: list[tuple[int, str]]) -> list[str]:
        """As `file:line: what`, keeping the first entry of each line."""
        return [f"{self.file}:{line}: {what}" for line, what in sorted(dict(reversed(places)).items())]

    def _nearest(self, name: str, known: dict[str, Any]) -> str:
        enough = len(self.findings.errors) + len(self.findings.warnings) >= 2 * MAX_ERRORS
        return "" if enough or not (hint := did_you_mean(name, known)) else f" {hint}"

    def _command_list(self, items: list[Item]) -> list[Command]:
        commands = []
        for item in items:
            try:
                commands.append(self._command(item))
            except FlowError as error:
                self.report(FlowError(error.message, error.line or item.line))
                if len(self.findings.errors) >= MAX_ERRORS:
                    break
        self._commands += commands
        return commands

    def _command(self, item: Item) -> Command:
        name, value = _name_and_value(item)
        if name not in COMMANDS:
            raise FlowError(f"There is no command {quoted(name, 80)}.{self._nearest(name, COMMANDS)}")
        kind = COMMANDS[name]
        if value is None and kind is Query:
            raise FlowError(f"{name} needs a selector, as in `{name}: Save`.")
        if value and value.value is None:
            raise FlowError(f"{name} has a colon but no value. Give one, or drop the colon.")
        options = self.struct(value or Item({}, item.line), kind, name)
        summary = f"{name}: {_one_line(value)}" if value else name
        if len(summary) > _SUMMARY_CHARACTERS:
            summary = f"{summary[:_SUMMARY_CHARACTERS]}…"
        return Command(name, options, self.file, item.line, summary)

    def _convert(self, item: Item, wanted: Any, key: str) -> object:
        origin, members = get_origin(wanted), get_args(wanted)
        if origin in (Union, UnionType):
            return self._convert(item, members[0], key)
        if origin is list:
            if not isinstance(item.value, list):
                raise FlowError(f"{key} takes a list.", item.line)
            if members[0] is Command:
                return self._command_list(item.value)
            return [self._convert(each, members[0], key) for each in item.value]
        if origin is dict:
            if not isinstance(item.value, dict):
                raise FlowError(f"{key} takes a map of names and values.", item.line)
            return {name: self._convert(each, members[1], quoted(name, 80)) for name, each in item.value.items()}
        if isinstance(wanted, type) and issubclass(wanted, Struct):
            return self.struct(item, wanted, key)
        if not isinstance(item.value, str):
            raise FlowError(f'{key} takes one value; write "" for an empty one.', item.line)
        try:
            if origin is Annotated and not has_variables(item.value):
                members[1](item.value)
            return _scalar(item.value, wanted, plain=item.plain)
        except FlowError as error:
            raise FlowError(f"{key}: {error.message}", item.line) from None


def check_expanded(options: Options, scope: Scope) -> None:
    """Check the values that had to wait for their variables, as far as those are known."""
    for key, check in _checks(type(options)).items():
        text = getattr(options, _fields(type(options))[key].name)
        if text and has_variables(text) and not has_variables(text := scope.expand(text)) and UNDEFINED not in text:
            check(text)


@cache
def _checks(kind: type[Struct]) -> dict[str, Callable[[str], object]]:
    bare = {
        key: get_args(field.type)[0] if get_origin(field.type) is Union else field.type
        for key, field in _fields(kind).items()
    }
    return {key: get_args(wanted)[1] for key, wanted in bare.items() if get_origin(wanted) is Annotated}


@cache
def _fields(kind: type[Struct]) -> dict[str, structs.FieldInfo]:
    return {field.encode_name: field for field in structs.fields(kind)}


def _name_and_value(item: Item) -> tuple[str, Item | None]:
    if isinstance(item.value, str):
        return "hideKeyboard" if item.value == "hide keyboard" else item.value, None
    if not isinstance(item.value, dict) or not item.value:
        raise FlowError("A command is a name, or a name with a colon and its options.")
    (name, value), *others = item.value.items()
    if others:
        message = f"{quoted(others[0][0], 80)} is level with {quoted(name, 80)}."
        raise FlowError(f"{message} Indent an option further; start a command with `- `.", others[0][1].line)
    return (values.choice(_one_line(value).strip('"'), _ACTIONS), None) if name == "action" else (name, value)


def _scalar(text: str, wanted: object, *, plain: bool) -> object:
    if wanted is bool:
        if text.lower() not in _BOOLEANS:
            raise FlowError(f"{quoted(text, 80)} is neither true nor false.")
        return _BOOLEANS[text.lower()]
    if wanted is int:
        return int(values.number(text))
    if wanted is float:
        return values.number(text)
    # A launch argument's type is that of its YAML value.
    if wanted is object and plain:
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        if found := re.fullmatch(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?", text):
            return float(text) if found[1] else int(text)
    return text


def _texts(item: Item) -> Iterator[tuple[str, int]]:
    if isinstance(item.value, str):
        yield item.value, item.line
    elif isinstance(item.value, list):
        for each in item.value:
            yield from _texts(each)
    elif item.value:
        for key, each in item.value.items():
            yield key, each.line
            yield from _texts(each)


def _one_line(item: Item) -> str:
    if isinstance(item.value, list):
        return f"[{', '.join(map(_one_line, item.value))}]"
    if isinstance(item.value, dict):
        shown = (f"{quoted(key)[1:-1]}: {_one_line(each)}" for key, each in item.value.items() if key != "commands")
        return f"{{{', '.join(shown)}}}"
    text = item.value or ""
    return text if text in ("true", "false") or text.isdecimal() else quoted(text)
