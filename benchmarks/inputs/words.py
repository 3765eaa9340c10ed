"""Names and prose for generated files."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

WORDS = (
    *("account", "album", "basket", "badge", "cache", "card", "channel", "chart", "comment", "contact", "detail"),
    *("draft", "event", "feed", "filter", "folder", "gallery", "header", "history", "invoice", "label", "library"),
    *("media", "message", "note", "order", "payment", "photo", "player", "profile", "query", "receipt", "route"),
    *("search", "session", "setting", "status", "story", "stream", "ticket", "topic", "track", "upload", "wallet"),
)


def type_name(random: Random) -> str:
    return "".join(word.title() for word in random.sample(WORDS, 2))


def member_name(random: Random) -> str:
    return random.choice(("get", "load", "on", "set", "to", "update")) + type_name(random)


def sentence(random: Random, most: int = 10) -> str:
    words = random.choices(WORDS, k=random.randint(1, most))
    return " ".join([*words, *random.choices(("", "für", "→", "東京"), (40, 1, 1, 1))]).strip().capitalize()


def write_up_to(path: Path, size: int, pieces: Iterator[str], ending: Callable[[], str] = str) -> Path:
    """Write whole pieces until the file has `size` bytes, then the ending."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        while size > 0:
            size -= file.write(next(pieces).encode())
        file.write(ending().encode())
    return path
