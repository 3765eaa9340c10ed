"""render_preview, with Compose's own PreviewActivity on the JVM device."""

import threading

import pytest
from example import GROCERIES, SOURCES, borrowed_copy, edit
from PIL import Image, ImageStat

from droidloop.core.errors import AndroidError
from droidloop.dispatch.render import render

MORE_PREVIEWS = """@file:JvmName("Renamed")
package com.example.groceries

import androidx.compose.material3.*
import androidx.compose.runtime.Composable
import androidx.compose.ui.platform.LocalConfiguration
import androidx.compose.ui.tooling.preview.*
import androidx.compose.ui.unit.Dp
import androidx.compose.ui.unit.dp

const val WIDE = 2 * 150

@Composable
private fun Configuration() = with(LocalConfiguration.current) {
    Text("${locales[0].toLanguageTag()} ${screenWidthDp}dp night=$isNightModeActive")
}

@Retention(AnnotationRetention.SOURCE)
@Preview(widthDp = WIDE, locale = "fr-rCA")
annotation class French

@French @Composable fun InFrench() = Configuration()

@PreviewLightDark
@Preview(device = Devices.PIXEL_TABLET, wallpaper = Wallpapers.RED_DOMINATED_EXAMPLE)
@Composable fun FromLibrary(size: Dp = 1.dp) = Configuration()

class Holder {
    private class Endless : PreviewParameterProvider<Int> {
        override val values = generateSequence(5) { it + 1 }
    }

    @Preview @Composable fun Member(@PreviewParameter(Endless::class, limit = 2) number: Int) = Text("Number $number")
}

@Preview @Composable fun Stubborn() = AlertDialog({}, { Text("OK") }, title = { Text("Sure?") })

@Preview @Composable fun Blank() {}

@Preview @Composable fun Edited() = Text("Before")

@Preview @Composable fun Broken() = Text(listOf<String>().first())
"""


def brightness(preview):
    return ImageStat.Stat(Image.open(preview.path).convert("L")).mean[0]


def settings(droid):
    device, configuration = droid.get_device_info(), droid.configure_device(package=GROCERIES)
    display = device.uiautomator.display_width, device.uiautomator.display_height, device.density
    return display, configuration.dark_mode, configuration.font_scale, configuration.locale


@pytest.mark.conformance
def test_every_preview_of_the_example_renders_and_the_app_is_left_as_it_was(on_jvm, example):
    groceries = on_jvm(example, ENABLE_DANGEROUS="true")
    typed = groceries.input_text(target="Email", text="ada@example.com")
    groceries.configure_device(dark_mode=True)
    before, screen = settings(groceries), groceries.inspect_screen().screen
    functions = {each.function_name for each in groceries.list_compose_previews().previews}

    result = groceries.render_preview(function=",".join(sorted(functions)))

    assert result.build_ms is None and {each.function for each in result.previews} == functions
    by_title = {each.title: each for each in result.previews}
    light, dark = by_title['ItemRowPreview "Light"'], by_title['ItemRowPreview "Dark" (dark)']
    assert brightness(dark) < 60 and brightness(light) > 200
    (pixels, _, density), *_ = before
    width = round(pixels * 160 / density)
    assert light.size_dp == [width, 64] and Image.open(light.path).width == pixels
    assert any(line.endswith('checkbox "Milk" checked') for line in light.screen)
    assert by_title['PagePreview "Narrow"'].size_dp == [240, 160]
    assert by_title['PagePreview "Large text" (font scale 2)'].size_dp == [width, 160]
    values = [each.screen[0] for each in result.previews if each.function == "OfferListPreview"]
    assert values == ['"Two for one on tea"', '"Could not load offers"']
    assert not any(each.not_applied or each.notes for each in result.previews)
    assert len(render(result, pictures=True).pictures) == 1

    assert (settings(groceries), groceries.inspect_screen().screen) == (before, screen)
    assert "ada@example.com" in groceries.text("inspect_screen", target=typed.ref)
    assert groceries.configure_device(restore=True).restored == ["dark_mode"]


@pytest.mark.conformance
def test_one_function_gives_a_picture_for_each_preview_and_no_step_in_the_journal(on_jvm, example, tmp_path):
    droid = on_jvm(example, FLOWS_ROOT=tmp_path, ENABLE_DANGEROUS="true")
    plain = droid.render_preview(function="itemrowpreview", module=":ui")
    assert len(render(plain, pictures=True).pictures) == 2
    marked = droid.render_preview(function="ItemRow.kt", refs=True)
    assert brightness(marked.previews[0]) < brightness(plain.previews[0])
    droid.save_flow(name="after")
    commands = (tmp_path / "after.yaml").read_text()
    assert commands.count("launchApp") == 1 and "back" not in commands.lower() and "Preview" not in commands


def test_a_cancelled_call_puts_the_settings_and_the_screen_back(groceries):
    before, cancelled = settings(groceries), threading.Event()

    def cancel_at_the_second(message):
        if "Large text" in message:
            assert groceries.get_device_info().uiautomator.display_width == 630
            cancelled.set()

    with pytest.raises(AndroidError, match="cancelled"):
        arguments = {"function": "PagePreview"}
        groceries.dispatcher.call("render_preview", arguments, progress=cancel_at_the_second, cancelled=cancelled)
    assert settings(groceries) == before
    assert "Welcome" in groceries.text("inspect_screen")
    assert groceries.configure_device(restore=True).restored == []


@pytest.mark.timeout(900)
def test_unusual_previews_an_edit_and_a_crash(client, jvm_environ, example, example_sources):
    path = f"{SOURCES}/More.kt"
    with borrowed_copy(example_sources | {path: MORE_PREVIEWS.encode()}) as project:
        droid = client(jvm_environ, cwd=project)
        result = droid.render_preview(function="InFrench, FromLibrary, Member, Stubborn, Blank, Edited")
        assert result.build_ms
        assert [(each.function, each.screen) for each in result.previews] == [
            ("InFrench", ['"fr-CA 300dp night=false"']),
            ("FromLibrary", ['"en-US 411dp night=false"']),
            ("FromLibrary", ['"en-US 411dp night=true"']),
            ("FromLibrary", ['"en-US 1280dp night=false"']),
            ("Member", ['"Number 5"']),
            ("Member", ['"Number 6"']),
            ("Stubborn", ['"Sure?"', '"OK"']),
            ("Blank", []),
            ("Edited", ['"Before"']),
        ]
        assert [each.not_applied for each in result.previews if each.not_applied] == [["wallpaper"]]
        assert result.previews[6].size_dp[1] < 300 and result.previews[7].path is None
        assert droid.get_current_app().package != GROCERIES

        edit(project / path, "Before", "After")
        error = droid.fails("APP_CRASHED", "render_preview", function="Edited,Broken")
        edited, broken = error.result.previews
        assert edited.screen == ['"After"']
        assert "NoSuchElementException" in broken.error
        assert broken.error.endswith(f"{path}:{len(MORE_PREVIEWS.splitlines())}")
        assert "1 of 2 previews failed" in error.message
