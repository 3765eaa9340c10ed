"""Credentials reach no output."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from droidloop.core.credentials import redact, redact_file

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
        "user[password]=@@&user[name]=ada",
        "user%5Bpassword%5D=@@&x=1",
        "https://a.test/action?mode=reset&oobCode=@@",
        "X-Parse-Master-Key: @@",
        "Auth: @@",
        "{ session: '@@', room: 'A' }",
        '{"otp_code":"@@","passwordHint":"pet"}',
        '{"password_old":"@@"}',
        '{"code":"@@"}',
        '{"session":{"id":3,"token":"@@"}}',
        "Failed to refresh token: @@",
        "Invalid password: @@",
        "storePassword = @@",
        "    storePassword '@@'",
        'private val apiKey: String = "@@"',
        'const val CLIENT_SECRET = "@@"',
        'builder.setPassword("@@")',
        'header("X-Api-Key", "@@")',
        "am start -n a/.B --es password @@ --es user ada",
        "-----BEGIN RSA PRIVATE KEY-----@@-----END RSA PRIVATE KEY-----",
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
        "Could not renew the token: java.net.SocketTimeoutException: timeout",
        "Push token: SERVICE_NOT_AVAILABLE",
        "Unexpected token: }",
        "Token: expired",
        "Authentication: the prompt was dismissed",
        "Bad password: must hold a digit",
        '{"errors":{"password":"is too short"}}',
        '{"password":["This field is required."]}',
        '{"session":{"id":3,"room":"A"},"pin":{"lat":1.5},"code":"InvalidParameterValue"}',
        '{"tokens":[{"symbol":"ABC","balance":"1.5"}]}',
        '{"number":"4242424242424241"}',
        "session: 3",
        'WWW-Authenticate: Bearer error_description="expired"',
        "org.example.auth.BadCredentials: other realm",
        "android.permission.USE_CREDENTIALS: granted=true",
        "fun signIn(password: String, token: Session)",
        "val token: String = 5",
        "val token = store.read(KEY)",
        "if (token == null) return",
        "signIn(user = user, password = password)",
        "this.token = response.token;",
        'val token = "Bearer $value"',
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("Login(user=ada, password=two words, n=1)", "Login(user=ada, password=[REDACTED], n=1)"),
        ("password=p&ss!&next=1", "password=[REDACTED]&next=1"),
        ("Unlock(pin=4821)", "Unlock(pin=[REDACTED])"),
        ("card[number]=4111111111111111&card[cvc]=123", "card[number]=[REDACTED]&card[cvc]=[REDACTED]"),
        ('{"mnemonic":"this is not a real phrase"}', '{"mnemonic":"[REDACTED]"}'),
    ],
)
def test_a_value_goes_whole(text, hidden):
    assert redact(text) == hidden


@pytest.mark.parametrize(("prefix", "length"), [("AIza", 35), ("sk_live_", 24), ("ghp_", 36), ("AKIA", 16)])
def test_a_services_key_is_known_by_its_shape(prefix, length):
    assert redact(f"using {prefix}{('A1' * 20)[:length]}.") == "using [REDACTED]."


def test_a_private_key_is_hidden_wherever_a_files_chunks_end(tmp_path):
    key = "-----BEGIN PRIVATE KEY-----\n" + f"{SECRET * 5}\n" * 20 + "-----END PRIVATE KEY-----\n"
    text = "ordinary output\n" * 16_350 + key
    (tmp_path / "build.log").write_text(text)
    redact_file(tmp_path / "build.log")
    redacted = (tmp_path / "build.log").read_text()
    assert SECRET not in redacted and redacted.count("\n") == text.count("\n")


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
