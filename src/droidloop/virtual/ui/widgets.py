"""The widgets from which the virtual apps build their screens."""

from collections.abc import Callable, Sequence

from droidloop.virtual.ui.views import Action, Field, Rect, Scroller, View

ROW_HEIGHT = 189
CONTROL = frozenset({"clickable", "focusable"})


def group(bounds: Rect, children: Sequence[View], id: str = "", kind: str = "FrameLayout") -> View:
    return View(f"android.widget.{kind}", bounds, id=id, children=list(children))


def label(bounds: Rect, text: str, id: str = "") -> View:
    return View("android.widget.TextView", bounds, text, id)


def button(bounds: Rect, text: str, id: str, action: Action | None) -> View:
    """A button with no action is disabled."""
    states = CONTROL if action else CONTROL | {"disabled"}
    return View("android.widget.Button", bounds, text, id, states=states, on_click=action)


def buttons(bounds: Rect, *entries: tuple[str, str, Action | None]) -> list[View]:
    """Buttons side by side, each given as its text, id and action."""
    width = (bounds.right - bounds.left) // len(entries)
    lefts = range(bounds.left, bounds.right, width)
    return [
        button(bounds._replace(left=left, right=left + width - 12), *entry)
        for left, entry in zip(lefts, entries, strict=False)
    ]


def icon(left: int, top: int, description: str, id: str, action: Action, size: int = 126) -> View:
    bounds = Rect(left, top, left + size, top + size)
    return View("android.widget.ImageButton", bounds, "", id, description, states=CONTROL, on_click=action)


def toggle(kind: str, bounds: Rect, text: str, id: str, checked: bool, action: Action) -> View:
    states = CONTROL | ({"checkable", "checked"} if checked else {"checkable"})
    return View(f"android.widget.{kind}", bounds, text, id, states=states, on_click=action)


def edit_text(bounds: Rect, field: Field, id: str) -> View:
    states = CONTROL | ({"long-clickable", "password"} if field.password else {"long-clickable"})
    return View("android.widget.EditText", bounds, field.shown, id, states=states, input=field, hint=field.hint)


def row(bounds: Rect, title: str, subtitle: str, action: Action, long_action: Action | None = None) -> View:
    texts = [label(bounds.band(32, 71), title, "@title"), label(bounds.band(103, 54), subtitle, "@subtitle")]
    view = group(bounds, texts if subtitle else texts[:1], kind="LinearLayout")
    view.states = CONTROL | {"long-clickable"} if long_action else CONTROL
    view.on_click, view.on_long_click = action, long_action
    return view


def recycler(bounds: Rect, id: str, scroller: Scroller, count: int, make: Callable[[int, Rect], View]) -> View:
    """A list that holds only the rows in sight."""
    height = bounds.bottom - bounds.top
    scroller.limit = max(0, count * ROW_HEIGHT - height)
    scroller.offset = offset = min(scroller.offset, scroller.limit)
    in_sight = range(offset // ROW_HEIGHT, min(count, (offset + height) // ROW_HEIGHT + 1))
    rows = [make(index, bounds.band(index * ROW_HEIGHT - offset, ROW_HEIGHT, margin=0)) for index in in_sight]
    states = frozenset({"focusable", "scrollable"} if scroller.limit else {"focusable"})
    kind = "androidx.recyclerview.widget.RecyclerView"
    return View(kind, bounds, id=id, children=rows, states=states, scroller=scroller)


def dialog(display: Rect, title: str, message: str, *entries: tuple[str, str, Action | None]) -> View:
    x, y = display.right // 2, display.bottom // 2
    bounds = Rect(x - 470, y - 250, x + 470, y + 250)
    views = [label(bounds.band(50, 80), title, "android:id/alertTitle")]
    if message:
        views.append(label(bounds.band(150, 120), message, "android:id/message"))
    return group(bounds, [*views, *buttons(bounds.band(330, 142), *entries)])
