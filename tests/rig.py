"""How tests call the product."""

from functools import partial
from pathlib import Path

import pytest

from droidloop.errors import AndroidError, Code
from droidloop.render import render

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
