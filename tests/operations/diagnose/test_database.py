import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from rig import NOTES

from droidloop.core.errors import Code

# Each transaction adds a row and counts it elsewhere, so a torn copy shows. The limit on the WAL is Android's.
# It writes a burst for each line of input, so that on a slow machine too a copy can catch up with it.
WRITER = """
import sqlite3, sys, time
database = sqlite3.connect(sys.argv[1])
database.executescript('''
    PRAGMA synchronous = OFF; PRAGMA journal_mode = %s; PRAGMA wal_autocheckpoint = 100;
    CREATE TABLE events (id INTEGER PRIMARY KEY, body); CREATE INDEX by_body ON events (body);
    CREATE TABLE tally (total); INSERT INTO tally VALUES (0);''' % sys.argv[2])
print(flush=True)
for _ in (step for line in sys.stdin for step in range(50)):
    with database:
        database.execute("INSERT INTO events (body) VALUES (randomblob(200))")
        database.execute("DELETE FROM events WHERE id <= last_insert_rowid() - 1000")
        database.execute("UPDATE tally SET total = total + 1")
    time.sleep(float(sys.argv[3]))
"""


@pytest.fixture
def create(phone):
    def create(name, script):
        path = phone.data_directory(NOTES) / name
        path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)
        return path

    return create


def scalar(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchone()[0]


def kept_files(environ):
    return [path.name for path in Path(environ["ANDROID_MCP_STATE_DIR"]).glob("artifacts/*/*")]


def test_the_copy_is_one_file_with_the_rows_that_were_only_in_the_wal(droid, environ):
    pulled = droid.pull_room_database(package=NOTES)
    assert kept_files(environ) == [Path(pulled.local_path).name]
    assert scalar(pulled.local_path, "SELECT count(*) FROM notes") == 100
    text = droid.text("pull_room_database", package=NOTES)
    assert "version 1" in text and 'table "notes", 100 rows\n| CREATE TABLE notes' in text


@pytest.mark.parametrize(("mode", "pause", "copies"), [("WAL", 0.001, 100), ("TRUNCATE", 0.005, 10)])
def test_copies_under_constant_writes_are_whole_and_hold_what_was_committed(droid, phone, mode, pause, copies):
    live = phone.data_directory(NOTES) / "databases" / "busy.db"
    command = [sys.executable, "-c", WRITER, live, mode, str(pause)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as writer:
        try:
            writer.stdout.readline()
            totals = []
            for _ in range(copies):
                writer.stdin.write(b"\n")
                committed = scalar(live, "SELECT total FROM tally")
                copy = Path(droid.pull_room_database(package=NOTES, database="busy.db").local_path)
                assert scalar(copy, "PRAGMA integrity_check") == "ok"
                totals.append(scalar(copy, "SELECT total FROM tally"))
                assert scalar(copy, "SELECT ifnull(max(id), 0) FROM events") == totals[-1] >= committed
                assert scalar(copy, "SELECT count(*) FROM events") == min(totals[-1], 1000)
                copy.unlink()
        finally:
            writer.kill()
    assert totals[-1] > totals[0]


def test_a_query_gives_typed_rows_up_to_the_limit(droid):
    query = "SELECT id, title, NULL, 0.5, x'00ff', zeroblob(99) FROM notes ORDER BY id"
    result = droid.pull_room_database(package=NOTES, query=query, max_rows=2).result
    assert result.rows[1] == [2, "Note 2", None, 0.5, "x'00ff'", f"x'{'00' * 32}'… (99 bytes)"]
    assert (len(result.rows), result.truncated, result.columns[:2]) == (2, True, ["id", "title"])


def test_full_text_tables_json_pragmas_and_androids_collations_can_be_read(droid, create):
    create("databases/rich", "CREATE VIRTUAL TABLE search USING fts4(body); INSERT INTO search VALUES ('red fox');")
    for query, first in [
        ("SELECT body FROM search WHERE search MATCH 'fox' ORDER BY body COLLATE LOCALIZED", "red fox"),
        ("SELECT value FROM json_each('[7]')", 7),
        ("PRAGMA table_info(search)", 0),
    ]:
        assert droid.pull_room_database(package=NOTES, database="rich", query=query).result.rows[0][0] == first


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM notes",
        "ATTACH '{path}' AS other",
        "VACUUM INTO '{path}'",
        "PRAGMA user_version = 9",
        "SELECT 1; DROP TABLE notes",
        "CREATE TEMP TABLE scratch (x)",
        "SELECT zeroblob(1000000000) || 'x'",
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT randomblob(999999) FROM n ORDER BY 1",
    ],
)
def test_a_query_may_not_write_reach_other_files_or_use_much_memory(droid, environ, tmp_path, query):
    target = tmp_path / "other.db"
    droid.fails(Code.INVALID_INPUT, "pull_room_database", package=NOTES, query=query.format(path=target))
    assert not target.exists() and not kept_files(environ)


