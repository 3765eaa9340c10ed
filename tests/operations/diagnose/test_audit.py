import pytest
from rig import NOTES


def node(bounds, *children, kind="Button", **attributes):
    attributes = {"class": f"android.widget.{kind}", "package": NOTES, "clickable": "true", **attributes}
    words = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in attributes.items())
    return '<node bounds="[{},{}][{},{}]" {}>{}</node>'.format(*bounds, words, "".join(children))


def scrolling(bounds, *rows):
    return node(bounds, *rows, kind="ListView", clickable="false", scrollable="true")


@pytest.fixture
def screen(write):
    def save(*nodes):
        root = node((0, 0, 400, 800), *nodes, kind="FrameLayout", clickable="false")
        return write("screen.xml", f"<hierarchy>{root}</hierarchy>")

    return save


@pytest.fixture
def rules(offline, screen):
    return lambda *nodes: [each.rule for each in offline.audit_screen(file=screen(*nodes), density=160).findings]


def test_each_kind_of_fault(rules):
    assert rules(node((50, 50, 98, 98), text="Fine")) == []
    assert rules(node((50, 50, 98, 98), kind="ImageButton")) == ["unlabelled"]
    assert rules(node((50, 50, 150, 90), text="Low")) == ["small_target"]
    assert rules(node((50, 50, 98, 98), text="OK"), node((150, 50, 198, 98), text="OK")) == ["duplicate_label"]
    assert rules(node((50, 50, 150, 98), text="One"), node((90, 50, 190, 98), text="Two")) == ["overlap"]


def test_only_a_row_that_scrolling_cuts_is_excused(rules):
    rows = node((0, 100, 400, 120), kind="LinearLayout"), node((0, 480, 400, 500), text="Last")
    assert rules(scrolling((0, 100, 400, 500), *rows)) == []
    assert rules(scrolling((0, 100, 400, 500), node((0, 200, 400, 230), text="Low"))) == ["small_target"]


def test_common_designs_are_not_faults(rules):
    replies = (node((300, top, 360, top + 60), text="Reply") for top in (150, 250))
    assert rules(scrolling((0, 100, 400, 500), *replies), node((300, 240, 360, 300), text="New")) == []
    field = node((20, 50, 380, 110), kind="EditText")
    assert rules(field, node((325, 55, 375, 105), content_desc="Clear")) == []
    assert rules(node((0, 0, 400, 800), node((50, 50, 90, 66), text="link"), kind="WebView")) == []


def test_sizes_in_a_saved_dump_are_not_judged_without_its_density(offline, screen):
    file = screen(node((50, 50, 150, 90), text="Low"))
    assert offline.text("audit_screen", file=file) == "0 findings\nnot checked: sizes; pass density"


def test_the_live_screen_gives_refs_and_sources(droid, project, write):
    layout = "app/src/main/res/layout/home.xml"
    write(layout, '<FrameLayout>\n  <ImageButton android:id="@+id/sort" />\n</FrameLayout>\n')
    droid.launch_app(package=NOTES)
    droid.input_text(target="Password", text="correct horse")
    droid.press_key(key="enter")
    audit = droid.audit_screen()
    assert audit.density == 420
    assert [(each.rule, each.source) for each in audit.findings] == [
        ("unlabelled", f"{layout}:2"),
        ("small_target", f"{layout}:2"),
    ]
    assert f"{audit.findings[0].ref} #sort" in droid.text("inspect_screen")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bottomnav_empty_motioneye", ["unlabelled"]),
        ("seq_duolingo_3_question", ["unlabelled"] * 2 + ["small_target"] * 2),
        ("rtl_flutter_login_empty", ["duplicate_label"]),
        ("launcher_app_drawer", []),
        ("list_maps_restaurants", []),
        ("mediaphone_editor", []),
        ("seq_maps_1_timeline_webview", []),
        ("seq_maps_4_dialog_unchecked", []),
        ("u2_settings_main", []),
        ("zh_amap_suggestions_large", []),
    ],
)
def test_real_screens(offline, saved, name, expected):
    assert [
        each.rule for each in offline.audit_screen(file=saved(f"screens/{name}.xml"), density=420).findings
    ] == expected
