"""Class files, read far enough to tell what an edit changed."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

# Tags in the constant pool.
_UTF8, INTEGER, _FLOAT, _LONG, _DOUBLE, _METHOD_HANDLE = 1, 3, 4, 5, 6, 15
_NUMBERS = {INTEGER: ">i", _FLOAT: ">f", _LONG: ">q", _DOUBLE: ">d"}
_ONE_INDEX = (7, 8, 16, 19, 20)
_DYNAMIC = (17, 18)
# Opcodes.
_LDC, _LDC_W, _TABLE_SWITCH, _LOOKUP_SWITCH, _WIDE, _IINC = 18, 19, 170, 171, 196, 132
_CALLS = range(182, 187)
# Instructions whose first two bytes are an index into the constant pool.
_USES_CONSTANT = {_LDC_W, 20, *range(178, 188), 189, 192, 193, 197}
_BRANCHES = {*range(153, 169), 198, 199, 200, 201}
_OPERAND_BYTES = {
    **dict.fromkeys((16, _LDC, *range(21, 26), *range(54, 59), 169, 188), 1),
    **dict.fromkeys((17, _IINC, *_USES_CONSTANT, *_BRANCHES), 2),
    197: 3,
    **dict.fromkeys((185, 186, 200, 201), 4),
}


class Instruction(NamedTuple):
    opcode: int
    operand: bytes = b""
    constant: str = ""
    """In place of an index into the pool, which changes with any edit. A member is spelled `class name type`."""
    integer: int | None = None
    """What it loads from the pool, if that is an integer."""

    @property
    def is_call(self) -> bool:
        return self.opcode in _CALLS


class Method(Struct):
    access: int
    code: tuple[Instruction, ...]


class ClassFile(Struct):
    header: tuple[str, ...]
    """Modifiers, superclass and interfaces."""
    fields: dict[str, tuple[int, str]]
    """Modifiers and constant value, by name and type."""
    methods: dict[str, Method]
    """By name and signature."""


class ClassReader:
    """A cursor over a class file."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.offset = 8
        self.pool: dict[int, tuple[int, str | tuple[int, ...]]] = {}
        self.bootstraps: list[tuple[int, ...]] = []

    def numbers(self, layout: str) -> tuple[int, ...]:
        values = struct.unpack_from(layout, self.data, self.offset)
        self.offset += struct.calcsize(layout)
        return values

    def short(self) -> int:
        return self.numbers(">H")[0]

    def take(self, size: int) -> bytes:
        self.offset += size
        return self.data[self.offset - size : self.offset]

    def read_pool(self) -> None:
        count, index = self.short(), 1
        while index < count:
            (tag,) = self.numbers("B")
            if tag == _UTF8:
                self.pool[index] = tag, self.take(self.short()).decode(errors="backslashreplace")
            elif tag in _NUMBERS:
                self.pool[index] = tag, repr(self.numbers(_NUMBERS[tag])[0])
            else:
                self.pool[index] = (
                    tag,
                    self.numbers(">BH" if tag == _METHOD_HANDLE else ">H" if tag in _ONE_INDEX else ">HH"),
                )
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def read_header(self) -> tuple[int, int, tuple[int, ...]]:
        """Its modifiers, and the constants that name it and its supertypes."""
        access, name, superclass = self.numbers(">HHH")
        return access, name, (superclass, *(self.short() for _ in range(self.short())))

    def constant(self, index: int) -> str:
        tag, content = self.pool.get(index, (_UTF8, ""))
        if isinstance(content, str):
            return content
        if tag in _DYNAMIC:
            content = (*self.bootstraps[content[0]], content[1])
        return " ".join(map(self.constant, content[1:] if tag == _METHOD_HANDLE else content))

    def attributes(self) -> dict[str, bytes]:
        return {self.constant(self.short()): self.take(self.numbers(">I")[0]) for _ in range(self.short())}

    def members(self) -> list[tuple[int, str, dict[str, bytes]]]:
        return [
            (self.short(), f"{self.constant(self.short())} {self.constant(self.short())}", self.attributes())
            for _ in range(self.short())
        ]

    def read_bootstraps(self, table: bytes) -> None:
        numbers = iter(struct.unpack(f">{len(table) // 2}H", table))
        for _ in range(next(numbers, 0)):
            self.bootstraps.append((next(numbers), *(next(numbers) for _ in range(next(numbers)))))

    def instructions(self, attribute: bytes) -> Iterator[Instruction]:
        code, at = attribute[8 : 8 + int.from_bytes(attribute[4:8])], 0
        while at < len(code):
            opcode, end = code[at], at + 1 + _operand_bytes(code, at)
            operand = code[at + 1 : end]
            if opcode == _LDC or opcode in _USES_CONSTANT:
                index = int.from_bytes(operand[:2])
                constant = self.constant(index)
                integer = int(constant) if self.pool[index][0] == INTEGER else None
                # `ldc` becomes `ldc_w` when the pool grows.
                yield Instruction(_LDC_W if opcode == _LDC else opcode, constant=constant, integer=integer)
            else:
                yield Instruction(opcode, operand)
            at = end


def parse_class(data: bytes) -> ClassFile:
    parser = ClassReader(data)
    parser.read_pool()
    access, _, supertypes = parser.read_header()
    fields, methods = parser.members(), parser.members()
    parser.read_bootstraps(parser.attributes().get("BootstrapMethods", b""))
    return ClassFile(
        (str(access), *map(parser.constant, supertypes)),
        {key: (flags, parser.constant(int.from_bytes(more.get("ConstantValue", b"")))) for flags, key, more in fields},
        {key: Method(flags, tuple(parser.instructions(more.get("Code", b"")))) for flags, key, more in methods},
    )


def _operand_bytes(code: bytes, at: int) -> int:
    opcode = code[at]
    if opcode == _WIDE:
        return 5 if code[at + 1] == _IINC else 3
    if opcode not in (_TABLE_SWITCH, _LOOKUP_SWITCH):
        return _OPERAND_BYTES.get(opcode, 0)
    padding = 3 - at % 4
    if opcode == _LOOKUP_SWITCH:
        return padding + 8 + 8 * int.from_bytes(code[at + padding + 5 : at + padding + 9])
    low, high = struct.unpack_from(">ii", code, at + padding + 5)
    return padding + 12 + 4 * (int(high) - int(low) + 1)
