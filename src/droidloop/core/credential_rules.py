"""Where credentials occur in text: the names that announce one, and the shapes that give one away."""

from __future__ import annotations

from typing import Literal, NamedTuple

# A name is secret when it ends in one of these, in any letter case: `X-Auth-Token`, `client_secret`, `newPassword`.
SECRET_NAME = (
    r"(?=[acejlmoprstuvx])(?:"
    r"(?:pass(?:word|wd|phrase|code)|pwd|secrets?|tokens?|jwt|cookies?|credentials?|authorization|mnemonic"
    r"|(?:api|access|secret|private|client|subscription|app|auth|encryption|master|signing|license)[_ -]?key"
    r"|(?:pin|otp|oob|auth|authorization|verification|security|recovery)[_-]?code|(?:seed|recovery)[_-]?phrase"
    r"|session[_-]?id|card[_-]?number|code[_-]?verifier|user[_-]?pass|cvv|cvc|otp|(?<![a-z])mpin"
    r"|(?<![\w-])x-[\w-]{0,40}?(?:auth|session|signature|key)"
    r")(?:[_-]?(?:confirm(?:ation)?|hash|value|string|old|new|again|repeat|\d))?)"
)
# Everyday words. Whether the value is secret depends on where it stands and how it looks.
_EVERYDAY_NAME = r"(?:auth|authentication|pass|pin|session|sid|sig|signature)"
# Forms write a nested field as `user[password]`.
_NAME_END = r"(?:\]|%5D)?+"

_BARE = r"""(?:\[REDACTED\]|[^\s&"'<,;)}\]\\]|&(?![\w.%\[\];-]{1,80}+=)(?=\S)|[,;)}\]\\](?![\s,;)}\]"'\\]|\Z))"""
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_QUOTE = r"""\\{0,7}["']"""
_QUOTED = rf"""{_STRING}|'(?:[^'\\\n]|\\.)*+'?|(?P<escaped>\\{{1,7}}").*?(?:(?<!\\)(?P=escaped)|$)"""


def _bracketed(depth: int) -> str:
    """A list or an object. It may be cut short, and goes on in the next line only if that is indented or ends it."""
    inner = f"|{_bracketed(depth - 1)}" if depth else r"|[\[{]"
    return rf'[\[{{](?:{_STRING}|[^\[\]{{}}"\n]|\n(?=[ \t\]}}]){inner})*+[\]}}]?'


_VALUE = rf"(?P<value>{_QUOTED}|{_bracketed(3)}|(?:(?:Bearer|Basic|Token) )?{_BARE}++)"
_AFTER_QUOTED_NAME = rf"{_NAME_END}{_QUOTE}\s{{0,40}}+[:=]\s{{0,40}}+"
_AFTER_BARE_NAME = rf"{_NAME_END} ?+(?::(?!:)|=(?!= )>?+) {{0,8}}+"
_ASSIGNED = rf"(?:{_AFTER_QUOTED_NAME}|{_AFTER_BARE_NAME})"
# In `Login(user=a, password=b c)` a value may hold spaces. It runs to the next field or the closing bracket.
_PRINTED_FIELD = r"""(?P<value>(?![\s"'\\\[{])[^\r\n=]{1,200}?)(?=, [\w$]{1,60}+=|[)}\]]++(?:[,\s"']|$))"""

# The prefixes with which services mark their keys.
_KEY_SHAPES = (
    r"AIza[\w-]{35}|GOCSPX-[\w-]{20,}+|ya29\.[\w.-]{20,}+"  # Google
    r"|[\w-]{8,40}+:APA91b[\w-]{50,}+"  # Firebase Cloud Messaging
    r"|[sr]k_(?:live|test)_\w{16,}+|whsec_\w{24,}+"  # Stripe
    r"|gh[pousr]_\w{36,}+|github_pat_\w{40,}+|glpat-[\w-]{20,}+"  # GitHub, GitLab
    r"|xox[abeprs]-\d[\w-]{10,}+"  # Slack
    r"|A[KS]IA[A-Z0-9]{16}\b"  # AWS
    r"|sk-(?=[\w-]{0,40}?[A-Z0-9])[\w-]{32,}+"  # OpenAI, Anthropic
    r"|SG\.[\w-]{22}\.[\w-]{43}|sb_secret_[\w-]{20,}+"  # SendGrid, Supabase
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)*+"  # Any JSON web token
)
PRIVATE_KEY_START = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"

Evidence = Literal["shape", "name", "weak name", "long code", "card number"]


class Rule(NamedTuple):
    clue: str
    """Text without this need not be searched."""
    evidence: Evidence
    """What says that the value is secret. All but a shape need a look at the value itself."""
    pattern: str
    """Its group `value` is what to hide."""


