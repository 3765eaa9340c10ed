"""No text argument of any operation can run a second device command or become an option.

The parameters come from the catalog, and the verdict from what the virtual device's shell really ran.
"""

import shlex
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import inspect as types
from rig import NOTES

from droidloop.dispatch.arguments import bare_type
from droidloop.dispatch.catalog import MODULES, operation_type
from droidloop.virtual.controls import Record
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

# A word that the shell must never run, and that is easy to find in what it did run.
MARK = "zqmark"
SHAPES = [
    *("{};zqmark", "{}&zqmark", "{}|zqmark", "{}\nzqmark", "{}$(zqmark)", "{}`zqmark`", "{}';zqmark;'", '{}";zqmark;"'),
    *("{} --zqmark", "{}zqmark$x", "{}zqmark>x", "{}zqmark #", "-zqmark", "--zqmark", "-zqmark{}"),
]
SYNTAX = [*";&|<>()'\"`$\\#*?~{},= \t\n\r-%", "$(", "${", "&&", "%s", "é", "\0", MARK]
# What follows these words is data, whatever it starts with: so many of the next arguments.
TAKES_DATA = {"text": 1, **dict.fromkeys(("--es", "--ez", "--ei", "--el", "--ef", "--eu"), 2)}
REFUSALS = ("INVALID_INPUT", "PERMISSION_DENIED")

QUICK = {"observe": False, "timeout": 0.05, "duration": 0.01, "runs": 1}
# An ordinary value for each text parameter that has a form of its own.
ORDINARY = {
    "package": NOTES,
    "activity": ".MainActivity",
    "uri": "notes://note?id=3",
    "deep_link": "notes://note?id=3",
    "target": "Email",
    "remote_path": "/sdcard/a",
    "local_path": "app.apk",
    "splits": "app.apk",
    "key": "home",
    "grant": "camera",
    "locale": "fr",
    "database": "notes.db",
    "query": "select 1",
    "module": ":app",
    "variant": "debug",
    "task": "assembleDebug",
    "test_class": "a.B",
}
# Arguments that an operation needs beyond its required ones. Each set is tried, so that every branch is reached.
SETUPS = {
    "click_element": [{"target": "Email"}, {"selector": {"clickable": True}}],
    "long_press": [{"target": "Email"}, {"selector": {"clickable": True}}],
    "input_text": [{"text": "a", "target": "Email"}, {"text": "a"}, {"secret": "WORD"}],
    "wait_for_element": [{"target": "Email"}, {"selector": {"clickable": True}}],
    "install_apk": [{"local_path": "app.apk"}, {"module": ":app"}],
    "set_permissions": [{"grant": ["location"]}],
    "configure_device": [{"locale": "fr", "package": NOTES}],
    # An allowed command's options are the caller's to choose, so this one is told that they have ended.
    "run_shell": [{"command": ["tool", "--", "a"], "timeout": 30}],
    "record_screen": [{"mode": "stop", "duration": 1}],
    "connect_device": [{"address": "a", "pair_address": "a", "pair_code": "123456"}],
    "pull_file": [{}, {"package": NOTES}],
    "check_screen": [{"under": ["process_death"]}],
    "explore_app": [{"max_steps": 1, "timeout": 30}],
    "send_intent": [{"action": "VIEW", "package": NOTES, "kind": kind} for kind in ("activity", "broadcast")],
    "watch_code": [{"exception": "Error", "package": NOTES}],
    "mock_http": [{"clear": True, "url_contains": "a", "package": NOTES}],
    "scroll": [{"direction": "up"}],
    "pull_room_database": [{"database": "notes.db"}],
    "deobfuscate_stacktrace": [{"stacktrace": "at a.b.c(SourceFile:4)", "mapping": "mapping.txt"}],
    "save_flow": [{"overwrite": True}],
    "run_gradle_task": [{"timeout": 30}],
    "run_app": [{"timeout": 30}],
    "run_instrumented_tests": [{"timeout": 30, "test_class": "a.B"}],
    "batch": [{"actions": [{"name": "open_deep_link", "input": {"uri": "notes://note"}}]}],
    "run_maestro_flow": [{"timeout": 30, "engine": "native", "params": {"LINK": "notes://note"}}],
}
# These pass text on by design. If none of it reached the shell, the test would prove nothing about them.
CARRY_TEXT = {
    *("launch_app", "open_deep_link", "input_text", "pull_file", "run_shell", "run_instrumented_tests"),
    *("batch", "run_maestro_flow", "send_intent"),
}


