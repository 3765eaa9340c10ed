"""Screens that a test writes itself, shown on the virtual device."""

import time

from droidloop.virtual.ui.widgets import button


def stage(phone, content):
    """Show `content(area, activity)` in place of the screen in front. It is built afresh for every read."""

    def arrange(android):
        activity = android.activities.top
        activity.content = lambda area: content(area, activity)
        cached = android.screen.cached

        def afresh(name, make):
            if name != "windows":
                android.screen.invalidate()
            return cached(name, make)

        android.screen.cached = afresh

    phone.run(arrange)


def stage_after_tap(phone, content, events_at=()):
    """A button "Go", then `content(area, seconds since it was tapped)`. UI events come at those times."""
    tapped = []

    def go(activity):
        tapped.append(time.monotonic())
        for seconds in events_at:
            activity.later(seconds, lambda: None)

    def screen(area, activity):
        if tapped:
            return content(area, time.monotonic() - tapped[0])
        return [button(area.band(0, 150), "Go", "@go", lambda: go(activity))]

    stage(phone, screen)
