"""A small Settings app: a list, and a search."""

from functools import partial

from droidloop.virtual.ui.activity import Activity
from droidloop.virtual.ui.views import Field, Rect, Scroller, View
from droidloop.virtual.ui.widgets import CONTROL, edit_text, group, icon, label, recycler, row

PACKAGE = "com.android.settings"
PAGES = {
    "Network & internet": "Mobile, Wi‑Fi, hotspot",
    "Connected devices": "Bluetooth, pairing",
    "Apps": "Assistant, recent apps, default apps",
    "Notifications": "Notification history, conversations",
    "Battery": "87%",
    "Storage": "34% used",
    "Sound & vibration": "Volume, haptics, Do Not Disturb",
    "Display": "Dark theme, font size, brightness",
    "Wallpaper & style": "Colors, themed icons, app grid",
    "Accessibility": "Display, interaction, audio",
    "Security & privacy": "App security, device lock, permissions",
    "Location": "On",
    "Safety & emergency": "Emergency SOS, medical info, alerts",
    "Passwords & accounts": "Saved passwords, autofill, synced accounts",
    "Digital Wellbeing": "Screen time, app timers",
    "System": "Languages, gestures, time, backup",
    "About phone": "Virtual Phone",
}


class Settings(Activity):
    def create(self) -> None:
        self._page: str | None = None
        self._query: Field | None = None
        self._scroller = Scroller()

    def back(self) -> None:
        if self._page or self._query:
            self._open(None)
        else:
            super().back()

    def content(self, area: Rect) -> list[View]:
        up = icon(0, area.top + 20, "Navigate up", "", self.back)
        if self._page:
            return [up, label(area.band(200, 110), self._page), label(area.band(330, 70), PAGES[self._page])]
        bar = area.band(20, 137, margin=140)
        if self._query:
            titles = [title for title in PAGES if self._query.text and self._query.text.lower() in title.lower()]
            heading = [up, edit_text(bar, self._query, "android:id/search_src_text")]
        else:
            titles = list(PAGES)
            heading = [group(bar, [label(bar, "Search settings", "@search_action_bar_title")], "@search_action_bar")]
            heading[0].states, heading[0].on_click = CONTROL, self._search

        def page_row(index: int, bounds: Rect) -> View:
            return row(bounds, titles[index], PAGES[titles[index]], partial(self._open, titles[index]))

        below = area._replace(top=area.top + 180)
        return [*heading, recycler(below, "@recycler_view", self._scroller, len(titles), page_row)]

    def _search(self) -> None:
        self.focused = self._query = Field("Search settings")
        self.android.screen.keyboard_shown = True

    def _open(self, page: str | None) -> None:
        self._page = page
        self.focused = self._query = None
