"""A user's tests, which the soak copies into the example. Each would fail if another worker used its device."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("number", range(20))
def test_only_this_tests_item_is_added(android, number):
    serial = android.launch_app(package="com.example.groceries", clean=True).serial
    Path(f"{serial}.serial").touch()
    android.input_text(target="Email", text=f"user{number}@example.com")
    android.input_text(target="Password", text="correct horse")
    android.click_element(target="Sign in")
    android.click_element(target="Add item")
    android.input_text(target="Name", text=f"Item {number}")
    android.click_element(target="Add")
    android.wait_for_element(target="0 of 21 bought")
    android.scroll(direction="up", until=f"Item {number}")
