"""Recording the variables at a line, or where an exception is thrown, while the app runs on."""

from __future__ import annotations

import re
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Record
from droidloop.device.debugger.values import ValueFormatter
from droidloop.device.debugger.vm import BREAKPOINT, CLASS_PREPARE, EXCEPTION, Event, LoadedClass, Vm
from droidloop.device.debugger.wire import JdwpError, Location, Value
from droidloop.formats.bytecode.smap import SourceMap, parse_source_map

MAX_HITS = 10
_MAX_VARIABLES = 30
_POLL_SECONDS = 0.02
# What the Kotlin and Compose compilers add: markers of inlining, the state of a coroutine, and the composer.
_GENERATED = re.compile(
    r"\$i\$[af]\$.*|\$(composer|changed|dirty|continuation|completion|result|default|stable)\d*"
    r"|[LIJZFD]\$\d+|label|invalid|<unused var>|.*\$annotations"
)


class Line(Struct):
    package: str
    file: str
    number: int
    is_inlined: bool
    """The file has inline functions, so classes of other packages can hold the line too."""


class Hit(Record):
    class_name: str
    method: str
    file: str
    line: int
    thread: str
    variables: dict[str, str]
    exception: str | None = None
    source: str | None = None
    source_text: str | None = None


class Watch:
    def __init__(self, vm: Vm, packages: tuple[str, ...], redact: Callable[[str, str], str]) -> None:
        """`packages` hold the app's own code, their subpackages included."""
        self.hits: list[Hit] = []
        self.is_armed = False
        """A loaded class has the line, or is the exception."""
        self._vm = vm
        self._prefixes = tuple(f"{package}." for package in packages)
        self._formatter = ValueFormatter(vm, self._is_app_class, redact)
        self._arm: Callable[[LoadedClass], None] = lambda loaded: None
        self._seen_classes: set[int] = set()
        self._requests: list[tuple[int, int]] = []
        self._thrown: set[int] = set()
        self._source_map = cache(self._read_source_map)

    def watch_line(self, line: Line) -> None:
        prefixes = self._prefixes if line.is_inlined else (f"{line.package}.",)
        self._arm = lambda loaded: self._break_at(loaded, line)
        self._watch_classes([f"{prefix}*" for prefix in prefixes], lambda name: name.startswith(prefixes))

    def watch_exception(self, name: str) -> None:
        """The name may lack its package."""
        self._arm = lambda loaded: self._add(EXCEPTION, self._vm.break_on_throw(loaded.id))
        endings = (f".{name}", f"${name}")
        self._watch_classes([name, *(f"*{each}" for each in endings)], lambda it: it == name or it.endswith(endings))

    def record_until(self, is_over: threading.Event) -> None:
        """However this ends, it detaches, so that no thread of the app stays stopped."""
        with self._vm.connection.stream:
            try:
                while not is_over.is_set():
                    self._handle(self._vm.next_events(_POLL_SECONDS))
            except AndroidError as error:
                # The process has ended, as after the crash that is being watched.
                if error.code is not Code.CONNECTION_LOST:
                    raise

    def _handle(self, events: list[Event]) -> None:
        for event in events:
            if event.loaded:
                self._consider(event.loaded)
            elif len(self.hits) < MAX_HITS:
                self._record(event)
        while len(self.hits) >= MAX_HITS and self._requests:
            self._vm.clear(*self._requests.pop())
        if events and events[0].thread:
            self._vm.resume(events[0].thread)

    def _watch_classes(self, patterns: list[str], matches: Callable[[str], bool]) -> None:
        # In this order, a class that loads in between is not missed.
        self._requests += [(CLASS_PREPARE, self._vm.break_on_load(pattern)) for pattern in patterns]
        for loaded in self._vm.loaded_classes():
            if matches(loaded.name):
                self._consider(loaded)

    def _consider(self, loaded: LoadedClass) -> None:
        if loaded.id not in self._seen_classes:
            self._seen_classes.add(loaded.id)
            self._arm(loaded)

    def _add(self, kind: int, request: int) -> None:
        self._requests.append((kind, request))
        self.is_armed = True

    def _break_at(self, loaded: LoadedClass, line: Line) -> None:
        vm = self._vm
        is_own = loaded.name.rpartition(".")[0] == line.package and vm.source_file(loaded.id) == line.file
        # A lambda given to a library's inline function, such as a lazy list's row, is in a class of the library's file.
        if not (is_own or line.is_inlined or "$$inlined$" in loaded.name):
            return
        source_map = self._source_map(loaded.id)
        numbers = source_map.lines_of(line.package, line.file, line.number)
        if is_own and source_map.origin(line.number) in (None, (line.package, line.file, line.number)):
            numbers.add(line.number)
        for method in vm.methods(loaded.id) if numbers else ():
            # A line can have several stretches of code, and stopping at each would count one pass many times.
            starts = {number: index for index, number in reversed(vm.line_table(loaded.id, method.id))}
            for index in (starts[number] for number in numbers & starts.keys()):
                self._add(BREAKPOINT, vm.break_at(Location(loaded.type_tag, loaded.id, method.id, index)))

    def _record(self, event: Event) -> None:
        vm, thrown = self._vm, event.exception
        if thrown and thrown.id in self._thrown:
            return
        frames = vm.frames(event.thread)
        # A library may throw, and the app's own nearest frame then shows what it was given.
        frame, location = next((each for each in frames if self._is_app_class(vm.name_of(each[1].class_id))), (0, None))
        if location is None:
            return
        if thrown:
            self._thrown.add(thrown.id)
        name = vm.name_of(location.class_id)
        table = vm.line_table(location.class_id, location.method_id)
        number = table[max(bisect_right(table, (location.code_index, 2**31)) - 1, 0)][1] if table else 0
        here = (name.rpartition(".")[0], vm.source_file(location.class_id), number)
        source_map = self._source_map(location.class_id)
        package, file, line = source_map.origin(number) or here
        is_inlined = (package, file, line) != here and self._is_app_class(f"{package}.")
        if not self._is_app_class(f"{package}."):
            package, file, line = source_map.call_site(number) or here
        variables = dict(self._variables(event.thread, frame, location, is_inlined))
        self.hits.append(
            Hit(
                class_name=name if here[:2] == (package, file) else f"{package}.{file.rpartition('.')[0]}Kt",
                method=next(each.name for each in vm.methods(location.class_id) if each.id == location.method_id),
                file=file,
                line=line,
                thread=vm.thread_name(event.thread),
                variables={
                    label: self._formatter.format(label, value)
                    for label, value in list(variables.items())[:_MAX_VARIABLES]
                },
                exception=self._formatter.format("exception", thrown) if thrown else None,
            )
        )

    def _variables(self, thread: int, frame: int, location: Location, is_inlined: bool) -> Iterator[tuple[str, Value]]:
        variables = self._vm.variables(location)
        # The innermost marker tells an inline function's own lines from those of a lambda that was given to it.
        markers = [each.name for each in variables if each.name.startswith(("$i$f$", "$i$a$"))]
        is_inlined = is_inlined and bool(markers) and markers[-1].startswith("$i$f$")
        for variable in variables:
            # `$iv` marks a variable of an inline function, which is in scope only on that function's own lines.
            name, inlined, _ = variable.name.partition("\\")[0].partition("$iv")
            if name != "this" and bool(inlined) == is_inlined and not _GENERATED.fullmatch(name):
                try:
                    yield _source_name(name), self._vm.read_variable(thread, frame, variable)
                except JdwpError:
                    # ART refuses a register that holds no value of the variable's type yet.
                    continue
        if not is_inlined:
            yield from self._fields(self._vm.this_object(thread, frame))

    def _fields(self, this: Value) -> Iterator[tuple[str, Value]]:
        for name, value in self._formatter.app_fields(this.id) if this.id else ():
            if name.startswith("this$"):
                # A lambda or an inner class, which reads the outer object's fields as its own.
                yield from self._fields(value)
            elif not _GENERATED.fullmatch(name):
                is_captured = name.startswith(("$", "val$"))
                yield _source_name(name) if is_captured else f"this.{_source_name(name)}", value

    def _is_app_class(self, name: str) -> bool:
        return name.startswith(self._prefixes)

    def _read_source_map(self, class_id: int) -> SourceMap:
        return parse_source_map(self._vm.source_map(class_id))


def _source_name(name: str) -> str:
    """A variable's name as the source has it."""
    if name.startswith("$this"):
        return "this@" + re.sub(r"_u24.*", "", name[len("$this") + 1 :])
    return name.removeprefix("val$").removeprefix("$").removesuffix("$delegate")
