import csv
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import REPOSITORY

from droidloop.core.errors import AndroidError
from droidloop.formats.maestro.commands import COMMANDS
from droidloop.formats.maestro.parse import Findings, parse_flow
from droidloop.formats.maestro.variables import Scope, escape, has_script
from droidloop.operations.flow.engine.steps.table import runs_natively

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="making a link takes a privilege")


def errors_of(client, name):
    return client.fails("INVALID_FLOW", "validate_maestro_flow", name=name).details["errors"]


def test_each_error_has_its_line_and_the_nearest_name(offline, flow):
    name = flow("""
        - tapOnn: Save
        - launchApp:
            clearSate: true
        - pressKey: Entr
        - runFlow: missing.yaml
    """)
    assert errors_of(offline, name) == [
        'flow.yaml:3: There is no command "tapOnn". Did you mean tapOn?',
        'flow.yaml:5: launchApp has no option "clearSate". Did you mean clearState?',
        'flow.yaml:6: key: "Entr" is not one of the choices. Did you mean Enter?',
        'flow.yaml:7: There is no file "missing.yaml".',
    ]


@pytest.mark.parametrize(
    ("commands", "header"),
    [
        ('- "evalScript": "1"', ""),
        ("- tapOn: {below: {id: '${a.b}'}}", ""),
        ("- launchApp: {arguments: {'${f()}': 1}}", ""),
        ("- repeat: {while: {true: '${a < 3}'}, commands: [back]}", ""),
        ('- inputText: "\\u0024{f()}"', ""),
        ('- inputText: ${A || "x" + f() + "y"}', ""),
        ("- inputText: ${A} {b}", ""),
        ("- back", "env:\n  A: ${http.get('x')}\n"),
        ("- back", "onFlowComplete:\n  - evalScript: x\n"),
        ("- runFlow: {when: {platform: iOS}, file: scripted.yaml}", ""),
    ],
)
def test_javascript_is_found_wherever_it_is(offline, flow, commands, header):
    flow("- assertTrue: ${1 + 1}", "scripted")
    name = flow(commands, header=header)
    result = offline.validate_maestro_flow(name=name)
    assert (result.valid, result.has_run_script, result.engine) == (True, True, "native")
    assert bool(result.needs_script_permission) == ("http" in header)
    # In Maestro any expression could use the network.
    handed_over = offline.validate_maestro_flow(name=flow(f"{commands}\n- assertWithAI: fine", header=header))
    assert handed_over.valid and "ANDROID_MCP_ALLOW_FLOW_SCRIPTS" in handed_over.warnings[0]


def test_only_what_android_can_reach_chooses_the_engine(offline, flow):
    def needs(commands):
        return offline.validate_maestro_flow(name=flow(commands)).needs_maestro

    assert not needs("- runFlow: {when: {platform: iOS}, commands: [assertNoDefectsWithAI]}")
    assert needs("- runFlow: {when: {platform: Android}, commands: [assertNoDefectsWithAI]}")
    assert needs("- tapOn: {below: {css: p}}") == ["flow.yaml:3: css"]
    assert needs("- inputText: ${new Date().toLocaleDateString('de')}") == ["flow.yaml:3: toLocaleDateString"]
    assert not needs("- inputText: ${faker.name().firstName()}")
    assert needs("- inputText: ${faker.beer().hop()}") == ["flow.yaml:3: faker.beer.hop"]


def test_extra_keys_on_input_text_are_ignored(offline, flow):
    result = offline.validate_maestro_flow(name=flow("- inputText: {text: a, id: b}"))
    assert result.valid and 'no option "id"' in result.warnings[0]


def test_a_flow_named_twice_in_the_order_keeps_its_first_place(offline, flow, flows_root):
    flow("- back", "start")
    flow("- back", "check")
    (flows_root / "config.yaml").write_text("executionOrder: {flowsOrder: [start, check, start]}")
    assert offline.validate_maestro_flow(name=".").flows == ["start.yaml", "check.yaml"]


def test_plain_substitution_is_no_script(offline, flow):
    name = flow("""- inputText: ${A}${ B || "b c" }${C||'d'} \\${f()}""")
    result = offline.validate_maestro_flow(name=name)
    assert (result.valid, result.has_run_script, result.engine) == (True, False, "native")


def test_a_cycle_is_named(offline, flow):
    flow("- runFlow: sub/b.yaml", "a")
    flow("- retry: {file: ../a.yaml}", "sub/b")
    assert errors_of(offline, "a") == [
        "sub/b.yaml:3: These flows call each other in a cycle: a.yaml > sub/b.yaml > a.yaml."
    ]


@needs_links
def test_paths_are_confined(offline, flow, flows_root, tmp_path):
    outside = tmp_path / "outside.yaml"
    outside.write_text("private: words")
    (flows_root / "link.yaml").symlink_to(outside)
    for target in ("../../outside.yaml", "link.yaml"):
        assert "outside the allowed roots" in errors_of(offline, flow(f"- runFlow: {target}"))[0]
        offline.fails("PERMISSION_DENIED", "validate_maestro_flow", name=target)
    assert [each.name for each in offline.list_maestro_flows().flows] == ["flow"]


