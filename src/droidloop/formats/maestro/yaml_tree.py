"""YAML as a tree of text with line numbers. A flow has no use for YAML's types: `010` and `no` stay as written."""

from __future__ import annotations

from msgspec import Struct

from droidloop.core.result import quoted

MAX_DEPTH = 64
_NULLS = ("", "~", "null", "Null", "NULL")


class FlowError(Exception):
    """Something wrong in a flow. Whoever knows the line, if the raiser does not, fills it in."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.line = line


class Item(Struct, eq=False):
    value: str | list[Item] | dict[str, Item] | None
    line: int
    """For a map's value, the line of its key."""
    plain: bool = False
    """A scalar without quotes, which YAML would read as a number or a boolean if it looks like one."""


def read_documents(text: str) -> list[Item]:
    from ruamel.yaml import YAML, events
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    documents: list[Item] = []
    open_items = [Item(documents, 1)]
    key: Item | None = None
    try:
        for event in YAML(typ="safe", pure=True).parse(text):
            line = event.start_mark.line + 1
            if isinstance(event, events.AliasEvent):
                raise FlowError(
                    "Maestro does not expand YAML aliases. Share steps with runFlow, values with env.", line
                )
            if isinstance(event, events.CollectionEndEvent):
                open_items.pop()
            elif isinstance(event, events.ScalarEvent):
                value = None if not event.style and event.value in _NULLS else _whole_characters(event.value)
                key = _add(Item(value, line, not event.style), open_items[-1], key)
            elif isinstance(event, events.CollectionStartEvent):
                if len(open_items) > MAX_DEPTH:
                    raise FlowError(f"The nesting is over the limit of {MAX_DEPTH} levels.", line)
                item = Item({} if isinstance(event, events.MappingStartEvent) else [], line)
                key = _add(item, open_items[-1], key)
                open_items.append(item)
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise FlowError(f"This is not YAML: {quoted(str(error.problem), 200)}.", line) from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        # The last three are how the scanner refuses an escape beyond Unicode and an unknown %YAML version.
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise FlowError(f"This is not YAML: {quoted(str(error).partition(chr(10))[0], 200)}.", line) from None
    return documents


def likely_cause(text: str) -> str:
    """The slips of copying and pasting, which the eye does not see in the line that the parser stops at."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("```"):
            return f" Line {number} is a Markdown fence."
        if line.lstrip(" ").startswith(("\t", "\xa0")) or ":\xa0" in line or "-\xa0" in line:
            return f" Line {number} has a tab or a no-break space where a space belongs."
    return ""


def _add(item: Item, parent: Item, key: Item | None) -> Item | None:
    """Put an item in its list or map. Returns it if it is a key, which waits for its value."""
    if isinstance(parent.value, list):
        parent.value.append(item)
        return None
    assert isinstance(parent.value, dict)
    if key:
        item.line = key.line
        parent.value[str(key.value)] = item
        return None
    if not isinstance(item.value, str):
        raise FlowError("A key must be text. Put quotes around a value that starts with { or [.", item.line)
    if item.value in parent.value:
        raise FlowError(f"The key {quoted(item.value, 80)} is there twice.", item.line)
    return item


def _whole_characters(text: str) -> str:
    """Java's tools write an emoji as two escapes, which the scanner leaves as two halves."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
