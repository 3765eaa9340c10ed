"""The manual's examples run, and its lists are complete."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from rig import REPOSITORY, run_cli

from droidloop import Code, Settings
from droidloop.cli.flags import CommandLine, arguments_of, read_command_line
from droidloop.cli.manual import reference
from droidloop.dispatch.arguments import convert_arguments
from droidloop.dispatch.catalog import MODULES, operation_type

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("skills/*/*.md")])


def read(page):
    return (REPOSITORY / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def test_the_reference_is_up_to_date():
    assert read("docs/operations.md") == reference() + "\n"


def test_every_error_code_and_setting_is_explained():
    assert set(re.findall(r"`([A-Z_]+)`", read("docs/troubleshooting.md"))) >= set(Code)
    settings = {name.upper() for name in Settings.__struct_fields__} - {"WORKING_DIR", "ENVIRON", "SECRETS"}
    assert set(re.findall(r"^\| `([A-Z_]+)`", read("docs/settings.md"), re.MULTILINE)) == settings


def test_the_readmes_exchanges_are_the_demos(environ, example):
    def without_times(text):
        return re.sub(r"\d+ ms|\be\d+", "", text.replace("\r", ""))

    demo = without_times(run_cli(environ, "demo", "--jvm", cwd=REPOSITORY).stdout.decode())
    for exchange in blocks("README.md", "console")[0].split("\n\n"):
        assert without_times(exchange) in demo


@pytest.mark.parametrize("page", ["README.md", "docs/interfaces.md"])
def test_python_examples_run(page, device_environ, workdir):
    example = blocks(page, "python")[0]
    done = subprocess.run([sys.executable, "-c", example], env=device_environ, cwd=workdir, capture_output=True)
    assert done.returncode == 0 and done.stdout, done.stderr


def test_the_readmes_test_passes_on_the_example(groceries):
    exec(blocks("README.md", "python")[1], names := {})
    names["test_a_short_password_is_refused"](groceries)


def test_the_pytest_example_passes(device_environ, workdir):
    (workdir / "test_example.py").write_text(blocks("docs/testing.md", "python")[0], encoding="utf-8")
    done = subprocess.run([sys.executable, "-m", "pytest"], env=device_environ, cwd=workdir, capture_output=True)
    assert b"1 passed" in done.stdout


def test_every_command_line_names_a_real_operation_and_valid_arguments():
    commands = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(command, comments=True)[1:] for command in commands if command.startswith("android-cli ")]
    assert len(commands) > 30
    for argv in commands:
        read_command_line(argv, line := CommandLine())
        if line.command not in ("describe", "demo", "virtual-device"):
            kind = operation_type(line.command)
            assert convert_arguments(arguments_of(line, kind), kind).operation_name() in MODULES


def test_host_configurations_are_json():
    assert all("android-mcp" in str(json.loads(block)) for block in blocks("docs/setup.md", "json"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
