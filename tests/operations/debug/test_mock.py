"""mock_http, on real OkHttp in real apps. The example has version 4, with its logging interceptor."""

import shutil

import pytest

from droidloop.device.debugger import interceptor
from droidloop.operations.debug import mock


def after(droid, target, text):
    """The HTTP calls that a tap caused, once the app shows `text`."""
    events = droid.click_element(target=target).events + droid.wait_for_element(target=text).events
    return [event.call for event in events if event.call]


@pytest.mark.conformance
def test_a_500_a_delay_and_a_lost_connection_show_the_apps_own_handling(signed_in, server):
    droid = signed_in
    droid.configure_device(reverse_ports=[server.port])
    droid.open_deep_link(uri=f"groceries://offers?port={server.port}")
    droid.wait_for_element(target="Real tea")

    droid.mock_http(url_contains="/offers", status=500, body='{"token": "abcdef123456"}')
    (call,) = after(droid, "Refresh", "The server answered 500")
    assert call.mocked and call.summary().endswith("[mocked]")
    assert call.response.body == '{"token": "[REDACTED]"}'

    droid.mock_http(url_contains="/offers", fail="reset")
    (call,) = after(droid, "Retry", "Connection reset")
    assert (call.mocked, call.error) == (True, "java.net.SocketException: Connection reset")

    (rule,) = droid.mock_http(url_contains="/offers", delay=8, body='[{"title": "Late tea"}]').rules
    assert (rule.status, rule.delay) == (200, 8)
    assert any("progress" in line for line in droid.click_element(target="Retry").changes)
    droid.wait_for_element(target="Late tea", timeout=60)
    assert server.paths == ["/offers"]

    assert droid.mock_http(clear=True).rules == []
    (call,) = after(droid, "Refresh", "Real tea")
    assert not call.mocked and server.paths == ["/offers"] * 2
    assert [call.mocked for call in droid.get_network_calls().calls[-5:]] == [False, True, True, True, False]


@pytest.mark.parametrize("okhttp", [3, 5])
def test_rules_cover_start_up_and_later_clients_and_calls_need_no_logger(caller, server, okhttp):
    droid = caller(okhttp)
    assert not droid.mock_http(url_contains="/start", status=503, body="early", times=1).loaded
    droid.mock_http(url_contains="/new", method="get", fail="offline")
    droid.start()
    droid.wait_for_element(target="/start 503 early")

    (call,) = after(droid, "New", "/new UnknownHostException")
    assert call.mocked
    (call,) = after(droid, "Post", "/post 200 real")
    assert (call.request.body, call.request.headers["Authorization"]) == ("password=[REDACTED]", "[REDACTED]")
    assert (call.response.body, call.mocked) == ("real\n", False)
    (call,) = after(droid, "Stream", "/stream 200 real")
    assert call.response.body_note == "the app has not read it to its end"
    (call,) = after(droid, "Listening", "/new UnknownHostException")
    assert call.mocked
    assert "planted-token" not in str(droid.get_logcat().to_data())

    # The one use is still counted after a wipe, and the other rule is still there.
    droid.start(clean=True)
    droid.wait_for_element(target="/start 200 real")
    assert [rule.url_contains for rule in droid.mock_http().rules] == ["/new"]
    assert server.paths == ["/post", "/stream", "/start"]


def test_a_rule_outlasts_an_app_that_ends_as_it_is_set(caller, monkeypatch):
    droid = caller(3)
    droid.start()
    stop_running = interceptor.stop_running

    def end_then_stop(device, package, vm):
        device.adb.run("am", "force-stop", package)
        return stop_running(device, package, vm)

    monkeypatch.setattr(interceptor, "stop_running", end_then_stop)
    assert not droid.mock_http(url_contains="/start", status=503, body="early").loaded
    droid.start()
    droid.wait_for_element(target="/start 503 early")


def test_clients_that_would_be_missed_are_warned_of(caller, workdir):
    droid = caller(3)
    droid.start()
    shutil.rmtree(workdir / "gradle")
    (note,) = droid.mock_http(url_contains="/new", status=500, body="down").notes
    assert "its own EventListener" in note and "Gradle's cache" in note
    assert after(droid, "New", "/new 500 down")[0].mocked


def test_rules_expire_in_the_app_without_a_further_call(caller, monkeypatch):
    droid = caller(3)
    droid.start()
    monkeypatch.setattr(mock, "LIFETIME_SECONDS", 0)
    droid.mock_http(url_contains="/kept", status=500)
    assert after(droid, "Kept", "/kept 200 real") == []


def test_an_app_without_okhttp_is_told_so(api_demos):
    assert "has no OkHttp" in api_demos.fails("UNSUPPORTED", "mock_http", url_contains="/", status=500).message
    assert "Auto Complete" in api_demos.text("click_element", target="Views")


@pytest.mark.parametrize(
    "arguments",
    [
        {"status": 500},
        {"url_contains": "/a"},
        {"url_contains": "/a", "fail": "reset", "status": 500},
        {"url_contains": "/a", "clear": True, "status": 500},
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(offline, arguments):
    offline.fails("INVALID_INPUT", "mock_http", **arguments)


def test_okhttp_follows_the_apps_cleartext_rule(caller, server):
    droid = caller(3, cleartext=False)
    droid.start()
    droid.wait_for_element(target="/start UnknownServiceException")
    assert server.paths == []