RULES = (
    Rule(
        "PRIVATE KEY",
        "shape",
        rf"{PRIVATE_KEY_START}(?P<value>(?:(?!-----)[\s\S])++(?=-----END)|(?:[\s\\]*+[a-z0-9+/=]{{16,}}+)++)",
    ),
    # Flutter's pretty_dio_logger wraps a long value over the lines of a box.
    Rule("╟ ", "shape", rf"╟ [\w-]{{0,60}}?{SECRET_NAME}: ?(?P<value>(?:\n║ [^\n]*+)++)"),
    Rule("║", "shape", rf'{SECRET_NAME}": (?P<value>"[^"\n]*+(?:\n║[^"\n]*+)++")'),
    # Headers, whose value is the rest of the line.
    Rule(": ", "name", rf"^(?:-> |[ \t]{{0,8}}+)[\w-]{{0,60}}?{SECRET_NAME}: (?P<value>[^\r\n]++)"),
    Rule("ookie", "shape", r"cookie(?:: |=)(?P<value>[^\s=;\"']{1,200}+=[^\r\n\"']*+)"),
    Rule("uthorization: ", "name", r"""authorization: (?P<value>[^\s"'][^\r\n]*+)"""),
    # Source code: a declaration with a type, Groovy's `storePassword "x"`, a setter, and `header("Token", "x")`.
    Rule(" = ", "name", rf"{SECRET_NAME}: [\w.<>?]{{1,60}}+ = (?P<value>{_QUOTED})"),
    Rule("", "name", rf"^[ \t|]{{0,40}}+\w{{1,40}}?{SECRET_NAME} (?P<value>{_QUOTED})"),
    Rule("(", "name", rf"{SECRET_NAME}\((?P<value>{_STRING})\)"),
    Rule('", ', "long code", rf'{SECRET_NAME}"(?:, | to )(?P<value>{_STRING})'),
    # Fields of printed objects, JSON, forms and queries.
    Rule("=", "name", rf"(?:[({{\[]|, )[\w$]{{0,60}}?{SECRET_NAME}={_PRINTED_FIELD}"),
    Rule("", "name", rf"{SECRET_NAME}{_ASSIGNED}{_VALUE}"),
    Rule('"', "name", rf'"{_EVERYDAY_NAME}{_AFTER_QUOTED_NAME}(?![\[{{]){_VALUE}'),
    Rule("=", "name", rf"(?:^|[?&#\[]|%5B){_EVERYDAY_NAME}{_NAME_END}=(?P<value>{_BARE}++)"),
    Rule("", "weak name", rf"(?<![\w.-])(?=[aps]){_EVERYDAY_NAME}{_ASSIGNED}(?![\[{{]){_VALUE}"),
    # Too long for a country's code or a setting's key.
    Rule("=", "shape", rf"(?:^|[?&#])(?:key|code|appid)=(?P<value>{_BARE}{{8,}}+)"),
    Rule('"code', "long code", rf'"code{_AFTER_QUOTED_NAME}(?P<value>{_QUOTED})'),
    Rule("", "card number", rf"(?:number|card|pan){_ASSIGNED}(?:{_QUOTE})?(?P<value>[2-6][\d +-]{{11,21}}\d)\b"),
    Rule("%3", "name", rf"{SECRET_NAME}(?:%3D|%22%3A%22)(?P<value>(?:(?!%26|%22){_BARE})++)"),
    # XML, multipart forms and command lines.
    Rule("</", "name", rf"<[\w:-]{{0,60}}?{SECRET_NAME}>(?P<value>[^<\n]++)"),
    Rule("</", "name", rf'<string name="[\w.-]{{0,60}}?{SECRET_NAME}"[^<>\n]{{0,80}}+>(?P<value>[^<\n]++)'),
    Rule("form-data", "name", rf'{SECRET_NAME}\]?"\r?\n(?:Content-[^\n]*+\n|\r?\n){{0,6}}+(?P<value>[^\r\n]++)'),
    Rule(" --", "name", rf" --(?:es? )?[\w.-]{{0,60}}?{SECRET_NAME} (?!-)(?P<value>{_QUOTED}|\S++)"),
    # Shapes.
    Rule("@", "shape", r"://[^\s/:@]{0,200}+:(?P<value>[^\s/@]{1,500}+)@"),
    Rule("earer ", "shape", r'\bBearer (?P<value>(?![a-z]{1,14}\b(?![.~+/=-]\w)|\w{1,40}+=\\?")[\w.~+/=-]{8,}+)'),
    Rule("", "shape", rf"(?:(?<![\w-])|(?<=%3D))(?P<value>(?-i:{_KEY_SHAPES}))"),
)
