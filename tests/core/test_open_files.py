"""Files that somebody else has open, which Windows does not let anyone replace."""

import threading

from droidloop.core.credentials import redact_file
from droidloop.core.store import FileStore


def test_a_log_that_a_daemon_keeps_open_is_redacted(tmp_path):
    log = tmp_path / "build.log"
    log.write_bytes(b"password=correct-horse-9\nBUILD SUCCESSFUL\n")
    with log.open("ab"):
        redact_file(log)
    text = log.read_text(encoding="utf-8")
    assert "correct-horse" not in text
    assert text.endswith("\nBUILD SUCCESSFUL\n")


def test_a_value_is_written_while_another_call_reads_it(tmp_path):
    store = FileStore(tmp_path)
    store.write("count", 1)
    reader = (tmp_path / "count.json").open("rb")
    closing = threading.Timer(0.2, reader.close)
    closing.start()
    store.write("count", 2)
    closing.join()
    assert store.read("count", int) == 2
