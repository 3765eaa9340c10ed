"""Streaming the XML reports that build tools write. A test's captured output can make one very large."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from droidloop.core.errors import AndroidError, Code
from droidloop.core.textfile import check_size

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_REPORT_BYTES = 64 * 1024 * 1024


def closed_elements(path: Path, kind: str, roots: Collection[str], tags: Collection[str]) -> Iterator[Element]:
    """Each element with one of `tags`, once it is complete. It is emptied afterwards."""
    from lxml import etree

    check_size(path.name, path.stat().st_size, MAX_REPORT_BYTES, "Have the task write less.")
    with path.open("rb") as file:
        events = etree.iterparse(file, tag=list(tags), resolve_entities=False, huge_tree=True)
        try:
            for _, element in events:
                yield element
                element.clear()
        except etree.XMLSyntaxError as error:
            raise _unreadable(path, f"is not well-formed XML: {error.msg}") from None
    if events.root is None or events.root.tag not in roots:
        raise _unreadable(path, f"is not a {kind} report")


def _unreadable(path: Path, problem: str) -> AndroidError:
    return AndroidError(Code.INVALID_INPUT, f"{path.name} {problem}.", "Run the task that writes it again.")
