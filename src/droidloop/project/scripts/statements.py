"""A Kotlin, Groovy or Java file as nested statements: just enough grammar to follow a build's configuration."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from msgspec import Struct

from droidloop.project.source.lexer import SourceText

Kind = Literal["call", "assignment", "variable", "function", "type", "control", "parameters"]

_BOUNDARY = re.compile(r"[(\[{};\n]|->")
_CONTINUED = re.compile(r"\s*+(\??\.|\?|:|&&|\|\||\+|\{)")
_MODIFIERS = re.compile(
    r"(?:@[\w:.]++(?:\([^()]*+\))?\s*+|(?:private|internal|public|protected|const|inline|override|abstract|open|static"
    r"|final|data|sealed|enum|companion|operator)\s++(?=[\w@]))*+"
)
_CONTROL = re.compile(r"(if|else|when|switch|for|while|do|try|catch|finally)\b\s*+")
_TYPE = re.compile(r"(?:class|object|interface)\b\s*+(\w*)")
_FUNCTION = re.compile(r"(?:fun\b[^(=]{0,200}?|(?:def|void|String|int|boolean)\s++)\b(\w++)\s*+(?=\()")
_VARIABLE = re.compile(r"(?:val|var|def|String|int|Integer|boolean)\s++(\w++)(?:\s*+:[^=]{1,100}?)?\s*+(=|\bby\b|$)")
_NAME = re.compile(r"""\s*+(?:new\s++)?(\w++|`[^`]*+`|"[^"]*+"|'[^']*+')(?:\s*+<([\w.*?,\s]++)>)?""")
_NOT_SPACE = re.compile(r"\S")
_OPENING = re.compile(r"[(\[]")
_DOT = re.compile(r"(?:!!)?\s*+(\??\.)")
_ASSIGNMENT = re.compile(r"\s*+(\+?=(?!=)|<<)")


class ChainPart(NamedTuple):
    """One step of `a.b("c")["d"]`. A literal or a bracket at the start is a name too, and an index is `get`."""

    name: str
    arguments: list[str] | None = None
    type_argument: str | None = None


class Statement(Struct, eq=False):
    kind: Kind
    text: str
    """Up to its block, without comments."""
    links: list[ChainPart]
    """What is called, assigned or declared. An assigned value is the last link's argument."""
    body: list[Statement] | None = None

    @property
    def name(self) -> str:
        return self.links[-1].name if self.links else ""

    @property
    def arguments(self) -> list[str]:
        return (self.links[-1].arguments if self.links else None) or []


def parse_statements(code: SourceText) -> list[Statement]:
    masked = code.masked
    blocks: list[list[Statement]] = [[]]
    start = at = 0
    while True:
        found = _BOUNDARY.search(masked, at)
        token, end, at = (found[0], found.start(), found.end()) if found else ("", len(masked), len(masked))
        if token in ("(", "["):
            at = code.after_bracket(end)
            continue
        if token == "\n" and (resumed := _resumed_at(code, start, end)):
            at = resumed
            continue
        if token == "->":
            names = [ChainPart(name) for name in re.findall(r"\w+", masked[start:end])]
            blocks[-1].append(Statement("parameters", "", names))
        elif token == "{" or masked[start:end].strip():
            outer, inner = _statement(code, start, end)
            blocks[-1].append(outer)
            if token == "{":
                inner.body = []
                blocks.append(inner.body)
        if token == "}" and len(blocks) > 1:
            blocks.pop()
        if not found:
            return blocks[0]
        start = at


def parse_links(code: SourceText, at: int, end: int) -> tuple[list[ChainPart], int]:
    """The chain of names and calls that starts at an offset, and where it stops."""
    masked = code.masked
    links: list[ChainPart] = []
    while True:
        if not links and _OPENING.match(masked, at, end):
            start, at = at, min(code.after_bracket(at), end)
            links.append(ChainPart(code.plain[start:at]))
        elif name := _NAME.match(masked, at, end):
            links.append(ChainPart(code.plain[name.start(1) : name.end(1)], None, name[2]))
            at = name.end()
        else:
            return links, at
        while opening := _OPENING.match(masked, at, end):
            at = min(code.after_bracket(at), end)
            arguments = code.split(opening.end(), at - 1)
            if opening[0] == "[":
                links.append(ChainPart("get", arguments))
            else:
                links[-1] = links[-1]._replace(arguments=arguments)
        if not (dot := _DOT.match(masked, at, end)):
            return links, at
        at = dot.end()


def _resumed_at(code: SourceText, start: int, end: int) -> int | None:
    """Where to read on, if the statement goes on after this line end."""
    masked = code.masked
    tail = masked[max(start, end - 400) : end].rstrip()
    if not tail:
        return None
    if following := _CONTINUED.match(masked, end):
        return following.start(1)
    unfinished = tail.endswith(("=", ",", "+", ".", "&&", "||", "?:", "?")) and not tail.endswith("++")
    if not unfinished and (control := _CONTROL.match(masked, _skip_space(masked, start), end)):
        unfinished = not masked[_after_condition(code, control.end()) : end].strip()
    return _skip_space(masked, end) if unfinished else None


def _statement(code: SourceText, start: int, end: int) -> tuple[Statement, Statement]:
    """A statement, and the one that owns a block after it: in `if (a) b { }` that is `b`."""
    masked = code.masked
    at = start = _skip_space(masked, start)
    text = code.plain[start:end].strip()
    while control := _CONTROL.match(masked, at, end):
        at = _skip_space(masked, _after_condition(code, control.end()))
    outer = _simple(code, text, start, end) if at == start else Statement("control", text, [])
    if outer.kind == "function" and (equals := masked.find("=", code.after_bracket(masked.find("(", start)), end)) > 0:
        at = _skip_space(masked, equals + 1)
    if start < at < end:
        outer.body = [_simple(code, code.plain[at:end].strip(), at, end)]
        return outer, outer.body[0]
    return outer, outer


def _simple(code: SourceText, text: str, at: int, end: int) -> Statement:
    masked = code.masked
    if modifiers := _MODIFIERS.match(masked, at, max(at, end)):
        at = modifiers.end()
    if found := _TYPE.match(masked, at, end):
        return Statement("type", text, [ChainPart(found[1])])
    if found := _FUNCTION.match(masked, at, end):
        parameters = code.split(found.end() + 1, min(code.after_bracket(found.end()) - 1, end))
        return Statement("function", text, [ChainPart(found[1], parameters)])
    if found := _VARIABLE.match(masked, at, end):
        value = code.plain[found.end() : end].strip()
        return Statement("variable", text, [ChainPart(found[1], [f"by {value}" if found[2] == "by" else value])])
    links, at = parse_links(code, at, end)
    if links and (operator := _ASSIGNMENT.match(masked, at, end)):
        value = code.plain[operator.end() : end].strip()
        if links[-1].name == "get" and links[-1].arguments:
            links[-1] = ChainPart(links[-1].arguments[0].strip("\"'"))
        links[-1] = ChainPart(links[-1].name, [value])
        return Statement("assignment" if operator[1] == "=" else "call", text, links)
    if links and links[-1].arguments is None and masked[at:end].strip():
        # Groovy needs no brackets around arguments, and either language allows a space before them.
        at = _skip_space(masked, at)
        bracketed = masked[at] == "(" and not masked[code.after_bracket(at) : end].strip()
        arguments = code.split(at + 1, code.after_bracket(at) - 1) if bracketed else code.split(at, end)
        links[-1] = links[-1]._replace(arguments=arguments)
    return Statement("call", text, links)


def _after_condition(code: SourceText, at: int) -> int:
    return code.after_bracket(at) if code.masked.startswith("(", at) else at


def _skip_space(masked: str, at: int) -> int:
    found = _NOT_SPACE.search(masked, at)
    return found.start() if found else len(masked)
