"""The calls of a Flutter app that uses Dio."""

PLAIN = """*** Request ***
uri: https://a.test/carts
method: POST
headers:
 authorization: Bearer Zq7Xw9Kp2Lm4
data:
{name: Gifts}

*** Request ***
uri: https://a.test/slow
method: GET

*** Request ***
uri: https://a.test/gone
method: DELETE

*** DioException ***:
uri: https://a.test/gone
DioException [bad response]: The response has a status code of 404.
uri: https://a.test/gone
statusCode: 404
headers:
 server: test


*** DioException ***:
uri: https://a.test/slow
DioException [connection timeout]: It took too long.

*** Response ***
uri: https://a.test/carts
statusCode: 201
headers:
 content-type: application/json
Response Text:
{"id":1}
"""
BOXED = """╔╣ Request ║ POST\x20
║  https://a.test/carts
╚═══╝
╔ Headers\x20
╟ authorization:\x20
║ Bearer Zq7Xw9Kp2Lm4
║ Zq7Xw9Kp2Lm4
╟ followRedirects: true
╚═══╝

╔╣ Response ║ POST ║ Status: 201 Created  ║ Time: 12 ms
║  https://a.test/carts
╚═══╝
╔ Body
║    {
║         "token": "Zq7Xw9Kp2Lm4
║          Zq7Xw9Kp2Lm4"
║    }
╚═══╝

╔╣ Request ║ GET\x20
║  https://a.test/slow
╚═══╝

╔╣ DioError ║ DioExceptionType.connectionTimeout
║  It took too long.
╚═══╝
"""


def outcomes(calls):
    return [(call.request.method, call.request.url, call.response and call.response.status_code) for call in calls]


def test_dios_own_logger(offline, log_of):
    created, slow, gone = calls = offline.get_network_calls(file=log_of(("7 8 I flutter", PLAIN))).calls
    assert outcomes(calls) == [
        ("POST", "https://a.test/carts", 201),
        ("GET", "https://a.test/slow", None),
        ("DELETE", "https://a.test/gone", 404),
    ]
    assert (created.request.headers, created.request.body) == ({"authorization": "[REDACTED]"}, "{name: Gifts}")
    assert (created.response.body, created.response.body_content_type) == ('{"id":1}', "application/json")
    assert (slow.error, gone.error) == ("DioException [connection timeout]: It took too long.", None)


def test_the_boxed_logger_and_its_wrapped_secrets(offline, log_of):
    file = log_of(("7 8 I flutter", BOXED))
    created, slow = calls = offline.get_network_calls(file=file).calls
    assert outcomes(calls) == [("POST", "https://a.test/carts", 201), ("GET", "https://a.test/slow", None)]
    assert (created.request.headers, created.duration_ms) == ({"authorization": "[REDACTED]"}, 12)
    assert created.response.body == '{\n"token": "[REDACTED]"\n}'
    assert "took too long" in slow.error
    assert "Zq7" not in offline.get_logcat(file=file).logs


def test_simultaneous_calls_to_one_url_are_not_paired_as_if_for_certain(offline, log_of):
    request, response = "*** Request ***\nuri: https://a.test/\n\n", "*** Response ***\nuri: https://a.test/\n\n"
    file = log_of(("7 8 I flutter", request + response + request * 2 + response * 2))
    assert [call.pairing_uncertain for call in offline.get_network_calls(file=file).calls] == [False, True, True]
