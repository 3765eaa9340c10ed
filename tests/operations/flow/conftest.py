import pytest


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
