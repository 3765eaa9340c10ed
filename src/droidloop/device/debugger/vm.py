"""The JDWP commands that we use, as typed methods. The pairs of numbers are the specification's."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from droidloop.device.debugger.wire import Connection, JdwpError, Location, Value, ids, int32, listed, packed, sized

BREAKPOINT, EXCEPTION, CLASS_PREPARE = 2, 4, 8
STATIC = 0x8
_SUSPEND_EVENT_THREAD = 1
_COUNT, _THREAD_ONLY, _CLASS_MATCH, _LOCATION_ONLY, _EXCEPTION_ONLY = 1, 3, 5, 7, 8
_PREPARED = 2
# What the agent answers when a class or a method has no debug information, or no code.
_NO_INFORMATION = (101, 511)


class LoadedClass(NamedTuple):
    type_tag: int
    id: int
    name: str


class Member(NamedTuple):
    """A field or a method."""

    id: int
    name: str
    signature: str
    modifiers: int


class Variable(NamedTuple):
    start: int
    name: str
    signature: str
    length: int
    slot: int


class Event(NamedTuple):
    kind: int
    request: int
    thread: int
    location: Location | None = None
    exception: Value | None = None
    loaded: LoadedClass | None = None


def class_name(signature: str) -> str:
    return signature[1:-1].replace("/", ".") if signature.startswith("L") else signature


class Vm:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._ask = connection.ask
        # A class's name and members do not change while we are attached.
        self.name_of = cache(self._name_of)
        self.fields = cache(self._fields)
        self.methods = cache(self._methods)
        self.superclass = cache(self._superclass)

    def is_art(self) -> bool:
        reply = self._ask((1, 1))
        _, _, _, name = reply.string(), reply.unpack("ii"), reply.string(), reply.string()
        return name == "Dalvik"

    def can_redefine(self) -> bool:
        """ART sets the last, reserved flag in place of the usual one, since it takes dex files."""
        flags = self._ask((1, 17)).unpack("32?")
        return bool(flags[7] or flags[31])

    def redefine(self, classes: Mapping[int, bytes]) -> None:
        """All or none."""
        self._ask((1, 18), listed([ids(class_id) + sized(code) for class_id, code in classes.items()]))

    def loaded_classes(self) -> Iterator[LoadedClass]:
        reply = self._ask((1, 3))
        for _ in reply.times():
            (tag, class_id), signature, status = reply.unpack("BQ"), reply.string(), reply.int32()
            if status & _PREPARED:
                yield LoadedClass(tag, class_id, class_name(signature))

    def classes_named(self, name: str) -> list[int]:
        """Only those that are loaded. Each class loader can have its own."""
        reply = self._ask((1, 2), sized(f"L{name.replace('.', '/')};".encode()))
        return [reply.unpack("BQi")[1] for _ in reply.times()]

    def source_file(self, class_id: int) -> str:
        return self._optional_text((2, 7), class_id)

    def source_map(self, class_id: int) -> str:
        return self._optional_text((2, 12), class_id)

    def line_table(self, class_id: int, method_id: int) -> list[tuple[int, int]]:
        """Pairs of code index and line, in the order of the code."""
        try:
            reply = self._ask((6, 1), ids(class_id, method_id))
        except JdwpError as error:
            if error.number not in _NO_INFORMATION:
                raise
            return []
        reply.unpack("qq")
        return sorted((reply.id(), reply.int32()) for _ in reply.times())

    def variables(self, location: Location) -> list[Variable]:
        """Those in scope. Dex code reuses registers, so a slot means nothing outside its variable's range."""
        try:
            reply = self._ask((6, 2), ids(location.class_id, location.method_id))
        except JdwpError as error:
            if error.number not in _NO_INFORMATION:
                raise
            return []
        reply.int32()
        found = [Variable(reply.id(), reply.string(), reply.string(), *reply.unpack("ii")) for _ in reply.times()]
        return sorted(each for each in found if each.start <= location.code_index < each.start + each.length)

    def instances(self, class_id: int) -> list[int]:
        reply = self._ask((2, 16), ids(class_id), int32(0))
        return [reply.value().id for _ in reply.times()]

    def class_of(self, object_id: int) -> int:
        return self._ask((9, 1), ids(object_id)).unpack("BQ")[1]

    def reflected_class(self, class_object: int) -> int:
        return self._ask((17, 1), ids(class_object)).unpack("BQ")[1]

    def ancestry(self, class_id: int) -> Iterator[int]:
        while class_id:
            yield class_id
            class_id = self.superclass(class_id)

    def read_fields(self, object_id: int, fields: Sequence[Member]) -> list[Value]:
        reply = self._ask((9, 2), ids(object_id), listed([ids(field.id) for field in fields]))
        return [reply.value() for _ in reply.times()]

    def read_field(self, object_id: int, name: str) -> Value | None:
        """None if the object has no field of that name."""
        classes = self.ancestry(self.class_of(object_id))
        field = next((each for owner in classes for each in self.fields(owner) if each.name == name), None)
        return self.read_fields(object_id, [field])[0] if field else None

    def read_static(self, class_id: int, name: str) -> Value:
        reply = self._ask((2, 6), ids(class_id), listed([ids(self._field(class_id, name))]))
        reply.int32()
        return reply.value()

    def write_static(self, class_id: int, name: str, object_id: int) -> None:
        """Unlike reflection, this can write a final field."""
        self._ask((3, 2), ids(class_id), listed([ids(self._field(class_id, name), object_id)]))

    def text(self, string_id: int) -> str:
        return self._ask((10, 1), ids(string_id)).string()

    def new_text(self, text: str) -> int:
        return self._ask((1, 11), sized(text.encode())).id()

    def pin(self, object_id: int) -> None:
        """Keep an object from being collected until we detach."""
        self._ask((9, 7), ids(object_id))

    def array_length(self, array_id: int) -> int:
        return self._ask((13, 1), ids(array_id)).int32()

    def array_items(self, array_id: int, count: int) -> list[Value]:
        if not count:
            return []
        reply = self._ask((13, 2), ids(array_id), int32(0), int32(count))
        tag = chr(reply.byte())
        # Primitives come without a tag each.
        return [reply.value(None if Value(tag, 0).is_object else tag) for _ in reply.times()]

    def thread_name(self, thread: int) -> str:
        return self._ask((11, 1), ids(thread)).string()

    def resume(self, thread: int) -> None:
        self._ask((11, 3), ids(thread))

    def frames(self, thread: int) -> list[tuple[int, Location]]:
        reply = self._ask((11, 6), ids(thread), int32(0), int32(-1))
        return [(reply.id(), reply.location()) for _ in reply.times()]

    def read_variable(self, thread: int, frame: int, variable: Variable) -> Value:
        slot = int32(variable.slot) + variable.signature[0].encode()
        reply = self._ask((16, 1), ids(thread, frame), listed([slot]))
        reply.int32()
        return reply.value()

    def this_object(self, thread: int, frame: int) -> Value:
        return self._ask((16, 3), ids(thread, frame)).value()

    def invoke(self, command: tuple[int, int], target: bytes, arguments: Sequence[Value]) -> tuple[Value, Value]:
        """The result and the exception. Other threads keep running, since only the one in `target` is stopped."""
        single_threaded = int32(1)
        reply = self._ask(command, target, listed([packed(each) for each in arguments]), single_threaded)
        return reply.value(), reply.value()

    def break_at(self, location: Location, *, once_on: int | None = None) -> int:
        """`once_on` is the only thread to stop, once."""
        filters = [struct.pack(">BBQQQ", _LOCATION_ONLY, *location)]
        if once_on:
            filters += [bytes([_THREAD_ONLY]) + ids(once_on), bytes([_COUNT]) + int32(1)]
        return self._request(BREAKPOINT, filters)

    def break_on_throw(self, class_id: int) -> int:
        """Caught or not: Android's main loop catches and rethrows, so ART calls nearly every exception caught."""
        return self._request(EXCEPTION, [struct.pack(">BQ??", _EXCEPTION_ONLY, class_id, True, True)])

    def break_on_load(self, pattern: str) -> int:
        """The pattern is a class name, which may begin or end with `*`."""
        return self._request(CLASS_PREPARE, [bytes([_CLASS_MATCH]) + sized(pattern.encode())])

    def clear(self, kind: int, request: int) -> None:
        self._ask((15, 2), bytes([kind]), int32(request))

    def next_events(self, seconds: float) -> list[Event]:
        """Events that stopped one thread together, which one `resume` lets go on. Empty if none came in time."""
        packet = self.connection.next_events(seconds)
        if packet is None:
            return []
        events = []
        packet.byte()
        for _ in packet.times():
            kind, request = packet.unpack("Bi")
            if kind == BREAKPOINT:
                events.append(Event(kind, request, packet.id(), packet.location()))
            elif kind == EXCEPTION:
                events.append(Event(kind, request, packet.id(), packet.location(), packet.value()))
                packet.location()
            elif kind == CLASS_PREPARE:
                thread, tag, class_id = packet.unpack("QBQ")
                loaded = LoadedClass(tag, class_id, class_name(packet.string()))
                events.append(Event(kind, request, thread, loaded=loaded))
                packet.int32()
            else:
                # The VM's own start or end, which comes unasked and stops nothing.
                break
        return events

    def _request(self, kind: int, filters: list[bytes]) -> int:
        return self._ask((15, 1), bytes([kind, _SUSPEND_EVENT_THREAD]), listed(filters)).int32()

    def _name_of(self, class_id: int) -> str:
        return class_name(self._ask((2, 1), ids(class_id)).string())

    def _fields(self, class_id: int) -> list[Member]:
        return self._members((2, 4), class_id)

    def _methods(self, class_id: int) -> list[Member]:
        return self._members((2, 5), class_id)

    def _superclass(self, class_id: int) -> int:
        return self._ask((3, 1), ids(class_id)).id()

    def _members(self, command: tuple[int, int], class_id: int) -> list[Member]:
        reply = self._ask(command, ids(class_id))
        return [Member(reply.id(), reply.string(), reply.string(), reply.int32()) for _ in reply.times()]

    def _field(self, class_id: int, name: str) -> int:
        return next(field.id for field in self.fields(class_id) if field.name == name)

    def _optional_text(self, command: tuple[int, int], class_id: int) -> str:
        try:
            return self._ask(command, ids(class_id)).string()
        except JdwpError as error:
            if error.number not in _NO_INFORMATION:
                raise
            return ""
