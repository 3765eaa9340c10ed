from textwrap import dedent

import pytest


@pytest.fixture
def project(workdir):
    """`project({"app/build.gradle": "…"})` writes files into a Gradle project in the working directory."""

    def write(files):
        for name, content in files.items():
            path = workdir / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        if not any(workdir.glob("settings.gradle*")):
            (workdir / "settings.gradle").write_text("include ':app'\n", encoding="utf-8")
        return workdir

    return write


@pytest.fixture
def link():
    def make(path, target):
        try:
            path.symlink_to(target, target_is_directory=target.is_dir())
        except OSError:
            pytest.skip("this account may not create symbolic links")

    return make
