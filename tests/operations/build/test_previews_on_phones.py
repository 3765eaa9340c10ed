"""What render_preview meets on phones and not on the JVM device, and its choice of functions."""

import shutil

import pytest
from example import GROCERIES

from droidloop.project.compose.appearance import Appearance, read_variant
from droidloop.virtual.system.packages import Behaviour
from droidloop.virtual.ui.activity import Activity
from droidloop.virtual.ui.views import View, Window
from droidloop.virtual.ui.widgets import group, label

ACTIVITY = "androidx.compose.ui.tooling.PreviewActivity"


class EdgeToEdge(Activity):
    """A small preview in the top left corner, under the status bar."""

    def windows(self, display):
        area = display._replace(right=420, bottom=210)
        compose = View("androidx.compose.ui.platform.ComposeView", area, children=[label(area, "Welcome")])
        return [Window(f"{GROCERIES}/{ACTIVITY}", GROCERIES, group(display, [compose], "android:id/content"))]


@pytest.fixture
def droid(client, device_environ, example, phone, tmp_path):
    droid = client(device_environ, cwd=example, ARTIFACTS_DIR=tmp_path / "artifacts")
    droid.install_apk(variant="debug")
    phone.run(lambda android: android.packages.behaviours.update({GROCERIES: Behaviour({ACTIVITY: EdgeToEdge})}))
    return droid


def change_app(phone, **fields):
    phone.run(lambda android: vars(android.packages.get(GROCERIES)).update(fields))


def test_the_clock_is_hidden_while_it_would_lie_over_a_preview(droid, phone):
    (preview,) = droid.render_preview(function="SignInScreenPreview").previews
    assert (preview.size_dp, preview.screen) == ([160, 80], ['"Welcome"'])
    flags = [argv[3:] for argv in phone.commands if list(argv[:2]) == ["cmd", "statusbar"]]
    assert [list(each) for each in flags] == [["clock", "system-icons", "notification-icons"], ["none"]]
    assert "9:41" in droid.text("inspect_screen")


def test_without_ui_tooling_the_error_gives_the_line_to_add(droid, phone):
    change_app(phone, activities=())
    error = droid.fails("UNSUPPORTED", "render_preview", function="PagePreview")
    assert 'debugImplementation("androidx.compose.ui:ui-tooling")' in error.next_step
    change_app(phone, private_activities=[ACTIVITY])
    assert "android:exported" in droid.fails("UNSUPPORTED", "render_preview", function="PagePreview").next_step


def test_values_that_cannot_be_counted_and_a_locked_screen_are_reported(droid):
    (preview,) = droid.render_preview(function="OfferListPreview").previews
    assert "only the first value" in preview.notes[0]
    droid.press_key(key="power")
    droid.fails("DEVICE_LOCKED", "render_preview", function="PagePreview")


def test_a_wrong_name_is_refused_before_any_build(offline, workdir):
    (workdir / "settings.gradle").touch()
    (workdir / "a").mkdir()
    (workdir / "a/Card.kt").write_text("@Preview @Composable fun CardPreview() {}")
    assert "Did you mean CardPreview?" in offline.fails("NOT_FOUND", "render_preview", function="CardPrev").next_step
    shutil.copytree(workdir / "a", workdir / "b")
    error = offline.fails("INVALID_INPUT", "render_preview", function="CardPreview")
    assert error.details["candidates"] == ["a/Card.kt:CardPreview", "b/Card.kt:CardPreview"]
    (workdir / "Many.kt").write_text("".join(f"@Preview @Composable fun P{n}() {{}}\n" for n in range(41)))
    assert "takes 40" in offline.fails("INVALID_INPUT", "render_preview", function="Many.kt").message


@pytest.mark.parametrize(
    ("values", "appearance", "not_applied"),
    [
        ({"uiMode": "33", "fontScale": "0.8500000238418579"}, Appearance(True, 0.85), []),
        ({"uiMode": "20", "apiLevel": "28"}, Appearance(), ["the device type in uiMode", "apiLevel 28"]),
        ({"locale": "b+sr+Latn", "widthDp": "-1"}, Appearance(locale="sr-Latn"), []),
        ({"locale": "en; reboot"}, Appearance(), ['locale "en; reboot"']),
        ({"device": "spec:width=411dp,height=891dp,orientation=landscape"}, Appearance(False, 1, None, 891, 411), []),
        (
            {"device": "spec:shape=Normal,width=800,height=1280,unit=px,dpi=320"},
            Appearance(False, 1, None, 400, 640),
            [],
        ),
        ({"device": "spec:parent=pixel_5", "heightDp": "100"}, Appearance(False, 1, None, 393, 100), []),
        ({"device": "id:wearos_small_round"}, Appearance(False, 1, None, 192, 192), ["the round screen"]),
        ({"device": "id:toaster"}, Appearance(), ['device "id:toaster"']),
    ],
)
def test_an_annotation_is_applied_or_reported(values, appearance, not_applied):
    variant = read_variant(values, api=35)
    assert (variant.appearance, variant.not_applied) == (appearance, not_applied)
