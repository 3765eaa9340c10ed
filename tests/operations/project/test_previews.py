"""Compose previews and the overview of a codebase."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

SCREEN = "app/src/main/kotlin/Screen.kt"
SIMPLE = "@Preview\n@Composable\nfun Simple() {\n    Text()\n}\n"


@pytest.fixture
def previews(project, offline):
    def scan(source, files=(), **arguments):
        project({SCREEN: source, **dict(files)})
        return offline.list_compose_previews(**arguments).previews

    return scan


def test_arguments_may_span_lines_and_keep_their_whole_names(previews, workdir):
    source = """
        package app

        @Preview(
            name = "Dark (\\"big\\"), wide", // a comment, with a comma
            group = "themes",
            uiMode = Configuration.UI_MODE_NIGHT_YES or
                Configuration.UI_MODE_TYPE_NORMAL,
            device = Devices.PIXEL_4,
            showBackground = true, fontScale = 1.5f, widthDp = 1_024, heightDp = TALL, locale = "fr",
        )
        @Composable
        private fun Dark() {
            Text("one")
        }
    """
    (preview,) = previews(source)
    assert (preview.function_name, preview.start_line, preview.end_line) == ("Dark", 3, 14)
    assert (preview.relative_path, preview.file_path) == (SCREEN, str(workdir.resolve() / SCREEN))
    assert (preview.preview_name, preview.group, preview.device) == ('Dark ("big"), wide', "themes", "Devices.PIXEL_4")
    assert preview.ui_mode == "Configuration.UI_MODE_NIGHT_YES or Configuration.UI_MODE_TYPE_NORMAL"
    assert (preview.show_background, preview.font_scale, preview.width_dp, preview.locale) == (True, 1.5, 1024, "fr")
    assert (preview.height_dp, preview.other_arguments) == (None, {"heightDp": "TALL"})
    assert preview.snippet.startswith("@Preview(\n") and preview.snippet.endswith('Text("one")\n}')


def test_the_forms_that_a_preview_takes(previews):
    source = """
        import androidx.compose.ui.tooling.preview.Preview as Look
        @Preview @Composable fun SameLine() { A() }
        @Composable internal @Preview("first", "pair") @Preview fun Twice() { }
        @androidx.compose.ui.tooling.preview.Preview @Composable fun Qualified() { }
        @Look @Composable fun Aliased() { }
        /** Docs. */
        @Preview
        // A remark.
        @Composable
        fun <T> BoxScope.`it's spaced`(@PreviewParameter(Users::class) user: T) { }
        @PreviewLightDark @Composable fun FromALibrary() { }
    """
    assert [(each.function_name, each.preview_name, each.multipreview) for each in previews(source)] == [
        ("SameLine", None, None),
        ("Twice", "first", None),
        ("Twice", None, None),
        ("Qualified", None, None),
        ("Aliased", None, None),
        ("it's spaced", None, None),
        ("FromALibrary", None, "PreviewLightDark"),
    ]


def test_lookalikes_are_not_previews(previews):
    source = '''
        // @Preview fun Commented() { }
        /* /* nested */ @Preview fun InABlock() { } */
        val sample = """ @Preview fun InAString() { ${ "}" + """@Preview fun Deeper() { }""" } } """
        @Composable fun Takes(@PreviewParameter(Users::class) user: User) { }
        @FlowPreview @ExperimentalGlancePreviewApi fun OptsIn() { }
        annotation class ExcludeFromPreviews
        @ExcludeFromPreviews @Composable fun Marked() { }
        @Preview @Composable fun Real() { }
    '''
    assert [each.function_name for each in previews(source)] == ["Real"]


def test_multipreviews_nest_and_cross_modules(previews):
    files = {
        "design/src/commonMain/kotlin/Themes.kt": """
            package design
            @Preview(name = "light") @Preview(name = "dark") annotation class Themes
            @Themes @PreviewFontScale @Everything annotation class Everything
        """,
        "other/src/main/kotlin/Themes.kt": "package other\nannotation class Themes",
        "app/src/main/kotlin/Plain.kt": "import other.Themes\n@Themes @Composable fun Plain() { }",
    }
    found = previews("import design.*\n@Everything @Composable fun All() { }", files, module_filter="app")
    assert [(each.function_name, each.preview_name, each.multipreview) for each in found] == [
        ("All", "light", "Everything"),
        ("All", "dark", "Everything"),
        ("All", None, "PreviewFontScale"),
    ]


@pytest.mark.parametrize(
    "function",
    [
        '@Preview\nfun It() {\n    Text("}")\n    Text("${ a("}") } \\" }")\n    val c = \'}\' // }\n}',
        '@Preview\nfun It() {\n    Text($$"""${ { """)\n}',
        "@Preview\nfun It(\n    onTap: () -> Unit = {},\n): Unit\n{\n    A()\n}",
        "@Preview\nfun It() =\n    Theme(dark = true) {\n        A()\n    }\n        .also { }",
        "@Preview\nfun It() = A()",
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_the_source_is_the_whole_function_and_no_more(project, offline, function, encoding, newline):
    project({SCREEN: f"package a\n\n{function}\n\nfun next() {{ }}\n".replace("\n", newline).encode(encoding)})
    result = offline.get_compose_preview_source(file_path="kotlin/Screen.kt", function_name="it")
    assert (result.source, result.resolved_relative_path, result.matched_function_name) == (function, SCREEN, "It")


def test_asking_for_a_source_that_is_not_there(project, offline):
    project({SCREEN: SIMPLE, "lib/src/main/kotlin/Screen.kt": SIMPLE})

    def fails(code, path, name="Simple"):
        return offline.fails(code, "get_compose_preview_source", file_path=path, function_name=name)

    assert fails("NOT_FOUND", "Screen.kt").details["candidates"] == [SCREEN, "lib/src/main/kotlin/Screen.kt"]
    assert "Simple" in fails("NOT_FOUND", SCREEN, "Other").next_step
    assert "Screen.kt" in fails("NOT_FOUND", "Screeen.kt").next_step
    fails("PERMISSION_DENIED", "../Screen.kt")


def test_output_and_links_are_skipped_but_a_package_called_build_is_not(previews, workdir, link):
    (workdir.parent / "Outside.kt").write_text(SIMPLE, encoding="utf-8")
    link(workdir / "Linked.kt", workdir.parent / "Outside.kt")
    link(workdir / "up", workdir.parent)
    hidden = ("app/build/generated", "node_modules/x", ".git", "moved/app/intermediates", "moved/app/ksp")
    found = previews("", {f"{folder}/A.kt": SIMPLE for folder in (*hidden, "app/src/main/kotlin/build")})
    assert [each.relative_path for each in found] == ["app/src/main/kotlin/build/A.kt"]


def test_limits_are_reported(project, offline):
    project({SCREEN: SIMPLE, "app/src/main/kotlin/Huge.kt": b" " * 4_000_001, "app/src/main/kotlin/Z.kt": SIMPLE})
    result = offline.list_compose_previews(max_files=2)
    assert (result.count, result.truncated, result.skipped) == (1, True, ["app/src/main/kotlin/Huge.kt"])
    assert not offline.list_compose_previews(max_files=3).truncated


def test_the_tree_gives_a_preview_to_its_deepest_module(project, offline):
    project(
        {
            "settings.gradle": "include ':app', ':app:inner', ':apple'",
            SCREEN: '@Preview(group = "a") @Preview @Composable fun Two() { }',
            "app/inner/src/main/kotlin/Inner.kt": SIMPLE,
            "apple/src/main/kotlin/Apple.kt": SIMPLE,
            "loose/Loose.kt": SIMPLE,
        }
    )
    tree = offline.get_compose_previews_tree()
    counts = [(module.module_name, module.preview_count) for module in tree.modules]
    assert counts == [(":app", 2), (":app:inner", 1), (":apple", 1)]
    assert tree.modules[0].files[0].functions[0].variant_count == 2
    assert [(each.group, each.count) for each in tree.group_summary] == [("default", 4), ("a", 1)]
    assert [each.relative_path for each in tree.orphans] == ["loose/Loose.kt"]
    assert offline.get_compose_previews_tree(module_filter=":app").total_count == 3
    assert ":app:inner" in offline.fails("NOT_FOUND", "list_compose_previews", module_filter=":app:iner").next_step


def test_a_long_list_fits_the_reply_and_says_how_to_see_more(project, offline):
    project({SCREEN: "".join(f"@Preview @Composable fun Preview{n}() {{ }}\n" for n in range(2000))})
    text = offline.text("list_compose_previews")
    assert text.startswith("2000 previews in 2000 functions")
    assert len(text.encode()) < 8000 and text.endswith("narrow it with module_filter")


def test_the_overview_ranks_by_use(project, offline):
    project(
        {
            SCREEN: """
                package app
                @Composable fun Badge() { Text(stringResource(R.string.title), color = Color(0xFF00FF00)) }
                @Composable fun Page(state: State.Ready) { Badge(); Badge { }; Color(0x8000ff00) /* Badge() */ }
                @Preview @Composable fun PagePreview() { Page(State.Ready(Note(R.string.title))) }
                data class Note(val title: Int)
                sealed interface State {
                    data class Ready(val title: Int) : State
                }
            """,
            "app/src/main/res/values/values.xml": """
                <resources>
                    <string name="title">Title</string>
                    <color name="brand">#0F0</color> <!-- <color name="old">#123456</color> -->
                </resources>
            """,
            "app/src/main/res/layout/row.xml": '<View a:background="@color/brand" a:tint="#00ff00"/>',
            "app/src/main/kotlin/Other.kt": "package other\nimport app.Badge\nimport lib.Page\nval a = Page(Badge())",
            "app/src/test/kotlin/Test.kt": "data class Fixture(val a: Int)",
        }
    )
    overview = offline.describe_compose_codebase()
    assert [(each.name, each.uses, each.line) for each in overview.composables] == [("Badge", 3, 2), ("Page", 1, 3)]
    assert [(each.name, each.uses) for each in overview.data_classes] == [("State.Ready", 2), ("Note", 1)]
    resources = [(each.name, each.uses) for each in overview.resources]
    assert resources == [("string/title", 2), ("color/brand", 1), ("layout/row", 0)]
    assert [(each.value, each.count) for each in overview.colors] == [("#00FF00", 3), ("#8000FF00", 1)]
    assert "composables: 2 (the top 1;" in offline.text("describe_compose_codebase", max_results=1)


WORDS = """@Preview @Composable @A annotation class data fun A B private = : . , ( ) { } [ ] " ' ` \"\"\" $ ${ /* */ //
    \\ name= widthDp= fontScale= 1 import package Color(0xFF000000) <string <resources> > </ & é"""
SOURCES = st.lists(st.sampled_from([*WORDS.split(), " ", " ", " ", "\n"]), max_size=60).map("".join)


@given(source=SOURCES)
def test_any_source_can_be_scanned(project, offline, source):
    project({SCREEN: (SIMPLE + source).encode(), "app/src/main/res/values/any.xml": source.encode()})
    found = offline.list_compose_previews().previews
    assert found[0].end_line == 5
    assert all(each.start_line <= each.end_line for each in found)
    assert offline.describe_compose_codebase().skipped == []
