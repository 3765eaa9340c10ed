"""Telling a credential from what else follows a name such as `token`: a message, a flag, a count or source code."""

from __future__ import annotations

import re

from droidloop.core.credential_rules import SECRET_NAME, Evidence

_FLAG = r"""(?:null|nil|none|undefined|true|false|'null'|""|''|\[\]|\{\}|\W)[,;]?"""
# Android calls the handles of its windows and activities tokens.
_HANDLE = r"[\[{]?(?:android\.|(?:\w{0,20}Token|ActivityRecord|WCT|Binder\w{0,20})[{@])"
_EXCEPTION = r"(?:[\w$]++\.)*+[\w$]{0,200}?(?:Exception|Error)\b|(?:[a-z_][a-z0-9_]*+\.){2,}+[A-Z][\w$]*+:"
# A class or a permission, as in `com.auth0.InvalidToken: …`.
_QUALIFIED_NAME = r"[a-z]\.[a-z0-9_]++\.[A-Z][\w$]*+: $"
_ERROR_CODE = r"[A-Z]{2,20}+(?:_[A-Z]{2,20}+)++\b"
_STATUS_WORDS = (
    "absent|cancell?ed|denied|empty|error|expired|failed|failure|incorrect|invalid|mismatch|missing|ok|present"
    "|rejected|required|revoked|success|timeout|unauthorized|unavailable|unknown|valid"
)
_MESSAGE_WORDS = f"{_STATUS_WORDS}|cannot|could|does|has|is|must|no|not|should|the|this|too|unable|was|wrong"
_COMPLAINT = r"error|fail|invalid|unable|cannot|could not|unexpected|exception"
_TYPE = r"(?:String|Int|Long|Boolean|Any|Char(?:Array|Sequence)|ByteArray|string|number)\b|[A-Z][\w.]*+(?:<|\?|[ ]=[ ])"
_LONGEST_KEPT_OBJECT = 8000


def is_credential(evidence: Evidence, before: str, value: str, after: str) -> bool:
    """`before` is the line up to the value, and so ends with the name. `after` is the line from the value's end."""
    text = value.strip("\\\"'")
    match evidence:
        case "shape":
            return True
        case "card number":
            return _passes_luhn([int(digit) for digit in re.findall(r"\d", value)])
        case "long code":
            return _looks_random(text) or "authorization_code" in before + after
        case "weak name" if re.search(r"pin\W*+$", before, re.IGNORECASE):
            return text.isdecimal() and len(text) >= 4
        case "weak name":
            return re.fullmatch(r"[\w+/=.%-]++", text) is not None and _looks_random(text)
    if re.fullmatch(_FLAG, value.strip(), re.IGNORECASE) or re.match(_HANDLE, value):
        return False
    if value.rstrip(",").isdecimal():
        # Not a count such as `total_tokens`, a row's id, or a flag as SQLite stores it.
        is_count_or_id = re.search(r"(?:tokens|session|session_?id|sid)\W*+$", before, re.IGNORECASE)
        return len(value) > (12 if is_count_or_id else 2)
    if value.startswith(("[", "{")):
        return _holds_credential(before, value)
    if value.startswith(('"', "'", "\\")):
        is_template = re.fullmatch(r"(?:Bearer )?\$(?:\{[^{}]++\}|[a-z][A-Za-z]*+)", text) and " " in before[-2:]
        return not (is_template or (_is_message(text) and re.search("error", before, re.IGNORECASE)))
    return not (_is_diagnosis(before, value + after) or _is_code(before, value + after))


def _looks_random(text: str) -> bool:
    """Ten or more letters and digits in a row, with some of each, or a UUID."""
    runs = re.findall(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[A-Za-z0-9]{10,}+", text)
    return any(not run.isalpha() and not run.isdecimal() for run in runs)


def _is_message(text: str) -> bool:
    return " " in text and re.search(rf"\b(?:{_MESSAGE_WORDS})\b", text, re.IGNORECASE) is not None


def _holds_credential(before: str, value: str) -> bool:
    """For a list or an object. The fields of one that stays are then judged by their own names."""
    strings = [text for text, colon in re.findall(r'"((?:[^"\\]|\\.)*+)"(\s*+:)?', value) if not colon]
    if not strings or len(value) > _LONGEST_KEPT_OBJECT or any(map(_looks_random, strings)):
        return True
    is_list_of_things = re.match(r"\[\s*+\{", value) and re.search(r"tokens\W*+$", before, re.IGNORECASE)
    return not (is_list_of_things or all(map(_is_message, strings)))


def _is_diagnosis(before: str, rest: str) -> bool:
    """As in `Failed to refresh token: java.net.UnknownHostException`."""
    if not before.endswith(": "):
        return False
    if re.match(rf"{_EXCEPTION}|{_ERROR_CODE}", rest) or re.search(_QUALIFIED_NAME, before):
        return True
    if re.match(rf"(?:{_STATUS_WORDS})(?:[.,:]? |\.?$)|(?:{_MESSAGE_WORDS}) [a-z]", rest, re.IGNORECASE):
        return True
    starts_with_words = re.match(r"[A-Za-z][a-z]{1,11}+ [A-Za-z]++\b", rest)
    return bool(starts_with_words and _is_message(rest) and re.search(_COMPLAINT, before, re.IGNORECASE))


def _is_code(before: str, rest: str) -> bool:
    """A type or an expression, where only a literal could be secret."""
    if re.search(r"\b(?:val|var|let|const|final|String) \w++(?:: | = )$", before):
        return not rest[:1].isdecimal()
    if before.endswith(": ") and (re.match(_TYPE, rest) or re.search(r"\bfun [^()]{1,100}+\(", before)):
        return True
    expression = rf"[A-Za-z_]++(?:\(|[?!]*+\.[A-Za-z_]++\b)|[A-Za-z_]{{0,40}}?(?i:{SECRET_NAME})\b"
    argument = r"[A-Za-z_]++(?:[,;)]| [{}?])"
    return before.endswith(" = ") and re.match(f"{expression}|{argument}", rest) is not None


def _passes_luhn(digits: list[int]) -> bool:
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return 13 <= len(digits) <= 19 and (sum(digits[::-2]) + sum(doubled)) % 10 == 0
