"""Descriptions and JSON Schemas, derived from the declarations. Hosts reject refs and unions, so there are none."""

from __future__ import annotations

import inspect
from typing import Any

import msgspec

from droidloop.core.result import Result
from droidloop.runtime.operation import Operation

Schema = dict[str, Any]


def summary(kind: type[Operation[Result]]) -> str:
    return " ".join(description(kind).split("\n\n")[0].split())


def description(kind: type[Operation[Result]]) -> str:
    return inspect.cleandoc(kind.__doc__ or "")


def input_schema(kind: type[Operation[Result]]) -> Schema:
    (root,), definitions = msgspec.json.schema_components([kind], ref_template="{name}")
    schema = _flattened(root, definitions)
    # A base class's parameters are the least interesting, so they go last.
    own_first = sorted(schema["properties"].items(), key=lambda item: item[0] not in inspect.get_annotations(kind))
    return {**schema, "properties": dict(own_first)}


def _flattened(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    flat = dict(schema)
    if reference := flat.pop("$ref", None):
        definition = {
            key: value for key, value in definitions[reference].items() if key not in ("title", "description")
        }
        return _flattened({**definition, **flat}, definitions)
    if members := flat.pop("anyOf", None):
        first = next(member for member in members if member.get("type") != "null")
        return _flattened({**first, **flat}, definitions)
    if "enum" in flat:
        flat = {"type": "string" if isinstance(flat["enum"][0], str) else "integer", **flat}
    if "properties" in flat:
        flat["properties"] = {name: _flattened(item, definitions) for name, item in flat["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(flat.get(key), dict):
            flat[key] = _flattened(flat[key], definitions)
    return {
        key: value for key, value in flat.items() if value not in (None, [], ()) and (key, value) != ("default", {})
    }
