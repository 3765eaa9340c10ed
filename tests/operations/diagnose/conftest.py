import shutil

import pytest


@pytest.fixture
def saved(corpus, workdir):
    """`saved("anr/x.txt")` puts a capture where the product may read it."""
    return lambda name: str(shutil.copy(corpus / name, workdir))


@pytest.fixture
def write(workdir):
    def write(name, text):
        path = workdir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    return write


@pytest.fixture
def project(write):
    write("settings.gradle.kts", 'include(":app")\n')
    write("app/build.gradle.kts", 'plugins { id("com.android.application") }\n')


@pytest.fixture
def kotlin_file(project, write):
    """`kotlin_file("NoteStore", {58: "…"})` is a class of the notes app with those lines."""

    def create(name, lines):
        text = {1: "package com.example.notes", 2: f"class {name} {{", **lines, max(lines) + 1: "}"}
        path = f"app/src/main/java/com/example/notes/{name}.kt"
        write(path, "".join(f"{text.get(number, '')}\n" for number in range(1, max(text) + 1)))
        return path

    return create
