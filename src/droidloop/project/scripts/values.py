"""The value of an expression in a build script, where literals and known names decide it. Otherwise None."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

from droidloop.project.scripts.statements import ChainPart, parse_links
from droidloop.project.source.lexer import SourceText

Value: TypeAlias = "str | int | bool | list[Value] | dict[str, Value] | None"
Lookup = Callable[[str], Value]

# These bound the work that a script such as `a = a + a` can cause.
_MAX_DEPTH = 12
_MAX_LENGTH = 5000
_CAST = re.compile(r"^\*|!!$|\sas\??\s+\w+\??$")
_TEMPLATE = re.compile(r"\$\{([^{}]*)\}|\$(\w+(?:\.[A-Za-z]\w*)*)")
_KOTLIN_TEMPLATE = re.compile(r"\$\{([^{}]*)\}|\$(\w+)")
_ENTRY = re.compile(r"""["']?([\w.-]+)["']?(?:\s*:|\s+to\s)(.*)""", re.DOTALL)
_KEYED = ("get", "getProperty", "property", "findProperty", "gradleProperty")
_CATALOG_SECTIONS = {"findVersion": "versions", "findPlugin": "plugins"}
_TO_NUMBER = ("toInt", "toInteger")
_SAME_VALUE = ("get", "getOrElse", "orElse", "asProvider", "toTypedArray", "toList", "trim", *_TO_NUMBER, "toString")
_SAME_PROPERTY = ("pluginId", "requiredVersion", "displayName", "orNull")
_WRAPPERS = ("release", "parseInt", "valueOf", "file", "files")


def value_of(expression: str, lookup: Lookup, *, kotlin: bool, depth: int = 0) -> Value:
    def inner(part: str) -> Value:
        return value_of(part, lookup, kotlin=kotlin, depth=depth + 1)

    if depth > _MAX_DEPTH:
        return None
    terms, links = _parsed(expression)
    if len(terms) > 1:
        return _sum([inner(term) for term in terms])
    calls = []
    while len(links) > 1 and _keeps_value(links[-1]):
        calls.append(links[-1].name)
        links = links[:-1]
    if not links:
        return None
    if len(links) == 1 and links[0].name[0] in "\"'":
        value = _string(links[0].name, inner, kotlin)
    else:
        value = _chain(links, inner, lookup)
    for name in reversed(calls):
        if name in _TO_NUMBER:
            value = whole_number(value)
        elif name == "toString":
            value = _text(value)
    return value


def whole_number(value: Value) -> int | None:
    digits = str(value).removeprefix("android-") if isinstance(value, str | int) else ""
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def flattened(values: list[Value]) -> list[Value]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def accessor(key: str) -> str:
    """A version catalog's key as scripts write it."""
    return re.sub("[-_]", ".", key)


@lru_cache(maxsize=4096)
def _parsed(expression: str) -> tuple[list[str], list[ChainPart]]:
    """The terms of a sum, and the expression as one chain if that is all it is."""
    code = SourceText(_CAST.sub("", expression.strip()).strip())
    links, end = parse_links(code, 0, len(code.text))
    rest = code.masked[end:].strip()
    if rest.startswith("?:"):
        # Whatever we know the left side to be, it is not null.
        return [], links
    return code.split(0, len(code.text), "+"), [] if rest else links


def _keeps_value(link: ChainPart) -> bool:
    if link.arguments is None:
        return link.name in _SAME_PROPERTY
    return link.name in _SAME_VALUE and not (link.name == "get" and link.arguments)


def _chain(links: list[ChainPart], inner: Callable[[str], Value], lookup: Lookup) -> Value:
    name, arguments = links[-1].name, links[-1].arguments or []
    if len(links) == 1 and name[0] in "([":
        code = SourceText(name)
        return inner(name[1:-1]) if name[0] == "(" else _collection(code.split(1, len(name) - 1), inner)
    if len(links) == 1 and (name[0].isdecimal() or name in ("true", "false")):
        return whole_number(name.replace("_", "")) if name[0].isdecimal() else name == "true"
    if name in ("listOf", "setOf", "arrayOf", "mutableListOf", "mapOf"):
        return _collection(arguments, inner)
    if name == "File" or (name == "file" and links[0].name == "rootProject"):
        parts = ([lookup("rootDir")] if name == "file" else []) + [inner(argument) for argument in arguments]
        paths = [part for part in parts if isinstance(part, str)]
        return posixpath.join(*paths) if paths and paths == parts else None
    if name in _WRAPPERS and len(arguments) == 1 and (len(links) == 1 or links[0].name == "Integer"):
        return whole_number(inner(arguments[0])) if len(links) > 1 else inner(arguments[0])
    names = []
    for link in links:
        if link.arguments is None:
            names.append(link.name)
        elif not (len(link.arguments) == 1 and isinstance(key := inner(link.arguments[0]), str)):
            return None
        elif link.name in _CATALOG_SECTIONS:
            names = ["libs" if len(names) != 1 else names[0], _CATALOG_SECTIONS[link.name], accessor(key)]
        elif link.name in _KEYED:
            names.append(key)
        else:
            return None
    return lookup(".".join(names))


def _collection(items: list[str], inner: Callable[[str], Value]) -> Value:
    entries = [entry for item in items if (entry := _ENTRY.fullmatch(item)) and not _parsed(item)[1]]
    if len(entries) == len(items) > 0 or items == [":"]:
        return {entry[1]: inner(entry[2]) for entry in entries}
    return [inner(item) for item in items]


def _string(literal: str, inner: Callable[[str], Value], kotlin: bool) -> Value:
    text = literal[1:-1]
    if "\\" in text:
        return None
    if literal[0] == "'":
        return text
    # The split gives plain text, then the two forms of a template, in turn.
    pieces = (_KOTLIN_TEMPLATE if kotlin else _TEMPLATE).split(text)
    parts = [inner(piece) if index % 3 else piece for index, piece in enumerate(pieces) if piece is not None]
    return None if any("${" in piece for piece in pieces[::3]) else _sum(parts)


def _sum(terms: list[Value]) -> Value:
    if all(type(term) is int for term in terms):
        return whole_number(sum(term for term in terms if isinstance(term, int)))
    if isinstance(terms[0], list):
        items = flattened(terms)
        return items if len(items) <= _MAX_LENGTH else None
    texts = [text for term in terms if (text := _text(term)) is not None]
    known = isinstance(terms[0], str) and len(texts) == len(terms) and sum(map(len, texts)) <= _MAX_LENGTH
    return "".join(texts) if known else None


def _text(value: Value) -> str | None:
    return str(value) if type(value) in (str, int) else None
