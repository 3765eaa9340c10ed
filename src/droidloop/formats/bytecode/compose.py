"""What Compose's compiler adds to a function, and what that means for replacing the function while it is shown.

A composition keeps a function's values in a row of slots, inside groups that have keys. New code must ask for the
same slots in the same order, and finds a group's state again only under the same key.
"""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Iterator, Mapping

from droidloop.formats.bytecode.classfile import LOAD_CONSTANT, Method

_COMPOSER = "androidx/compose/runtime/Composer "
_SLOTS = ("changed", "rememberedValue", "updateRememberedValue")
_GROUPS = ("startReplace", "endReplace", "startMovable", "endMovable")
_COMPOSABLE_CALL = re.compile(r"18[2-5] (?!androidx/compose/(runtime|ui/res)/)\S+ \S+ \S*/runtime/Composer;I+\)")
_TEXT_CALL = re.compile(r"184 androidx/compose/material3?/TextKt ")
# A literal, a static field such as an enum value, or a value of Compose's such as `Alignment.Center`.
_CONSTANT = re.compile(r"([1-9]|1\d|20) |178 (?!java/)|18[24] androidx/compose/(?!runtime/)")
# What the compiler adds, and changes with any edit: keys, source positions, null checks and bit masks.
_KEY = re.compile(r"19 -?\d{7,}$")
_BOOKKEEPING = ("184 androidx/compose/runtime/ComposerKt ", "184 kotlin/jvm/internal/Intrinsics check", "126 ")
_LAST_CONSTANT_OPCODE = 20
_GOTO = "167 "
_INTEGER_TAG = b"\x03"
_DEX_CHECKSUM_END = 12


def is_composable(method: Method) -> bool:
    return any(_COMPOSER in instruction for instruction in method.code)


def slot_layout(method: Method) -> list[str]:
    """Its groups and slots up to the last slot, with the code that computes each remembered value."""
    layout: list[str] = []
    last_slot, is_remembering = 0, False
    for instruction, following in zip(method.code, method.code[1:], strict=False):
        call = instruction.partition(_COMPOSER)[2]
        if call.startswith("changed"):
            # An incremental build can compare a value in another way, or choose between two, and still take one slot.
            if following.startswith(_GOTO):
                continue
            instruction = "0 changed"
        opcode, _, operand = instruction.partition(" ")
        # Which local variable an instruction uses can change with any edit, so only calls and constants count.
        is_value = int(opcode) <= _LAST_CONSTANT_OPCODE or " " in operand
        if call.startswith(_SLOTS + _GROUPS) or (is_remembering and is_value):
            layout.append(instruction)
        if call.startswith(_SLOTS):
            last_slot, is_remembering = len(layout), call.startswith("rememberedValue")
    return layout[:last_slot]


def constant_arguments(method: Method) -> list[str]:
    """Its calls of composables, each after the constants that lead up to it.

    The compiler tells a composable which arguments can never change, and the composable keeps what it has computed
    from them. `Text` is left out, because it keeps nothing.
    """
    calls: list[str] = []
    constants: list[str] = []
    for instruction, following in zip(method.code, method.code[1:], strict=False):
        if _COMPOSABLE_CALL.match(instruction):
            if not _TEXT_CALL.match(instruction):
                calls += [*constants, instruction]
            constants = []
        elif _CONSTANT.match(instruction) and not (_KEY.match(instruction) or following.startswith(_BOOKKEEPING)):
            constants.append(instruction)
    return calls


def moved_keys(old: Method, new: Method) -> dict[int, int]:
    """The old key of each group that has a new one. A branch's key comes from its place in the file."""
    before, after = list(_group_keys(old)), list(_group_keys(new))
    if len(before) != len(after) or set(after) == set(before):
        return {}
    return {key: was for key, was in zip(after, before, strict=True) if key != was}


def with_keys(code: bytes, keys: Mapping[int, int]) -> bytes:
    """A class file or a dex file with its groups' keys replaced. They are hashes, so nothing else has their bytes."""
    if not code.startswith(b"dex\n"):
        for key, was in keys.items():
            code = code.replace(_INTEGER_TAG + struct.pack(">i", key), _INTEGER_TAG + struct.pack(">i", was))
        return code
    body = code[_DEX_CHECKSUM_END:]
    for key, was in keys.items():
        body = body.replace(struct.pack("<i", key), struct.pack("<i", was))
    return code[:8] + struct.pack("<I", zlib.adler32(body)) + body


def _group_keys(method: Method) -> Iterator[int]:
    for argument, call in zip(method.code, method.code[1:], strict=False):
        opcode, _, key = argument.partition(" ")
        if f"{_COMPOSER}startReplace" in call and int(opcode) == LOAD_CONSTANT:
            yield int(key)
