"""The many ways in which a script applies a plugin or another script."""

from __future__ import annotations

import re
from typing import NamedTuple

from droidloop.project.scripts.statements import Statement

_OPTION = re.compile(r"(plugin|from)\s*[:=](.*)", re.DOTALL)
_CLASS = re.compile(r"(?:\w+\.)*([A-Z]\w*Plugin)(::class(\.java)?|\.class)?")
_SUFFIX = re.compile(r"\s(version|apply)\b")
_VERSION = re.compile(r"""[\s.]version[\s(]*("[^"]*"|'[^']*'|[\w.]+)""")
_TYPE_TEST = re.compile(r"(?:else\s+)?if\s*\(\s*\w+\s+(?:is|instanceof)\s+(?:\w+\.)*(\w+)\s*\)")
_IDS_BY_CLASS = {
    "AppPlugin": ("com.android.application", "android"),
    "LibraryPlugin": ("com.android.library", "android-library"),
    "DynamicFeaturePlugin": ("com.android.dynamic-feature",),
    "TestPlugin": ("com.android.test",),
}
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


def awaited_plugins(statement: Statement) -> list[tuple[list[str], list[Statement]]] | None:
    """For `plugins.withType<…> { }` and `plugins.all { }`: each block, after the plugins that make it run.

    The list of plugins is empty where we cannot tell.
    """
    *owners, last = statement.links
    if statement.body is None or not owners or owners[-1].name != "plugins":
        return None
    if last.name == "withType":
        named = _CLASS.fullmatch(last.type_argument or "".join(statement.arguments[:1]))
        return [(_ids([named[1]] if named else []), statement.body)]
    if last.name not in ("all", "configureEach", "whenPluginAdded"):
        return None
    blocks: list[tuple[list[str], list[Statement]]] = []
    for inner in statement.body:
        if tested := _TYPE_TEST.match(inner.text):
            blocks.append((_ids([tested[1]]), inner.body or []))
        elif inner.text.startswith("when") and inner.body and inner.body[0].kind == "parameters":
            for part in inner.body:
                if part.kind == "parameters":
                    blocks.append((_ids([link.name for link in part.links if link.name.endswith("Plugin")]), []))
                else:
                    # A branch in braces is a block with no name.
                    blocks[-1][1].extend([part] if part.text else part.body or [])
        else:
            blocks.append(([], [inner]))
    return blocks


def _ids(classes: list[str]) -> list[str]:
    known = all(name in _IDS_BY_CLASS for name in classes)
    return [plugin for name in classes for plugin in (name, *_IDS_BY_CLASS[name])] if known else []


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
