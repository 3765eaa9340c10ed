"""What the notes app leaves outside its screen: files, network logs and stack traces."""

import json
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from droidloop.virtual.system.crashes import CLICK_FRAMES, HANDLER_FRAMES, MAIN_LOOP_FRAMES, Throwable

PASSWORD = "correct horse"
PLANTED_TOKEN = "tok_9f8e7d6c5b4a39281706f5e4"
NOTE_COUNT = 100

EXPORT_CRASH = Throwable(
    "java.lang.IllegalStateException",
    "No note selected",
    (
        "com.example.notes.ExportKt.export(Export.kt:42)",
        "com.example.notes.MainActivity.onExportClicked(MainActivity.kt:14)",
        *CLICK_FRAMES,
    ),
)
SYNC_CRASH = Throwable(
    "java.lang.IllegalArgumentException",
    "Unknown sync state",
    ("com.example.notes.SyncWorker.finish(SyncWorker.kt:31)", *HANDLER_FRAMES),
)
_LAUNCH_FRAMES = (
    "android.app.ActivityThread.handleLaunchActivity(ActivityThread.java:3922)",
    "android.app.ActivityThread$H.handleMessage(ActivityThread.java:2443)",
    "android.os.Handler.dispatchMessage(Handler.java:106)",
    *MAIN_LOOP_FRAMES,
)
LAUNCH_CRASH = Throwable(
    "java.lang.RuntimeException",
    "Unable to start activity ComponentInfo{com.example.notes/com.example.notes.MainActivity}: "
    "java.lang.IllegalStateException: Database is not ready",
    ("android.app.ActivityThread.performLaunchActivity(ActivityThread.java:3782)", *_LAUNCH_FRAMES),
    Throwable(
        "java.lang.IllegalStateException",
        "Database is not ready",
        (
            "com.example.notes.MainActivity.onCreate(MainActivity.kt:23)",
            "android.app.Activity.performCreate(Activity.java:8595)",
            "android.app.Instrumentation.callActivityOnCreate(Instrumentation.java:1456)",
            "android.app.ActivityThread.performLaunchActivity(ActivityThread.java:3764)",
            *_LAUNCH_FRAMES,
        ),
    ),
)


def frozen_threads(pid: int) -> str:
    def thread(heading: str, system_id: int, *lines: str) -> str:
        details = (
            '| group="main" sCount=1 ucsCount=0 flags=1 obj=0x72a985e0 self=0xb400007cabc57380',
            f"| sysTid={system_id} nice=0 cgrp=top-app sched=0/0 handle=0x7deceb74f8",
            "| state=S schedstat=( 324804784 183300334 997 ) utm=23 stm=8 core=3 HZ=100",
            "| held mutexes=",
        )
        return "\n  ".join((heading, *details, *lines)) + "\n"

    lock = "<0x0d3a2f0a> (a java.lang.Object)"
    main = thread(
        '"main" prio=5 tid=1 Blocked',
        pid,
        "at com.example.notes.NoteStore.save(NoteStore.kt:58)",
        f"- waiting to lock {lock} held by thread 18",
        "at com.example.notes.MainActivity.onFreezeClicked(MainActivity.kt:112)",
        *(f"at {frame.replace('Native Method', 'Native method')}" for frame in CLICK_FRAMES),
    )
    holder = thread(
        '"notes-sync" prio=5 tid=18 Sleeping',
        pid + 21,
        "at java.lang.Thread.sleep(Native method)",
        "at com.example.notes.NoteStore.sync(NoteStore.kt:74)",
        f"- locked {lock}",
        "at java.lang.Thread.run(Thread.java:1012)",
    )
    return f"DALVIK THREADS (2):\n{main}\n{holder}"


def login_exchange(email: str, password: str) -> list[str]:
    """The lines of OkHttp's logging interceptor at level BODY."""
    url = f"https://api.example.com/login?api_key={PLANTED_TOKEN}"
    accepted = password == PASSWORD
    request = json.dumps({"email": email, "password": password, "token": PLANTED_TOKEN}, separators=(",", ":"))
    response = f'{{"access_token":"{PLANTED_TOKEN}"}}' if accepted else '{"error":"wrong_password"}'
    return [
        f"--> POST {url}",
        "Content-Type: application/json; charset=utf-8",
        f"Content-Length: {len(request)}",
        f"Authorization: Bearer {PLANTED_TOKEN}",
        "",
        request,
        f"--> END POST ({len(request)}-byte body)",
        f"<-- {200 if accepted else 401} {url} (84ms)",
        "content-type: application/json",
        f"content-length: {len(response)}",
        "",
        response,
        f"<-- END HTTP ({len(response)}-byte body)",
    ]


def create_notes_data(directory: Path, cleanup: ExitStack) -> None:
    for name in ("databases", "files", "shared_prefs"):
        (directory / name).mkdir()
    (directory / "shared_prefs" / "settings.xml").write_bytes(
        b"<?xml version='1.0' encoding='utf-8' standalone='yes' ?>\n"
        b'<map>\n    <boolean name="sync" value="true" />\n</map>\n'
    )
    # The connection stays open, as Room's does, so the rows are in the WAL and not in the main file.
    database = cleanup.enter_context(closing(sqlite3.connect(directory / "databases" / "notes.db")))
    database.executescript(
        """
        PRAGMA synchronous = OFF;
        PRAGMA journal_mode = WAL;
        CREATE TABLE android_metadata (locale TEXT);
        CREATE TABLE room_master_table (id INTEGER PRIMARY KEY, identity_hash TEXT);
        CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, title TEXT NOT NULL, body TEXT);
        INSERT INTO android_metadata VALUES ('en_US');
        INSERT INTO room_master_table VALUES (42, '5c1f0e7a9b3d4e2f8a6b0c1d2e3f4a5b');
        PRAGMA user_version = 1;
        """
    )
    with database:
        rows = [(f"Note {number}", f"Text of note {number}") for number in range(1, NOTE_COUNT + 1)]
        database.executemany("INSERT INTO notes (title, body) VALUES (?, ?)", rows)
