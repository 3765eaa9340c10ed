"""Writing a flow as YAML. All text is quoted, so no YAML reader can take `no` or `1.10` for something else."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from droidloop.core.result import quoted

Data: TypeAlias = "str | int | float | bool | Mapping[str, Data] | list[Data]"

_BARE_KEY = re.compile(r"[A-Za-z][A-Za-z]{3,}|id|end")
_NOT_IN_YAML = re.compile("[\ufeff\ufffe\uffff]")


def flow_text(app_id: str, commands: list[Data]) -> str:
    lines = [f"appId: {app_id}", "---"]
    for command in commands:
        # A command with no options is a bare word.
        lines += [f"- {command}"] if isinstance(command, str) else _item(command)
    return "\n".join(lines) + "\n"


def _item(value: Data) -> list[str]:
    first, *rest = _entries(value) if isinstance(value, Mapping) else [_scalar(value)]
    return [f"- {first}", *(f"  {line}" for line in rest)]


def _entries(data: Mapping[str, Data]) -> Iterator[str]:
    for key, value in data.items():
        name = key if _BARE_KEY.fullmatch(key) and key.lower() != "null" else _scalar(key)
        if isinstance(value, Mapping) and value:
            yield f"{name}:"
            yield from (f"  {line}" for line in _entries(value))
        elif isinstance(value, list):
            yield f"{name}:"
            yield from (f"  {line}" for each in value for line in _item(each))
        else:
            yield f"{name}: {_scalar(value)}"


def _scalar(value: Data) -> str:
    if isinstance(value, str):
        return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted(value))
    return str(value).lower()
