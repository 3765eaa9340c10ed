"""Compose's PreviewActivity, opened over whatever the app shows and closed again.

Settings change only while an empty PreviewActivity is in front. The app's own activities are stopped then, so Android
does not recreate them, and they come back as they were.
"""

from __future__ import annotations

import math
import time
from typing import Self

from msgspec import structs

from droidloop.core.errors import AndroidError, Code
from droidloop.device import configuration, restore
from droidloop.device.apps.activities import start_activity
from droidloop.device.apps.foreground import current_app, process_ids, read_keyguard
from droidloop.device.apps.packages import force_stop
from droidloop.device.display import is_screen_on, read_density
from droidloop.device.ui.motion import STILL_SECONDS, Motion
from droidloop.device.ui.reading import Reading
from droidloop.device.ui.session import Session
from droidloop.formats.screen.model import Screen
from droidloop.formats.screen.preview_area import content_frame
from droidloop.formats.screen.system import is_system_ui
from droidloop.project.compose.appearance import Appearance
from droidloop.runtime.injected import start_with_mocks
from droidloop.runtime.operation import Context

ACTIVITY = "androidx.compose.ui.tooling.PreviewActivity"
# CLEAR_TOP replaces the last PreviewActivity, which reads its extras only once. The other flag is NO_ANIMATION.
_FLAGS = hex(0x04000000 | 0x00010000)
_KEYCODE_BACK = 4
_MOVING_SECONDS = 1.0
_CLOSING_SECONDS = 3
_ICON_FADE_SECONDS = 0.3
_SMALLEST_SIDE, _LOWEST_DENSITY = 200, 72
# After a crash, Android may have to start the process again.
_CLEANUP_SECONDS = 30


