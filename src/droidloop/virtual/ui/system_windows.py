"""The windows that the system draws around and above apps."""

from collections.abc import Callable, Collection
from functools import partial

from droidloop.virtual.ui.activity import STATUS_BAR_HEIGHT
from droidloop.virtual.ui.views import Rect, View, Window
from droidloop.virtual.ui.widgets import CONTROL, group, label

SYSTEM_UI = "com.android.systemui"
KEYBOARD = "com.google.android.inputmethod.latin"
KEY_ROWS = (list("qwertyuiop"), list("asdfghjkl"), [*"zxcvbnm", "Delete"], [",", "Space", ".", "Enter"])


def status_bar(display: Rect, disabled: Collection[str]) -> Window:
    right = display.right
    views = [
        label(Rect(42, 0, 160, STATUS_BAR_HEIGHT), "9:41", "@clock"),
        View(
            "android.widget.ImageView", Rect(right - 160, 14, right - 120, 50), "", "@wifi_signal", "Wifi signal full."
        ),
        View("android.widget.LinearLayout", Rect(right - 90, 0, right - 50, 63), "", "@battery", "Battery 87 percent."),
    ]
    shown = ([] if "clock" in disabled else views[:1]) + ([] if "system-icons" in disabled else views[1:])
    root = group(display._replace(bottom=STATUS_BAR_HEIGHT), shown, "@status_bar")
    return Window("StatusBar", SYSTEM_UI, root, "system")


def keyboard_bounds(display: Rect) -> Rect:
    return display._replace(top=display.bottom - min(883, display.bottom * 45 // 100))


def keyboard(display: Rect, press: Callable[[str], object]) -> Window:
    bounds = keyboard_bounds(display)
    height = (bounds.bottom - bounds.top) // len(KEY_ROWS)
    keys = []
    for row, names in enumerate(KEY_ROWS):
        width, top = display.right // len(names), bounds.top + row * height
        for column, name in enumerate(names):
            place = Rect(column * width, top, (column + 1) * width, top + height)
            key = View("android.widget.FrameLayout", place, "", f"@key_pos_{row}_{column}", name, states=CONTROL)
            key.on_click = partial(press, name)
            keys.append(key)
    return Window("InputMethod", KEYBOARD, group(bounds, keys, "android:id/inputArea"), "input_method")


def keyguard(display: Rect, api: int, asking_for_pin: bool) -> Window:
    prompt = "Enter your PIN" if asking_for_pin else "Swipe up to open"
    views = [
        label(display.band(300, 240), "9:41", "@lockscreen_clock_view"),
        label(display.band(display.bottom - 300, 70), prompt, "@keyguard_indication_text"),
    ]
    return Window("NotificationShade" if api >= 30 else "StatusBar", SYSTEM_UI, group(display, views), "system")
