"""The crawl: try what is untried here, else go to the nearest screen that has something untried."""

from __future__ import annotations

from random import Random

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import counted
from droidloop.formats.screen.roles import FIELDS
from droidloop.operations.check.crawler.agenda import Agenda, Task
from droidloop.operations.check.crawler.graph import Screen
from droidloop.operations.check.crawler.moves import BACK, Move, is_form_box
from droidloop.operations.check.crawler.report import Exploration, FoundCrash, ReachedScreen
from droidloop.operations.check.crawler.reproduce import Failure, Reproducer, signature
from droidloop.operations.check.crawler.values import values_for
from droidloop.operations.check.crawler.walker import Walker
from droidloop.operations.check.engine.app import AppFailedError
from droidloop.operations.screen.audit import AuditScreen, Finding

# The first round types what a field asks for, and later ones what it does not expect.
_ROUNDS = 3
# Once there is a crash, this share of the time is kept for shortening its path.
_REPLAY_SHARE = 0.4
_LAST_STEP_SHARE = 0.05


class _BudgetUsedError(Exception):
    pass


def explore(walker: Walker, max_steps: int, seed: int) -> Exploration:
    ctx, app = walker.ctx, walker.app
    result = Exploration(
        serial=ctx.device.serial, package=app.package, seed=seed, steps=0, ended_by="max_steps", screens=[], crashes=[]
    )
    result.events = list(app.earlier_events)
    crawler = _Crawler(walker, max_steps, Random(seed), result)
    reproducer = Reproducer(walker)
    try:
        try:
            crawler.run()
        finally:
            crawler.report()
        for number, failure in enumerate(crawler.failures.values(), 1):
            ctx.progress(f"shortening the path to crash {number} of {len(crawler.failures)}")
            reproducer.reproduce(failure)
    except AndroidError as error:
        if error.code is not Code.TIMEOUT or ctx.deadline.remaining:
            error.result = result
            raise
        result.ended_by = "timeout"
    finally:
        result.replays = reproducer.replays
    return ctx.device.typed_passwords.hide(result)


