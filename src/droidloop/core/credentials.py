"""The one redaction function. It hides values, not diagnoses: exception names, messages and flags stay."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from droidloop.core.credential_rules import PRIVATE_KEY_START, RULES, SECRET_NAME, Rule
from droidloop.core.credential_values import is_credential
from droidloop.core.result import without_surrogates
from droidloop.core.secrets import REDACTED, Secrets
from droidloop.core.textfile import read_chunks

_CONTEXT_CHARACTERS = 200
# Small enough that most chunks hold no secret name, and so skip most rules.
_FILE_CHUNK = 16 * 1024
_QUOTE = r"""\\{0,7}["']"""
# Text with none of these holds nothing that a rule could find. Searching for them is many times quicker.
_STEMS = (
    *("pass", "pwd", "secret", "token", "jwt", "cookie", "credential", "auth", "mnemonic", "key", "code", "phrase"),
    *("session", "card", "cvv", "cvc", "otp", "pin", "sid", "sig", "appid", "number", "pan", "://", "bearer"),
    *("aiza", "gocspx", "ya29", "apa91b", "k_live", "k_test", "whsec", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    *("github_pat", "glpat", "xox", "akia", "asia", "sk-", "sg.", "eyj"),
)


def redact(text: str, *known: Secrets) -> str:
    """The text without the `known` values, and without each credential that a name or a shape gives away.

    It keeps its number of lines, unless a known value spans several.
    """
    for secrets in known:
        text = secrets.hide(text)
    lowered = text.lower()
    if not any(stem in lowered for stem in _STEMS):
        return text
    has_secret_name = re.search(SECRET_NAME, lowered) is not None
    for rule in RULES:
        if rule.clue.lower() in lowered and (has_secret_name or SECRET_NAME not in rule.pattern):
            text = "".join(_apply(rule, text))
    return text


def is_secret(name: str, value: object) -> bool:
    """Whether a named value, such as a column, a preference or a local variable, must be hidden whole."""
    if value is None or isinstance(value, bool | float):
        return False
    shown = value if isinstance(value, int) else without_surrogates(str(value)[:_CONTEXT_CHARACTERS])
    field = msgspec.json.encode({without_surrogates(name): shown}).decode()
    return redact(field).endswith(f':"{REDACTED}"}}')


def redact_file(path: Path, *known: Secrets) -> None:
    """Redact a file in place, whatever its size."""
    redacted = path.with_name(f"{path.name}.redacted")
    try:
        redacted.touch(0o600)
        with redacted.open("w", encoding="utf-8") as file:
            file.writelines(redact(chunk, *known) for chunk in _with_whole_keys(read_chunks(path, _FILE_CHUNK)))
        try:
            redacted.replace(path)
        except PermissionError:
            # Windows cannot replace a file that is open, as in a daemon that the program left behind.
            import shutil

            shutil.copyfile(redacted, path)
    finally:
        redacted.unlink(missing_ok=True)


def _with_whole_keys(chunks: Iterable[str]) -> Iterator[str]:
    """A private key spans lines, so one that starts near the end of a chunk moves to the next."""
    held = ""
    for chunk in chunks:
        unfinished = re.search(rf"{PRIVATE_KEY_START}(?:(?!-----)[\s\S]){{0,10000}}+\Z", chunk)
        cut = unfinished.start() if unfinished else len(chunk)
        yield held + chunk[:cut]
        held = chunk[cut:]
    yield held


def _apply(rule: Rule, text: str) -> Iterator[str]:
    """The text in pieces, with the rule's values replaced. The search goes on inside a value that stays."""
    pattern = re.compile(rule.pattern, re.IGNORECASE | re.MULTILINE)
    copied = position = 0
    while found := pattern.search(text, position):
        start, end = found.span("value")
        before = text[max(0, start - _CONTEXT_CHARACTERS) : start]
        after = text[end : end + _CONTEXT_CHARACTERS].partition("\n")[0]
        if is_credential(rule.evidence, before.rpartition("\n")[2], found["value"], after):
            yield text[copied:start] + _replacement(before, found["value"])
            copied = position = end
        else:
            position = start if found["value"].startswith(("[", "{")) or end - start < _CONTEXT_CHARACTERS else end
    yield text[copied:]


def _replacement(before: str, value: str) -> str:
    """In JSON it is a string, so that the text stays JSON."""
    opening = re.match(_QUOTE, value) or re.search(rf"{_QUOTE}(?=\s*+:\s*+$)", before[-90:])
    quote = opening[0] if opening else ""
    return quote + REDACTED + quote + "\n" * value.count("\n")
