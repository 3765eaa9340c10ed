"""From a command line to an operation's name and arguments."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.textfile import decode_text, read_text
from droidloop.dispatch.arguments import MAX_ARGUMENT_BYTES, bare_type

_SWITCHES = {"--pretty": "pretty", "--help": "help", "-h": "help", "--version": "version"}
_OPTIONS = {"--json": "json", "--json-file": "json_file", "--format": "format"}
_TRUTH = {"true": True, "false": False}


class CommandLine(Struct):
    command: str | None = None
    flags: list[tuple[str, str | None]] = []
    """The operation's own flags, each with the word that follows it unless that is a flag."""
    json: str | None = None
    json_file: str | None = None
    format: str = "json"
    pretty: bool = False
    help: bool = False
    version: bool = False


def read_command_line(argv: list[str], line: CommandLine) -> None:
    """Fill `line` in, so that what was read before a mistake still decides how the mistake is printed."""
    words = argv[::-1]
    while words:
        word = words.pop()
        name, equals, value = word.partition("=")
        if word in _SWITCHES:
            setattr(line, _SWITCHES[word], True)
        elif word.startswith("--"):
            given = value if equals else words.pop() if words and not words[-1].startswith("--") else None
            if name not in _OPTIONS:
                line.flags.append((name[2:], given))
            elif given is None:
                raise _needs_value(name[2:])
            else:
                setattr(line, _OPTIONS[name], given)
        elif line.command is None:
            line.command = word
        else:
            raise _invalid(f"{word!r} belongs to no flag.", 'Give each value a flag, as in --target "Sign in".')
    if line.format not in ("json", "text"):
        raise _invalid(f"There is no format {line.format!r}.", "Use --format json or --format text.")


def arguments_of(line: CommandLine, kind: type[Struct]) -> dict[str, Any]:
    """The JSON arguments with the flags laid over them. Values stay strings, which the dispatcher converts."""
    arguments = _json_arguments(line)
    for flag, value in line.flags:
        _apply(arguments, kind, flag, value)
    return arguments


def _json_arguments(line: CommandLine) -> dict[str, Any]:
    if line.json is not None and line.json_file is not None:
        raise _invalid("Give --json or --json-file, not both.", "Drop one of them.")
    if line.json_file == "-":
        text = decode_text(sys.stdin.buffer.read(MAX_ARGUMENT_BYTES + 1), MAX_ARGUMENT_BYTES, "The standard input")
        if not text.strip():
            raise _invalid("The standard input is empty or closed.", "Pipe the JSON arguments in, or use --json.")
    elif line.json_file is not None:
        try:
            text = read_text(Path(line.json_file), MAX_ARGUMENT_BYTES)
        except OSError as error:
            raise _invalid(f"{line.json_file} cannot be read: {error.strerror}.", "Check the path.") from None
    else:
        text = line.json or "{}"
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeEncodeError, RecursionError) as error:
        next_step = 'Correct it, or use flags such as --target "Sign in", which need no JSON.'
        raise _invalid(f"The arguments are not a JSON object: {error}.", next_step) from None


def _apply(arguments: dict[str, Any], kind: type[Struct], flag: str, value: str | None) -> None:
    from msgspec import inspect as types

    name, dot, key = flag.partition(".")
    name = name.replace("-", "_")
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    if name not in fields and name.removeprefix("no_") in fields and value is None:
        name, value = name.removeprefix("no_"), "false"
    if name not in fields:
        # The dispatcher refuses it, with the nearest name.
        arguments[name] = value
        return
    wanted = bare_type(types.type_info(fields[name].type))
    if dot:
        if not isinstance(arguments.setdefault(name, {}), dict):
            raise _invalid(f"--{flag} adds to {name}, which is not an object.", "Give it in one way.")
        if isinstance(wanted, types.StructType):
            _apply(arguments[name], wanted.cls, key, value)
            return
        arguments, name = arguments[name], key
    if isinstance(wanted, types.BoolType):
        arguments[name] = _TRUTH.get((value or "true").lower(), value)
    elif value is None:
        raise _needs_value(flag)
    elif isinstance(wanted, types.CollectionType) and not _is_json_list(value):
        earlier = arguments.get(name)
        arguments[name] = [*(earlier if isinstance(earlier, list) else []), value]
    else:
        arguments[name] = value


def _is_json_list(value: str) -> bool:
    return value.lstrip().startswith(('["', "[{", "[]", "[ "))


def _needs_value(flag: str) -> AndroidError:
    return _invalid(f"--{flag} needs a value.", f"Write a value that starts with -- as --{flag}=VALUE.")


def _invalid(message: str, next_step: str) -> AndroidError:
    return AndroidError(Code.INVALID_INPUT, message, next_step)
