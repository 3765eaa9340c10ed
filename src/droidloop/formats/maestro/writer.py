"""Writing a flow as YAML. All text is quoted, so no YAML reader can take `no` or `1.10` for something else."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from droidloop.core.result import quoted

Data: TypeAlias = "str | int | float | bool | Mapping[str, Data]"

_BARE_KEY = re.compile(r"[A-Za-z][A-Za-z]{3,}|id|end")
_NOT_IN_YAML = re.compile("[\ufeff\ufffe\uffff]")


def flow_text(app_id: str, commands: list[Data], comment: str | None = None) -> str:
    lines = [*([f"# {comment}"] if comment else []), f"appId: {app_id}", "---"]
    for command in commands:
        first, *rest = _entries(command) if isinstance(command, Mapping) else [str(command)]
        lines += [f"- {first}", *(f"  {line}" for line in rest)]
    return "\n".join(lines) + "\n"


def _entries(data: Mapping[str, Data]) -> Iterator[str]:
    for key, value in data.items():
        name = key if _BARE_KEY.fullmatch(key) and key.lower() != "null" else _scalar(key)
        if isinstance(value, Mapping) and value:
            yield f"{name}:"
            yield from (f"  {line}" for line in _entries(value))
        else:
            yield f"{name}: {_scalar(value)}"


def _scalar(value: Data) -> str:
    if isinstance(value, str):
        return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted(value))
    return str(value).lower()
