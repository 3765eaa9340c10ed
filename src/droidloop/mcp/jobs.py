"""Calls on threads. Hosts give up on a call after about a minute, so one that runs long becomes a job."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Annotated

from msgspec import Meta, Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import Result, quoted
from droidloop.core.settings import Settings
from droidloop.dispatch.catalog import GROUPS
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.dispatch.render import Rendered, render
from droidloop.mcp.worktrees import worktree_note
from droidloop.project.source.changes import changed_since
from droidloop.project.workspace import Workspace
from droidloop.runtime.operation import Operation

GET_JOB = "get_job"
ANSWER_WITHIN_SECONDS = 45.0
_PROGRESS_SECONDS = 0.5
_FINISHED_JOBS_KEPT = 32
_SHUTDOWN_SECONDS = 8


class GetJob(Operation[Result], kw_only=True):
    """Wait up to 45 s more for a job's result, or cancel it."""

    job_id: Annotated[str, Meta(max_length=40)]
    cancel: bool = False


class Answer(Struct):
    rendered: Rendered
    is_error: bool = False

    @classmethod
    def of(cls, outcome: Result | AndroidError) -> Answer:
        try:
            return cls(render(outcome, pictures=True), isinstance(outcome, AndroidError))
        except AndroidError as error:
            return cls(render(error), True)


class Job:
    def __init__(self, name: str, arguments: object) -> None:
        self.request = (name, arguments)
        self.id: str | None = None
        self.answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self.cancelled = threading.Event()
        self.progress: str | None = None
        self.waiters = 0
        self.started = time.monotonic()
        self._started_at = time.time()

    def run(self, dispatcher: OperationDispatcher) -> None:
        name, arguments = self.request
        answer = Answer.of(AndroidError(Code.INTERNAL_ERROR, "An unexpected error occurred.", "See the server's log."))
        try:
            try:
                answer = Answer.of(dispatcher.call(name, arguments, progress=self._note, cancelled=self.cancelled))
            except AndroidError as error:
                answer = Answer.of(error)
            answer.rendered.text += worktree_note(dispatcher.settings, name, arguments)
        finally:
            # The loop is closed if the server has gone meanwhile.
            with suppress(RuntimeError):
                self.answer.get_loop().call_soon_threadsafe(self.answer.set_result, answer)

    def is_outdated(self, settings: Settings) -> bool:
        """Whether a file of the project has changed since the job began."""
        arguments = self.request[1]
        project = arguments.get("project") if isinstance(arguments, dict) else None
        try:
            home = Workspace(settings, project if isinstance(project, str) else None).project
        except AndroidError:
            return False
        return changed_since(home, self._started_at)

    def _note(self, message: str) -> None:
        self.progress = message


class Jobs:
    def __init__(self, dispatcher: OperationDispatcher, patience: float = ANSWER_WITHIN_SECONDS) -> None:
        self._dispatcher = dispatcher
        self._patience = patience
        self._running: list[Job] = []
        self._by_id: dict[str, Job] = {}
        self._numbers = count(1)

    async def call(self, name: str, arguments: object, report: Callable[[str], Awaitable[None]]) -> Answer:
        job = await self._to_join(name, arguments)
        if job is None:
            job = Job(name, arguments)
            self._running.append(job)
            job.answer.add_done_callback(lambda _: self._running.remove(job))
            threading.Thread(target=job.run, args=[self._dispatcher], daemon=True).start()
        return await self._wait(job, report)

    async def _to_join(self, name: str, arguments: object) -> Job | None:
        """Asking again for a build, or for whatever already runs as a job, must not start it a second time.

        After an edit the job would answer for the old files, so it is ended and the call starts anew.
        """
        while True:
            same = (job for job in self._running if job.request == (name, arguments))
            job = next((job for job in same if job.id or name in GROUPS["build"]), None)
            if job is None:
                return None
            if not job.cancelled.is_set():
                if not await asyncio.to_thread(job.is_outdated, self._dispatcher.settings):
                    return job
                job.cancelled.set()
            await asyncio.wait([job.answer], timeout=_SHUTDOWN_SECONDS)
            if not job.answer.done():
                return None

    async def get(self, request: GetJob, report: Callable[[str], Awaitable[None]]) -> Answer:
        job = self._by_id.get(request.job_id)
        if job is None:
            known = ", ".join(f"{each.id} ({each.request[0]})" for each in self._by_id.values()) or "none"
            raise AndroidError(
                Code.NOT_FOUND, f"There is no job {quoted(request.job_id)}.", f"This server's jobs: {known}."
            )
        if request.cancel:
            job.cancelled.set()
        return await self._wait(job, report)

    async def cancel_all(self) -> None:
        """Give every call the time to end its child processes."""
        for job in self._running:
            job.cancelled.set()
        if self._running:
            await asyncio.wait([job.answer for job in self._running], timeout=_SHUTDOWN_SECONDS)

    async def _wait(self, job: Job, report: Callable[[str], Awaitable[None]]) -> Answer:
        give_up, reported = time.monotonic() + self._patience, None
        job.waiters += 1
        try:
            while not job.answer.done() and (remaining := give_up - time.monotonic()) > 0:
                if job.progress and job.progress != reported:
                    await report(reported := job.progress)
                await asyncio.wait([job.answer], timeout=min(remaining, _PROGRESS_SECONDS))
        except asyncio.CancelledError:
            if job.waiters == 1 and job.id is None:
                job.cancelled.set()
            raise
        finally:
            job.waiters -= 1
        return job.answer.result() if job.answer.done() else self._still_running(job)

    def _still_running(self, job: Job) -> Answer:
        job.id = job.id or f"j{next(self._numbers)}"
        self._by_id[job.id] = job
        for finished in [name for name, each in self._by_id.items() if each.answer.done()][:-_FINISHED_JOBS_KEPT]:
            del self._by_id[finished]
        stage = f", now at {quoted(job.progress, 200)}" if job.progress else ""
        text = (
            f"{job.request[0]} is still running after {time.monotonic() - job.started:.0f} s{stage}\n"
            f'next: {GET_JOB} {{"job_id": "{job.id}"}}'
        )
        return Answer(Rendered(text, []))
