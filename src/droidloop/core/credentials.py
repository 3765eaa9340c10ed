"""The one redaction function: it hides credentials that a name or a shape gives away."""

from __future__ import annotations

import re
from pathlib import Path

from droidloop.core.secrets import REDACTED, Secrets

# A name is secret when it ends in one of these, in any letter case: `X-Auth-Token`, `client_secret`, `newPassword`.
_SECRET = (
    r"(?=[acejopst])(?:pass(?:word|wd|phrase|code)(?:[_-]?(?:confirm(?:ation)?|hash|\d))?|pwd|secrets?|tokens?|jwt"
    r"|(?:api|access|secret|private|client|subscription|app|auth|encryption)[_-]?key|authorization|authentication"
    r"|cookies?|credentials?|session[_-]?id|card[_-]?number|code[_-]?verifier|cvv|cvc|otp)"
)
# Everyday words, which are secret only as the whole name of a JSON field or of a query or form value.
_SECRET_ALONE = "auth|pass|pin|session|sid|sig|signature|x-amz-signature|x-goog-signature"
# The same for a query or form value, if it is too long to be a country's code or a setting's key.
_SECRET_IF_LONG = "key|code|appid"
_BARE = r"""(?:\[REDACTED\]|[^\s&"'<,;)}\]\\]|[,;)}\]\\](?![\s,;)}\]"'\\]|\Z))"""
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'


def _bracketed(depth: int) -> str:
    """A list or an object. It may be cut short, and goes on in the next line only if that is indented or ends it."""
    inner = f"|{_bracketed(depth - 1)}" if depth else r"|[\[{]"
    return rf'[\[{{](?:{_STRING}|[^\[\]{{}}"\n]|\n(?=[ \t\]}}]){inner})*+[\]}}]?'


_VALUE = (
    rf"(?P<value>{_STRING}|'(?:[^'\\\n]|\\.)*+'?"
    r'|(?P<escaped>\\{1,7}").*?(?:(?<!\\)(?P=escaped)|$)'
    rf"|{_bracketed(3)}|(?:(?:Bearer|Basic|Token) )?{_BARE}++)"
)
_QUOTE = r"""\\{0,7}["']"""
_AFTER_QUOTED_NAME = rf"{_QUOTE}\s{{0,40}}+[:=]\s{{0,40}}+"
# Each is a clue, without which the text need not be searched, and a pattern whose `value` is secret.
_RULES = (
    (": ", rf"^(?:-> |\s{{0,8}}+)[\w-]{{0,60}}?{_SECRET}: (?P<value>[^\r\n]++)"),
    ("ookie", r"cookie(?:: |=)(?P<value>[^\s=;\"']{1,200}+=[^\r\n\"']*+)"),
    ("uthorization: ", r"""authorization: (?P<value>[^\s"'][^\r\n]*+)"""),
    ("", rf"{_SECRET}(?:{_AFTER_QUOTED_NAME}| ?+(?::(?!:)|=>?+) {{0,8}}+){_VALUE}"),
    ('"', rf'"(?:{_SECRET_ALONE}){_AFTER_QUOTED_NAME}{_VALUE}'),
    ("=", rf"(?:^|[?&#])(?:(?:{_SECRET_ALONE})=|(?:{_SECRET_IF_LONG})=(?={_BARE}{{8}}))(?P<value>{_BARE}++)"),
    ("%3", rf"{_SECRET}(?:%3D|%22%3A%22)(?P<value>(?:(?!%26|%22){_BARE})++)"),
    ("</", rf"<(?:[\w:-]{{0,60}}?{_SECRET}|string name=\"[\w.-]{{0,60}}?{_SECRET}\")>(?P<value>[^<\n]++)"),
    ("form-data", rf"{_SECRET}\"\r?\n(?:Content-[^\n]*+\n|\r?\n){{0,6}}+(?P<value>[^\r\n]++)"),
    ("@", r"://[^\s/:@]{0,200}+:(?P<value>[^\s/@]{1,500}+)@"),
    ("earer ", r"\bBearer (?P<value>(?![a-z]{1,14}\b(?![.~+/=-]\w))[\w.~+/=-]{8,}+)"),
    ("eyJ", r"(?<![\w-])(?P<value>eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)*+)"),
)
# Android calls the handles of its windows and activities tokens.
_HARMLESS = (
    r"""(?:null|true|false|""|'')$|\[\]$|\[?(?:android\.|(?:\w{0,20}Token|ActivityRecord|WCT|Binder\w{0,20})[{@])"""
)


def redact(text: str, *known: Secrets) -> str:
    """The text with each credential that its name or shape gives away replaced. It keeps its number of lines."""
    for secrets in known:
        text = secrets.hide(text)
    has_secret_name = re.search(_SECRET, text, re.IGNORECASE) is not None
    for clue, pattern in _RULES:
        if (has_secret_name or _SECRET not in pattern) and (clue in text or clue.upper() in text):
            text = re.sub(pattern, _replace_value, text, flags=re.IGNORECASE | re.MULTILINE)
    return text


def _replace_value(found: re.Match[str]) -> str:
    value = found["value"]
    start, end = (position - found.start() for position in found.span("value"))
    before, after = found[0][:start], found[0][end:]
    is_count = value.isdecimal() and "tokens" in before.lower()
    if is_count or re.match(_HARMLESS, value):
        return found[0]
    opening = re.match(_QUOTE, value) or re.search(rf"{_QUOTE}(?=\s*:\s*$)", before)
    quote = opening[0] if opening else ""
    return before + quote + REDACTED + quote + "\n" * value.count("\n") + after


def is_secret(name: str, value: object) -> bool:
    """Whether a named value, such as a column, a preference or a local variable, must be hidden whole."""
    return value not in (None, "") and redact(f'"{name}":"x"').endswith(f'{REDACTED}"')


def redact_file(path: Path, *known: Secrets) -> None:
    """Redact a program's output where it lies, whatever its size."""
    from droidloop.core.textfile import read_chunks

    redacted = path.with_name(f"{path.name}.redacted")
    try:
        with redacted.open("w", encoding="utf-8") as file:
            file.writelines(redact(chunk, *known) for chunk in read_chunks(path))
        redacted.replace(path)
    finally:
        redacted.unlink(missing_ok=True)
