"""Android's XML resources, and those of Compose Multiplatform."""

from __future__ import annotations

import re
from typing import NamedTuple

from droidloop.project.source.files import ProjectFile

_FOLDER = re.compile(r"(?:^|/)(?:res[\w-]*|composeResources)/(?:[^/]+/)*?([a-z]+)(-[^/]*)?/[^/]+$")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ESCAPE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(.)|"', re.DOTALL)


class ResourceFolder(NamedTuple):
    type: str
    """Such as `values` or `layout`."""
    qualified: bool


class ValueResource(NamedTuple):
    """A plural or an array gives one of these for each item."""

    type: str
    name: str
    line: int
    raw_text: str


def resource_folder(file: ProjectFile) -> ResourceFolder | None:
    found = _FOLDER.search(file.path)
    is_resource = found and "/resources/" not in found[0] and not file.name.endswith((".kt", ".java"))
    return ResourceFolder(found[1], bool(found[2])) if found and is_resource else None


def parse_values(text: str) -> list[ValueResource]:
    """What a file under `values` declares. One that is being edited gives what can be made out."""
    from lxml import etree

    parser = etree.XMLParser(recover=True, encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        return []
    values = []
    for element in () if root is None else root:
        if isinstance(element.tag, str) and (name := element.get("name")):
            kind = element.get("type", "item") if element.tag == "item" else element.tag
            kind = "array" if kind.endswith("-array") else kind
            for item in element if kind in ("plurals", "array") else [element]:
                raw_text = "".join(item.itertext()) if len(item) else item.text or ""
                values.append(ValueResource(kind, name, item.sourceline or 1, raw_text))
    return values


def shown_text(raw_text: str) -> str:
    """A string resource without its escapes and the quotes that protect its spaces."""
    return _ESCAPE.sub(_unescaped, raw_text)


def without_comments(xml: str) -> str:
    """The same lines, less their comments."""
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), xml)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    return " " if escape[2] in ("n", "t", "r") else escape[2] or ""
