"""Any input gives a result or a coded error, for the readers whose own area has no such test."""

import io
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rig import NOTES

from droidloop.adb.server import server_address
from droidloop.cli.flags import CommandLine, arguments_of, read_command_line
from droidloop.core.errors import AndroidError
from droidloop.core.settings import Settings
from droidloop.dispatch.catalog import operation_type
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.project.gradle.junit import read_junit
from droidloop.project.gradle.lint import read_lint

LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))


def texts(*pieces, size=12):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=size).map("".join)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="replace") if isinstance(text, str) else text)


@pytest.fixture
def module(workdir):
    write(workdir / "settings.gradle", "include ':app'")
    write(workdir / "app/build.gradle", "plugins { alias(libs.plugins.app) }\nandroid { compileSdk libs.versions.a }")
    return workdir / "app"


@given(
    st.sampled_from(["input_text", "launch_app", "run_maestro_flow", "batch"]),
    st.lists(
        texts("--", "--json", "--selector", "--extras", "--params", "--text", "no-", ".", "=", "{", "[", "}", "0")
    ),
)
def test_any_command_line(monkeypatch, operation, words):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    with suppress(AndroidError):
        read_command_line([operation, *words], line := CommandLine())
        OperationDispatcher(Settings()).build(operation, arguments_of(line, operation_type(operation)))


@example("STATE_DIR", "~nobody-at-all/a")
@given(
    st.sampled_from([name.upper() for name in Settings.__struct_fields__]),
    texts("~", "~nobody-at-all", "/", ":", ";", ",", "'", "1", "e999", "nan", "²", "true").filter(
        lambda v: "\0" not in v
    ),
)
def test_any_setting(workdir, name, value):
    with suppress(AndroidError):
        assert Settings.from_env({f"ANDROID_MCP_{name}": value}, workdir).timeout_seconds > 0


@given(texts("tcp:", "localfilesystem:", "[::1]", ":", "5037", "99999", "²", "-1", size=4))
def test_any_server_address(spec):
    with suppress(AndroidError):
        address = server_address({"ADB_SERVER_SOCKET": spec})
        assert isinstance(address, str) or 0 < address[1] < 65536


@given(texts("flows:", "includeTags:", "executionOrder:", "flowsOrder:", "\n", "  ", "- ", "[", "]", "'**'", "!", "a"))
def test_any_settings_of_a_suite(offline, workdir, text):
    write(workdir / ".maestro/a.yaml", f"appId: {NOTES}\n---\n- back\n")
    write(workdir / ".maestro/config.yaml", text)
    assert offline.text("validate_maestro_flow", name=".")


@given(
    st.sampled_from(["values/strings.xml", "layout/main.xml", "../AndroidManifest.xml"]),
    texts("<resources>", '<string name="a">', "</string>", '<plurals name="b">', "<item>", "OK", "\\u", "d800", "%1$s",
          "<!--", "&amp;", "&a;", "<?a?>", '<a android:id="@+id/a" android:text="OK"', "/>"),
)  # fmt: skip
def test_any_resource_file(offline, module, name, text):
    write(module / "src/main/res/values/strings.xml", "")
    write(module / "src/main/res" / name, text)
    for target in ("OK", "#a"):
        assert offline.text("find_source", target=target)
    assert offline.text("describe_compose_codebase")


@given(
    st.sampled_from(["gradle.properties", "gradle/libs.versions.toml", "gradle/wrapper/gradle-wrapper.properties"]),
    texts("[versions]\n", "[plugins]\n", "versions", "plugins", "a = ", "app = ", '"1"', "1", "{ id = ", "[", "]", "}",
          "\n", "version.ref = ", ", ", "\\", "\\u", "distributionUrl=") | st.binary(max_size=12),
)  # fmt: skip
def test_any_properties_or_version_catalog(offline, workdir, module, name, text):
    write(workdir / name, text)
    assert [each.name for each in offline.get_project_structure().modules] == [":app"]


@given(st.integers(0, 4200), st.binary(min_size=1, max_size=8))
def test_any_damage_to_a_database(droid, phone, position, patch):
    path = phone.data_directory(NOTES) / "databases/damaged.db"
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA page_size = 512; CREATE TABLE a (b)")
    whole = path.read_bytes()
    position %= len(whole)
    path.write_bytes(whole[:position] + patch + whole[position + len(patch) :])
    assert droid.text("pull_room_database", package=NOTES, database="damaged.db")


@pytest.mark.parametrize("entity", ["e10", "file"])
def test_no_xml_reader_expands_entities_without_bound_or_from_a_file(offline, workdir, module, tmp_path, entity):
    write(tmp_path / "private.txt", "private")
    doctype = f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}<!ENTITY file SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    use = f"&{entity};"
    write(workdir / "screen.xml", f'{doctype}<hierarchy><node text="{use}">{use}</node></hierarchy>')
    write(module / "src/main/res/values/a.xml", f'{doctype}<resources><string name="a">OK {use}</string></resources>')
    said = [offline.text("inspect_screen", file="screen.xml")]
    said += [offline.text("find_source", target=target) for target in ("OK", "OK private")]
    assert said[0].startswith("INVALID_INPUT")
    assert said[2].startswith("NOT_FOUND")
    for read, xml in (
        (read_junit, f'<testsuite><testcase><failure message="{use}"/></testcase></testsuite>'),
        (read_junit, f"<testsuite><testcase><failure>{use}</failure></testcase></testsuite>"),
        (read_lint, f'<issues><issue id="a" severity="Error" message="{use}"/></issues>'),
    ):
        write(workdir / "report.xml", doctype + xml)
        with suppress(AndroidError):
            assert not any(word in repr(list(read(workdir / "report.xml"))) for word in ("haha", "private"))
