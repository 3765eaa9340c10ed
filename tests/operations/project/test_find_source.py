"""From an element to the code that defines it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import NOTES

MAIN = "app/src/main"
FILES = {
    f"{MAIN}/res/values/strings.xml": r"""
        <resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
            <string name="save">Save &amp; don\'t <b>close</b></string>
            <string name="greeting">"Hello, <xliff:g id="name">%1$s</xliff:g>!"</string>
            <plurals name="note_count">
                <item quantity="one">%d note</item>
                <item quantity="other">%d notes</item>
            </plurals>
            <string name="pair">%1$s: %2$s</string>
            <string name="done">%d%% done\u2026</string>
            <!-- <string name="old">Retired</string> -->
            <item type="id" name="spare"/>
            <string name="played">Played %1$s%2$d %3$s hours</string>
        </resources>
    """,
    f"{MAIN}/res/values-ja/text.xml": '<resources><plurals name="note_count"><item>%d件</item></plurals></resources>',
    f"{MAIN}/res/layout/editor.xml": """
        <LinearLayout>
            <View app:layout_constraintTop_toTopOf="@+id/save_button" tools:text="Sample" />
            <Button
                android:id="@+id/save_button"
                android:text="@string/save" />
            <TextView android:hint="Title &amp; tags" />
        </LinearLayout>
    """,
    f"{MAIN}/kotlin/Editor.kt": """
        fun bind() {
            binding.saveButton.isEnabled = true
            find(R.id.save_button, R.id.save_button_row)
            // R.string.greeting is "Unused"
            Text(stringResource(R.string.greeting, name))
            Text(pluralStringResource(UiPlurals.note_count, count))
            Text("Welcome back, ${user.name}", Modifier.testTag("welcome"))
            Row(Modifier.testTag("note:$id"))
            Box(Modifier.testTag(Names.EDITOR))
            Text("#1 pick")
            track("welcome", "titletags")
        }
        object Names { const val EDITOR = "editor" }
    """,
    "app/src/androidTest/kotlin/EditorTest.kt": 'onNodeWithTag("welcome"); onNodeWithText("3 notes")',
}


@pytest.fixture
def find(project, offline):
    project(FILES)

    def places(target):
        def short(place):
            return f"{place.path.rpartition('/')[2]}:{place.line}"

        definitions = offline.find_source(target=target).definitions
        return [(each.kind, short(each), *map(short, each.uses)) for each in definitions]

    return places


@pytest.mark.parametrize(
    ("target", "place"),
    [
        ("#save_button", ("id", "editor.xml:4", "Editor.kt:2", "Editor.kt:3")),
        ("#com.example:id/save_button", ("id", "editor.xml:4", "Editor.kt:2", "Editor.kt:3")),
        ("#spare", ("id", "strings.xml:11")),
        ("#welcome", ("test_tag", "Editor.kt:7")),
        ("#note:42", ("test_tag", "Editor.kt:8")),
        ("#editor", ("test_tag", "Editor.kt:13", "Editor.kt:9")),
        ("Save & don't close", ("resource", "strings.xml:2", "editor.xml:5")),
        ("SAVE & DON'T\nCLOSE", ("resource", "strings.xml:2", "editor.xml:5")),
        ("Hello, Ada Lovelace!", ("resource", "strings.xml:3", "Editor.kt:5")),
        ("1,024 notes", ("resource", "strings.xml:6", "Editor.kt:6")),
        ("3件", ("resource", "text.xml:1", "Editor.kt:6")),
        ("40% done…", ("resource", "strings.xml:9")),
        ("Played about 12 whole hours", ("resource", "strings.xml:12")),
        ("Title & tags", ("literal", "editor.xml:6")),
        ("Welcome back, Ada", ("literal", "Editor.kt:7")),
        ("#1 pick", ("literal", "Editor.kt:10")),
    ],
)
def test_an_id_or_a_label_needs_no_device(find, target, place):
    assert find(target) == [place]


@pytest.mark.parametrize(
    "target", ["Retired", "Unused", "Sample", "many notes", "Size: large", "#save", "#android:id/x"]
)
def test_near_things_are_not_passed_off_as_the_definition(project, offline, target):
    project(FILES)
    offline.fails("NOT_FOUND", "find_source", target=target)


def test_the_reply_leads_with_the_definition(project, offline):
    project(FILES)
    assert offline.text("find_source", target="2 notes").splitlines() == [
        f'plurals/note_count (formatted) {MAIN}/res/values/strings.xml:6  <item quantity="other">%d notes</item>',
        f"  used at {MAIN}/kotlin/Editor.kt:6  Text(pluralStringResource(UiPlurals.note_count, count))",
    ]


def test_an_external_entity_is_not_loaded(project, offline, workdir):
    secret = workdir.parent / "secret.txt"
    secret.write_text("Top secret", encoding="utf-8")
    values = '<!DOCTYPE r [<!ENTITY e {}>]><resources><string name="{}">{} &e;</string></resources>'
    project(
        {
            f"{MAIN}/res/values/a.xml": values.format(f'SYSTEM "{secret.as_uri()}"', "a", "Show"),
            f"{MAIN}/res/values/b.xml": values.format('"Notes"', "b", "About"),
        }
    )
    offline.fails("NOT_FOUND", "find_source", target="Show Top secret")
    assert offline.find_source(target="About Notes").definitions[0].name == "string/b"


def test_a_ref_is_searched_for_by_what_the_screen_shows(project, droid):
    droid.launch_app(package=NOTES)
    line = next(
        line for line in droid.text("inspect_screen").splitlines() if line.endswith('"Sign in"') and line[0] == "e"
    )
    project({f"{MAIN}/kotlin/Login.kt": 'Button(onClick) { Text("Sign in") }'})
    (definition,) = droid.find_source(target=line.split()[0]).definitions
    assert (definition.path, definition.line) == (f"{MAIN}/kotlin/Login.kt", 1)
    droid.fails("ELEMENT_STALE", "find_source", target="e9999")


@given(text=st.text("ab %ds1$#{}\\'\"<>&(é\n", min_size=1, max_size=20))
def test_any_text_gives_a_result_or_not_found(project, offline, text):
    values = f'<resources><string name="a">{text}</string></resources>'
    project({f"{MAIN}/res/values/a.xml": values.encode(), f"{MAIN}/kotlin/A.kt": f'val A = "{text}"'.encode()})
    assert offline.text("find_source", target=text).startswith(("NOT_FOUND", "string/a", "literal", "test tag"))


def test_the_code_that_has_the_elements_around_a_ref_comes_first(project, droid):
    droid.launch_app(package=NOTES)
    lines = droid.text("inspect_screen").splitlines()
    ref = next(line.split()[0] for line in lines if line.endswith('"Sign in"') and line[0] == "e")
    project(
        {
            f"{MAIN}/res/values/strings.xml": '<resources><string name="sign_in">Sign in</string></resources>',
            f"{MAIN}/kotlin/Account.kt": "Text(R.string.sign_in)",
            f"{MAIN}/kotlin/Banner.kt": 'Text("Sign in")',
            f"{MAIN}/kotlin/Login.kt": 'Text("Welcome to Notes")\nText("Sign in")',
        }
    )
    assert droid.find_source(target=ref).definitions[0].path.endswith("Login.kt")
    project({f"{MAIN}/kotlin/Login.kt": 'Text("Welcome to Notes")\nText(R.string.sign_in)'})
    assert droid.find_source(target=ref).definitions[0].uses[0].path.endswith("Login.kt")


def test_a_line_that_uses_two_matching_resources_is_printed_once(project, offline):
    values = '<resources>\n<string name="a_ok">OK</string>\n<string name="b_ok">OK</string></resources>'
    project({f"{MAIN}/res/values/s.xml": values, f"{MAIN}/kotlin/A.kt": "if (a) R.string.a_ok else R.string.b_ok"})
    assert offline.text("find_source", target="OK").count("A.kt:1") == 1


@pytest.mark.parametrize(
    ("target", "offer"), [("Title & tgas", "Title &"), ("#save", "#save_button"), ("Welcome ba", "Welcome back")]
)
def test_near_misses_are_offered(project, offline, target, offer):
    project(FILES)
    assert f'"{offer}' in offline.fails("NOT_FOUND", "find_source", target=target).next_step


def test_a_file_that_could_not_be_decoded_is_named(project, offline):
    values = '<resources><string name="a">Réglages</string></resources>'
    project({f"{MAIN}/res/values-fr/strings.xml": values.encode("cp1252")})
    error = offline.fails("NOT_FOUND", "find_source", target="Réglages")
    assert "values-fr/strings.xml" in error.message and "UTF-8" in error.next_step
    assert not error.message.startswith("Nothing in the project")


def test_a_source_line_keeps_its_label_and_loses_its_key(project, offline):
    values = '<resources><string name="password">Password</string></resources>'
    project(
        {
            f"{MAIN}/res/values/s.xml": values,
            f"{MAIN}/kotlin/A.kt": 'Field(R.string.password, apiKey = "k3y-0123456789")',
        }
    )
    text = offline.text("find_source", target="Password")
    assert "R.string.password" in text and "k3y" not in text
