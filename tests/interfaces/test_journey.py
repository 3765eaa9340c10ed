"""One journey through each interface, behind each generation of adb."""

import asyncio
import json
import shutil

import mcp
import pytest
from rig import NOTES, run_cli, script

from droidloop import AndroidError, AndroidService, Settings
from droidloop.core.sdk import package_file
from droidloop.virtual.phone import VirtualPhone
from droidloop.virtual.server import PrivateAdbServer

# An operation, its arguments, what its text must hold, and whether it fails.
JOURNEY = [
    ("launch_app", {"package": NOTES}, '"Welcome to Notes"', False),
    ("input_text", {"target": "e1", "text": "זהר@example.com"}, '= "זהר@example.com"', False),
    ("input_text", {"target": "Password", "text": "correct horse"}, "= ••••", False),
    ("press_key", {"key": "hide_keyboard"}, "- keyboard shown", False),
    ("click_element", {"target": "e3"}, "http POST https://api.example.com/login", False),
    ("scroll", {"until": "Note 30"}, '"Note 30"', False),
    ("click_element", {"selector": {"text": "Export"}}, "Export.kt:42", True),
]


@pytest.fixture(params=["system adb", "bundled adb"])
def rigged(request, environ, tool):
    bundled = str(package_file("adbutils", "binaries/adb"))
    adb = tool("adb" if request.param == "system adb" else shutil.which(bundled) or bundled)
    with VirtualPhone() as phone, PrivateAdbServer(adb) as server:
        server.attach(phone)
        yield environ | server.env


@pytest.mark.parametrize(("mode", "protocol"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_over_mcp(rigged, workdir, mode, protocol):
    async def walk():
        server = mcp.StdioServerParameters(command=script("android-mcp"), env=rigged, cwd=workdir)
        async with mcp.Client(server, mode=mode) as client:
            assert client.protocol_version == protocol
            results = [await client.call_tool(name, arguments) for name, arguments, *_ in JOURNEY]
            return results, await client.call_tool("take_screenshot", {})

    results, screenshot = asyncio.run(walk())
    for result, (_, _, expected, fails) in zip(results, JOURNEY, strict=True):
        assert expected in result.content[0].text
        assert (result.is_error, result.structured_content) == (fails, None)
    assert [item.type for item in screenshot.content] == ["text", "image"]


def test_through_the_cli(rigged, workdir):
    for name, arguments, expected, fails in JOURNEY:
        done = run_cli(rigged, name, "--json", json.dumps(arguments), "--format", "text", cwd=workdir)
        assert expected in (done.stderr if fails else done.stdout).decode()
        assert done.returncode == (6 if fails else 0)


def test_in_python(rigged, workdir):
    with AndroidService(Settings.from_env(rigged, workdir)) as android:
        for name, arguments, expected, fails in JOURNEY:
            try:
                outcome = getattr(android, name)(**arguments)
            except AndroidError as error:
                outcome = error
            assert expected in android.text(outcome)
            assert isinstance(outcome, AndroidError) == fails


def test_the_demo(environ, workdir):
    done = run_cli(environ, "demo", cwd=workdir)
    assert done.returncode == 0, done.stderr
    assert b'toast "Try again"' in done.stdout and b"Export.kt:42" in done.stdout
    assert not list(workdir.iterdir())
