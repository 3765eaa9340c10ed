"""Whatever a parameter is given, the answer is a result or a coded error, within the size of a reply."""

import json

import pytest
from msgspec import inspect as types
from rig import NOTES

from droidloop.core.errors import AndroidError
from droidloop.dispatch.arguments import bare_type
from droidloop.dispatch.catalog import MODULES, operation_type
from droidloop.dispatch.render import error_data, render

WRONG_TYPES = [-1, -0.5, 2**64, 1e308, "", "[", [[]], [None], {"a": {}}, "\ud800", b"a", object()]
TEXTS = [" ", "\0", "\n", ".", "/", "..", ":", "#", "e0", "e" + "9" * 30, "~nobody-at-all/a", "²", "😀", "(", "{0}%s"]
QUICK = {"observe": False}
# Large values of these only make a call last longer.
DURATIONS = (
    "timeout",
    "duration",
    "follow_seconds",
    "element_timeout",
    "runs",
    "stable_samples",
    "poll_interval",
    "max_steps",
)


def extremes(kind, name):
    """Values at the edges of what a type accepts."""
    kind = bare_type(kind)
    if isinstance(kind, types.StrType):
        longest = min(kind.max_length or 10_000, 10_000)
        return [*TEXTS, "a" * longest, "é" * longest, "9" * longest]
    if isinstance(kind, types.IntType | types.FloatType):
        least = next((bound for bound in (kind.ge, kind.gt and kind.gt + 1e-9) if bound is not None), -(2**63))
        return [0, 1e-320, least, *([] if name in DURATIONS else [kind.le or 2**63])]
    if isinstance(kind, types.CollectionType):
        return [[item] for item in extremes(kind.item_type, name)]
    if isinstance(kind, types.DictType):
        return [{"a": item} for item in extremes(kind.value_type, name)]
    if isinstance(kind, types.StructType):
        required = {field.encode_name: "a" for field in kind.fields if field.required}
        return [required | {each.encode_name: item} for each in kind.fields for item in extremes(each.type, each.name)]
    return []


def problem_with(droid, operation, arguments):
    try:
        outcome = droid.dispatcher.call(operation, arguments)
        data = outcome.to_data()
    except AndroidError as error:
        if error.code == "INTERNAL_ERROR":
            return (droid.dispatcher.settings.state_root() / "errors.log").read_text("utf-8")[-700:]
        outcome, data = error, error_data(error)
    json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
    return "the reply is over 8 KB" if len(render(outcome).text.encode()) > 8000 else None


@pytest.mark.parametrize("operation", MODULES)
def test_no_value_of_any_parameter_is_an_internal_error(trusted, calls, operation):
    droid = trusted(TIMEOUT_SECONDS=2)
    droid.launch_app(package=NOTES, observe=False)
    fields = {field.encode_name: field.type for field in types.type_info(operation_type(operation)).fields}
    quick = {name: value for name, value in QUICK.items() if name in fields}
    problems = {}
    for name, kind in fields.items():
        ordinary = next((each for each in calls[operation] if name in each), calls[operation][0]) | quick
        for value in [*WRONG_TYPES, *extremes(kind, name)]:
            if problem := problem_with(droid, operation, ordinary | {name: value}):
                problems.setdefault(problem, f"{name}={value!r:.60}")
    assert not problems, "\n".join(f"{call}\n{problem}" for problem, call in problems.items())
