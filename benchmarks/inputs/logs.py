"""A day's logcat, a long build's output and an R8 mapping. Each ends with what the benchmark looks for."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.device.phones import NOTES
from benchmarks.inputs.words import WORDS, member_name, sentence, type_name, write_up_to

LAST_CRASH, LAST_URL = "No note selected", "https://api.example.com/v2/last"
BUILD_ERROR = "Unresolved reference 'lastTitle'."
_APP_PID = 14210
_TAGS = ("ActivityManager", "WindowManager", "SurfaceFlinger", "ConnectivityService", "wpa_supplicant", "Finsky")

Entry = tuple[int, str, str, str]
"""The pid, level, tag and message."""


def write_log(path: Path, size: int) -> Path:
    random, ticks = Random(size), count()

    def lines(entries: list[Entry]) -> str:
        seconds, milliseconds = divmod(next(ticks) * 37, 1000)
        time = f"03-14 {seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"
        return "".join(f"{time} {pid:5} {pid + 17:5} {level} {tag:8}: {text}\n" for pid, level, tag, text in entries)

    def pieces() -> Iterator[str]:
        yield "--------- beginning of main\n"
        yield lines([(1203, "I", "ActivityManager", f"Start proc {_APP_PID}:{NOTES}/u0a214 for top-activity")])
        while True:
            yield lines(_happening(random))

    crash = ["FATAL EXCEPTION: main", f"Process: {NOTES}, PID: {_APP_PID}", *_stack(random, LAST_CRASH)]
    ending = _exchange(random, LAST_URL) + [(_APP_PID, "E", "AndroidRuntime", line) for line in crash]
    return write_up_to(path, size, pieces(), lambda: lines(ending))


def _happening(random: Random) -> list[Entry]:
    luck = random.random()
    if luck < 0.004:
        return [(_APP_PID, "E", type_name(random), line) for line in _stack(random, sentence(random))]
    if luck < 0.014:
        return _exchange(random, f"https://api.example.com/v2/{random.choice(WORDS)}/{random.randrange(99999)}")
    pid, tag = (_APP_PID, type_name(random)) if luck < 0.2 else (random.randrange(600, 660), random.choice(_TAGS))
    message = f"{member_name(random)}: {sentence(random)} id={random.getrandbits(32):x}"
    return [(pid, random.choice("VVDDDDDDDDIIIIIIWWWE"), tag, message)]


def _stack(random: Random, message: str) -> list[str]:
    packages = (NOTES, "android.view", "kotlinx.coroutines", "okhttp3.internal")
    names = (type_name(random) for _ in range(random.randint(8, 30)))
    frames = [
        f"\tat {random.choice(packages)}.{name}.{member_name(random)}({name}.kt:{random.randrange(1, 900)})"
        for name in names
    ]
    return [f"java.lang.IllegalStateException: {message}", *frames]


def _exchange(random: Random, url: str) -> list[Entry]:
    body = json.dumps([{"id": random.randrange(9999), "title": sentence(random)} for _ in range(random.randint(1, 9))])
    lines = [
        *(f"--> GET {url}", f"Authorization: Bearer {random.getrandbits(160):x}", "--> END GET"),
        f"<-- {random.choice((200, 200, 200, 404, 500))} {url} ({random.randrange(20, 900)}ms)",
        *("content-type: application/json", "", body, f"<-- END HTTP ({len(body)}-byte body)"),
    ]
    return [(_APP_PID, "I", "okhttp.OkHttpClient", line) for line in lines]


def write_build_output(path: Path, size: int, project: Path) -> Path:
    """As from `--info`: mostly chatter, with tasks and warnings among it."""
    random = Random(size)

    def piece() -> str:
        module, name, luck = random.choice(WORDS), type_name(random), random.random()
        source, line = f"{project}/{module}/src/main/java/{name}", random.randrange(1, 400)
        if luck < 0.15:
            return f"\n> Task :{module}:compile{name}Kotlin{random.choice(('', ' UP-TO-DATE', ' FROM-CACHE'))}\n"
        if luck < 0.22:
            return f"w: file://{source}.kt:{line}:9 '{member_name(random)}' is deprecated. {sentence(random)}\n"
        if luck < 0.24:
            call = f"{member_name(random)}()"
            return f"{source}.java:{line}: warning: [deprecation] {call} has been deprecated\n    {call};\n    ^\n"
        if luck < 0.6:
            return f"Transforming {module}-1.{line}.aar (com.example:{module}:1.{line}) with {name}Transform\n"
        return f"Build cache key for task ':{module}:process{name}' is {random.getrandbits(128):032x}\n"

    ending = (
        f"> Task :app:compileDebugKotlin FAILED\ne: file://{project}/app/src/main/java/Main.kt:7:5 {BUILD_ERROR}\n\n"
        "FAILURE: Build failed with an exception.\n\n* What went wrong:\n"
        "Execution failed for task ':app:compileDebugKotlin'.\n> Compilation error. See log for more details\n\n"
        "BUILD FAILED in 14m 2s\n"
    )
    return write_up_to(path, size, iter(piece, None), lambda: ending)


def write_mapping(path: Path, size: int) -> tuple[str, str]:
    """Return a trace whose frames lie all over the mapping, and the original name of its last class."""
    random, classes = Random(size), []

    def pieces() -> Iterator[str]:
        yield "# compiler: R8\n# compiler_version: 8.5.35\n# min_api: 24\n"
        yield '# {"id":"com.android.tools.r8.mapping","version":"2.2"}\n'
        for number in count():
            name, short = f"{type_name(random)}{number}", f"{chr(97 + number % 26)}{number // 26}.a"
            classes.append((short, name))
            heading = (
                f'{NOTES}.{random.choice(WORDS)}.{name} -> {short}:\n# {{"id":"sourceFile","fileName":"{name}.kt"}}\n'
            )
            yield heading + "".join(_members(random))

    write_up_to(path, size, pieces())
    frames = [*random.choices(classes, k=39), classes[-1]]
    trace = "".join(f"\n\tat {short}.a(SourceFile:2)" for short, _ in frames)
    return f"java.lang.IllegalStateException: {LAST_CRASH}{trace}", classes[-1][1]


def _members(random: Random) -> Iterator[str]:
    for letter in "abcd"[: random.randint(0, 4)]:
        yield f"    java.lang.String {random.choice(WORDS)} -> {letter}\n"
    for letter in "abcdefghijkl"[: random.randint(1, 12)]:
        method, line = f"void {member_name(random)}(android.content.Context,int)", random.randrange(1, 500)
        for start in range(1, random.randint(2, 24), 4):
            span = f"    {start}:{start + 3}"
            if random.random() < 0.3:
                yield f"{span}:int kotlin.collections.{type_name(random)}Kt.size():{line}:{line} -> {letter}\n"
                yield f"{span}:{method}:{line + start} -> {letter}\n"
            else:
                yield f"{span}:{method}:{line + start}:{line + start + 3} -> {letter}\n"
