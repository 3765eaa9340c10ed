"""Whether an edit's classes can replace the old ones in a running process."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache

from msgspec import Struct

from droidloop.formats.bytecode.classfile import ClassFile, Method, parse_class
from droidloop.formats.bytecode.compose import function_key, is_composable, moved_keys, with_keys, without_positions

_VIEW_CODE = re.compile(r"android/view/|android/widget/(?!Toast)|androidx/recyclerview/|com/google/android/material/")
_RUN_AT_CREATION = ("onCreate", "onViewCreated", "onStart", "onResume")
_RETURNS_STATE = re.compile(r"\(\)Landroidx/compose/runtime/Mutable\w*State;")
_ANONYMOUS_CLASS = re.compile(r"\$\d+$")
_Declared = tuple[str, str, Method]
"""A method after its class's name and its signature."""


class CodeChange(Struct):
    classes: dict[str, bytes] = {}
    """Those that differ, with Compose's keys as the running code has them."""
    keys: dict[int, int] = {}
    """The running code's key for each of the new build's that differs."""
    obstacle: str | None = None
    """Why only a restart would show the new code."""
    view_classes: set[str] = set()
    """Those that build Views with edited code, which shows only in a new activity."""
    groups: set[int] = set()
    """The keys of the composables that were edited, or that use edited code."""


def compare_classes(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> CodeChange:
    if added := sorted(new.keys() - old.keys()):
        return CodeChange(obstacle=f"the class {_short(added[0])} is new")
    change = CodeChange()
    edited: list[_Declared] = []
    for name in sorted(name for name in new if new[name] != old[name]):
        before, after = parse_class(old[name]), parse_class(new[name])
        if obstacle := next(_obstacles(before, after), None):
            return CodeChange(obstacle=f"{obstacle} in {_short(name)}")
        keys: dict[int, int] = {}
        for signature, method in after.methods.items():
            keys |= moved_keys(before.methods[signature], method)
        if (code := with_keys(new[name], keys)) == old[name]:
            continue
        change.classes[name] = code
        change.keys |= keys
        edited += [
            (name, signature, method)
            for signature, method in (parse_class(code) if keys else after).methods.items()
            if without_positions(method) != without_positions(before.methods[signature])
        ]
    for name, signature, method in _with_callers(edited, old):
        if (key := function_key(method)) is not None:
            change.groups.add(key)
        elif _builds_views(signature, method):
            change.view_classes.add(name)
    return change


def _builds_views(signature: str, method: Method) -> bool:
    uses_views = not is_composable(method) and any(_VIEW_CODE.search(each.constant) for each in method.code)
    return uses_views or signature.split()[0] in _RUN_AT_CREATION


def _with_callers(methods: list[_Declared], classes: Mapping[str, bytes]) -> Iterator[_Declared]:
    """These and their callers, up to the nearest composables. A caller may have kept what the old code gave it."""
    parsed = cache(lambda name: parse_class(classes[name]))
    users = cache(lambda owner: [name for name, data in classes.items() if owner.encode() in data])
    seen, waiting = {each[:2] for each in methods}, list(methods)
    while waiting:
        name, signature, method = waiting.pop()
        yield name, signature, method
        if function_key(method) is not None:
            continue
        owner = name.replace(".", "/")
        # A lambda's class is called through an interface, so whoever makes one counts as its caller.
        target = f"{owner} " if _ANONYMOUS_CLASS.search(name) else f"{owner} {signature}"
        for user in users(owner):
            for caller, body in parsed(user).methods.items():
                if (user, caller) not in seen and any(target in each.constant for each in body.code):
                    seen.add((user, caller))
                    waiting.append((user, caller, body))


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
        elif _RETURNS_STATE.search(key) and method != old_method:
            # The lambda of a `rememberSaveable`, which does not run while there is a value to restore.
            yield "the first value of saved state changed"


def _lambdas(class_file: ClassFile) -> list[str]:
    """D8 numbers a class's lambdas in this order."""
    constants = (each.constant for method in class_file.methods.values() for each in method.code)
    return [constant for constant in constants if "LambdaMetafactory" in constant]


def _short(name: str) -> str:
    return name.rpartition(".")[2]
