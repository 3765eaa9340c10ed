"""A dense screen: a grid of cards in a web page, where the largest real dumps come from."""

from math import ceil, isqrt
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element, ElementTree, SubElement

from benchmarks.device.phones import NOTES
from benchmarks.inputs.words import WORDS, sentence

BUTTON = "Check out"
_NODES_IN_A_CARD = 5
_STATES = ("checkable", "checked", "focusable", "focused", "scrollable", "long-clickable", "password", "selected")


def write_screen(path: Path, nodes: int) -> Path:
    random, hierarchy = Random(nodes), Element("hierarchy", rotation="0")
    root = _node(hierarchy, "widget.FrameLayout", (0, 0, 1080, 2400))
    _node(root, "widget.Button", (42, 80, 500, 200), BUTTON, clickable=True)
    page = _node(root, "webkit.WebView", (0, 220, 1080, 2400))
    page.set("scrollable", "true")
    cards = nodes // _NODES_IN_A_CARD
    columns = isqrt(cards // 2)
    width, height = 1080 // columns, 2180 // ceil(cards / columns)
    for number in range(cards):
        left, top = number % columns * width, 220 + number // columns * height
        right, middle, bottom = left + width, top + height // 2, top + height
        card = _node(page, "view.View", (left, top, right, bottom), clickable=random.random() < 0.7)
        card.set("resource-id", f"{NOTES}:id/{random.choice(WORDS)}")
        texts = _node(card, "view.View", (left, top, right, middle))
        _node(texts, "widget.TextView", (left, top, right, (top + middle) // 2), sentence(random, 4))
        _node(texts, "widget.TextView", (left, (top + middle) // 2, right, middle), f"€{random.uniform(1, 99):.2f}")
        icon = _node(card, "widget.ImageButton", (left, middle, right, bottom), clickable=True)
        icon.set("content-desc", random.choice(("Add to basket", "Add to basket", "Remove", "")))
    ElementTree(hierarchy).write(path, encoding="UTF-8", xml_declaration=True)
    return path


def _node(parent: Element, kind: str, box: tuple[int, ...], text: str = "", *, clickable: bool = False) -> Element:
    names = {"index": str(len(parent)), "text": text, "resource-id": "", "class": f"android.{kind}", "package": NOTES}
    states = dict.fromkeys(_STATES, "false") | {"clickable": str(clickable).lower(), "enabled": "true"}
    return SubElement(parent, "node", names | {"content-desc": ""} | states, bounds="[{},{}][{},{}]".format(*box))