def text_paths(kind):
    """Where text can go in a value of this type, each place as a tuple of keys."""
    kind = bare_type(kind)
    if isinstance(kind, types.StructType):
        return [(field.encode_name, *path) for field in kind.fields for path in text_paths(field.type)]
    if isinstance(kind, types.CollectionType):
        return [(0, *path) for path in text_paths(kind.item_type)]
    if isinstance(kind, types.DictType):
        return [(dict.keys,), *((dict.values, *path) for path in text_paths(kind.value_type))]
    return [()] if isinstance(kind, types.StrType | types.AnyType) else []


def ordinary(kind, name=None):
    kind = bare_type(kind)
    if isinstance(kind, types.StructType):
        return {field.encode_name: ordinary(field.type, field.name) for field in kind.fields if field.required}
    if isinstance(kind, types.CollectionType):
        return [ordinary(kind.item_type, name)]
    if isinstance(kind, types.LiteralType):
        return kind.values[0]
    return {types.IntType: 1, types.FloatType: 1, types.BoolType: False}.get(type(kind), ORDINARY.get(name, "a"))


def with_text(kind, value, path, change, name=None):
    """`value`, with `change` applied to the text at `path`."""
    kind = bare_type(kind)
    if not path:
        return change(value or ORDINARY.get(name, "a"))
    key, *rest = path
    if key == 0:
        *others, last = value or [None]
        return [*others, with_text(kind.item_type, last, rest, change, name)]
    if key is dict.keys:
        return {change(each): item for each, item in (value or {"a": "a"}).items()}
    if key is dict.values:
        return {each: with_text(kind.value_type, item, rest, change) for each, item in (value or {"a": "a"}).items()}
    value = value or ordinary(kind)
    field = next(field for field in kind.fields if field.encode_name == key)
    return value | {key: with_text(field.type, value.get(key), rest, change, key)}


def calls_of(operation):
    kind = types.type_info(operation_type(operation))
    quick = {field.name: QUICK[field.name] for field in kind.fields if field.name in QUICK}
    return kind, [ordinary(kind) | quick | setup for setup in SETUPS.get(operation, [{}])]


def offences(commands, text):
    """The commands that show `text` was taken for more than one word of data."""
    found = []
    for argv in commands:
        data = {at + step + 1 for at, word in enumerate(argv) for step in range(TAKES_DATA.get(word, 0))}
        for at, word in enumerate(argv):
            is_option = word.startswith("-") and at not in data and "--" not in argv[:at]
            # Typing is sent in pieces, around what `input text` cannot carry.
            is_whole = text in word or argv[:2] == ["input", "text"]
            if MARK in word and (at == 0 or is_option or not is_whole):
                found.append(argv)
    return found


@pytest.fixture
def phone():
    """One that no real adb server holds."""
    with VirtualPhone() as phone:
        yield phone


