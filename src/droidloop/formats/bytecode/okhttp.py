"""A change to OkHttpClient that lets mock_http see every call, whichever event listener the client has."""

from __future__ import annotations

import struct

from droidloop.formats.bytecode.classfile import ClassReader

_UTF8, _CLASS, _FIELD, _METHOD, _NAME_AND_TYPE = 1, 7, 9, 10, 12
_DUP, _SWAP, _RETURN_OBJECT, _GET_STATIC, _CALL = 0x59, 0x5F, 0xB0, 0xB2, 0xB6
_POOL_COUNT = slice(8, 10)


def announcing_calls(client_class: bytes) -> bytes:
    """Its `newCall` then ends with `EventListener.NONE.callStart(call)`. In OkHttp itself that does nothing."""
    reader = ClassReader(client_class)
    reader.read_pool()
    pool_end, count = reader.offset, int.from_bytes(client_class[_POOL_COUNT])
    added: list[bytes] = []

    def add(entry: bytes) -> int:
        added.append(entry)
        return count + len(added) - 1

    def text(value: str) -> int:
        return add(struct.pack(">BH", _UTF8, len(value)) + value.encode())

    def member(tag: int, name: str, descriptor: str) -> int:
        name_and_type = add(struct.pack(">BHH", _NAME_AND_TYPE, text(name), text(descriptor)))
        return add(struct.pack(">BHH", tag, listener, name_and_type))

    listener = add(struct.pack(">BH", _CLASS, text("okhttp3/EventListener")))
    none = member(_FIELD, "NONE", "Lokhttp3/EventListener;")
    call_start = member(_METHOD, "callStart", "(Lokhttp3/Call;)V")
    ending = struct.pack(">BBHBBHB", _DUP, _GET_STATIC, none, _SWAP, _CALL, call_start, _RETURN_OBJECT)

    reader.read_header()
    _, methods = reader.members(), reader.members()
    old = next(attributes["Code"] for _, name, attributes in methods if name.startswith("newCall "))
    stack, variables, size = struct.unpack_from(">HHI", old)
    # The method has no branch, so its last instruction is its only return, and no offset moves.
    code = old[8 : 8 + size - 1] + ending
    new = struct.pack(">HHI", stack + 2, variables, len(code)) + code + old[8 + size :]
    members = client_class[pool_end:].replace(len(old).to_bytes(4) + old, len(new).to_bytes(4) + new)
    pool = (count + len(added)).to_bytes(2) + client_class[_POOL_COUNT.stop : pool_end] + b"".join(added)
    return client_class[: _POOL_COUNT.start] + pool + members
