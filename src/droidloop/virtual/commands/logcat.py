"""`logcat`, with its rules for what is counted before what is filtered."""

import calendar
import getopt
import re
import time

from droidloop.virtual.shell.call import Call, Failure, command, encode, forever
from droidloop.virtual.system.logs import BUFFERS, LEVELS, MAX_PAYLOAD, Entry
from droidloop.virtual.system.processes import user_name

DEFAULT_BUFFERS = ("main", "system", "crash")
FORMATS = {"threadtime", "time", "brief", "raw", "tag"}
MODIFIERS = {"epoch", "usec", "nsec", "year", "UTC", "uid"}
SIZE_UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20}


@command("logcat")
async def logcat(call: Call) -> None:
    try:
        pairs, filters = getopt.gnu_getopt(call.arguments, "b:Bcde:gG:m:st:T:v:", ["pid=", "uid="])
    except getopt.GetoptError:
        raise call.unsupported() from None
    options, logs = dict(pairs), call.android.logs
    if "--uid" in options and call.android.api < 31:
        raise Failure("logcat: Unknown option '--uid'.")
    buffers = _buffers(_listed(pairs, "-b"))
    if {"-c", "-g", "-G"} & set(options):
        _manage(call, options, buffers)
        return
    printer = _Printer(call, options, _listed(pairs, "-v"), filters, several_buffers=len(buffers) > 1)

    def selected(entry: Entry) -> bool:
        return entry.buffer in buffers and options.get("--pid", str(entry.pid)) == str(entry.pid)

    start = options.get("-t") or options.get("-T") or ""
    entries = list(filter(selected, logs.read(buffers, 0 if start.isdecimal() or not start else _time(start))))
    for entry in entries[-max(int(start), 1) :] if start.isdecimal() else entries:
        printer.print(entry)
    if not {"-d", "-t"} & set(options):

        def follow(entry: Entry) -> None:
            if selected(entry):
                printer.print(entry)

        logs.followers.append(follow)
        call.process.on_exit.append(lambda: logs.followers.remove(follow))
        await forever()


class _Printer:
    def __init__(
        self, call: Call, options: dict[str, str], formats: list[str], filters: list[str], several_buffers: bool
    ) -> None:
        if not set(formats) <= FORMATS | MODIFIERS or ("-m" in options and not {"-d", "-t"} & set(options)):
            raise call.unsupported()
        self._write = call.streams.stdout
        self._options, self._formats = options, formats
        self._uids = options["--uid"].split(",") if "--uid" in options else None
        self._left = int(options.get("-m", -1))
        self._announced = set() if several_buffers else set(BUFFERS)
        self._levels = {"*": "S" if "-s" in options else "V"}
        for tag, _, level in (word.partition(":") for words in filters for word in words.replace(",", " ").split()):
            if not tag or level.upper()[:1] not in "VDIWEFS":
                raise Failure(f"logcat: Invalid filter expression '{tag}:{level}'.")
            self._levels[tag] = level.upper()[:1] or "V"

    def print(self, entry: Entry) -> None:
        if self._uids and str(entry.uid) not in self._uids:
            return
        if "-B" in self._options:
            self._write(entry.binary)
            return
        if entry.buffer not in self._announced:
            self._announced.add(entry.buffer)
            self._write(f"--------- beginning of {entry.buffer}\n".encode())
        loud_enough = LEVELS.index(entry.level) >= LEVELS.index(self._levels.get(entry.tag, self._levels["*"]))
        if loud_enough and self._left and re.search(self._options.get("-e", ""), entry.message):
            self._left -= 1
            prefix = self._prefix(entry)
            self._write(encode("".join(f"{prefix}{line}\n" for line in entry.message.removesuffix("\n").split("\n"))))

    def _prefix(self, entry: Entry) -> str:
        formats = self._formats
        seconds, nanoseconds = divmod(entry.nanoseconds, 10**9)
        pattern = "%Y-%m-%d %H:%M:%S" if "year" in formats else "%m-%d %H:%M:%S"
        clock = f"{seconds:19}" if "epoch" in formats else time.strftime(pattern, time.gmtime(seconds))
        clock += f".{nanoseconds:09}"[: 10 if "nsec" in formats else 7 if "usec" in formats else 4]
        if "UTC" in formats and "epoch" not in formats:
            clock += " +0000"
        name = user_name(entry.uid)
        uid = f"{name if len(name) <= 5 else entry.uid:>5} " if "uid" in formats else ""
        brief = f"{entry.level}/{entry.tag:<8}({uid}{entry.pid:5}): "
        layouts = {"time": f"{clock} {brief}", "brief": brief, "raw": "", "tag": f"{entry.level}/{entry.tag:<8}: "}
        threadtime = f"{clock} {uid}{entry.pid:5} {entry.tid:5} {entry.level} {entry.tag:<8}: "
        return next((layouts[name] for name in formats if name in layouts), threadtime)


def _listed(pairs: list[tuple[str, str]], option: str) -> list[str]:
    return [word for name, value in pairs if name == option for word in value.split(",")]


def _buffers(names: list[str]) -> list[str]:
    groups = {"all": BUFFERS, "default": DEFAULT_BUFFERS}
    chosen = {buffer for name in names or ["default"] for buffer in groups.get(name, (name,))}
    if unknown := chosen - set(BUFFERS):
        raise Failure(f"logcat: Unknown buffer '{unknown.pop()}' listed for -b.")
    return [name for name in BUFFERS if name in chosen]


def _time(text: str) -> int:
    whole, _, fraction = text.rpartition(".")
    try:
        if whole.isdecimal():
            seconds = int(whole)
        else:
            dated = whole if whole.count("-") == 2 else f"{time.gmtime().tm_year}-{whole}"
            seconds = calendar.timegm(time.strptime(dated, "%Y-%m-%d %H:%M:%S"))
        return seconds * 10**9 + int(fraction[:9].ljust(9, "0"))
    except ValueError:
        raise Failure(f"logcat: -t '{text}' is not in time format.") from None


def _manage(call: Call, options: dict[str, str], buffers: list[str]) -> None:
    for name in buffers:
        ring = call.android.logs.rings[name]
        if "-c" in options:
            ring.entries.clear()
            ring.used = 0
        if "-G" in options:
            match = re.fullmatch(r"(\d+)([KM]?)B?", options["-G"].upper())
            if not match or not 64 << 10 <= (size := int(match[1]) * SIZE_UNITS[match[2]]) <= 256 << 20:
                raise Failure(f"failed to set the '{name}' log size")
            ring.size = size
            ring.prune()
        if "-g" in options:
            api = call.android.api
            size_text, used, entry, payload = (_size(n, api) for n in (ring.size, ring.used, 5120, MAX_PAYLOAD))
            readable = f", {used} readable" if api >= 31 else ""
            call.print(
                f"{name}: ring buffer is {size_text} ({used} consumed{readable}), "
                f"max entry is {entry}, max payload is {payload}"
            )


def _size(size: int, api: int) -> str:
    unit = "M" if size >= 1 << 20 else "K" if size >= 1 << 10 and size not in (5120, MAX_PAYLOAD) else ""
    amount = size // SIZE_UNITS[unit]
    return f"{amount}{unit}b" if api < 29 else f"{amount} {unit}{'i' if unit else ''}B"
