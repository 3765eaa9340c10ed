"""What an edit to compiled classes means for a swap."""

import subprocess

import pytest

from droidloop.formats.bytecode.changes import compare_classes

SOURCE = """
class Screen { void onCreate() { new Runnable() { public void run() { Prices.label(); } }.run(); } }
class Prices {
    static int first = 1;
    static final int CONSTANT = 2;
    int property = 3;
    static String label() { return "old"; }
    int unused() { return 4; }
}
"""
OBSTACLES = {
    ("first = 1", "first = 9"): "a static initialiser changed in Prices",
    ("CONSTANT = 2", "CONSTANT = 9"): "the field CONSTANT changed in Prices",
    ("property = 3", "property = 9"): "a constructor or a property's first value changed in Prices",
    ("int unused", "int other"): "the method other is new or has other types in Prices",
    ("return 4", "Runnable it = () -> {}; return 4"): "a lambda was added, removed or given other captures in Prices",
    ("class Prices", "class Extra {} class Prices"): "the class Extra is new",
}
LABEL, UNUSED = ('"old"', '"new"'), ("return 4", "return 9")


@pytest.fixture(scope="module")
def compare(tool, tmp_path_factory):
    """One compiler run makes every edit, each in a package of its own, which then all get the same name."""
    folder, edits = tmp_path_factory.mktemp("edits"), [None, *OBSTACLES, LABEL, UNUSED]
    for number, edit in enumerate(edits):
        source = SOURCE.replace(*edit) if edit else SOURCE
        (folder / f"edit{number}.java").write_text(f"package pack{number};{source}")
    subprocess.run([tool("javac"), "-g:none", "-d", folder, *folder.glob("*.java")], check=True)

    def classes(edit):
        package = f"pack{edits.index(edit)}"
        files = (folder / package).iterdir()
        return {f"packs.{file.stem}": file.read_bytes().replace(package.encode(), b"packs") for file in files}

    return lambda edit: compare_classes(classes(None), classes(edit))


@pytest.mark.parametrize(("edit", "obstacle"), OBSTACLES.items())
def test_an_edit_that_a_running_process_would_not_show_is_named(compare, edit, obstacle):
    assert compare(edit).obstacle == obstacle


def test_an_edit_reaches_the_screens_that_use_it(compare):
    used, unused = compare(LABEL), compare(UNUSED)
    assert (list(used.classes), used.view_classes) == (["packs.Prices"], {"packs.Screen"})
    assert (list(unused.classes), unused.view_classes) == (["packs.Prices"], set())
