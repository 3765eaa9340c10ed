"""From a stack frame to a line of the project."""

import os

import pytest

from droidloop.project.source.frames import locate_frames, newest_source_time

EXPORT = "package com.example\n\nclass Exporter {\n    fun run() = checkNotNull(selected)\n}\n"
PATH = "app/src/main/kotlin/anywhere/Export.kt"


@pytest.mark.parametrize(
    "class_name", ["Exporter", "Exporter$run$1", "ExportKt", "ExportKt$lambda$0", "ComposableSingletons$ExportKt"]
)
def test_a_frame_is_found_by_package_and_file_name(project, class_name):
    root = project({PATH: EXPORT, "lib/src/main/kotlin/Export.kt": EXPORT.replace("example", "other")})
    (place,) = locate_frames(root, [(f"com.example.{class_name}", "Export.kt", 4)])
    assert (place.path, place.line, place.text) == (PATH, 4, "fun run() = checkNotNull(selected)")


@pytest.mark.parametrize(
    "frame",
    [
        ("okhttp3.Exporter", "Export.kt", 4),
        ("com.example.FromALibrary", "Export.kt", 4),
        ("com.example.Exporter", "Export.kt", 6),
        ("com.example.Exporter", "Export.kt", 0),
        ("com.example.Exporter", "Export.kt", None),
        ("com.example.Exporter", "SourceFile", 4),
        ("com.example.Exporter", None, None),
    ],
)
def test_a_frame_that_does_not_fit_has_no_place(project, frame):
    assert locate_frames(project({PATH: EXPORT}), [frame]) == [None]


def test_twins_in_two_flavours_are_not_guessed_between(project):
    root = project({"app/src/free/kotlin/Export.kt": EXPORT, "app/src/paid/kotlin/Export.kt": EXPORT})
    assert locate_frames(root, [("com.example.Exporter", "Export.kt", 4)]) == [None]


def test_generated_copies_and_other_platforms_are_no_rivals(project):
    files = {
        "app/src/commonMain/kotlin/Clock.kt": "package a\nexpect fun now(): Long\n",
        "app/src/androidMain/kotlin/Clock.kt": "package a\nactual fun now() = android()\n",
        "app/src/iosMain/kotlin/Clock.kt": "package a\nactual fun now() = ios()\n",
        "app/build/tmp/Clock.kt": "package a\nactual fun now() = copy()\n",
    }
    assert locate_frames(project(files), [("a.ClockKt", "Clock.kt", 2)])[0].text == "actual fun now() = android()"


def test_renamed_facades_and_java_with_windows_line_ends(project):
    files = {
        "app/src/main/kotlin/Text.kt": '@file:JvmName("Texts")\npackage a.`in`\nfun cut() = 1\n',
        "app/src/main/kotlin/time.android.kt": "package a\nfun now() = 1\n",
        "app/src/main/java/Old.java": b"\xef\xbb\xbf/* /* package b; */\r\npackage a;\r\nclass Old { } // \xe9\r\n",
    }
    frames = [("a.in.Texts", "Text.kt", 3), ("a.Time_androidKt", "time.android.kt", 2), ("a.Old$1", "Old.java", 3)]
    texts = [place.text for place in locate_frames(project(files), frames)]
    assert texts == ["fun cut() = 1", "fun now() = 1", "class Old { } // \ufffd"]


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        (PATH, True),
        ("app/src/main/res/drawable/logo.png", True),
        ("app/src/testnet/kotlin/Host.kt", True),
        ("app/build.gradle.kts", True),
        ("gradle/libs.versions.toml", True),
        ("app/src/test/kotlin/ExportTest.kt", False),
        ("app/src/androidTestDebug/kotlin/ExportTest.kt", False),
        ("app/build/generated/R.java", False),
        ("app/src/main/.DS_Store", False),
        ("README.md", False),
    ],
)
def test_only_what_goes_into_an_app_makes_the_sources_newer(project, path, counts):
    root = project({path: ""})
    os.utime(root / "settings.gradle", (1000, 1000))
    os.utime(root / path, (2000, 2000))
    assert newest_source_time(root) == (2000 if counts else 1000)
