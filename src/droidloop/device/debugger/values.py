"""Values in a stopped app, as short text. Only fields are read: none of the app's code runs, not even toString."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from droidloop.core.result import quoted
from droidloop.device.debugger.vm import STATIC, Vm
from droidloop.device.debugger.wire import JdwpError, Value

_MAX_ITEMS = 5
_MAX_FIELDS = 12
_MAX_CHARACTERS = 200
# Classes that stand for the value in one of their fields.
_HOLDERS = {
    **{f"java.lang.{name}": "value" for name in ("Boolean", "Byte", "Character", "Short", "Integer", "Long")},
    **{f"java.lang.{name}": "value" for name in ("Float", "Double")},
    **{f"kotlin.jvm.internal.Ref${name}Ref": "element" for name in ("Object", "Boolean", "Int", "Long", "Float")},
    "kotlin.jvm.internal.Ref$DoubleRef": "element",
    "kotlin.SynchronizedLazyImpl": "_value",
    "kotlinx.coroutines.flow.StateFlowImpl": "_state$volatile",
    "kotlinx.coroutines.flow.ReadonlyStateFlow": "$$delegate_0",
    "androidx.lifecycle.MutableLiveData": "mData",
}
# Lists and sets by the field with their array, and the field with their size.
_LISTS = {"java.util.ArrayList": ("elementData", "size"), "java.util.Arrays$ArrayList": ("a", None)}
_CONSTANTS = {"kotlin.collections.EmptyList": "[]", "kotlin.collections.EmptyMap": "{}", "kotlin.Unit": "Unit"}
_COMPOSE_STATE = ("androidx.compose.runtime.ParcelableSnapshotMutable", "androidx.compose.runtime.SnapshotMutable")
_PLAIN_DATA = ("kotlin.Pair", "kotlin.Triple")


class ValueFormatter:
    def __init__(self, vm: Vm, is_app_class: Callable[[str], bool], redact: Callable[[str, str], str]) -> None:
        """`redact` takes a variable's or field's name and its text."""
        self._vm = vm
        self._is_app_class = is_app_class
        self._redact = redact

    def format(self, name: str, value: Value, depth: int = 2) -> str:
        try:
            return self._format(name, value, depth)
        except JdwpError:
            # Other threads keep running, so an object can be collected, or a list can shrink, while it is read.
            return "(gone)"

    def app_fields(self, object_id: int) -> Iterator[tuple[str, Value]]:
        """The fields that the app's own classes declare, without those of Android's superclasses."""
        vm = self._vm
        for class_id in vm.ancestry(vm.class_of(object_id)):
            name = vm.name_of(class_id)
            if self._is_app_class(name) or name in _PLAIN_DATA:
                fields = [field for field in vm.fields(class_id) if not field.modifiers & STATIC]
                yield from zip((field.name for field in fields), vm.read_fields(object_id, fields), strict=True)

    def _format(self, name: str, value: Value, depth: int) -> str:
        if not value.is_object:
            return self._redact(name, _primitive(value))
        if not value.id:
            return "null"
        if value.tag == "s":
            return quoted(self._redact(name, self._vm.text(value.id)), _MAX_CHARACTERS)
        if value.tag == "[":
            return self._items(name, value, self._vm.array_length(value.id), depth)
        return self._object(name, value, depth)

    def _object(self, name: str, value: Value, depth: int) -> str:
        vm = self._vm
        ancestry = [vm.name_of(each) for each in vm.ancestry(vm.class_of(value.id))]
        kind, short = ancestry[0], ancestry[0].rpartition(".")[2]
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if held := self._held(value, kind):
            return self.format(name, held, depth)
        if "java.lang.Enum" in ancestry and (constant := vm.read_field(value.id, "name")):
            return vm.text(constant.id)
        if "java.lang.Throwable" in ancestry and (message := vm.read_field(value.id, "detailMessage")):
            return f"{short}({self.format('message', message)})"
        if kind == "java.util.Collections$SingletonList" and (element := vm.read_field(value.id, "element")):
            return f"[{self.format(name, element, depth - 1)}]"
        if kind in _LISTS and (array := vm.read_field(value.id, _LISTS[kind][0])):
            size = vm.read_field(value.id, _LISTS[kind][1] or "")
            return self._items(name, array, size.id if size else vm.array_length(array.id), depth)
        if "java.util.HashMap" in ancestry and (size := vm.read_field(value.id, "size")):
            return f"{short}(size {size.id})"
        fields = list(self.app_fields(value.id))
        if not fields or depth <= 0:
            return f"{short}(…)" if fields else short
        shown = [f"{_plain(field)}={self.format(field, each, depth - 1)}" for field, each in fields[:_MAX_FIELDS]]
        return f"{short}({', '.join(shown)}{', …' if len(fields) > _MAX_FIELDS else ''})"

    def _held(self, value: Value, kind: str) -> Value | None:
        if kind in _HOLDERS:
            return self._vm.read_field(value.id, _HOLDERS[kind])
        if not kind.startswith(_COMPOSE_STATE):
            return None
        # Compose keeps a chain of records, of which the newest snapshot's is the current one.
        records: list[tuple[int, int]] = []
        record = self._vm.read_field(value.id, "next")
        while record and record.id and (snapshot := self._vm.read_field(record.id, "snapshotId")):
            records.append((snapshot.id, record.id))
            record = self._vm.read_field(record.id, "next")
        return self._vm.read_field(max(records)[1], "value") if records else None

    def _items(self, name: str, array: Value, size: int, depth: int) -> str:
        items = self._vm.array_items(array.id, min(size, _MAX_ITEMS) if depth > 0 else 0)
        # Bytes and characters can spell a secret, which no pattern would find one item at a time.
        shown = [self.format(name, item, depth - 1) for item in items if item.tag not in "BC"]
        return f"[{', '.join(shown if len(shown) == size else [*shown, f'… {size} in all'])}]"


def _primitive(value: Value) -> str:
    if value.tag == "Z":
        return "true" if value.raw else "false"
    if value.tag == "C":
        return quoted(chr(value.id))
    return f"{value.raw:.7g}" if value.tag == "F" else str(value.raw)


def _plain(field: str) -> str:
    return field.removesuffix("$delegate")
