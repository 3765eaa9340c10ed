"""Whether an edit's classes can replace the old ones in a running process."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from droidloop.formats.bytecode.classfile import ClassFile, parse_class
from droidloop.formats.bytecode.compose import constant_arguments, is_composable, moved_keys, slot_layout, with_keys

_VIEW_CODE = re.compile(r"android/view/|android/widget/(?!Toast)|androidx/recyclerview/|com/google/android/material/")
_RUN_AT_CREATION = ("onCreate", "onViewCreated", "onStart", "onResume")


class CodeChange(Struct):
    classes: dict[str, bytes] = {}
    """Those that differ, with Compose's keys as the running code has them."""
    keys: dict[int, int] = {}
    obstacle: str | None = None
    """Why only a restart would show the new code."""
    needs_new_activity: set[str] = set()
    """Those whose edit shows only in a new activity: to code that builds Views, or to a composable's constants."""


def compare_classes(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> CodeChange:
    if added := sorted(new.keys() - old.keys()):
        return CodeChange(obstacle=f"the class {_short(added[0])} is new")
    change = CodeChange()
    for name in sorted(name for name in new if new[name] != old[name]):
        before, after = parse_class(old[name]), parse_class(new[name])
        if obstacle := next(_obstacles(before, after), None):
            return CodeChange(obstacle=f"{obstacle} in {_short(name)}")
        keys: dict[int, int] = {}
        for key, method in after.methods.items():
            if is_composable(method):
                keys |= moved_keys(before.methods[key], method)
                if constant_arguments(method) != constant_arguments(before.methods[key]):
                    change.needs_new_activity.add(name)
            elif method != before.methods[key]:
                is_view_code = any(map(_VIEW_CODE.search, method.code))
                if is_view_code or key.split()[0] in _RUN_AT_CREATION:
                    change.needs_new_activity.add(name)
        if (code := with_keys(new[name], keys)) != old[name]:
            change.classes[name] = code
            change.keys |= keys
    return change


def _obstacles(before: ClassFile, after: ClassFile) -> Iterator[str]:
    if before.header != after.header:
        yield "the modifiers or supertypes changed"
    if _lambdas(before) != _lambdas(after):
        yield "a lambda was added, removed or given other captures"
    for kind, old, new in (("method", before.methods, after.methods), ("field", before.fields, after.fields)):
        yield from (f"the {kind} {key.split()[0]} is new or has other types" for key in sorted(new.keys() - old.keys()))
        yield from (f"the {kind} {key.split()[0]} was removed" for key in sorted(old.keys() - new.keys()))
    yield from (
        f"the field {key.split()[0]} changed" for key in after.fields if after.fields[key] != before.fields[key]
    )
    for key, method in after.methods.items():
        name, old_method = key.split()[0], before.methods[key]
        if method.access != old_method.access:
            yield f"the modifiers of {name} changed"
        elif name == "<clinit>" and method != old_method:
            yield "a static initialiser changed"
        elif name == "<init>" and method != old_method:
            yield "a constructor or a property's first value changed"
        elif slot_layout(method) != slot_layout(old_method):
            yield f"{name.partition('$')[0]} remembers other values"


def _lambdas(class_file: ClassFile) -> list[str]:
    """D8 numbers a class's lambdas in this order."""
    return [each for method in class_file.methods.values() for each in method.code if "LambdaMetafactory" in each]


def _short(name: str) -> str:
    return name.rpartition(".")[2]