class _Crawler:
    def __init__(self, walker: Walker, max_steps: int, random: Random, result: Exploration) -> None:
        self._walker, self._graph = walker, walker.graph
        self._max_steps = max_steps
        self._random = random
        self._result = result
        self._round = 0
        self._agenda = Agenda(random, tries_back=False)
        self._start: Screen | None = None
        self._shown: set[int] = set()
        self._tried: set[tuple[Screen, object]] = set()
        self._not_again: set[tuple[Screen, Move]] = set()
        """Fields that refuse every text, and screens on which Back has been tried as a way out."""
        self._audits: dict[Screen, list[Finding]] = {}
        self._audited: set[tuple[str, str]] = set()
        self.failures: dict[object, Failure] = {}

    def run(self) -> None:
        try:
            if not self._restart():
                return
            while self._round < _ROUNDS:
                try:
                    self._advance()
                except AppFailedError as failure:
                    self._note(failure)
                if self._walker.screen is None:
                    self._spend()
                    if not self._restart():
                        return
            self._result.ended_by = "nothing_left"
        except _BudgetUsedError:
            pass

    def report(self) -> None:
        self._result.avoided = list(self._walker.control_filter.avoided)
        self._result.screens = [
            ReachedScreen(
                name=screen.name,
                activity=screen.activity,
                controls=len({each.rows or each for each in screen.controls}),
                tried=len({each.rows or each for each in screen.controls if (screen, each) in self._tried}),
                findings=self._audits.get(screen, []),
            )
            for screen in self._graph.screens
        ]

    def _restart(self) -> bool:
        try:
            self._start = self._walker.restart()
            self._arrive()
        except AppFailedError as failure:
            self._note(failure)
            self._result.ended_by = "no_start"
            return False
        return True

    def _advance(self) -> None:
        walker, agenda = self._walker, self._agenda
        here = walker.screen
        assert here and self._start

        def has_work(screen: Screen) -> bool:
            return not agenda.knows(screen) or agenda.next_on(screen) is not None

        route = self._graph.route(here, has_work)
        if task := agenda.next_on(here, walker.controls):
            self._try(here, task)
        elif route:
            self._follow(here, route[0].moves)
        elif self._graph.route(self._start, has_work) is None:
            self._round += 1
            self._agenda = Agenda(self._random, tries_back=True)
            self._agenda.add(here, walker.controls)
        elif BACK not in here.ways and (here, BACK) not in self._not_again:
            self._not_again.add((here, BACK))
            self._follow(here, [BACK])
        else:
            walker.screen = None

    def _try(self, screen: Screen, task: Task) -> None:
        walker = self._walker
        try:
            filling = self._fill(screen) if task.fills_form else []
            is_done = walker.screen is screen and self._make(task.move)
        except AppFailedError:
            self._agenda.finish(screen, task, None, is_new=False)
            raise
        if not is_done:
            self._agenda.drop(screen, task)
            return
        if walker.screen:
            self._graph.connect(screen, [*filling, task.move], walker.screen)
        is_new = self._arrive() and walker.screen is screen
        self._agenda.finish(screen, task, walker.screen, is_new=is_new)

    def _fill(self, screen: Screen) -> list[Move]:
        """Returns the moves that fill the form, also those that an earlier step has made."""
        walker, moves = self._walker, []
        for control in list(walker.controls):
            element = walker.controls.get(control)
            if element is None or walker.screen is not screen:
                continue
            if is_form_box(control):
                options = [Move("tick", control)]
            elif control.role not in FIELDS or (screen, Move("type", control)) in self._not_again:
                continue
            elif typed := [
                each.move for each in walker.history if each.screen is screen and each.move.control == control
            ]:
                options = [typed[-1]]
            elif element.node.text and not self._round:
                continue
            else:
                texts = values_for(element, self._random, odd=self._round > 0)
                options = [Move("type", control, text) for text in texts]
            if made := next((move for move in options if walker.screen is screen and self._make(move)), None):
                moves.append(made)
            else:
                self._not_again.add((screen, Move("type", control)))
            self._arrive()
        return moves

    def _follow(self, screen: Screen, moves: list[Move]) -> None:
        """Go a known way. It is forgotten first, so that one that fails or crashes is not taken again."""
        walker = self._walker
        old = screen.ways.pop(moves[-1], None)
        if all(walker.screen is screen and self._make(move) for move in moves) and walker.screen:
            screen.ways |= {moves[-1]: old} if old else {}
            self._graph.connect(screen, moves, walker.screen)
        self._arrive()

    def _make(self, move: Move) -> bool:
        walker = self._walker
        assert walker.screen
        if walker.is_needless(move):
            return True
        self._spend()
        self._tried.add((walker.screen, move.control))
        return walker.make(move)

    def _spend(self) -> None:
        result, ctx = self._result, self._walker.ctx
        if result.steps >= self._max_steps:
            raise _BudgetUsedError
        if ctx.deadline.remaining < ctx.deadline.seconds * (_REPLAY_SHARE if self.failures else _LAST_STEP_SHARE):
            result.ended_by = "timeout"
            raise _BudgetUsedError
        result.steps += 1
        found = f"{counted(len(self._graph.screens), 'screen')}, {counted(len(self.failures), 'crash')}"
        ctx.progress(f"step {result.steps} of {self._max_steps}: {found}")

    def _arrive(self) -> bool:
        """Note what the screen offers. True if it shows something that has not been seen."""
        walker, screen = self._walker, self._walker.screen
        if screen is None:
            return False
        self._agenda.add(screen, walker.controls)
        if screen not in self._audits:
            self._audits[screen] = []
            with walker.app.watching():
                self._audits[screen] = list(filter(self._is_first, walker.ctx.call(AuditScreen()).findings))
        content = hash((screen, *((*each.labels, each.node.text) for each in walker.app.view.elements)))
        is_new = content not in self._shown
        self._shown.add(content)
        return is_new

    def _is_first(self, finding: Finding) -> bool:
        """A bar that every screen has is reported once. Refs will be stale by the time of the reply."""
        finding.element, finding.ref = finding.element.removeprefix(f"{finding.ref} "), None
        key = (finding.rule, finding.element)
        is_first = key not in self._audited
        self._audited.add(key)
        return is_first

    def _note(self, error: AppFailedError) -> None:
        walker, result = self._walker, self._result
        walker.screen = None
        if error.is_device_limit:
            result.events += [] if any(each.message == error.event.message for each in result.events) else [error.event]
            return
        # A freeze has no exception, so freezes are told apart by the last move.
        key = signature(error.event) or tuple(walker.history[-1:])
        if key not in self.failures:
            steps = [str(each.move) for each in walker.history[-20:]]
            found = FoundCrash(event=error.event, found_at_step=result.steps, steps=steps, note="not replayed")
            self.failures[key] = Failure(found, list(walker.history))
            result.crashes.append(found)
