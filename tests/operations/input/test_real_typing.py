"""Typing into Material 3's and the platform's own fields, on the JVM device."""

import os
import shutil
from pathlib import Path

import pytest
from example import gradle

from droidloop.core.errors import Code
from droidloop.core.result import quoted
from droidloop.project.gradle.classes import LIST_CLASSES

pytestmark = pytest.mark.conformance

TEXTS = ("שלום 你好 😀", 'zoë\'s "2nd" 👩‍👩‍👧')
FIELDS = {
    "Fields": ("Filled", "Outlined", "Placeholder only", "Decorated", "Masked", "Basic", "Message"),
    "StateFields": ("Filled", "Outlined", "Secure", "Outlined secure", "Unit", "Search"),
    "ViewFields": ("Plain", "Lines", "Masked", "Shop", "Shops", "Find"),
}
MATERIAL_FIELDS = (
    "Outlined",
    "Filled",
    "Decorated",
    "Inner hint",
    "No floating label",
    "Masked",
    "Menu",
    "Plain inside",
    "Find",
)


def open_sample(droid, name):
    droid.open_deep_link(uri=f"groceries://sample/{name}")


def line_of(droid, start):
    return next(line for line in droid.inspect_screen().screen if line.startswith(start))


def type_twice(droid, label):
    # Each field gets texts of its own, since a password is hidden wherever it shows.
    first, second = (f"{text} {label}" for text in TEXTS)
    ref = droid.input_text(target=label, text=first).ref
    assert droid.input_text(target=ref, text=second).notes == []
    line = line_of(droid, f"{ref} ")
    assert f'"{label}"' in line.partition(" = ")[0]
    assert ("= ••••" if "password" in line else f"= {quoted(second)}") in line


def test_every_kind_of_field_takes_unicode_twice_through_one_ref(signed_in):
    for sample, labels in FIELDS.items():
        open_sample(signed_in, sample)
        for label in labels:
            type_twice(signed_in, label)
        if sample == "Fields":
            assert '+ "Sent 1"' in signed_in.input_text(target="Message", text="Hello", submit=True).changes


if os.environ.get("DROIDLOOP_MATERIAL"):  # It builds one more app.

    def test_the_fields_of_material_components_do_too(on_jvm, example_sources, tmp_path):
        project = shutil.copytree(Path(__file__).with_name("material_app"), tmp_path / "project")
        (project / "gradle").mkdir()
        for name in ("gradle.properties", "gradle/libs.versions.toml", "local.properties"):
            (project / name).write_bytes(example_sources[name])
        gradle(project, ":app:assembleDebug", *LIST_CLASSES)
        droid = on_jvm(project, "com.example.material")
        for label in MATERIAL_FIELDS:
            type_twice(droid, label)
        assert droid.input_text(target="Volume", text="7").summary.endswith("to 7")
        # This one opens a page with a field of its own.
        type_twice(droid, "Search shops")


def test_codes_and_sliders_in_compose(signed_in):
    open_sample(signed_in, "CodesAndSliders")
    for target, code in (("Drawn code", "1234"), ("Hidden box 4", "2345"), ("Digit 1", "3456"), ("Digit 1", "4567")):
        signed_in.input_text(target=target, text=code)
    assert line_of(signed_in, '"Codes:') == '"Codes: 1234/2345/4567"'
    assert '+ "Saved volume 0.25"' in signed_in.input_text(target="Volume", text="25%").changes
    assert signed_in.input_text(target="Portions", text="3.9").summary.endswith("to 4")
    assert "from 1 to 5" in signed_in.fails(Code.INVALID_INPUT, "input_text", target="Portions", text="6").message


def test_the_listeners_of_views_hear_each_input_once(signed_in):
    open_sample(signed_in, "ViewFields")
    signed_in.input_text(target="Plain", text="milk", submit=True)
    for target, text in (("Digit 1", "1234"), ("Digit 1", "5678"), ("Budget", "137"), ("Taste", "3.5")):
        signed_in.input_text(target=target, text=text)
    assert line_of(signed_in, '"Heard') == '"Heard: search code 1234 code 5678 budget 137 stars 3.5"'
