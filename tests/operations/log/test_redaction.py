"""Credentials reach no output."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from droidloop.core.credentials import redact

SECRET = "Zq7Xw9Kp2Lm4"
HEADERS = [
    "authorization",
    "proxy-authorization",
    "cookie",
    "set-cookie",
    "x-api-key",
    "api-key",
    "apikey",
    "x-auth-token",
    "x-access-token",
    "x-csrf-token",
    "x-xsrf-token",
    "x-session-id",
    "x-amz-security-token",
]


@pytest.mark.parametrize("name", HEADERS)
def test_secret_headers_lose_their_whole_value(name):
    for form in (name, name.upper(), f"-> {name.title()}"):
        assert redact(f"{form}: a b; {SECRET}") == f"{form}: [REDACTED]"


@pytest.mark.parametrize(
    "template",
    [
        "https://a.test/p?access_token=@@&page=2",
        "GET /p?page=2&key=@@ failed",
        "myapp://done#code=@@&state=1",
        "https://ada:@@@a.test/",
        "https://a.test/?next=%2Fp%3Ftoken%3D@@%26page%3D2",
        "user=ada&password=@@",
        '{"user":"ada","refreshToken":"@@","n":1}',
        '{"pin": "@@"}',
        '{\n  "client_secret" :\n  "@@"\n}',
        '{"json":"{\\"password\\":\\"@@\\",\\"n\\":1}"}',
        "{'api_key': '@@'}",
        "Login(user=ada, password=@@)",
        "Headers{Accept=[*/*], Authorization=@@}",
        "sending Authorization: @@",
        "retrying with Bearer @@ now",
        "<user>ada</user><password>@@</password>",
        '<string name="auth_token">@@</string>',
        'Content-Disposition: form-data; name="password"\r\nContent-Length: 12\r\n\r\n@@\r\n--end',
    ],
)
def test_only_the_value_goes(template):
    hidden = template.replace("@@", "[REDACTED]", 1)
    assert redact(template.replace("@@", SECRET, 1)) == hidden
    assert redact(hidden) == hidden


@pytest.mark.parametrize(
    "value", [f'a "{SECRET}" \\', 12345678, [SECRET, SECRET], {"value": SECRET}, {"a": {"b": 1}, "c": SECRET}]
)
def test_json_stays_json(value):
    assert json.loads(redact(json.dumps({"token": value, "n": 1}))) == {"token": "[REDACTED]", "n": 1}


@pytest.mark.parametrize(
    "text",
    [
        "BadTokenException: Unable to add window -- token null is not valid",
        "ActivityRecord{token=android.os.BinderProxy@1f}",
        '{"max_tokens":100,"token_type":"x","password":null,"key":"theme"}',
        "https://a.test/?code=US&key=theme",
        "\tat com.example.Token.parse(Token.kt:42)",
        "#00 pc 01 libapp.so (Token::parse+4)",
        "Bearer authentication failed",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_a_jwt_is_known_by_its_shape():
    assert redact("got eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln, fine") == "got [REDACTED], fine"


@pytest.mark.parametrize("form", [f'"password":"{SECRET}"', f"said {SECRET[::-1]}"])
def test_a_secret_cut_anywhere_by_the_logger_is_still_hidden(client, environ, log_of, form):
    reader = client(environ, SECRET_CODE=SECRET[::-1])
    for cut in range(1, len(form)):
        first = "x" * (3999 - cut) + " " + form[:cut]
        file = log_of(("5 6 E Api", first), ("9 9 E Other", "between"), ("5 6 E Api", form[cut:] + " end"))
        for result in (reader.get_logcat(file=file), reader.get_logcat(file=file, max_lines=1)):
            assert not set(result.logs) & set("ZqXKLm"), cut
        assert not set("".join(entry.message for entry in reader.get_app_errors(file=file).entries)) & set("ZqXKLm")


def test_exception_messages_are_redacted(offline, log_of):
    crash = f"FATAL EXCEPTION: main\njava.io.IOException: 401 for https://a.test/?token={SECRET}\n\tat a.B.c(B.kt:1)"
    result = offline.get_app_errors(file=log_of(("5 5 E AndroidRuntime", crash)))
    assert result.crashes[0].message == "401 for https://a.test/?token=[REDACTED]"
    assert SECRET not in json.dumps(result.to_data())


@given(
    st.lists(st.sampled_from([*"\"'\\:=[]{}\n &", "token", "Cookie", "form-data"]) | st.text(max_size=3)).map("".join)
)
def test_any_text_keeps_its_number_of_lines(text):
    assert redact(text).count("\n") == text.count("\n")
