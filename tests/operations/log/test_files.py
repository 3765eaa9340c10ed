"""Saved logs."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import NOTES

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.logs.binary import decode_entries

CRASH = f"""FATAL EXCEPTION: main
Process: {NOTES}, PID: 42
java.lang.RuntimeException: Unable to start: java.lang.IllegalStateException: No note
\tat android.app.ActivityThread.main(ActivityThread.java:1)
\tSuppressed: java.io.IOException: closing
\t\tat com.example.notes.Files.close(Files.kt:7)
\tCaused by: java.lang.Error: of the suppressed one
\t\t... 1 more
Caused by: java.lang.IllegalStateException: No note
\tat com.example.notes.Export.run(Export.kt:3)
\t... 1 more"""


def each_line(head):
    return "".join(f"{head}{line}\n" for line in CRASH.split("\n"))


def studio(head):
    return head + CRASH.replace("\n", "\n" + " " * len(head))


EXPORTED_HEADER = {"logLevel": "ERROR", "pid": 42, "tid": 42, "processName": NOTES, "tag": "AndroidRuntime"}
FORMATS = {
    "threadtime": each_line("03-14 09:00:00.123    42    42 E AndroidRuntime: "),
    "year, zone and uid": each_line("2026-03-14 09:00:00.123456 +0100 10123    42    42 E AndroidRuntime: "),
    "epoch": each_line("         1773478800.123    42    42 E AndroidRuntime: "),
    "time": each_line("03-14 09:00:00.123 E/AndroidRuntime(   42): "),
    "colour": each_line("\x1b[0m\x1b[38;5;196m03-14 09:00:00.123    42    42 E AndroidRuntime: "),
    "web page": each_line("03-14 09:00:00.123    42    42 E AndroidRuntime: ").replace(" ", "\xa0"),
    "brief": each_line("E/AndroidRuntime(   42): "),
    "long": f"[ 03-14 09:00:00.123    42:   42 E/AndroidRuntime ]\n{CRASH}\n\n",
    "studio": f"2026-03-14 09:00:00.123    42-42    AndroidRuntime   {NOTES}    E  "
    + CRASH.replace("\n", "\n" + " " * 100),
    "tag": each_line("E/AndroidRuntime: "),
    "old studio, only the tag": "E/AndroidRuntime: " + CRASH.replace("\t", "    ").replace("\n", "\n" + " " * 18),
    "old studio, no package": each_line("03-14 09:00:00.123 42-42 E/AndroidRuntime: "),
    "indented": each_line("    E/AndroidRuntime(   42): "),
    "studio, compact": studio("09:00:00.123  E  "),
    "studio, only the level": studio(" E  "),
    "studio, no package": studio("2026-03-14 09:00:00.123    42-42    AndroidRuntime           E  "),
    "studio, no tag": studio(f"09:00:00.123 42    {NOTES}                    E  "),
    "studio, no time": studio(f"AndroidRuntime          {NOTES}                    E  "),
    "studio, exported": json.dumps(
        {"metadata": {}, "logcatMessages": [{"header": EXPORTED_HEADER, "message": CRASH}]}, indent=2
    ),
    "old studio": f"2026-03-14 09:00:00.123 42-42/{NOTES} E/AndroidRuntime: "
    + CRASH.replace("\t", "    ").replace("\n", "\n    "),
}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r\r\n")]
)
def test_every_format_and_encoding_gives_the_same_crash(offline, saved, form, encoding, line_end):
    banner = "" if "exported" in form else "--------- beginning of crash\n"
    file = saved((banner + FORMATS[form]).replace("\n", line_end), encoding)
    result = offline.get_app_errors(file=file, package=NOTES)
    (crash,) = result.crashes
    assert (crash.kind, crash.process, crash.pid, crash.thread) == ("java", NOTES, 42, "main")
    assert [(cause.exception, cause.message) for cause in crash.causes] == [
        ("java.lang.IllegalStateException", "No note")
    ]
    assert [frame.line for frame in crash.frames + crash.causes[0].frames] == [1, 3]
    assert len(result.entries[0].stack_trace) == 10


def test_a_file_that_joins_two_formats_loses_no_crash(offline, saved):
    file = saved(FORMATS["threadtime"] + FORMATS["time"] + FORMATS["brief"] + FORMATS["studio"])
    assert [crash.count for crash in offline.get_app_errors(file=file).crashes] == [4]


def test_a_file_that_is_no_log_is_refused_but_an_empty_log_is_not(offline, saved):
    error = offline.fails(Code.INVALID_INPUT, "get_app_errors", file=saved("It says java.lang.Error: no\n"))
    assert "threadtime" in error.message
    assert offline.get_app_errors(file=saved("--------- beginning of crash\n")).crashes == []
    assert "the file is empty" in offline.text("get_app_errors", file=saved(""))
    offline.fails(Code.INVALID_INPUT, "get_logcat", file=saved(""), since_seconds=5)


def test_a_file_outside_the_roots_is_refused(offline, tmp_path):
    (tmp_path / "outside.log").write_text(FORMATS["brief"])
    offline.fails(Code.PERMISSION_DENIED, "get_logcat", file=str(tmp_path / "outside.log"))


def test_an_unknown_line_has_only_raw(offline, saved):
    entries = offline.get_logcat(file=saved("- waiting for device -\nI/A:b c( 7): x: y\n")).to_data()["entries"]
    assert entries[0] == {"raw": "- waiting for device -"}
    assert (entries[1]["tag"], entries[1]["message"]) == ("A:b c", "x: y")


def test_an_app_is_followed_by_pid_until_another_process_gets_it(offline, log_of):
    file = log_of(
        ("42 42 E Early", "named only by the crash"),
        ("42 42 E AndroidRuntime", CRASH),
        ("1 1 I ActivityManager", f"Start proc 43:{NOTES}:sync/u0a1 for service"),
        ("43 43 E Sync", "in a subprocess"),
        ("1 1 I ActivityManager", f"Start proc 42:{NOTES}.other/u0a2 for service"),
        ("42 42 E Other", "same pid, another app"),
    )
    tags = [entry.tag for entry in offline.get_app_errors(file=file, package=NOTES).entries]
    assert tags == ["Early", "AndroidRuntime", "Sync"]


def test_a_crash_that_android_logs_without_a_stack_is_named_by_its_event(offline, log_of):
    file = log_of(
        ("42 42 E AndroidRuntime", f"FATAL EXCEPTION: main\nProcess: {NOTES}, PID: 42"),
        ("1 1 I am_crash", f"[42,0,{NOTES},9,java.net.UnknownHostException,No host, sorry,Dns.kt,49,0]"),
    )
    (crash,) = offline.get_app_errors(file=file).crashes
    assert (crash.exception, crash.message) == ("java.net.UnknownHostException", "No host, sorry (at Dns.kt:49)")


def test_flutter_errors_are_grouped_whatever_their_level(offline, log_of):
    file = log_of(
        ("7 8 E flutter", "[ERROR:flutter/runtime/dart_vm_initializer.cc(41)] Unhandled Exception: Bad state"),
        ("7 8 E flutter", "#0      main (package:app/main.dart:5:3)\n<asynchronous suspension>"),
        ("7 8 I flutter", "══╡ EXCEPTION CAUGHT BY WIDGETS LIBRARY ╞══"),
        ("7 8 I flutter", "The following assertion was thrown:\nNo Material widget found.\n════════"),
        ("7 8 I flutter", "an ordinary print"),
    )
    assert [len(entry.stack_trace) for entry in offline.get_app_errors(file=file).entries] == [2, 3]


def test_frames_of_the_project_become_source_lines(offline, workdir, saved):
    (workdir / "settings.gradle").write_text("include ':app'")
    source = workdir / "app/src/main/java/com/example/notes/Export.kt"
    source.parent.mkdir(parents=True)
    source.write_text("package com.example.notes\nclass Export {\n  fun run() = checkNotNull(note)\n}\n")
    assert offline.text("get_app_errors", file=saved(FORMATS["brief"])).split("\n")[1:5] == [
        f"{NOTES} crashed",
        'java.lang.IllegalStateException: "No note"',
        "  at app/src/main/java/com/example/notes/Export.kt:3  fun run() = checkNotNull(note)",
        'wrapped in java.lang.RuntimeException: "Unable to start"',
    ]


def test_http_filters_apply_before_the_limit(offline, log_of):
    lines = ["--> POST https://a.test/Login (2-byte body)", "<-- 401 https://a.test/Login (5ms, 0-byte body)"]
    lines += ["--> GET https://a.test/ok", "<-- 200 OK https://a.test/ok (5ms, unknown-length body)"] * 3000
    file = log_of(("5 6 I OkHttp", "\n".join(lines)))
    for only in ({"status_filter": 401}, {"method_filter": "post"}, {"url_contains": "LOGIN"}):
        result = offline.get_network_calls(file=file, max_calls=1, **only)
        assert ([call.response.status_code for call in result.calls], result.truncated) == ([401], False)
    assert offline.get_network_calls(file=file, max_calls=2).truncated
    assert offline.get_network_calls(file=file, logcat_lines=6).count == 3
    assert offline.get_network_calls(file=file, tag="Other").count == 0


def test_http_calls_with_missing_or_changed_lines(offline, log_of):
    file = log_of(
        ("5 6 I OkHttp", "--> END POST (3-byte body)\n<-- 200 https://a.test/lone (5ms, 0-byte body)"),
        ("5 6 I OkHttp", "--> GET https://a.test/old\n<-- 200 https://a.test/redirected (5ms, 0-byte body)"),
        ("5 7 I OkHttp", "--> GET https://a.test/slow"),
        ("5 8 I OkHttp", "--> GET https://a.test/x\n<-- HTTP FAILED: java.io.IOException: No. https://a.test/x (9ms)"),
        ("5 9 D HttpClient", "REQUEST: https://k.test/\nMETHOD: HttpMethod(value=PUT)"),
        ("5 3 D HttpClient", "RESPONSE: 200 OK\nMETHOD: HttpMethod(value=PUT)\nFROM: https://k.test/"),
        ("5 9 D HttpClient", "RESPONSE https://k.test/ failed with exception: JsonConvertException: no"),
    )
    assert [call.summary() for call in offline.get_network_calls(file=file).calls] == [
        "UNKNOWN https://a.test/lone 200 (5 ms)",
        "GET https://a.test/old 200 (5 ms)",
        "GET https://a.test/slow no response",
        'GET https://a.test/x failed "java.io.IOException: No" (9 ms)',
        'PUT https://k.test/ 200 failed "JsonConvertException: no" (1000 ms)',
    ]


def test_the_log_format_setting_picks_one_logger(client, environ, log_of):
    file = log_of(("5 6 I OkHttp", "--> GET https://a.test/"), ("5 9 D HttpClient", "REQUEST: https://k.test/"))
    calls = client(environ, HTTP_LOG_FORMAT="ktor").get_network_calls(file=file).calls
    assert [call.source for call in calls] == ["ktor-logcat"]


WORDS = [
    *CRASH.split("\n"),
    *("ANR in ", "PID: 9", "Reason: ", "Fatal signal 6 (SIGABRT)", "pid: 1, tid: 1, name: a  >>> b <<<", "#00 pc 1 /a"),
    *("[1,2,a,3,Native crash,", "--> GET http://a", "--> END GET (9-byte body)", "<-- 200 http://a (1ms)", "A: b"),
    *("<-- END HTTP", "<-- HTTP FAILED: ", "REQUEST: http://a", "RESPONSE: 200", "FROM: http://a", "BODY START"),
    *("RESPONSE http://a failed with exception: ", 'token":"', "Start proc 1:", "]", "²", "at a.b(c:²)"),
]
TAGS = ["AndroidRuntime", "DEBUG", "libc", "ActivityManager", "am_crash", "am_anr", "am_proc_died", "OkHttp"]
PIECES = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=2).map("".join)


@given(st.lists(st.tuples(st.sampled_from(TAGS), st.lists(PIECES, max_size=8).map("\n".join)), max_size=8), st.text())
def test_any_text_gives_a_result_or_a_coded_error(offline, log_of, saved, entries, text):
    file = log_of(*((f"1 1 E {tag}", message) for tag, message in entries))
    for operation in ("get_logcat", "get_app_errors", "get_network_calls"):
        assert offline.text(operation, file=file, package=NOTES if len(text) % 2 else None)
    assert offline.text("get_logcat", file=saved(text))


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from([b"", b"\x57\x75\0\0\3\2"]), st.binary(max_size=30))))
def test_any_binary_payload_decodes_the_same_in_any_chunks(records):
    data = b"".join(
        (len(head + tail)).to_bytes(2, "little") + b"\x1c\0" + bytes(16) + bytes([buffer]) + bytes(7) + head + tail
        for buffer, head, tail in records
    )
    whole = [entry for batch in decode_entries([data], 0) for entry in batch]
    pieces = (data[start : start + 7] for start in range(0, len(data), 7))
    assert [entry for batch in decode_entries(pieces, 0) for entry in batch] == whole
    json.dumps([str(entry) for entry in whole], ensure_ascii=False).encode()


def test_text_in_place_of_binary_is_a_coded_error():
    with pytest.raises(AndroidError):
        list(decode_entries([b"Unable to open log device '/dev/log/main'\n"], 0))
