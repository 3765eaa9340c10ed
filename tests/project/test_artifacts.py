import os

import pytest

from droidloop.core.settings import Settings
from droidloop.project import artifacts
from droidloop.project.workspace import Workspace


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 3), ("MAX_BYTES", 25)])
def test_only_the_oldest_of_our_own_files_are_deleted(environ, workdir, monkeypatch, limit, value):
    workspace = Workspace(Settings.from_env(environ, workdir))
    ours = [workspace.save_artifact("phone", "screen.png", b"0123456789") for _ in range(5)]
    named = workspace.new_artifact("flows", "checkout.png", keep=True)
    renamed = ours.pop().rename(ours[0].with_name("20200101-000000-the bug.png"))
    for age, path in enumerate([named, renamed, *ours]):
        os.utime(path, (age, age))
    monkeypatch.setattr(artifacts, limit, value)
    newest = workspace.new_artifact("phone", "other.png")
    assert set(workspace.artifacts_dir.glob("*/*")) == {named, renamed, *ours[2:], newest}