@needs_links
def test_a_linked_flows_root_does_not_widen_the_roots(offline, workdir, tmp_path):
    (workdir / ".maestro").symlink_to(tmp_path)
    offline.fails("PERMISSION_DENIED", "list_maestro_flows")


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ("- inputText: " + "x" * 200_000, "over the limit"),
        ("- " + "[" * 5000, "nesting"),
        ("- &a back\n- *a", "aliases"),
        ("- tapOn: {text: a, text: b}", "twice"),
        ("- back\n---\n- evalScript: x", "only one"),
        ("- tapOn: 'open", "not YAML"),
        ("- tapOn:\n\tid: a", "Line 4 has a tab"),
    ],
    ids=lambda value: value[:12],
)
def test_yaml_past_a_limit_is_refused(offline, flow, commands, cause):
    assert cause in errors_of(offline, flow(commands))[0]


def test_flows_that_multiply_are_refused(offline, flow):
    for level in range(12):
        flow(f"- runFlow: f{level + 1}.yaml\n" * 10, f"f{level}")
    flow("- back", "f12")
    assert "unfolds" in errors_of(offline, "f0")[0]
    doubling = "- runFlow: {env: {A: 'x${A}${A}${A}${A}${A}${A}'}, commands: [" * 12 + "back" + "]}" * 12
    assert "grows" in errors_of(offline, flow(doubling.replace("[- runFlow: ", "[runFlow: ")))[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(offline, flows_root, encoding):
    (flows_root / "a.yml").write_bytes("appId: a.b\r\n---\r\n\r\n- tapOn: é\r\n- bak\r\n".encode(encoding))
    assert errors_of(offline, "a") == ['a.yml:5: There is no command "bak". Did you mean back?']
    assert offline.list_maestro_flows().flows[0].preview.startswith("appId: a.b\n---")


def test_a_flow_is_found_by_path_file_name_or_declared_name(offline, flow):
    flow("- back", "auth/login", header="name: Log in\n")
    for name in ("auth/login.yaml", "auth/login", "auth\\login", "login", "Log in"):
        assert offline.validate_maestro_flow(name=name).flows == ["auth/login.yaml"]
    assert "auth/login" in offline.fails("NOT_FOUND", "validate_maestro_flow", name="auth/logn").next_step
    flow("- back", "admin/login")
    offline.fails("INVALID_INPUT", "validate_maestro_flow", name="login")


def test_listing_creates_nothing(offline, workdir):
    assert offline.list_maestro_flows().count == 0
    assert not list(workdir.iterdir())


def test_the_docs_table_says_where_each_command_runs():
    rows = [line for line in (REPOSITORY / "docs/flows.md").read_text("utf-8").splitlines() if line.startswith("| ")]
    for name in COMMANDS:
        engine = "| Native |" if runs_natively(name) else "| Maestro |"
        assert any(f"`{name}`" in row.split("|")[1] and engine in row for row in rows), name


_WORDS = st.sampled_from([*COMMANDS, "text", "file", "commands", "env", "when", "point", "${a}", "1", "true", "~", ""])
_YAML = st.recursive(
    _WORDS | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.tuples(_WORDS, inner).map("{{{0[0]}: {0[1]}}}".format)
    ),
)


@given(st.sampled_from(["", "appId: a\n---\n", "appId: a\n---\n- "]), _YAML | st.text())
def test_any_text_is_a_flow_or_has_errors(start, text):
    findings = Findings()
    assert parse_flow(start + text, REPOSITORY, "a.yaml", findings) or findings.errors


@given(st.text("${}\\a| '"))
def test_escaped_text_comes_back_and_is_no_script(text):
    assert Scope({"a": "value"}).expand(escape(text)) == text
    assert not has_script(escape(text))


@pytest.fixture
def validate(client, environ):
    def run(flows_root, name):
        try:
            return client(environ, FLOWS_ROOT=flows_root, ALLOW_FLOW_SCRIPTS=1).validate_maestro_flow(name=name)
        except AndroidError as error:
            return error.result or error

    return run


def test_real_flows_are_judged_as_maestro_judges_them(corpus, validate):
    with (corpus / "SOURCES.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if "top-level commands" in row["note"]]
    plain = []
    for row in rows:
        name, note = row["file"].removeprefix("maestro/"), row["note"]
        result = validate(corpus / "maestro", name)
        if note.startswith("invalid:"):
            assert not result.valid, name
        elif not note.startswith("invalid workspace"):
            assert all("There is no file" in error and ".js" in error for error in result.errors), name
            if result.valid:
                plain.append(result.engine)
    assert len(plain) > 100
    assert plain.count("native") >= 0.95 * len(plain)


def test_real_workspaces_are_judged_as_maestro_judges_them(corpus, validate):
    for folder in (corpus / "maestro/workspaces").iterdir():
        # Its tags come from the command line, which only a run has.
        if not folder.name.startswith("e004"):
            invalid = folder.name.startswith("e")
            assert getattr(validate(folder, "workspace" if invalid else "."), "valid", False) != invalid, folder.name


@pytest.mark.parametrize(
    ("folder", "flows"),
    [
        ("002_subflows", "flowA flowB"),
        ("006_include_subfolders", "featureA/flowA featureB/flowB featureC/subfolder/flowC flowD"),
        ("008_literal_pattern", "featureA/flowA"),
        ("013_execution_order", "flowB flowCWithCustomName flowD flowA"),
        ("021_negation_with_specific_positive", "featureA/flowA featureB/flowB"),
    ],
)
def test_a_workspace_chooses_and_orders_its_flows(corpus, validate, folder, flows):
    assert validate(corpus / "maestro/workspaces" / folder, ".").flows == [f"{name}.yaml" for name in flows.split()]
