"""JavaScript in flows. Requests go only to a server that the test starts on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest
from rig import NOTES

from droidloop.operations.flow.engine.scripts import engine


def console(client, name, **arguments):
    (outcome,) = client.run_maestro_flow(name=name, **arguments).flows
    assert outcome.engine == "native"
    return [json.loads(line) for line in outcome.console]


def failure_of(client, name, code="FLOW_FAILED", **arguments):
    return client.fails(code, "run_maestro_flow", name=name, **arguments).result.flows[0].failure


@pytest.fixture
def scripting(client, device_environ):
    return client(device_environ, ALLOW_FLOW_SCRIPTS=1, SECRET_API_PIN="open-sesame")


@pytest.fixture
def server():
    """Answers 201 with the request as JSON, and keeps the requests."""

    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            echo.requests.append({"method": self.command, "body": body, "pin": self.headers.get("X-Pin")})
            self.send_response(404 if self.path == "/absent" else 201)
            self.send_header("X-Shelf", "a")
            self.send_header("X-Shelf", "b")
            self.end_headers()
            self.wfile.write(json.dumps(echo.requests[-1]).encode())

        do_GET = do_PATCH = do_POST

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Echo) as echo:
        echo.requests, echo.url = [], f"http://127.0.0.1:{echo.server_port}"
        threading.Thread(target=echo.serve_forever, args=(0.01,), daemon=True).start()
        yield echo
        echo.shutdown()


def test_expressions_drive_a_flow_by_default(droid, flow):
    commands = """
        - launchApp: ${['com', 'example', 'notes'].join('.')}
        - copyTextFrom: Welcome.*
        - tapOn: {text: "${'Em' + 'ail'}", index: "${1 - 1}"}
        - evalScript: ${output.n = 0}
        - repeat:
            while: {true: "${output.n < LIMIT}"}
            commands:
              - inputText: ${output.n += 1}
        - inputText: ${maestro.copiedText.split(' ').pop()} ${LIMIT + 1} ${maestro.platform} \\${1 + 1}
        - assertVisible: 123Notes 31 android \\$\\{1 \\+ 1\\}
    """
    assert droid.run_maestro_flow(name=flow(commands, header="env:\n  LIMIT: ${6 / 2}\n")).success


def test_only_output_outlives_a_script(droid, flow):
    commands = """
        - evalScript: ${const a = 1; var b = 2; c = 3; WHO = 'changed'; output.twice = (x) => 2 * x}
        - evalScript: ${const a = 5; console.log(a, b, c, WHO, output.twice(2), relativePoint(0.25, 0.5))}
        - runFlow: {env: {WHO: "${WHO + '!'}"}, commands: [{evalScript: "${console.log(WHO, json('[1]'))}"}]}
        - evalScript: ${console.log(WHO, typeof require, typeof std, typeof os, typeof __host)}
    """
    assert console(droid, flow(commands), params={"WHO": "Ann"}) == [
        "5 undefined undefined Ann 4 25%,50%",
        "Ann! [1]",
        "Ann undefined undefined undefined undefined",
    ]


def test_faker_makes_values_in_range(droid, flow):
    commands = """
        - assertTrue: ${/^[A-Z][a-z]+-7/.test(faker.expression("#{name.firstName}-#{number.numberBetween '7' '8'}"))}
        - assertTrue: ${faker.internet().emailAddress().endsWith('@example.com')}
    """
    assert droid.run_maestro_flow(name=flow(commands)).success


def test_a_script_error_names_its_line_and_is_neither_optional_nor_retried(scripting, flow, flows_root):
    (flows_root / "a.js").write_bytes("console.log('once')\r\nnull.x".encode("utf-16"))
    name = flow("- retry:\n    commands:\n      - runScript: {file: a.js, optional: true}")
    (outcome,) = scripting.fails("FLOW_FAILED", "run_maestro_flow", name=name).result.flows
    assert outcome.failure.line == 5 and "a.js:2" in outcome.failure.message and "TypeError" in outcome.failure.message
    assert outcome.console == ['"once"']
    assert "SyntaxError" in failure_of(scripting, flow("- back", header="env:\n  A: ${1 +}\n")).message


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("while (true) {}", "ran for over"),
        ("/(a+)+b/.test('a'.repeat(99))", "ran for over"),
        ("new ArrayBuffer(1e9)", "memory"),
        ("(function f() { f() })()", "stack"),
    ],
)
def test_a_script_has_limits_and_leaves_no_process(droid, flow, monkeypatch, script, cause):
    if cause == "ran for over":
        monkeypatch.setattr(engine, "SCRIPT_SECONDS", 0.5)
    assert cause in failure_of(droid, flow(f'- evalScript: "${{{script}}}"')).message
    assert not [child for child in psutil.Process().children() if "worker.py" in " ".join(child.cmdline())]


def test_http_needs_permission_however_it_is_spelled(droid, flow, server):
    name = flow("- evalScript: ${try { globalThis['ht' + 'tp'].get(URL) } catch (e) {}}")
    failure_of(droid, name, "PERMISSION_DENIED", params={"URL": server.url})
    assert not server.requests


def test_an_app_that_a_script_names_is_checked_at_its_step(owner, flow):
    assert owner.run_maestro_flow(name=flow(f"- clearState: ${{'{NOTES}'.trim()}}")).success
    failure_of(owner, flow("- clearState: ${'com.android.' + 'settings'}"), "PERMISSION_DENIED")


def test_a_script_file_makes_requests(scripting, flow, flows_root, server):
    (flows_root / "note.txt").write_text("uploaded words")
    (flows_root / "a.js").write_text("""
        const made = http.post(URL, {body: JSON.stringify({name: NAME}), headers: {'X-Pin': API_PIN}})
        console.log(made.ok, made.status, made.headers['x-shelf'], json(json(made.body).body).name, API_PIN)
        console.log(http.get(URL + '/absent').ok)
        http.request(URL, {method: 'PATCH', multipartForm: {kind: 'note', data: {filePath: 'note.txt'}}})
    """)
    name = flow("- runScript: {file: a.js, env: {NAME: \"${'Zo' + 'ë'}\"}}")
    assert console(scripting, name, params={"URL": server.url}) == ["true 201 a,b Zoë [REDACTED]", "false"]
    first, _, upload = server.requests
    assert first["pin"] == "open-sesame" and upload["method"] == "PATCH"
    assert 'filename="note.txt"' in upload["body"] and "uploaded words" in upload["body"]


def test_a_script_reads_no_file_outside_the_roots(scripting, flow, tmp_path, server):
    private = tmp_path / "private.txt"
    private.write_text("private words")
    params = {"URL": server.url, "FILE": str(private), "FILE_URL": private.as_uri()}
    upload = flow('- evalScript: "${http.post(URL, {multipartForm: {a: {filePath: FILE}}})}"')
    assert "outside the allowed roots" in failure_of(scripting, upload, params=params).message
    assert (
        "must start with http"
        in failure_of(scripting, flow("- evalScript: ${http.get(FILE_URL)}"), params=params).message
    )
    assert not server.requests


def test_a_scripted_flow_signs_in_to_a_real_app(on_jvm, example, flow, flows_root):
    commands = """
        - evalScript: ${output.user = 'ADA'.toLowerCase()}
        - tapOn: Email
        - inputText: ${output.user + '@example.com'}
        - copyTextFrom: .*@example.com
        - assertTrue: ${maestro.copiedText.startsWith('ada@')}
        - tapOn: Password
        - inputText: ${['correct', 'horse'].join(' ')}
        - tapOn: Sign in
        - assertNotVisible: Password
    """
    (outcome,) = on_jvm(example, FLOWS_ROOT=flows_root).run_maestro_flow(name=flow(commands)).flows
    assert (outcome.engine, outcome.steps) == ("native", 9)