def test_an_endless_query_is_stopped(client, device_environ):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n"
    client(device_environ, TIMEOUT_SECONDS=1).fails(Code.TIMEOUT, "pull_room_database", package=NOTES, query=endless)


def test_a_wrong_query_is_answered_with_the_schema(droid):
    text = droid.text("pull_room_database", package=NOTES, query="SELECT name FROM notes")
    assert "no such column: name" in text and "CREATE TABLE notes" in text and "None" not in text


def test_secrets_are_hidden_by_column_by_key_and_by_shape(droid, create):
    create(
        "databases/account.db",
        """CREATE TABLE entries (key, value, access_token);
        INSERT INTO entries VALUES ('password', 'hunter22', 'tok_123'),
        ('profile', '{"secret":"abcd","age":3}', NULL);""",
    )
    assert droid.pull_room_database(package=NOTES, database="account", query="SELECT * FROM entries").result.rows == [
        ["password", "[REDACTED]", "[REDACTED]"],
        ["profile", '{"secret":"[REDACTED]","age":3}', None],
    ]


def test_several_databases_are_listed_and_any_can_be_named(droid, create):
    for name in ("databases/it's $odd", "no_backup/androidx.work.workdb", "files/cache.sqlite"):
        create(name, "CREATE TABLE things (x)")
    listed = droid.pull_room_database(package=NOTES)
    assert [file.name for file in listed.databases] == ["it's $odd", "notes.db", "androidx.work.workdb"]
    assert listed.local_path is None
    droid.fails(Code.INVALID_INPUT, "pull_room_database", package=NOTES, query="SELECT 1")
    for name in ("it's $odd", "androidx.work.workdb", "files/cache.sqlite"):
        assert [table.name for table in droid.pull_room_database(package=NOTES, database=name).tables] == ["things"]


def test_what_cannot_be_copied_is_explained_and_leaves_no_file(droid, client, device_environ, phone, create, environ):
    (phone.data_directory(NOTES) / "databases" / "cipher.db").write_bytes(bytes(range(256)) * 16)
    cut = create("databases/cut.db", "CREATE TABLE t (x); INSERT INTO t VALUES (zeroblob(50000));")
    cut.write_bytes(cut.read_bytes()[:9000])
    for code, arguments in [
        (Code.REMOTE_FILE_INVALID, {"database": "cipher.db"}),
        (Code.REMOTE_FILE_INVALID, {"database": "cut.db"}),
        (Code.NOT_FOUND, {"database": "absent.db"}),
        (Code.INVALID_INPUT, {"database": "../other/databases/x.db"}),
        (Code.UNSUPPORTED, {"package": "com.android.settings"}),
        (Code.APP_NOT_INSTALLED, {"package": "com.example.absent"}),
    ]:
        droid.fails(code, "pull_room_database", **{"package": NOTES, **arguments})
    limited = client(device_environ, MAX_PULL_BYTES=5000)
    limited.fails(Code.PERMISSION_DENIED, "pull_room_database", package=NOTES, database="notes.db")
    assert not kept_files(environ)


def test_a_secret_column_is_hidden_whatever_the_query_calls_it(droid, create):
    create(
        "databases/account.db",
        """CREATE TABLE users (name, password, pin, total_tokens, has_password, session_id);
        INSERT INTO users VALUES ('admin', 'admin', 4821, 1500, 1, 7001), ('ada', 'hunter22', NULL, 3, 0, 7002);
        CREATE VIEW logins AS SELECT name, password AS word FROM users;
        CREATE TABLE prefs (key, value); INSERT INTO prefs VALUES ('auth_token', 'abcdef'), ('theme', 'dark');""",
    )
    hidden = "[REDACTED]"
    for query, rows in {
        "SELECT max(password), max(pin), count(password) FROM users": [[hidden, hidden, 2]],
        "SELECT name, password AS p FROM users": [["admin", hidden], ["ada", hidden]],
        "SELECT name || ':' || password, hex(password) FROM users WHERE name = 'ada'": [[hidden, hidden]],
        "SELECT group_concat(word) FROM logins": [[hidden]],
        "SELECT value AS v FROM prefs": [[hidden], ["dark"]],
        "SELECT name, length(password) FROM users WHERE password = 'hunter22'": [["ada", 8]],
        "SELECT total_tokens, has_password, session_id FROM users": [[1500, 1, 7001], [3, 0, 7002]],
    }.items():
        assert droid.pull_room_database(package=NOTES, database="account", query=query).result.rows == rows, query


def test_one_private_copy_is_kept_of_each_database(droid, device_environ):
    for _ in range(2):
        copy = Path(droid.pull_room_database(package=NOTES, query="SELECT 1").local_path)
    assert kept_files(device_environ) == [copy.name]
    assert sys.platform == "win32" or copy.stat().st_mode & 0o077 == 0
