"""What Compose's compiler adds to a function. A composition keeps the function's values in groups that have keys."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher

from droidloop.formats.bytecode.classfile import INTEGER, ClassReader, Method

_COMPOSER = "androidx/compose/runtime/Composer "
_TRACE = "androidx/compose/runtime/ComposerKt traceEventStart"
_SOURCE_INFORMATION = "androidx/compose/runtime/ComposerKt sourceInformation"
# The key is the first of its four arguments.
_TRACE_ARGUMENTS = 4
_DEX_CHECKSUM_END = 12


def is_composable(method: Method) -> bool:
    return any(each.constant.startswith(_COMPOSER) for each in method.code)


def function_key(method: Method) -> int | None:
    """The key of the group around a composable function or lambda. None if it shares its caller's group."""
    if restarts := _calls(method, f"{_COMPOSER}startRestartGroup"):
        return method.code[restarts[0] - 1].integer
    # A lambda's group is started by the object that wraps it, so only its trace has the key.
    if _calls(method, f"{_COMPOSER}skipToGroupEnd") and (traces := _calls(method, _TRACE)):
        return method.code[traces[0] - _TRACE_ARGUMENTS].integer
    return None


def without_positions(method: Method) -> Method:
    """Without the source positions that are passed to tools, which change with any edit further up in the file."""
    calls = _calls(method, _SOURCE_INFORMATION) + _calls(method, _TRACE)
    positions = {call - back for call in calls for back in (1, 2)}
    return Method(method.access, tuple(each for at, each in enumerate(method.code) if at not in positions))


def all_keys(classes: Iterable[bytes]) -> set[int]:
    """Has the key of each composable. Other numbers come with them, to save parsing code."""
    keys = set()
    for data in classes:
        if b"runtime/Composer" in data:
            reader = ClassReader(data)
            reader.read_pool()
            keys |= {int(reader.constant(index)) for index, (tag, _) in reader.pool.items() if tag == INTEGER}
    return keys


def moved_keys(old: Method, new: Method) -> dict[int, int]:
    """The old key of each branch that has a new one. A branch's key comes from its place in the file."""
    before, after = _branches(old), _branches(new)
    if before.keys() == after.keys():
        return {}
    old_keys, new_keys = list(before), list(after)
    moved: dict[int, int] = {}
    matcher = SequenceMatcher(None, list(before.values()), list(after.values()), autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if old_end - old_start == new_end - new_start:
            moved |= dict(zip(new_keys[new_start:new_end], old_keys[old_start:old_end], strict=True))
    return {key: was for key, was in moved.items() if key != was}


def with_keys(code: bytes, keys: Mapping[int, int]) -> bytes:
    """A class file or a dex file with its groups' keys replaced. They are hashes, so nothing else has their bytes."""
    if not code.startswith(b"dex\n"):
        for key, was in keys.items():
            code = code.replace(struct.pack(">Bi", INTEGER, key), struct.pack(">Bi", INTEGER, was))
        return code
    body = code[_DEX_CHECKSUM_END:]
    for key, was in keys.items():
        body = body.replace(struct.pack("<i", key), struct.pack("<i", was))
    return code[:8] + struct.pack("<I", zlib.adler32(body)) + body


def _branches(method: Method) -> dict[int, tuple[str, ...]]:
    """The key of each branch, with the methods that are called from its start to the start of the next."""
    starts = _calls(method, f"{_COMPOSER}startReplace")
    return {
        key: tuple(each.constant for each in method.code[start:end] if each.is_call)
        for start, end in zip(starts, [*starts[1:], None], strict=False)
        if (key := method.code[start - 1].integer) is not None
    }


def _calls(method: Method, name: str) -> list[int]:
    return [at for at, each in enumerate(method.code) if each.constant.startswith(name)]
