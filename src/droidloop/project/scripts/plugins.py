"""The many ways in which a script applies a plugin or another script."""

from __future__ import annotations

import re
from typing import NamedTuple

from droidloop.project.scripts.statements import Statement

_OPTION = re.compile(r"(plugin|from)\s*[:=](.*)", re.DOTALL)
_CLASS = re.compile(r"(?:\w+\.)*([A-Z]\w*Plugin)(::class(\.java)?|\.class)?")
_SUFFIX = re.compile(r"\s(version|apply)\b")
_VERSION = re.compile(r"""[\s.]version[\s(]*("[^"]*"|'[^']*'|[\w.]+)""")
_NOT_APPLIED = re.compile(r"\bapply[\s(]*false")


class PluginRequest(NamedTuple):
    id: str = ""
    """An expression, as is the version."""
    version: str = ""
    class_name: str | None = None
    applied: bool = True


def plugin_request(statement: Statement, *, in_plugins_block: bool) -> PluginRequest | None:
    if statement.body is not None or statement.kind != "call":
        return None
    if in_plugins_block:
        return _declared(statement)
    link = statement.links[-1]
    if link.name not in ("apply", "plugin"):
        return None
    argument = link.type_argument or "".join(statement.arguments[:1])
    if option := _OPTION.match(argument):
        argument = option[2].strip()
    by_class = _CLASS.fullmatch(argument)
    return PluginRequest(class_name=by_class[1]) if by_class else PluginRequest(argument)


def applied_script(statement: Statement) -> str | None:
    """The expression after `apply from`."""
    option = _OPTION.match(statement.arguments[0]) if statement.name == "apply" and statement.arguments else None
    return option[2] if option and option[1] == "from" else None


def _declared(statement: Statement) -> PluginRequest:
    link = statement.links[0]
    argument = _SUFFIX.split((link.arguments or [""])[0])[0]
    if link.name == "kotlin" and argument:
        argument = f'"org.jetbrains.kotlin." + {argument}'
    elif link.name not in ("id", "alias", "apply"):
        argument = f"'{link.name.strip('`')}'"
    version = _VERSION.search(statement.text)
    return PluginRequest(argument, version[1] if version else "", applied=not _NOT_APPLIED.search(statement.text))
