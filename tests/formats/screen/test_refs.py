"""A ref survives redraws, and never comes to mean another element."""

from hypothesis import given
from hypothesis import strategies as st
from rig import dump, node, row

from droidloop.core.store import FileStore
from droidloop.device.ui.refs import assign_refs
from droidloop.formats.screen.parse import parse_dump
from droidloop.formats.screen.refs import RefTable
from droidloop.formats.screen.view import View

LAYOUTS = ("recycler", "compose", "flat", "cards")
NAMES = ("Milk", "Eggs", "Item 1", "Item 2", "Item 12", "Bread", "Tea")


def list_screen(title, layout, names, offset):
    """Each control carries what it truly is in an attribute that refs do not read."""
    rows = []
    for index, name in enumerate(names):
        line = index * 2 + offset
        below = line + (layout == "cards")
        parts = (
            node(text=name, bounds=row(line, 100, 700)),
            node(checkable=True, clickable=True, bounds=row(below, 0, 100), error=f"{title}/{name}/check"),
            node(desc="Delete", id="a:id/delete", clickable=True, bounds=row(below, 900), error=f"{title}/{name}/x"),
        )
        bounds = f"[0,{100 + line * 100}][1080,{200 + below * 100}]"
        rows += parts if layout == "flat" else [node(*parts, bounds=bounds)]
    kind = "android.view.View" if layout in ("compose", "flat") else "androidx.recyclerview.widget.RecyclerView"
    items = node(*rows, kind=kind, scrollable=True, bounds="[0,100][1080,2400]")
    return dump(node(node(text=title, bounds="[0,0][500,100]"), items))


def dialog(question):
    button = node(text="OK", id="android:id/button1", clickable=True, bounds=row(9), error=f"{question}/ok")
    title, message = node(text="Confirm", bounds=row(7)), node(text=question, bounds=row(8))
    return dump(node(title, message, button, bounds="[50,800][1030,1200]"))


def refs_by_truth(table, xml):
    view = View(parse_dump(xml))
    table.assign(view)
    return {element.node.error: element.ref for element in view.elements if element.ref and element.node.error}


names = st.lists(st.sampled_from(NAMES), min_size=1, unique=True)
lists = st.tuples(st.sampled_from(["Shopping", "Archive"]), names, st.integers(0, 3))
dialogs = st.sampled_from(["Delete note 1?", "Delete note 2?", "Save?"])


@given(st.sampled_from(LAYOUTS), st.lists(lists | dialogs, min_size=2, max_size=12))
def test_a_ref_never_resolves_to_a_different_element(layout, screens):
    table, meanings = RefTable(), {}
    for screen in screens:
        xml = dialog(screen) if isinstance(screen, str) else list_screen(screen[0], layout, *screen[1:])
        for truth, ref in refs_by_truth(table, xml).items():
            assert meanings.setdefault(ref, truth) == truth


@given(st.sampled_from(LAYOUTS), names, names)
def test_a_ref_survives_scrolling_and_reordering(layout, first, second):
    table = RefTable()
    before = refs_by_truth(table, list_screen("Shopping", layout, first, 0))
    after = refs_by_truth(table, list_screen("Shopping", layout, second, 2))
    assert all(after[truth] == before[truth] for truth in before.keys() & after.keys())


def test_twins_lose_their_refs_when_one_goes():
    def twins(*truths):
        return dump(
            node(*(node(text="Remove", clickable=True, error=truth, bounds=row(ord(truth) - 97)) for truth in truths))
        )

    table = RefTable()
    before, after = refs_by_truth(table, twins("a", "b", "c")), refs_by_truth(table, twins("b", "c"))
    assert not set(before.values()) & set(after.values())


def test_no_ref_is_reused_after_the_table_is_lost(tmp_path):
    state, given_out = FileStore(tmp_path), []
    for round_ in range(3):
        for page in range(3):
            view = View(parse_dump(dump(node(*(node(text=f"{round_} {page} {n}", clickable=True) for n in range(70))))))
            assign_refs(state, view)
            given_out += [element.ref for element in view.elements]
        for path in tmp_path.iterdir():
            path.write_bytes(b"\xff broken")
    assert len(set(given_out)) == len(given_out) == 630
