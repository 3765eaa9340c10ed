"""What SharedPreferences and DataStore write. A damaged file raises ValueError."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet
from lxml import etree

from droidloop.core.result import Record

Scalar = bool | int | float | str
_ENCRYPTED_KEY = "__androidx_security_crypto_encrypted_prefs_key_keyset__"
_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5
_MAX_DEPTH = 8


class Preference(Record):
    key: str
    """In a typed DataStore, the field's number, as in `2.1` for field 1 of the message in field 2."""
    type: str
    value: Scalar | list[str] | None


def parse_shared_preferences(data: bytes) -> list[Preference]:
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise ValueError(error.msg) from None
    if root.tag != "map":
        raise ValueError("its root is not <map>")
    return [Preference(each.get("name", ""), str(each.tag), _xml_value(each)) for each in root.iterchildren("*")]


def is_encrypted(preferences: list[Preference]) -> bool:
    return any(each.key == _ENCRYPTED_KEY for each in preferences)


def _xml_value(element: etree._Element) -> Scalar | list[str] | None:
    value = element.get("value", "")
    match element.tag:
        case "boolean":
            return value == "true"
        case "int" | "long":
            return int(value)
        case "float":
            return float(value)
        case "set":
            return [each.text or "" for each in element]
        case "null":
            return None
    return element.text or ""


def parse_preferences_datastore(data: bytes) -> list[Preference]:
    """Field 1 is a map from a name to a value, whose field number gives its type."""
    preferences = []
    for _, _, entry in _fields(data):
        parts = {number: content for number, _, content in _fields(entry)}
        key = _bytes(parts.get(1, b"")).decode(errors="replace")
        preferences += [Preference(key, *_typed(number, value)) for number, _, value in _fields(parts.get(2, b""))]
    return preferences


def _typed(number: int, value: int | bytes) -> tuple[str, Scalar | list[str]]:
    match number, value:
        case 1, int():
            return "boolean", bool(value)
        case 2, int():
            return "float", _float(value, "f")
        case 3 | 4, int():
            return "int" if number == 3 else "long", _signed(value)
        case 5, bytes():
            return "string", value.decode(errors="replace")
        case 6, bytes():
            return "set", [_bytes(each).decode(errors="replace") for _, _, each in _fields(value)]
        case 7, int():
            return "double", _float(value, "d")
        case 8, bytes():
            return "bytes", f"{len(value)} bytes"
    raise ValueError(f"a value has the unknown type {number}")


def parse_message(data: bytes, prefix: str = "") -> Iterator[Preference]:
    """A protobuf message without its schema, so a type is what the wire format says and no more."""
    for number, wire_type, value in _fields(data):
        key = f"{prefix}{number}"
        if isinstance(value, bytes):
            yield from _length_delimited(key, value)
        elif wire_type == _VARINT:
            yield Preference(key, "varint", _signed(value))
        else:
            kind, layout = ("fixed32", "f") if wire_type == _FIXED32 else ("fixed64", "d")
            yield Preference(key, kind, f"{value}, or {_float(value, layout)} as a float")


def _length_delimited(key: str, value: bytes) -> list[Preference]:
    text = value.decode(errors="replace")
    if "\ufffd" not in text and (text[:1] + text[1:].replace("\n", "")).isprintable():
        return [Preference(key, "string", text)]
    try:
        nested = list(parse_message(value, f"{key}.")) if key.count(".") < _MAX_DEPTH else []
    except ValueError:
        nested = []
    return nested or [Preference(key, "bytes", f"{len(value)} bytes")]


def _fields(data: int | bytes) -> list[tuple[int, int, int | bytes]]:
    """Each field's number, wire type and content."""
    try:
        found = UnknownFieldSet(Empty.FromString(_bytes(data)))
    except DecodeError:
        raise ValueError("it is not a protobuf message") from None
    fields = [(found[at].field_number, found[at].wire_type, found[at].data) for at in range(len(found))]
    if any(wire_type not in (_VARINT, _FIXED64, _BYTES, _FIXED32) for _, wire_type, _ in fields):
        raise ValueError("it is not a protobuf message")
    return fields


def _bytes(value: int | bytes) -> bytes:
    if isinstance(value, int):
        raise ValueError("it has a number where a text belongs")
    return value


def _signed(value: int) -> int:
    return value - 2**64 if value >= 2**63 else value


def _float(bits: int, layout: str) -> float:
    size = struct.calcsize(layout)
    (number,) = struct.unpack(f"<{layout}", (bits % 256**size).to_bytes(size, "little"))
    return float(f"{number:.7g}") if layout == "f" else float(number)
