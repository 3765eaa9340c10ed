"""Whatever the device sends gives a value or a coded error."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from droidloop.core.errors import AndroidError
from droidloop.device.ui.backend import Dump
from droidloop.device.ui.helper.protocol import Field, decode_answer, parse_address

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.dictionaries(st.sampled_from(["error", "type", "message", "xml", "found", "text"]), inner),
)


@given(st.binary() | values.map(lambda value: json.dumps(value).encode()), st.sampled_from([Dump, Field]))
def test_any_answer(line, kind):
    with suppress(AndroidError):
        assert isinstance(decode_answer(line, kind), kind)


@given(st.lists(st.text() | st.integers().map(str), min_size=3, max_size=5).map(" ".join))
def test_any_address(line):
    address = parse_address(line)
    assert address is None or address.pid > 1


@pytest.mark.parametrize("pid", ["0", "1", "-1", "12;reboot", "١٢"])
def test_an_address_names_one_ordinary_process(pid):
    assert parse_address(f"name {pid} version token") is None


@given(st.text(), st.integers(-1, 50), st.integers(-1, 50))
def test_a_selection_lies_within_the_text(text, start, end):
    selection = Field(True, text, selection_start=start, selection_end=end).focused().selection
    assert selection is None or 0 <= selection[0] <= selection[1] <= len(text)
