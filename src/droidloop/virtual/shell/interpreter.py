"""Runs what the grammar parsed."""

import asyncio
import posixpath
import stat
import time
from dataclasses import dataclass, field, replace
from functools import partial

from droidloop.virtual.controls import Unsupported
from droidloop.virtual.pipe import Pipe
from droidloop.virtual.shell import grammar
from droidloop.virtual.shell.call import Call, Streams, decode, encode, execute, refuse
from droidloop.virtual.shell.expansion import Fields
from droidloop.virtual.system.android import Android
from droidloop.virtual.system.files import MISSING, FileError
from droidloop.virtual.system.processes import SIGNALS, Process

BUILTINS = {"exit", "break", "cd", "export", "trap", "wait", "read", "set", "umask", "eval"}


class _Exit(Exception):
    pass


class _Break(_Exit):
    pass


@dataclass
class Shell:
    android: Android
    process: Process
    directory: str = "/"
    environment: dict[str, str] = field(default_factory=lambda: {"TMPDIR": "/data/local/tmp"})
    arguments: list[str] = field(default_factory=lambda: ["/system/bin/sh"])
    variables: dict[str, str] = field(default_factory=dict)
    status: int = 0
    jobs: list[Process] = field(default_factory=list)
    jobs_holding_output: list[Process] = field(default_factory=list)

    async def run_script(self, source: str, streams: Streams) -> int:
        self.variables["$"] = str(self.process.pid)
        try:
            script = grammar.parse(source)
        except grammar.ShellSyntaxError as error:
            streams.stderr(encode(f"/system/bin/sh: syntax error: {error}\n"))
            return 1
        except Unsupported as unsupported:
            return refuse(self.android, streams, unsupported)
        return await self._run_to_exit(script, streams)

    async def _run_to_exit(self, script: grammar.Script, streams: Streams) -> int:
        try:
            match script:
                # A lone command takes over the shell's process, which is why `$!` is that command's pid.
                case [grammar.Job([grammar.Pipeline([command], negated=False)], background=False)]:
                    return await self._command(command, streams, in_place=True)
            return await self._script(script, streams)
        except _Exit:
            return self.status
        except Unsupported as unsupported:
            return refuse(self.android, streams, unsupported)

    def _subshell(self, script: grammar.Script, streams: Streams) -> Process:
        process = self.android.processes.fork(self.process)
        shell = replace(
            self, process=process, environment=dict(self.environment), variables=dict(self.variables), jobs=[]
        )
        self.android.processes.run(process, shell._run_to_exit(script, streams))
        return process

    async def _script(self, script: grammar.Script, streams: Streams) -> int:
        for job in script:
            if job.background:
                self._start_job(job, streams)
                continue
            for pipeline in job.pipelines:
                if not pipeline.joined_by or (pipeline.joined_by == "&&") == (self.status == 0):
                    status = await self._pipeline(pipeline.commands, streams)
                    self.status = int(not status) if pipeline.negated else status
        return self.status if script else 0

    def _start_job(self, job: grammar.Job, streams: Streams) -> None:
        process = self._subshell([grammar.Job(job.pipelines)], streams._replace(stdin=Pipe.holding()))
        self.jobs.append(process)
        self.variables["!"], self.status = str(process.pid), 0
        if not {1, 2} <= {redirect.descriptor for redirect in job.pipelines[-1].commands[-1].redirects}:
            self.jobs_holding_output.append(process)

    async def _pipeline(self, commands: list[grammar.Command], streams: Streams) -> int:
        if len(commands) == 1:
            return await self._command(commands[0], streams)
        stdin, processes = streams.stdin, []
        for command in commands:
            pipe = Pipe()
            stdout = streams.stdout if command is commands[-1] else pipe.write
            script = [grammar.Job([grammar.Pipeline([command])])]
            processes.append(self._subshell(script, Streams(stdin, stdout, streams.stderr)))
            processes[-1].on_exit.append(pipe.close)
            stdin = pipe
        status = await processes[-1].wait()
        for process in processes:
            self.android.processes.signal(process, 13)
        return status

    async def _command(self, command: grammar.Command, streams: Streams, in_place: bool = False) -> int:
        body = command.body
        words = await self._expand(body.words, streams) if isinstance(body, grammar.Simple | grammar.For) else []
        for redirect in command.redirects:
            target = await self._join(redirect.target, streams)
            try:
                streams = self._redirected(redirect, target, streams)
            except FileError as error:
                verb = "open" if redirect.operator == "<" else "create"
                streams.stderr(encode(f"/system/bin/sh: can't {verb} {target}: {error}\n"))
                return 1
        match body:
            case grammar.Simple():
                return await self._simple(body, words, streams, in_place)
            case grammar.Group(script, subshell):
                return await (self._subshell(script, streams).wait() if subshell else self._script(script, streams))
            case grammar.If(condition, then, otherwise):
                return await self._script(otherwise if await self._script(condition, streams) else then, streams)
        return await self._loop(body, words, streams)

    async def _loop(self, loop: grammar.For | grammar.While, words: list[str], streams: Streams) -> int:
        status = 0
        try:
            if isinstance(loop, grammar.For):
                for self.variables[loop.name] in words:
                    status = await self._script(loop.body, streams)
            else:
                while bool(await self._script(loop.condition, streams)) == loop.until:
                    status = await self._script(loop.body, streams)
                    await asyncio.sleep(0)
        except _Break:
            return 0
        return status

    async def _simple(self, simple: grammar.Simple, argv: list[str], streams: Streams, in_place: bool) -> int:
        assigned = {name: await self._join(word, streams) for name, word in simple.assignments}
        if not argv:
            self.variables |= assigned
            parts = (part for _, word in simple.assignments for part in word)
            return self.status if any(isinstance(part, grammar.Substitution) for part in parts) else 0
        if argv[0] in BUILTINS:
            return await self._builtin(argv, streams)
        replacing = argv[0] == "exec" and len(argv) > 1
        process = self.process if in_place or replacing else self.android.processes.fork(self.process)
        call = Call(self.android, process, argv[replacing:], streams, self.environment | assigned, self.directory)
        if process is not self.process:
            self.android.processes.run(process, execute(call))
            return await process.wait()
        self.status = await execute(call)
        raise _Exit

    async def _builtin(self, argv: list[str], streams: Streams) -> int:
        self.android.record.commands.append(argv)
        match argv:
            case ["exit", *status] if all(map(str.isdecimal, status)):
                self.status = int(status[0]) & 0xFF if status else self.status
                raise _Exit
            case ["break"]:
                raise _Break
            case ["cd", name]:
                path = posixpath.normpath(posixpath.join(self.directory, name))
                if not stat.S_ISDIR(self.android.files.mode(path, self.process.uid)):
                    streams.stderr(encode(f"/system/bin/sh: cd: {path}: {MISSING}\n"))
                    return 2
                self.directory = path
            case ["export", *settings]:
                for name, equals, value in (setting.partition("=") for setting in settings):
                    self.variables[name] = self.environment[name] = value if equals else self._value(name)
            case ["trap", "", *names] if set(names) <= set(SIGNALS):
                self.process.ignored_signals |= {SIGNALS[name] for name in names}
            case ["wait", *pids]:
                statuses = [await job.wait() for job in self.jobs if not pids or str(job.pid) in pids]
                return statuses[-1] if pids and statuses else 0
            case ["read", "-r", *names] | ["read", *names] if names:
                line = decode(await streams.stdin.read_line())
                values = line.strip().split(maxsplit=len(names) - 1) + [""] * len(names)
                self.variables.update(zip(names, values, strict=False))
                return int(not line.endswith("\n"))
            case _:
                raise Unsupported(" ".join(argv))
        return 0

    def _redirected(self, redirect: grammar.Redirect, target: str, streams: Streams) -> Streams:
        files, uid, path = self.android.files, self.process.uid, posixpath.join(self.directory, target)
        if redirect.operator == "<":
            return streams._replace(stdin=Pipe.holding(files.read(path, uid)))
        if redirect.operator != ">&":
            files.write(path, b"", uid, append=redirect.operator == ">>")
            sink = partial(files.write, path, uid=uid, append=True)
            return streams._replace(stdout=sink) if redirect.descriptor == 1 else streams._replace(stderr=sink)
        if (redirect.descriptor, target) == (2, "1"):
            return streams._replace(stderr=streams.stdout)
        if (redirect.descriptor, target) == (1, "2"):
            return streams._replace(stdout=streams.stderr)
        raise Unsupported(f"the redirection {redirect.descriptor}>&{target}")

    async def _expand(self, words: list[grammar.Word], streams: Streams) -> list[str]:
        fields = Fields()
        for word in words:
            for part in word:
                if isinstance(part, grammar.Text):
                    fields.add(part.value, part.quoted)
                elif part == grammar.Variable("@", quoted=True):
                    for index, argument in enumerate(self.arguments[1:]):
                        if index:
                            fields.end_field()
                        fields.add(argument, quoted=True)
                elif part.quoted:
                    fields.add(await self._join([part], streams), quoted=True)
                else:
                    fields.add_split(await self._join([part], streams))
            fields.end_field()
        return fields.arguments(self.android.files, self.directory, self.process.uid)

    async def _join(self, word: grammar.Word, streams: Streams) -> str:
        text = ""
        for part in word:
            if isinstance(part, grammar.Substitution):
                output = bytearray()
                self.status = await self._subshell(part.script, streams._replace(stdout=output.extend)).wait()
                text += decode(bytes(output)).replace("\0", "").rstrip("\n")
            else:
                text += part.value if isinstance(part, grammar.Text) else self._value(part.name)
        return text

    def _value(self, name: str) -> str:
        if name == "EPOCHREALTIME":
            seconds, nanoseconds = divmod(time.time_ns(), 10**9)
            return f"{seconds}.{nanoseconds // 1000:06}"
        if name.isdigit():
            return "".join(self.arguments[int(name) : int(name) + 1])
        special = {"?": str(self.status), "#": str(len(self.arguments) - 1), "@": " ".join(self.arguments[1:])}
        return (self.environment | self.variables | special).get(name, "")
