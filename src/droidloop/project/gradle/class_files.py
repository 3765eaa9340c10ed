"""Making real class files fit for an SDK. Chapter 4 of the JVM specification has the format."""

from __future__ import annotations

import re
from io import BytesIO

_JAVA_17 = 61
_IS_ENUM = 0x4000
_UTF8, _LONG, _DOUBLE, _METHOD = 1, 5, 6, 10
# The size of each other kind of constant, by its tag.
_CONSTANT_BYTES = {
    **dict.fromkeys((7, 8, 16, 19, 20), 2),
    15: 3,
    **dict.fromkeys((3, 4, 9, _METHOD, 11, 12, 17, 18), 4),
    **dict.fromkeys((_LONG, _DOUBLE), 8),
}
_PARAMETER = re.compile(rb"\[*(?:L[^;]+;|[A-Z])")
# Instructions. Those in _ZERO push a zero of a primitive type.
_NULL, _THIS, _CALL_CONSTRUCTOR, _RETURN, _THROW = b"\x01", b"\x2a", b"\xb7", b"\xb1", b"\xbf"
_ZERO = {b"J": b"\x09", b"F": b"\x0b", b"D": b"\x0e", **dict.fromkeys((b"Z", b"B", b"C", b"S", b"I"), b"\x03")}
_MAX_STACK = (256).to_bytes(2)


def for_java_17(data: bytes) -> bytes:
    """Marks a newer class as Java 17's, so that its compiler reads it."""
    return data[:7] + bytes([min(data[7], _JAVA_17)]) + data[8:]


def as_stub(data: bytes) -> bytes:
    """The class without its code, as the Android plugin expects when it makes the jar that unit tests run against.

    A constructor only calls that of the superclass, and other methods throw. An enum's code stays, to make its values.
    """
    source = _Reader(data)
    source.seek(8)
    constants, methods = _read_constants(source)
    flags, _, superclass = source.number(2), source.number(2), source.read(2)
    source.read(2 * source.number(2))  # interfaces
    constructor = _constructor(constants, [index for index in methods if constants[index][:2] == superclass])

    pieces, copied = [], 0
    for _members in ("fields", "methods"):
        for _ in range(source.number(2)):
            _, member, _ = source.number(2), constants[source.number(2)], source.number(2)
            for _ in range(source.number(2)):
                name, start = constants[source.number(2)], source.tell()
                attribute = source.read(source.number(4))
                if name != b"Code":
                    continue
                code = constructor if member == b"<init>" else _NULL + _THROW
                if flags & _IS_ENUM:
                    code = attribute[8 : 8 + int.from_bytes(attribute[4:8])]
                # The number of locals stays. Empty lists of exception handlers and of attributes follow the code.
                attribute = _MAX_STACK + attribute[2:4] + len(code).to_bytes(4) + code + bytes(4)
                pieces += [data[copied:start], len(attribute).to_bytes(4), attribute]
                copied = source.tell()
    return b"".join([*pieces, data[copied:]])


class _Reader(BytesIO):
    def number(self, size: int) -> int:
        return int.from_bytes(self.read(size))


def _read_constants(source: _Reader) -> tuple[list[bytes], list[int]]:
    """Each constant's bytes, and the indexes of those that name a method."""
    constants, methods, count = [b""], [], source.number(2)
    while len(constants) < count:
        tag = source.number(1)
        if tag == _METHOD:
            methods.append(len(constants))
        constants.append(source.read(source.number(2) if tag == _UTF8 else _CONSTANT_BYTES[tag]))
        if tag in (_LONG, _DOUBLE):
            constants.append(b"")  # these take two places
    return constants, methods


def _constructor(constants: list[bytes], inherited_methods: list[int]) -> bytes:
    """Code that calls a constructor of the superclass, with zeros and nulls."""
    for index in inherited_methods:
        name_and_type = constants[int.from_bytes(constants[index][2:])]
        name, descriptor = (constants[int.from_bytes(part)] for part in (name_and_type[:2], name_and_type[2:]))
        if name == b"<init>":
            arguments = b"".join(_ZERO.get(kind, _NULL) for kind in _PARAMETER.findall(descriptor.partition(b")")[0]))
            return _THIS + arguments + _CALL_CONSTRUCTOR + index.to_bytes(2) + _RETURN
    return _NULL + _THROW
