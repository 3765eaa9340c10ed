"""A UI dump for people to read: indented, pruned on request, and with passwords masked."""

from __future__ import annotations

from xml.etree import ElementTree

from droidloop.formats.screen.parse import PASSWORD_DOT, well_formed

_MEANINGFUL = ("clickable", "long-clickable", "checkable", "scrollable", "focusable")


def tidy_dump(text: str, *, compressed: bool, max_depth: int | None) -> str:
    """The dump must be one that `parse_dump` accepts, which bounds its depth."""
    hierarchy = ElementTree.fromstring(well_formed(text))
    level = list(hierarchy)
    depth = 0
    while level:
        for node in level:
            if node.get("password") == "true" and node.get("text") != node.get("hint"):
                node.set("text", PASSWORD_DOT * len(node.get("text", "")))
            node[:] = [] if depth == max_depth else _children(node, compressed)
        level, depth = [child for node in level for child in node], depth + 1
    ElementTree.indent(hierarchy)
    return ElementTree.tostring(hierarchy, encoding="unicode")


def _children(node: ElementTree.Element, compressed: bool) -> list[ElementTree.Element]:
    children, pending = [], list(reversed(node))
    while pending:
        child = pending.pop()
        if not compressed or child.get("text") or child.get("content-desc") or "true" in map(child.get, _MEANINGFUL):
            children.append(child)
        else:
            pending.extend(reversed(child))
    return children
