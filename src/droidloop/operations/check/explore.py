"""Exploring an app for crashes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Clean, Package, Uri
from droidloop.core.result import counted
from droidloop.core.settings import Settings
from droidloop.operations.check.crawler.report import Exploration
from droidloop.runtime.default_app import resolve_package
from droidloop.runtime.operation import Context, DeviceOperation, Effect, Need, OwnApp, ProjectName

_Names = Annotated[list[Annotated[str, Meta(pattern=r"\S", max_length=200)]], Meta(max_length=100)]


class ExploreApp(DeviceOperation[Exploration], kw_only=True):
    """Crawl your app for crashes, and save a short flow that repeats each. It avoids delete, pay, send and sign out.

    It restarts the app, at `deep_link` if given, fills in fields with made-up values and presses what it has not
    tried. What those steps save stays saved. `avoid` adds words, or `#id`s, of controls to leave alone, and
    `allow_risky` drops the built-in ones. `clean` wipes the app's data at every restart. The same `seed` takes the same
    steps in an app that answers the same. The replays that shorten a crash's path do not count towards `max_steps`.
    A crash is APP_CRASHED, with the whole report.
    """

    effect = Effect.DESTROY
    max_steps: Annotated[int, Meta(ge=1, le=5000)] = 100
    avoid: Annotated[_Names, Meta(description="More labels or #ids")] = []
    seed: Annotated[int, Meta(ge=0, le=2**32)] = 0
    deep_link: Annotated[Uri, Meta(description="Where to start")] | None = None
    clean: Clean = False
    allow_risky: bool = False
    package: Package | None = None
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 1800
    project: ProjectName | None = None

    def time_limit(self, settings: Settings) -> float:
        return self.timeout

    def needs(self, ctx: Context) -> Iterable[Need]:
        return [OwnApp(resolve_package(ctx, self.package), "Exploring")]

    def run(self, ctx: Context) -> Exploration:
        from droidloop.operations.check.crawler.explorer import explore
        from droidloop.operations.check.crawler.moves import ControlFilter
        from droidloop.operations.check.crawler.walker import Walker

        package = resolve_package(ctx, self.package)
        # The app in front can change after the dispatcher's check.
        ctx.permit(OwnApp(package, "Exploring"))
        with ctx.device.lock():
            walker = Walker(ctx, package, ControlFilter(self.avoid, self.allow_risky), self.deep_link, clean=self.clean)
            result = explore(walker, self.max_steps, self.seed)
        if result.crashes:
            has_crash = any(each.event.kind == "crash" for each in result.crashes)
            raise AndroidError(
                Code.APP_CRASHED if has_crash else Code.APP_NOT_RESPONDING,
                f"The app failed in {counted(len(result.crashes), 'way')}.",
                "Fix a cause, then run_app, and run_maestro_flow with its flow to see that it is gone.",
                result=result,
            )
        if result.ended_by == "timeout":
            message = f"The time ran out after {counted(result.steps, 'step')}."
            raise AndroidError(Code.TIMEOUT, message, "Raise timeout, or lower max_steps.", result=result)
        return result