@pytest.fixture
def permissive(client, environ, phone, workdir, built):
    """A client that may do everything, so that no rule stops an argument short of the shell."""
    runner = f'<instrumentation android:name="a.Runner" android:targetPackage="{NOTES}"/>'
    built("app", "androidTest/debug", "debugAndroidTest", package=f"{NOTES}.test", extra=runner)
    (workdir / "app.apk").write_bytes(built().read_bytes())
    files = {
        "app/build.gradle": "plugins { id 'com.android.application' }",
        "gradlew": "#!/bin/sh\necho BUILD SUCCESSFUL\n",
        "gradlew.bat": "@echo BUILD SUCCESSFUL",
        ".maestro/a.yaml": f"appId: {NOTES}\n---\n- openLink: ${{LINK}}\n",
        "mapping.txt": "a.Long -> a.b:\n",
    }
    for name, text in files.items():
        (workdir / name).parent.mkdir(exist_ok=True)
        (workdir / name).write_text(text)
        (workdir / name).chmod(0o755)
    phone.write_file("/sdcard/a", b"a")
    phone.add_command("tool", lambda call: 0)
    # The stand-in server dials nothing but loopback, and with no PATH or SDK there is no emulator to start.
    with PrivateAdbServer() as server:
        server.attach(phone)
        places = {"PATH": "", "ANDROID_HOME": str(workdir)}
        # Plain ADB sends through the shell what the helper would take as JSON.
        settings = {"ENABLE_DANGEROUS": 1, "SHELL_ALLOWLIST": "tool", "SECRET_WORD": "hunter2", "UI_BACKEND": "adb"}
        droid = client(environ | server.env | places, **settings)
        droid.launch_app(package=NOTES, observe=False)
        droid.click_element(target="Email", observe=False)
        yield droid


def attempt(droid, phone, operation, arguments, text):
    """Make the call, judge what the shell did with `text`, and say how far that got."""
    phone.run(lambda android: setattr(android, "record", Record()))
    reply = droid.text(operation, **arguments)
    # A script for an inner shell is judged by the commands that it ran, which are recorded too.
    commands = [argv[:-1] if argv[-3:-1] == ["sh", "-c"] else argv for argv in phone.commands]
    assert not offences(commands, text), arguments
    assert not phone.refused, arguments
    if MARK in str(commands):
        return "sent"
    assert not [stream for stream in phone.streams if MARK in stream], "the shell took the text for its own"
    return "refused" if reply.startswith(REFUSALS) and not phone.streams else "kept on the host"


@pytest.mark.parametrize("operation", MODULES)
def test_no_text_runs_a_second_command_or_becomes_an_option(permissive, phone, operation):
    kind, calls = calls_of(operation)
    for call in calls:
        assert not permissive.text(operation, **call).startswith(REFUSALS), call

    def try_shape(place, shape):
        arguments = with_text(kind, *place, lambda ordinary: shape.replace("{}", ordinary, 1))
        return attempt(permissive, phone, operation, arguments, shape.replace("{}", "", 1))

    # Text that is accepted and never leaves the host, as a selector's is, needs no more shapes.
    fates = [(place, try_shape(place, SHAPES[0])) for place in product(calls, text_paths(kind))]
    exposed = [place for place, fate in fates if fate != "kept on the host"]
    assert "sent" in [try_shape(*each) for each in product(exposed, SHAPES)] or operation not in CARRY_TEXT

    @given(st.data(), st.lists(st.sampled_from(SYNTAX), max_size=6).map("".join))
    def try_any_syntax(data, syntax):
        try_shape(data.draw(st.sampled_from(exposed)), f"{{}}{MARK}{syntax}{MARK}")

    if exposed:
        try_any_syntax()


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape.startswith("{}")])
def test_the_verdict_catches_missing_quotes(permissive, phone, monkeypatch, shape):
    monkeypatch.setattr(shlex, "join", " ".join)
    arguments = {"package": NOTES, "remote_path": shape.format("a")}
    with pytest.raises(AssertionError):
        attempt(permissive, phone, "pull_file", arguments, shape.format(""))


def test_the_verdict_catches_an_option(permissive, phone):
    with pytest.raises(AssertionError):
        attempt(permissive, phone, "run_shell", {"command": ["tool", "-zqmark"]}, "-zqmark")
