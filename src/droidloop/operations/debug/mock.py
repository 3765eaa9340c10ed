"""Answering the app's HTTP calls in place of its server."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from functools import partial
from http import HTTPStatus
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Package, matching
from droidloop.core.result import DeviceResult, Record, Reply, quoted
from droidloop.device.apps.foreground import process_ids
from droidloop.device.debugger.attach import require_debuggable
from droidloop.device.debugger.interceptor import load_into_running
from droidloop.device.debugger.mock_rules import (
    LIFETIME_SECONDS,
    Failure,
    Mocks,
    Rule,
    count_uses,
    load_mocks,
    save_mocks,
    send_rules,
)
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.okhttp import changed_client
from droidloop.runtime.operation import Context, DeviceOperation, Need, OwnApp, ProjectName

_MAX_RULES = 20
_ENDING_SECONDS = 5


class RuleInForce(Record, kw_only=True):
    url_contains: str
    method: str | None = None
    status: int | None = None
    body_characters: int = 0
    delay: float = 0
    fail: Failure | None = None
    times_left: int | None = None
    used: int
    expires_in_seconds: int

    def __str__(self) -> str:
        outcome = f"fails ({self.fail})" if self.fail else f"answers {self.status}" if self.status else "goes through"
        facts = [
            f"{self.method or 'any method'} {quoted(self.url_contains, 200)} {outcome}",
            f"after {self.delay:g} s" if self.delay else "",
            f"{self.times_left} more" if self.times_left else "",
            f"used {self.used}" if self.used else "",
            f"ends in {round(self.expires_in_seconds / 60)} min",
        ]
        return ", ".join(filter(None, facts))


class MockRules(DeviceResult, kw_only=True):
    package: str
    rules: list[RuleInForce]
    recording: bool
    loaded: bool
    """False when the app is not running. The interceptor is then loaded at its next launch."""
    notes: list[str] = []

    def describe(self, reply: Reply) -> None:
        reply.lines([f"mock: {rule}" for rule in self.rules] or ["no mocks: calls go to the real server"])
        if self.recording:
            reply.line(f"recording the OkHttp calls of {self.package}{'' if self.loaded else ' from its next launch'}")
        reply.lines(self.notes)


class MockHttp(DeviceOperation[MockRules], kw_only=True):
    """Mock your app's OkHttp calls by URL: a status and body, a delay or a network failure. Returns the rules.

    The newest rule that fits a call wins, and replaces one with the same `url_contains` and `method`. A rule lasts
    for `times` calls, until `clear`, or for 30 minutes, across launches. `clear` without `url_contains` removes all.
    With no rule, it only starts recording calls, which then reach events without a logging interceptor.
    """

    allowed_seconds = 30

    url_contains: Annotated[str, Meta(min_length=1, max_length=2048)] | None = None
    method: Annotated[str, matching(r"[A-Za-z-]+", 20)] | None = None
    status: Annotated[int, Meta(ge=200, le=599)] | None = None
    body: Annotated[str, Meta(max_length=16_000_000)] | None = None
    delay: Annotated[float, Meta(ge=0, le=600, description="Seconds")] = 0
    fail: Failure | None = None
    times: Annotated[int, Meta(ge=1, le=10**6)] | None = None
    clear: bool = False
    package: Package | None = None
    project: ProjectName | None = None

    def __post_init__(self) -> None:
        answers = self.status is not None or self.body is not None
        has_effect = bool(answers or self.delay or self.fail)
        if self.clear and (has_effect or self.times):
            raise _invalid("clear takes only url_contains and method.")
        if self.fail and answers:
            raise _invalid("A call that fails has no status or body.")
        if not self.url_contains and (has_effect or self.times or self.method):
            raise _invalid("A rule needs url_contains.")
        if self.url_contains and not (has_effect or self.clear):
            raise _invalid("A rule needs a status, a body, a delay or fail.")

    def needs(self, ctx: Context) -> Iterable[Need]:
        return [OwnApp(resolve_package(ctx, self.package), "Mocking HTTP")]

    def run(self, ctx: Context) -> MockRules:
        device, package = ctx.device, resolve_package(ctx, self.package)
        require_debuggable(device, package)
        with device.lock("mocks"):
            mocks = load_mocks(device, package) or Mocks()
            count_uses(device, package, mocks)
            if not self.clear:
                mocks.expires_at = time.time() + LIFETIME_SECONDS
            mocks.rules = self._changed(mocks.rules, mocks.expires_at)
            pids = process_ids(device, package)
            # Clearing must work even when another debugger is attached.
            if pids and not self.clear:
                _load_unless_ending(ctx, package, pids[0], mocks)
            save_mocks(device, package, mocks)
            send_rules(device, package, mocks)
        loaded = bool(pids) and mocks.process == (device.connection.boot_id, pids[0])
        return MockRules(
            serial=device.serial,
            package=package,
            rules=list(map(_shown, mocks.rules)),
            recording=mocks.expires_at > 0,
            loaded=loaded,
            notes=mocks.warnings,
        )

    def _changed(self, rules: list[Rule], expires_at: float) -> list[Rule]:
        if not self.url_contains:
            return [] if self.clear else rules
        method = self.method and self.method.upper()
        replaced = [
            rule
            for rule in rules
            if rule.url_contains == self.url_contains and (rule.method == method or (self.clear and not method))
        ]
        kept = [rule for rule in rules if rule not in replaced]
        if self.clear and rules and not replaced:
            known = ", ".join(quoted(rule.url_contains, 80) for rule in rules)
            raise AndroidError(Code.NOT_FOUND, f"No rule fits. The rules are for {known}.", "Pass clear alone for all.")
        if self.clear:
            return kept
        if len(kept) >= _MAX_RULES:
            raise AndroidError(Code.INVALID_INPUT, f"There are {_MAX_RULES} rules already.", "Clear some first.")
        status = self.status or (None if self.body is None else 200)
        is_json = (self.body or "").lstrip().startswith(("{", "["))
        rule = Rule(
            id=os.urandom(6).hex(),
            url_contains=self.url_contains,
            method=method,
            status=status,
            reason=next((each.phrase for each in HTTPStatus if each == status), ""),
            content_type=f"{'application/json' if is_json else 'text/plain'}; charset=utf-8",
            body=self.body or "",
            delay=self.delay,
            fail=self.fail,
            times=self.times,
            expires_at=expires_at,
        )
        return [rule, *kept]


def _load_unless_ending(ctx: Context, package: str, pid: int, mocks: Mocks) -> None:
    """An app that is just crashing gets the rules at its next launch."""
    try:
        load_into_running(ctx.device, package, pid, mocks, partial(changed_client, ctx))
    except AndroidError as error:
        is_gone = error.code in (Code.CONNECTION_LOST, Code.DEBUGGER_FAILED) and ctx.deadline.poll(
            lambda: pid not in process_ids(ctx.device, package), _ENDING_SECONDS
        )
        if not is_gone:
            raise


def _shown(rule: Rule) -> RuleInForce:
    return RuleInForce(
        url_contains=rule.url_contains,
        method=rule.method,
        status=rule.status,
        body_characters=len(rule.body),
        delay=rule.delay,
        fail=rule.fail,
        times_left=rule.times and rule.times - rule.used,
        used=rule.used,
        expires_in_seconds=round(rule.expires_at - time.time()),
    )


def _invalid(message: str) -> AndroidError:
    return AndroidError(Code.INVALID_INPUT, message, 'For example {"url_contains": "/api/notes", "status": 500}.')
