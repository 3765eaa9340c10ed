"""The notes app: one activity with a page for each thing that a tool must cope with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from urllib.parse import parse_qs

from droidloop.virtual.apps import notes_data
from droidloop.virtual.apps.system import BROWSER, PermissionRequest
from droidloop.virtual.ui import widgets
from droidloop.virtual.ui.activity import Activity, Intent
from droidloop.virtual.ui.views import Action, Field, Rect, Scroller, View
from droidloop.virtual.ui.widgets import button, buttons, edit_text, icon, label, toggle

PACKAGE = "com.example.notes"
CAMERA = "android.permission.CAMERA"

Page = Callable[[Rect], list[View]]


@dataclass(eq=False)
class Note:
    title: str
    subtitle: str
    body: str = ""
    pinned: bool = False


class Notes(Activity):
    def create(self) -> None:
        numbers = range(1, notes_data.NOTE_COUNT + 1)
        self._notes = [Note(f"Note {n}", f"Edited {n + 1} days ago", f"Text of note {n}") for n in numbers]
        self._email, self._password = Field("Email"), Field("Password", password=True, on_enter=self._sign_in)
        self._scroller = Scroller()
        self._sync, self._message, self._progress = True, "", 0
        self._started = False
        self._page: Page = self._home if self.package.preferences.get("user") is not None else self._login

    def receive(self, intent: Intent) -> None:
        super().receive(intent)
        if intent.extras:
            self.log("D", "Notes", f"Extras: {', '.join(f'{key}={value}' for key, value in intent.extras)}")
        if intent.data:
            query = parse_qs(intent.data.partition("?")[2])
            title = f"Note {query.get('id', [''])[0]}"
            if note := next((note for note in self._notes if note.title == title), None):
                self._edit(note) if query.get("mode") == ["edit"] else self._go(partial(self._viewer, note))

    def resume(self) -> None:
        if self._started:
            return
        self._started = True
        self.log("I", "Notes", "Started")
        if self.android.faults.crash_at_launch:
            self.android.crashes.java(self.process, notes_data.LAUNCH_CRASH)

    def restore(self) -> None:
        """Views get their state back. A message that only memory held is lost."""
        super().restore()
        self._message, self._started = "", False
        if self._page in (self._slow, self._animation):
            self._page = self._more

    def back(self) -> None:
        if self._page in (self._slow, self._animation):
            self._go(self._more)
        elif self._page in (self._home, self._login):
            super().back()
        else:
            self._go(self._home if "user" in self.package.preferences else self._login)

    def content(self, area: Rect) -> list[View]:
        return self._page(area)

    def _go(self, page: Page) -> None:
        self._page, self._message = page, ""
        self.focused = self.dialog = None

    def _toolbar(self, area: Rect, title: str) -> list[View]:
        up = icon(0, area.top + 10, "Navigate up", "", self.back)
        return [up, label(area.band(30, 86, margin=160), title, "@screen_title")]

    def _status(self, bounds: Rect, id: str) -> list[View]:
        return [label(bounds, self._message, id)] if self._message else []

    def _login(self, area: Rect) -> list[View]:
        return [
            label(area.band(30, 86), "Welcome to Notes", "@screen_title"),
            edit_text(area.band(140, 147), self._email, "@email"),
            edit_text(area.band(300, 147), self._password, "@password"),
            *self._status(area.band(460, 60), "@error"),
            button(area.band(area.bottom - 360, 147), "Sign in", "@sign_in", self._sign_in),
        ]

    def _sign_in(self) -> None:
        for line in notes_data.login_exchange(self._email.text, self._password.text):
            self.android.logs.write(self.process, "I", "okhttp.OkHttpClient", line, tid=self.process.pid + 24)
        if self._password.text == notes_data.PASSWORD:
            self.package.preferences["user"] = self._email.text
            self._go(self._home)
        else:
            self._message = "Wrong password"
            self.toast("Try again")

    def _home(self, area: Rect) -> list[View]:
        def note_row(index: int, bounds: Rect) -> View:
            note = self._notes[index]
            actions = partial(self._edit, note), partial(self._confirm_deletion, note)
            return widgets.row(bounds, note.title, note.subtitle, *actions)

        actions = buttons(
            area.band(150, 126),
            ("New note", "@new_note", partial(self._edit, None)),
            ("Export", "@export", partial(self.android.crashes.java, self.process, notes_data.EXPORT_CRASH)),
            ("Share", "@share", None),
            ("More", "@more", partial(self._go, self._more)),
        )
        switch = Rect(area.right - 460, area.top + 10, area.right - 160, area.top + 136)
        below = area._replace(top=area.top + 300)
        return [
            label(area.band(30, 86)._replace(right=400), "Notes", "@screen_title"),
            toggle("Switch", switch, "Sync", "@sync", self._sync, lambda: setattr(self, "_sync", not self._sync)),
            icon(area.right - 110, area.top + 42, "", "@sort", self._notes.reverse, size=63),
            *actions,
            widgets.recycler(below, "@notes", self._scroller, len(self._notes), note_row),
        ]

    def _viewer(self, note: Note, area: Rect) -> list[View]:
        return [*self._toolbar(area, note.title), label(area.band(170, 200), note.body, "@body")]

    def _edit(self, existing: Note | None) -> None:
        note = existing or Note("", "Edited just now")
        title, body = Field("Title", note.title), Field("Write something", note.body, multiline=True)
        days = Field("Remind in days", digits_only=True, max_length=3)
        pin = partial(_toggle_pin, note)

        def save() -> None:
            if not title.text:
                title.error = "Title is required"
                return
            note.title, note.body = title.text, body.text
            if not existing:
                self._notes.insert(0, note)
            self._go(self._home)
            self.toast("Saved")

        def page(area: Rect) -> list[View]:
            delete = partial(self._confirm_deletion, note) if existing else None
            return [
                *self._toolbar(area, "Edit note" if existing else "New note"),
                *buttons(area.band(150, 126), ("Save", "@save", save), ("Delete", "@delete", delete)),
                edit_text(area.band(290, 147), title, "@note_title"),
                edit_text(area.band(450, 260), body, "@note_body"),
                edit_text(area.band(720, 147), days, "@remind_days"),
                toggle("CheckBox", area.band(880, 126), "Pinned", "@pinned", note.pinned, pin),
            ]

        self._go(page)

    def _confirm_deletion(self, note: Note) -> None:
        def delete() -> None:
            self._notes.remove(note)
            self._go(self._home)
            self.toast("Note deleted")

        self.dialog = lambda display: widgets.dialog(
            display,
            "Delete note?",
            f"{note.title} will be gone for good.",
            ("Cancel", "android:id/button2", lambda: setattr(self, "dialog", None)),
            ("Delete", "android:id/button1", delete),
        )

    def _more(self, area: Rect) -> list[View]:
        crashes, process = self.android.crashes, self.process
        crash_later = partial(self.later, 1, partial(crashes.java, process, notes_data.SYNC_CRASH))
        actions: dict[str, Action] = {
            "Slow screen": self._load_slowly,
            "Animation": self._start_animation,
            "Native crash": partial(crashes.native, process, "libnotes.so", "Java_com_example_notes_Index_build"),
            "Freeze": self._freeze,
            "Crash later": crash_later,
            "Camera": self._use_camera,
            "Open browser": self._open_browser,
            "Log error": partial(self.log, "E", "Notes", "Sync failed: quota exceeded"),
        }
        entries = [(text, "@" + text.lower().replace(" ", "_"), action) for text, action in actions.items()]
        views = self._toolbar(area, "More")
        for row in range(len(entries) // 2):
            views += buttons(area.band(160 + row * 160, 147), *entries[2 * row : 2 * row + 2])
        return views + self._status(area.band(820, 70), "@status")

    def _load_slowly(self) -> None:
        def arrive() -> None:
            if self._page == self._slow:
                self._message = "Loaded 3 reports"

        self._go(self._slow)
        self.later(1, arrive)

    def _slow(self, area: Rect) -> list[View]:
        return [*self._toolbar(area, "Reports"), label(area.band(200, 70), self._message or "Loading…", "@status")]

    def _start_animation(self) -> None:
        def step() -> None:
            if self._page == self._animation:
                self._progress = (self._progress + 1) % 100
                self.later(0.05, step)

        self._go(self._animation)
        step()

    @property
    def animating(self) -> bool:
        return self._page == self._animation

    def _animation(self, area: Rect) -> list[View]:
        bar = View("android.widget.ProgressBar", area.band(200, 42), id="@progress")
        bar.attributes["range"] = f"0.0,100.0,{self._progress}.0"
        return [*self._toolbar(area, "Syncing"), bar, button(area.band(300, 147), "Stop", "@stop", self.back)]

    def _freeze(self) -> None:
        process = self.process
        process.frozen = True
        threads = notes_data.frozen_threads(process.pid)
        report = partial(self.android.crashes.not_responding, process, self.package.component(self.name), threads)
        process.later(self.android.faults.anr_after_seconds, report)

    def _use_camera(self) -> None:
        def answered(granted: bool) -> None:
            self._message = "Camera ready" if granted else "Camera denied"
            if granted:
                self.android.packages[PACKAGE].granted |= {CAMERA}

        if CAMERA in self.android.packages[PACKAGE].granted:
            answered(True)
        else:
            PermissionRequest.ask(self, "Allow Notes to take pictures and record video?", answered)

    def _open_browser(self) -> None:
        intent = Intent("android.intent.action.VIEW", "https://example.com/help")
        self.android.activities.start(*self.android.activities.resolve(intent, BROWSER)[0], intent)


def _toggle_pin(note: Note) -> None:
    note.pinned = not note.pinned
