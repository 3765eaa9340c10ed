import textwrap

import pytest
from rig import NOTES


@pytest.fixture
def root(workdir):
    path = workdir / ".maestro"
    path.mkdir()
    return path


@pytest.fixture
def flow(root):
    """`flow(commands)` writes a flow for the notes app, whose first command is on line 3, and returns its name."""

    def write(commands, name="flow", header=""):
        path = root / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = f"appId: {NOTES}\n{textwrap.dedent(header)}---\n{textwrap.dedent(commands).strip()}\n"
        path.write_text(text, encoding="utf-8")
        return name

    return write


@pytest.fixture
def owner(client, device_environ):
    """A client for which the notes app is an own app."""
    return client(device_environ, OWN_PACKAGES=NOTES)


@pytest.fixture
def sign_in(flow):
    """A subflow that leads to the list of notes."""
    commands = """
        - launchApp: {permissions: {}}
        - tapOn: Password
        - inputText: correct horse
        - pressKey: Enter
    """
    return flow(commands, "shared/sign_in")
