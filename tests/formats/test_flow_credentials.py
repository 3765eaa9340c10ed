from droidloop.core.secrets import TypedPasswords
from droidloop.formats.maestro.credentials import CredentialParameters


def test_each_credential_becomes_a_parameter_and_the_rest_stays():
    parameters = CredentialParameters({"TOKEN"}, TypedPasswords(["test", "hunter2hunter2"]))
    commands = [
        {"openLink": "shop://in?token=abc123&page=2"},
        {"launchApp": {"arguments": {"api_key": "k3y", "user": "ada"}}},
        {"inputText": "hunter2hunter2"},
        {"inputText": "test"},
        "back",
    ]
    assert list(map(parameters.replace_in, commands)) == [
        {"openLink": "shop://in?token=${TOKEN_2}&page=2"},
        {"launchApp": {"arguments": {"api_key": "${API_KEY}", "user": "ada"}}},
        {"inputText": "${PASSWORD}"},
        {"inputText": "test"},
        "back",
    ]
    assert parameters.values == {"TOKEN_2": "abc123", "API_KEY": "k3y", "PASSWORD": "hunter2hunter2"}
