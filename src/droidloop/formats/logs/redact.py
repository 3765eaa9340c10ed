"""Takes credentials out of what apps log: headers, query values, body fields and known secrets."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec import structs

from droidloop.core.secrets import REDACTED, Secrets
from droidloop.formats.logs.entry import Entry, Writer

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
# Flutter wraps a line at 800 characters, the others later.
_SHORTEST_SPLIT_LINE = 800


def redact(text: str) -> str:
    """The text with each credential that its name or shape gives away replaced. It keeps its number of lines."""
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


class Redactor:
    """Also hides values that are known to be secret, whatever surrounds them."""

    def __init__(self, *known: Secrets) -> None:
        self._known = known

    def text(self, text: str) -> str:
        for secrets in self._known:
            text = secrets.hide(text)
        return redact(text)

    def entries(self, entries: Sequence[Entry]) -> list[Entry]:
        """Each thread's lines are read as one text, since a name and its value can be lines apart."""
        positions: defaultdict[Writer, list[int]] = defaultdict(list)
        for position, entry in enumerate(entries):
            positions[entry.writer].append(position)
        redacted = list(entries)
        for run in positions.values():
            lines = self.text("\n".join(self._across_splits([entries[at].message for at in run]))).split("\n")
            # A known secret may have held line breaks.
            lines += [""] * (len(run) - len(lines))
            for at, line in zip(run, lines, strict=True):
                if line != entries[at].message:
                    redacted[at] = structs.replace(entries[at], message=line)
        return redacted

    def groups(self, groups: Collection[list[Entry]]) -> list[list[Entry]]:
        lines = iter(self.entries([entry for group in groups for entry in group]))
        return [[next(lines) for _ in group] for group in groups]

    def _across_splits(self, lines: list[str]) -> Iterator[str]:
        """Loggers cut a long line anywhere, also in the middle of a secret or of its name."""
        pieces: list[str] = []
        for number, line in enumerate(lines, 1):
            pieces.append(line)
            if len(line) >= _SHORTEST_SPLIT_LINE and number < len(lines):
                continue
            if len(pieces) > 1:
                whole, pieces = self.text("".join(pieces)), list(map(self.text, pieces))
                if whole != "".join(pieces):
                    pieces = list(_cut_like(whole, pieces))
            yield from pieces
            pieces = []


def _cut_like(whole: str, pieces: list[str]) -> Iterator[str]:
    """`whole` in as many pieces, of about the same lengths, with no marker cut in two."""
    start = 0
    for piece in pieces[:-1]:
        end = start + len(piece)
        marker = whole.find(REDACTED, max(start, end - len(REDACTED)), end + len(REDACTED))
        end = end if marker < 0 else marker + len(REDACTED) + whole.startswith('"', marker + len(REDACTED))
        yield whole[start:end]
        start = end
    yield whole[start:]
