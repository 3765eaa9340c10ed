"""From a caller's arguments to a validated operation."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Struct

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.result import quoted

if TYPE_CHECKING:
    from msgspec.inspect import StructType, Type

S = TypeVar("S", bound=Struct)

MAX_ARGUMENT_BYTES = 16 * 1024 * 1024
_encode = msgspec.json.Encoder(enc_hook=os.fspath).encode


def convert_arguments(arguments: object, kind: type[S]) -> S:
    # Going through JSON validates nested Structs, which their constructors do not, and accepts paths and tuples.
    try:
        encoded = _encode(arguments)
    except (TypeError, UnicodeEncodeError, RecursionError):
        raise _invalid(
            "The arguments are not JSON data.", "Pass valid Unicode text, numbers, lists and maps."
        ) from None
    if len(encoded) > MAX_ARGUMENT_BYTES:
        raise _invalid(f"The arguments are over the limit of {MAX_ARGUMENT_BYTES:,} bytes.", "Pass a file's path.")
    with suppress(msgspec.ValidationError):
        return msgspec.json.decode(encoded, type=kind)

    from msgspec.inspect import type_info

    try:
        return msgspec.convert(_repaired(msgspec.json.decode(encoded), type_info(kind)), kind)
    except msgspec.ValidationError as error:
        raise _explained(str(error), kind) from None


def bare_type(wanted: Type) -> Type:
    """A parameter's type without its metadata, or the None that makes it optional."""
    from msgspec.inspect import Metadata, NoneType, UnionType

    if isinstance(wanted, Metadata):
        return bare_type(wanted.type)
    if isinstance(wanted, UnionType):
        members = [member for member in wanted.types if not isinstance(member, NoneType)]
        return bare_type(members[0]) if len(members) == 1 else wanted
    return wanted


def _repaired(value: object, wanted: Type) -> object:
    """Undo what hosts and command lines do to arguments: JSON as a string, digits as a number, null for "not given"."""
    from msgspec import inspect as types

    wanted = bare_type(wanted)
    if isinstance(wanted, types.LiteralType):
        choices = {str(choice).lower(): choice for choice in wanted.values}
        if str(value).lower() not in choices:
            listed = ", ".join(map(str, wanted.values))
            raise _invalid(f"{quoted(str(value), 80)} is not one of the choices.", f"Use one of: {listed}.")
        return choices[str(value).lower()]
    if isinstance(wanted, types.StrType) and type(value) is int:
        return str(value)
    if isinstance(wanted, types.IntType) and isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(wanted, types.BoolType) and value in (0, 1):
        return bool(value)
    if isinstance(value, str) and not isinstance(wanted, types.StrType | types.AnyType | types.UnionType):
        with suppress(msgspec.DecodeError, RecursionError):
            value = msgspec.json.decode(value)
    if isinstance(wanted, types.StructType) and isinstance(value, dict):
        return _repaired_fields(value, wanted)
    if isinstance(wanted, types.CollectionType) and isinstance(value, list):
        return [_repaired(item, wanted.item_type) for item in value]
    return value


def _repaired_fields(given: Mapping[str, object], wanted: StructType) -> dict[str, object]:
    fields = {field.encode_name: field.type for field in wanted.fields}
    for name in given:
        if name not in fields:
            snake_case = re.sub("(?<=[a-z])(?=[A-Z])", "_", name)
            purpose = (wanted.cls.__doc__ or "").partition("\n")[0]
            hint = (
                did_you_mean(snake_case, fields)
                or f"The arguments are: {', '.join(fields) or 'none'}. {purpose}".strip()
            )
            raise _invalid(f"There is no argument {quoted(name, 80)}.", hint)
    return {name: _repaired(value, fields[name]) for name, value in given.items() if value is not None}


def _explained(problem: str, kind: type[Struct]) -> AndroidError:
    what, _, where = problem.partition(" - at `$.")
    if "matching regex" in what:
        what = "This is not a valid value"
    what = what.replace("Object missing required field", "Missing argument").replace("`", "")
    message = f"{where.rstrip('`')}: {what}." if where else f"{what}."
    return _invalid(message, f"The arguments are: {', '.join(kind.__struct_encode_fields__)}.")


def _invalid(message: str, next_step: str) -> AndroidError:
    return AndroidError(Code.INVALID_INPUT, message, next_step)
