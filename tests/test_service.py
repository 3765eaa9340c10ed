"""The Python interface."""

import inspect

import pytest
from rig import dump, node

from droidloop import AndroidError, AndroidService, Code, OperationDispatcher, Selector, Settings
from droidloop.dispatch.catalog import MODULES
from droidloop.operations.device.info import ListDevices


def test_every_operation_is_a_documented_method_with_its_parameters():
    assert all(getattr(AndroidService, name).__doc__ for name in MODULES)
    assert inspect.signature(AndroidService.scroll).parameters["amount"].default == 0.7


def test_methods_validate_and_take_paths(environ, workdir):
    (workdir / "dump.xml").write_text(dump(node(text="Hello")), encoding="utf-8")
    settings = Settings.from_env(environ, workdir)
    assert AndroidService(settings).inspect_screen(file=workdir / "dump.xml").nodes[0].text == "Hello"
    assert OperationDispatcher(settings).invoke("inspect_screen", {"file": "dump.xml"})["node_count"] == 1
    with pytest.raises(AndroidError, match=r"INVALID_INPUT: selector\.instance"):
        AndroidService(settings).click_element(selector=Selector(instance=-1))


def test_an_unforeseen_error_is_opaque_and_logged(environ, workdir, monkeypatch, tmp_path):
    monkeypatch.setattr(ListDevices, "run", lambda self, ctx: {}["private detail"])
    with pytest.raises(AndroidError) as caught:
        AndroidService(Settings.from_env(environ, workdir)).list_devices()
    assert caught.value.code is Code.INTERNAL_ERROR and "private detail" not in str(caught.value)
    assert "KeyError: 'private detail'" in (tmp_path / "state" / "errors.log").read_text(encoding="utf-8")


def test_the_home_directory_is_not_an_allowed_root(client, environ, workdir):
    (workdir / "dump.xml").write_text(dump(node(text="Hello")), encoding="utf-8")
    client(environ | {"HOME": str(workdir)}).fails(Code.PERMISSION_DENIED, "inspect_screen", file="dump.xml")


def test_settings_do_not_print_their_secrets(environ):
    settings = Settings.from_env(environ | {"ANDROID_MCP_SECRET_PIN": "90210"})
    assert settings.secrets == {"PIN": "90210"} and "90210" not in repr(settings)


def test_a_tilde_before_an_unknown_user_is_an_ordinary_name(offline):
    offline.fails("INVALID_INPUT", "inspect_screen", file="~nobody-at-all/a")
    offline.fails("PROJECT_NOT_FOUND", "get_project_structure", project="~nobody-at-all/a")


def test_a_log_line_cannot_turn_the_reply_around(offline, workdir):
    (workdir / "log.txt").write_text("I/Tag( 1): a\u202eb\n", encoding="utf-8")
    assert offline.text("get_logcat", file="log.txt").endswith("Tag: a b")
