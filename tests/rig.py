"""How tests call the product."""

import shutil
import subprocess
import sysconfig
from functools import partial
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest

from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.dispatch.render import render
from droidloop.operations.app.launch import LaunchApp
from droidloop.operations.flow.resume.route import plan_resume, replay
from droidloop.runtime.operation import Context

REPOSITORY = Path(__file__).parent.parent
CORPUS = REPOSITORY.parent / "shared" / "corpus"
NOTES = "com.example.notes"


class Client:
    """`droid.tap(x=1, y=2)` is the typed result, `droid.text("tap", …)` what an agent reads."""

    def __init__(self, dispatcher):
        self.dispatcher = dispatcher

    def __getattr__(self, operation):
        return partial(self.call, operation)

    def call(self, operation, /, **arguments):
        try:
            return self.dispatcher.call(operation, arguments)
        except AndroidError as error:
            if error.code is Code.INTERNAL_ERROR:
                log = self.dispatcher.settings.state_root() / "errors.log"
                pytest.fail(log.read_text(encoding="utf-8"), pytrace=False)
            error.add_note(render(error).text)
            raise

    def text(self, operation, /, **arguments):
        """The reply's text, for a result and an error alike."""
        try:
            return render(self.call(operation, **arguments)).text
        except AndroidError as error:
            return render(error).text

    def fails(self, code, operation, /, **arguments):
        """The error of a call that must fail with `code`."""
        with pytest.raises(AndroidError) as caught:
            self.call(operation, **arguments)
        assert caught.value.code == code, render(caught.value).text
        return caught.value


def node(*children, bounds="[0,0][1080,2400]", **attributes):
    """One node of a dump. `desc`, `id` and `kind` are short for content-desc, resource-id and class."""
    names = {"desc": "content-desc", "id": "resource-id", "kind": "class"}
    attributes = {"package": "com.example.app", "kind": "android.view.View", "bounds": bounds, **attributes}
    written = (
        f"{names.get(name, name.replace('_', '-'))}={quoteattr('true' if value is True else str(value))}"
        for name, value in attributes.items()
    )
    return f"<node {' '.join(written)}>{''.join(children)}</node>"


def dump(*windows):
    return f'<?xml version="1.0" encoding="UTF-8"?><hierarchy rotation="0">{"".join(windows)}</hierarchy>'


def row(index, left=0, right=1080):
    """The bounds of the `index`th line of a screen."""
    return f"[{left},{100 + index * 100}][{right},{200 + index * 100}]"


def sign_in(droid):
    """Launch the notes app and get to its list."""
    droid.launch_app(package=NOTES, observe=False)
    droid.input_text(target="Password", text="correct horse", observe=False)
    return droid.press_key(key="enter")


def resume_app(droid, package, stop_before=None, params=None, meanwhile=lambda: None, clean=False):
    """What run_app does around its build, with `meanwhile` in the build's place."""
    launch = LaunchApp(package=package, stop_before_start=True, clean=clean)
    ctx = Context(droid.dispatcher, launch, Deadline(600), lambda message: None)
    plan = plan_resume(ctx, package, stop_before, params or {})
    meanwhile()
    ctx.call(launch)
    return replay(ctx, plan)


def run_cli(environ, *argv, cwd=None, stdin=b""):
    """android-cli as a process of its own."""
    return subprocess.run([script("android-cli"), *argv], env=environ, cwd=cwd, input=stdin, capture_output=True)


def script(name):
    return shutil.which(name, path=sysconfig.get_path("scripts"))