class PreviewHost:
    """The caller holds the device's lock."""

    def __init__(self, ctx: Context, package: str) -> None:
        device = ctx.device
        self.ctx, self.device, self.package = ctx, device, package
        self.session = Session(device)
        self._check_unlocked()
        self._own_dark_mode = configuration.read_dark_mode(device)
        self._own_font_scale = configuration.read_font_scale(device)
        self._own_density = self.density = read_density(device)
        self._own_screen: Screen | None = None
        """The empty activity, before the display's size was first changed."""
        # A dark mode that follows the clock is never what a preview asks for.
        self._appearance = (
            None if self._own_dark_mode is None else Appearance(self._own_dark_mode, self._own_font_scale)
        )
        self._is_open = self._is_empty = self._icons_are_hidden = False

    def __enter__(self) -> Self:
        restore.set_checkpoint(self.device)
        return self

    def __exit__(self, *_: object) -> None:
        self.device = self.device.for_cleanup(_CLEANUP_SECONDS)
        try:
            self._close()
        except AndroidError as error:
            error.message = f"The preview could not be cleared away. {error.message}"
            error.next_step = "Use configure_device with restore, and press back if the preview is still open."
            raise
        finally:
            restore.clear_checkpoint(self.device)

    def show(self, appearance: Appearance, extras: list[str]) -> Reading:
        """Returns the screen once it is still, or after a second of motion."""
        if appearance != self._appearance:
            self.show_nothing()
            self._apply(appearance)
        self._start(extras)
        return self._await_rest()

    def show_nothing(self) -> None:
        if not self._is_empty:
            self._start([])

    def is_in_front(self) -> bool:
        return current_app(self.device).activity == ACTIVITY

    def hide_status_icons(self) -> bool:
        """An app that draws edge to edge has the clock on top of its previews. False if it has to stay there."""
        if not self._icons_are_hidden and configuration.hide_status_icons(self.device):
            self._icons_are_hidden = True
            self.device.deadline.sleep(_ICON_FADE_SECONDS)
        return self._icons_are_hidden

    def after_crash(self, pid: int | None) -> None:
        device = self.device
        # Behind a "keeps stopping" dialog the process lives on, and would be given the next activity.
        if not device.deadline.poll(lambda: pid not in process_ids(device, self.package), 1):
            force_stop(device, self.package)
        self._is_open = self._is_empty = False

    def _check_unlocked(self) -> None:
        front = self.session.look().view.screen.package
        if (not front or is_system_ui(front)) and (read_keyguard(self.device).showing or not is_screen_on(self.device)):
            raise AndroidError(Code.DEVICE_LOCKED, "The screen is off or locked.", "Use wake_and_unlock.")

    def _start(self, extras: list[str]) -> None:
        intent = ["-n", f"{self.package}/{ACTIVITY}", "-f", _FLAGS, *extras]
        self._is_open, self._is_empty = True, False
        try:
            start_with_mocks(
                self.ctx,
                self.package,
                lambda *options: start_activity(self.device, *options, *intent),
                is_certain=True,
            )
        except AndroidError as error:
            if error.code is not Code.LAUNCH_FAILED:
                raise
            self._is_open = False
            raise _explained(error) from None
        self._is_empty = not extras

    def _await_rest(self) -> Reading:
        """A preview may well be a spinner or an empty window, so neither gets the extra wait of an action."""
        reading = self.session.look(thumbnail=True)
        motion, give_up = Motion(reading), time.monotonic() + _MOVING_SECONDS
        while not (reading.is_usable and (motion.is_still or self.session.ui.is_plain)):
            if reading.started > give_up:
                return reading
            self.device.deadline.sleep(reading.ended + STILL_SECONDS - time.monotonic())
            reading = self.session.look(thumbnail=True)
            motion.add(reading)
        return structs.replace(reading, at_rest=True)

    def _apply(self, wanted: Appearance) -> None:
        device = self.device
        restore.roll_back(device)
        restore.set_checkpoint(device)
        self._appearance, self.density, self._icons_are_hidden = wanted, self._own_density, False
        if wanted.width_dp or wanted.height_dp:
            self._resize(wanted)
        if wanted.dark != self._own_dark_mode:
            configuration.set_dark_mode(device, wanted.dark)
        if wanted.font_scale != self._own_font_scale:
            configuration.set_font_scale(device, wanted.font_scale)
        if wanted.locale:
            configuration.set_locale(device, self.package, wanted.locale)

    def _resize(self, wanted: Appearance) -> None:
        """Give the activity's content the wanted size. The system's bars and a title bar may come on top of it."""
        if self._own_screen is None:
            self._own_screen = self._await_rest().view.screen
        screen = self._own_screen
        display, frame, scale = screen.bounds, content_frame(screen), self._own_density / 160
        width = wanted.width_dp + (display.width - frame.width) / scale if wanted.width_dp else display.width / scale
        height = (
            wanted.height_dp + (display.height - frame.height) / scale if wanted.height_dp else display.height / scale
        )
        longest = max(display.width, display.height)
        # A tablet's worth of dp is drawn at a lower density, since Android limits the number of pixels.
        self.density = max(_LOWEST_DENSITY, min(self._own_density, round(longest * 160 / max(width, height))))
        size = [min(max(math.ceil(side * self.density / 160), _SMALLEST_SIDE), 2 * longest) for side in (width, height)]
        if self.density != self._own_density:
            configuration.set_density(self.device, self.density)
        configuration.set_display_size(self.device, *(reversed(size) if screen.rotation % 2 else size))

    def _close(self) -> None:
        # A preview may keep the back key for itself, as one of a dialog does. An empty activity never does.
        try:
            if self._is_open:
                self.show_nothing()
        finally:
            restored = restore.roll_back(self.device)
        if self._is_open and restored:
            # Android is recreating the empty activity, and a key sent to its old window would be lost.
            self._start([])
        if self._is_open and self.is_in_front():
            with self.device.sending("back key"):
                Session(self.device).ui.press_key(_KEYCODE_BACK)
            if not self.device.deadline.poll(lambda: not self.is_in_front(), _CLOSING_SECONDS, 0.01):
                raise AndroidError(Code.ADB_COMMAND_FAILED, "Its activity did not close.")


def _explained(refusal: AndroidError) -> AndroidError:
    if "does not exist" in refusal.message:
        return AndroidError(
            Code.UNSUPPORTED,
            "The app has no PreviewActivity, which comes with Compose's ui-tooling library.",
            'Add debugImplementation("androidx.compose.ui:ui-tooling") to the dependencies of the app module. '
            "Give it a version unless the Compose BOM does.",
        )
    if "not exported" in refusal.message:
        return AndroidError(
            Code.UNSUPPORTED,
            "The app's manifest makes PreviewActivity private, so adb cannot start it.",
            f'In src/debug/AndroidManifest.xml, give {ACTIVITY} android:exported="true".',
        )
    return refusal
