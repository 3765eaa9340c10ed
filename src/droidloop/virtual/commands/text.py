"""Programs that print and filter text."""

import re

from droidloop.virtual.shell.call import Call, Failure, command, decode, encode
from droidloop.virtual.system.files import FileError

ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\"}


@command("echo")
def echo(call: Call) -> None:
    words, ending = (call.argv[2:], "") if call.argv[1:2] == ["-n"] else (call.arguments, "\n")
    if words and re.fullmatch("-[neE]+", words[0]):
        raise call.unsupported()
    # mksh's echo reads backslash escapes without being asked to.
    call.streams.stdout(encode(_unescape(call, " ".join(words)) + ending))


@command("printf")
def printf(call: Call) -> None:
    if not call.arguments or re.search("%[^sd]|%$", call.argv[1]):
        raise call.unsupported()
    first, *pieces = re.split("%[sd]", _unescape(call, call.argv[1]))
    values = call.argv[2:]
    for start in range(0, max(len(values), 1), len(pieces)) if pieces else [0]:
        filled = zip(values[start : start + len(pieces)] + [""] * len(pieces), pieces, strict=False)
        call.streams.stdout(encode(first + "".join(value + piece for value, piece in filled)))


@command("grep")
async def grep(call: Call) -> int:
    options, operands = call.options("EFacioqsvA:e:m:")
    if call.argv.count("-e") > 1:
        patterns = [call.argv[index + 1] for index, word in enumerate(call.argv) if word == "-e"]
    elif "-e" in options or operands:
        patterns = [options["-e"] if "-e" in options else operands.pop(0)]
    else:
        raise Failure("grep: no REGEX", 2)
    sources = (re.escape(text) if "-F" in options else _regex(text, "-E" in options) for text in patterns)
    pattern = re.compile("|".join(sources), re.IGNORECASE if "-i" in options else 0)
    lines = [decode(line) for line in (await _input(call, operands, status=2)).splitlines()]
    hits = [index for index, line in enumerate(lines) if bool(pattern.search(line)) != ("-v" in options)]
    hits = hits[: int(options.get("-m", len(hits)))]
    if "-c" in options:
        call.print(str(len(hits)))
    elif "-o" in options:
        call.print(*(match[0] for index in hits for match in pattern.finditer(lines[index])))
    elif "-q" not in options:
        shown = {index + after for index in hits for after in range(int(options.get("-A", 0)) + 1)}
        call.print(*(line for index, line in enumerate(lines) if index in shown))
    return int(not hits)


@command("head", "tail")
async def head_or_tail(call: Call) -> None:
    call.argv = [re.sub(r"^-(?=\d)", "-n", word) for word in call.argv]
    options, names = call.options("c:n:")
    if not (amount := options.get("-c") or options.get("-n", "10")).isdecimal():
        raise call.unsupported()
    data, count = await _input(call, names), int(amount)
    part = slice(count) if call.argv[0] == "head" or not count else slice(-count, None)
    call.streams.stdout(data[part] if "-c" in options else b"".join(data.splitlines(keepends=True)[part]))


@command("wc")
async def wc(call: Call) -> None:
    options, names = call.options("cl")
    if len(options) != 1:
        raise call.unsupported()
    data = await _input(call, names)
    call.print(" ".join([str(len(data) if "-c" in options else data.count(b"\n")), *names]))


async def _input(call: Call, names: list[str], status: int = 1) -> bytes:
    if len(names) > 1:
        raise call.unsupported()
    try:
        return call.android.files.read(call.path(names[0]), call.uid) if names else await call.streams.stdin.read_all()
    except FileError as error:
        raise Failure(f"{call.argv[0]}: {names[0]}: {error}", status) from None


def _regex(pattern: str, extended: bool) -> str:
    """In a basic expression a backslash gives these marks their meaning, instead of taking it."""
    return pattern if extended else re.sub(r"(\\?)([|(){}+?])", lambda m: m[2] if m[1] else f"\\{m[2]}", pattern)


def _unescape(call: Call, text: str) -> str:
    if any(letter not in ESCAPES for letter in re.findall(r"\\(0\d|.)", text, re.DOTALL)):
        raise call.unsupported()
    return re.sub(r"\\(.)", lambda match: ESCAPES[match[1]], text)
