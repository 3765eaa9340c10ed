"""Getting Gradle for a project that has no wrapper jar."""

import os
import sys
from hashlib import sha256
from zipfile import ZipFile

import pytest
from example import EXAMPLE

from droidloop.core.settings import Settings
from droidloop.project.gradle.distribution import gradle_bin
from droidloop.virtual.jvm import jars


@pytest.fixture
def pinned(project, tmp_path, monkeypatch):
    """The archive that the project pins."""
    monkeypatch.setattr(jars, "default_cache", lambda: tmp_path / "cache/jars")
    archive = tmp_path / "gradle-9.3.1-bin.zip"
    with ZipFile(archive, "w") as files:
        files.writestr("gradle-9.3.1/bin/gradle", "the pinned one")
    project.write(
        "gradle/wrapper/gradle-wrapper.properties",
        f"distributionUrl={archive.as_uri()}\ndistributionSha256Sum={sha256(archive.read_bytes()).hexdigest()}\n",
    )
    return archive


def test_gradle_on_path_is_taken(tool):
    installed = tool("gradle")
    assert gradle_bin(Settings(environ=dict(os.environ)), EXAMPLE) == installed.parent


@pytest.mark.skipif(sys.platform == "win32", reason="the old Gradle is a shell script")
def test_the_pinned_gradle_is_downloaded_once_in_place_of_an_old_one(project, pinned):
    old = project.write("bin/gradle", "#!/bin/sh\necho Gradle 4.4.1\n")
    old.chmod(0o755)
    settings = Settings(environ={"PATH": str(old.parent)})
    script = gradle_bin(settings, project.root) / "gradle"
    assert script.read_text() == "the pinned one" and os.access(script, os.X_OK)
    pinned.unlink()
    assert gradle_bin(settings, project.root) == script.parent


def test_another_archive_than_the_pinned_one_is_not_kept(project, pinned, tmp_path):
    pinned.write_bytes(b"something else")
    with pytest.raises(jars.WrongHashError):
        gradle_bin(Settings(environ={}), project.root)
    assert list((tmp_path / "cache/gradle").iterdir()) == []
