from itertools import count

import pytest


@pytest.fixture
def saved(workdir):
    """`saved(text)` writes a log under the allowed root and returns its name."""
    numbers = count()

    def save(text, encoding="utf-8"):
        name = f"saved {next(numbers)}.log"
        (workdir / name).write_bytes(text.encode(encoding))
        return name

    return save


@pytest.fixture
def log_of(saved):
    """`log_of(("10 10 E Tag", "one\\ntwo"), …)` saves entries as `adb logcat` prints them, a second apart."""

    def save(*entries):
        return saved(
            "".join(
                f"03-14 09:{number // 60 % 60:02}:{number % 60:02}.000 {head}: {line}\n"
                for number, (head, message) in enumerate(entries)
                for line in message.split("\n")
            )
        )

    return save
