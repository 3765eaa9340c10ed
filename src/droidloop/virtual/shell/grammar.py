"""A strict parser for mksh's command language. What it does not know, it refuses rather than misreads."""

import re
from dataclasses import dataclass, field

from droidloop.virtual.controls import Unsupported


class ShellSyntaxError(Exception):
    pass


@dataclass
class Text:
    value: str
    quoted: bool


@dataclass
class Variable:
    name: str
    quoted: bool


@dataclass
class Substitution:
    script: "Script"
    quoted: bool


Word = list[Text | Variable | Substitution]


@dataclass
class Redirect:
    descriptor: int
    operator: str
    target: Word


@dataclass
class Simple:
    assignments: list[tuple[str, Word]] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)


@dataclass
class Group:
    script: "Script"
    subshell: bool


@dataclass
class If:
    condition: "Script"
    then: "Script"
    otherwise: "Script"


@dataclass
class For:
    name: str
    words: list[Word]
    body: "Script"


@dataclass
class While:
    condition: "Script"
    body: "Script"
    until: bool


@dataclass
class Command:
    body: Simple | Group | If | For | While
    redirects: list[Redirect]


@dataclass
class Pipeline:
    commands: list[Command]
    negated: bool = False
    joined_by: str = ""


@dataclass
class Job:
    pipelines: list[Pipeline]
    background: bool = False


Script = list[Job]

BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|for|in|while|until|do|done|case|function|select|time|\[\[|[{}!])(?=[ \t\n;&|()<>]|\Z)"
)
OPERATOR = re.compile(r"&&|\|\||;;|\|&|&>|\(\(|[;&|()\n]")
REDIRECT = re.compile(r"(\d?)(<<|<>|>\||>>|>&|<&|>|<)")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=", re.ASCII)
BARE_TEXT = re.compile(r"""[^ \t\n;&|()<>'"\\$`]+""")
QUOTED_TEXT = re.compile(r'[^"\\$`]+')
VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*|[\d?!$#@])|\{([A-Za-z_]\w*|\d+)\})", re.ASCII)
CLOSERS = {")", "}", "then", "elif", "else", "fi", "do", "done"}
MAX_DEPTH = 50


def parse(source: str) -> Script:
    parser = _Parser(source)
    script = parser.script()
    if parser.position < len(source):
        raise parser.unexpected()
    return script


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.position = 0
        self._depth = 0

    def script(self) -> Script:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unsupported(f"commands nested more than {MAX_DEPTH} deep")
        jobs = []
        self._skip_newlines()
        while self._peek() not in CLOSERS and self.position < len(self.source):
            jobs.append(job := self._job())
            job.background = self._accept("&")
            if not (job.background or self._accept(";") or self._accept("\n")):
                break
            self._skip_newlines()
        self._depth -= 1
        return jobs

    def unexpected(self) -> Exception:
        if (token := self._peek()) in ("case", "function", "select", "time", "[[", "|&", "&>", "(("):
            return Unsupported(f"the shell's {token}")
        return ShellSyntaxError(f"unexpected '{token or self.source[self.position :][:20] or 'EOF'}'")

    def _job(self) -> Job:
        pipelines = [self._pipeline()]
        while (operator := self._peek()) in ("&&", "||"):
            self._accept(operator)
            self._skip_newlines()
            pipelines.append(self._pipeline())
            pipelines[-1].joined_by = operator
        return Job(pipelines)

    def _pipeline(self) -> Pipeline:
        negated = self._accept("!")
        commands = [self._command()]
        while self._accept("|"):
            self._skip_newlines()
            commands.append(self._command())
        return Pipeline(commands, negated)

    def _command(self) -> Command:
        redirects: list[Redirect] = []
        body = self._compound() or self._simple(redirects)
        while redirect := self._redirect():
            redirects.append(redirect)
        return Command(body, redirects)

    def _compound(self) -> Group | If | For | While | None:
        if self._accept("("):
            return Group(self._script_until(")"), subshell=True)
        if self._accept("{"):
            return Group(self._script_until("}"), subshell=False)
        if self._accept("if"):
            return self._conditional()
        if self._accept("for"):
            return self._for()
        if (until := self._accept("until")) or self._accept("while"):
            return While(self._script_until("do"), self._script_until("done"), until)
        if self._peek() not in ("", "in"):
            raise self.unexpected()
        return None

    def _conditional(self) -> If:
        condition, then = self._script_until("then"), self.script()
        if self._accept("elif"):
            return If(condition, then, [Job([Pipeline([Command(self._conditional(), [])])])])
        self._accept("else")
        return If(condition, then, self._script_until("fi"))

    def _for(self) -> For:
        self._peek()
        name, words = self._match(BARE_TEXT), []
        if not name or not self._accept("in"):
            raise Unsupported("for without in")
        while word := self._word():
            words.append(word)
        self._accept(";")
        self._script_until("do")
        return For(name[0], words, self._script_until("done"))

    def _script_until(self, closer: str) -> Script:
        script = self.script()
        if not self._accept(closer):
            raise self.unexpected()
        return script

    def _simple(self, redirects: list[Redirect]) -> Simple:
        simple = Simple()
        while True:
            if redirect := self._redirect():
                redirects.append(redirect)
            elif not simple.words and (assignment := self._match(ASSIGNMENT)):
                simple.assignments.append((assignment[1], self._word_parts()))
            elif word := self._word():
                simple.words.append(word)
            elif simple.words or simple.assignments or redirects:
                return simple
            else:
                raise self.unexpected()

    def _redirect(self) -> Redirect | None:
        self._match(BLANKS)
        if not (match := self._match(REDIRECT)):
            return None
        descriptor, operator = int(match[1] or match[2][0] == ">"), match[2]
        if operator in ("<<", "<>", ">|", "<&") or descriptor not in ((0,) if operator == "<" else (1, 2)):
            raise Unsupported(f"the redirection {match[0]}")
        if not (target := self._word()):
            raise self.unexpected()
        return Redirect(descriptor, operator, target)

    def _word(self) -> Word:
        self._match(BLANKS)
        return self._word_parts()

    def _word_parts(self) -> Word:
        word: Word = []
        while (character := self.source[self.position : self.position + 1]) not in " \t\n;&|()<>":
            if character == "'":
                if (end := self.source.find("'", self.position + 1)) < 0:
                    raise ShellSyntaxError("no closing quote")
                word.append(Text(self.source[self.position + 1 : end], quoted=True))
                self.position = end + 1
            elif character == '"':
                word += self._double_quoted()
            elif text := self._match(BARE_TEXT):
                word.append(Text(text[0], quoted=False))
            else:
                word.append(self._special(quoted=False))
        bare = "".join(part.value if isinstance(part, Text) and not part.quoted else "_" for part in word)
        if bare.startswith("~") or "=~" in bare or "," in bare.partition("{")[2].rpartition("}")[0]:
            raise Unsupported("brace and tilde expansion")
        return word

    def _double_quoted(self) -> Word:
        word: Word = []
        self.position += 1
        while not self.source.startswith('"', self.position):
            if self.position >= len(self.source):
                raise ShellSyntaxError("no closing quote")
            text = self._match(QUOTED_TEXT)
            word.append(Text(text[0], quoted=True) if text else self._special(quoted=True))
        self.position += 1
        return word or [Text("", quoted=True)]

    def _special(self, quoted: bool) -> Text | Variable | Substitution:
        """Read what starts with a backslash, a dollar or a backquote."""
        if variable := self._match(VARIABLE):
            return Variable(variable[1] or variable[2], quoted)
        first, second = self.source[self.position], self.source[self.position + 1 : self.position + 2]
        if first == "\\" and second and (not quoted or second in '$`"\\\n'):
            self.position += 2
            return Text("", quoted) if second == "\n" else Text(second, quoted=True)
        if first == "$" and second == "(" and not self.source.startswith("$((", self.position):
            self.position += 2
            return Substitution(self._script_until(")"), quoted)
        unknown = ("`", "$(", "${", "$[", "$*", "$-") + (() if quoted else ("$'", '$"', "\\"))
        if (first + second).startswith(unknown):
            raise Unsupported(f"the expansion {first}{second}")
        self.position += 1
        return Text(first, quoted=True)

    def _peek(self) -> str:
        """The operator or reserved word that comes next, if any."""
        self._match(BLANKS)
        match = OPERATOR.match(self.source, self.position) or KEYWORD.match(self.source, self.position)
        return match[0] if match else ""

    def _accept(self, token: str) -> bool:
        if self._peek() != token:
            return False
        self.position += len(token)
        return True

    def _skip_newlines(self) -> None:
        while self._accept("\n"):
            pass

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.source, self.position):
            self.position = match.end()
        return match
