"""Which module and variant a call means: from the build files, else from Gradle, else as last time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import get_close_matches

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.operations.build.engine.results import GradleResult
from droidloop.operations.build.engine.runner import TAIL_BYTES, run_gradle
from droidloop.project.gradle.layout import answer_file, answered_modules, module_path
from droidloop.project.gradle.model import variant_name
from droidloop.project.gradle.outputs import BuiltApk, built_apks, find_built, matching_variants
from droidloop.project.gradle.wrapper import LIST_MODULES, WITH_FEATURES
from droidloop.project.scripts.modules import Module, capitalised
from droidloop.project.scripts.structure import read_structure
from droidloop.runtime.operation import Context

_MEMORY = "last-variant"
_NEVER_ANDROID = ("jvm-library", "android-test", "android-feature")
_LISTED_CHOICES = 30
_TYPO_LIKENESS = 0.85
_NO_SUCH_TASK = re.compile("Cannot locate tasks|Task .* not found in")


class Choice(Struct, frozen=True):
    module: str
    variant: str
    is_app: bool = True
    is_debug: bool = True

    def task(self, suffix: str = "") -> str:
        return f"{self.module.rstrip(':')}:assemble{capitalised(self.variant)}{suffix}"

    def __str__(self) -> str:
        return variant_name(self.module, self.variant)


def choose(ctx: Context, module: str | None, variant: str | None, *, libraries: bool = False) -> Choice:
    """`libraries` admits a library that is asked for by name, for its tests."""
    module = module and module_path(module)
    modules = _modules(ctx, module, libraries=libraries)
    last = _last(ctx)
    if last and last.module not in [each.name for each in modules]:
        last = None

    typed = bool(modules) and all(each.type in ("android-app", "android-library") for each in modules)
    if typed and all(each.variants for each in modules):
        choices = _declared(modules)
        # A plugin from outside the project may add variants. A near miss is taken for a typing mistake.
        names = [choice.variant for choice in choices]
        if variant and not _fitting(choices, variant) and not get_close_matches(variant, names, cutoff=_TYPO_LIKENESS):
            choices = _ask_gradle(ctx, module, libraries=libraries)
    elif typed and module and variant and variant != "debug":
        # The build itself will tell whether there is such a variant. `debug` may stand for several.
        choices = [Choice(module, variant, modules[0].type == "android-app")]
    elif last and (variant is None or variant == last.variant):
        # Asking Gradle takes seconds, and the build will tell if the variant is gone.
        return last
    else:
        choices = _ask_gradle(ctx, module, libraries=libraries)

    fitting = _fitting(choices, variant)
    if last and str(last) in map(str, fitting if variant else choices):
        return last
    if len(fitting) != 1:
        raise _no_single_choice(fitting, choices, module, variant)
    return fitting[0]


def build_variant(
    ctx: Context, choice: Choice, options: Sequence[str] = (), *, tests: bool = False, tail_bytes: int = TAIL_BYTES
) -> GradleResult:
    """Build an app with its dynamic features, and with `tests` its test APK too. A library has only the latter."""
    tasks = [choice.task("AndroidTest")] if tests else []
    if choice.is_app:
        tasks.append(choice.task())
    try:
        return run_gradle(ctx, tasks[0], [*tasks[1:], *WITH_FEATURES, *options], tail_bytes=tail_bytes)
    except AndroidError as error:
        failures = error.result.build_failures if isinstance(error.result, GradleResult) else []
        if any(_NO_SUCH_TASK.search(failure.description) for failure in failures) and _last(ctx) == choice:
            ctx.workspace.state.write(_MEMORY, None)
            error.next_step = f"The project no longer has {choice}, which was the last to run. Call again."
        raise


def remember(ctx: Context, choice: Choice) -> None:
    """Make this the default. Call it once the app is installed, so that a variant that cannot run never is."""
    if choice.is_app:
        ctx.workspace.state.write(_MEMORY, choice)


def _last(ctx: Context) -> Choice | None:
    return ctx.workspace.state.read(_MEMORY, Choice)


def _modules(ctx: Context, name: str | None, *, libraries: bool) -> list[Module]:
    """The modules that may be meant. None at all means that only Gradle can tell."""
    modules = read_structure(ctx.workspace.project).modules
    if name is None:
        apps = [module for module in modules if module.type == "android-app"]
        return apps or [module for module in modules if module.type == "unknown"]
    named = [module for module in modules if module.name == name]
    if named and (named[0].type in _NEVER_ANDROID or (named[0].type == "android-library" and not libraries)):
        apps_named = ", ".join(module.name for module in modules if module.type == "android-app")
        raise AndroidError(
            Code.INVALID_INPUT,
            f"{name} is not an app: its type is {named[0].type}.",
            f"Use run_gradle_task for it{f', or pass one of the apps: {apps_named}' if apps_named else ''}.",
        )
    return named


def _declared(modules: list[Module]) -> list[Choice]:
    return [
        Choice(module.name, variant.name, module.type == "android-app", variant.build_type == "debug")
        for module in modules
        for variant in module.variants or ()
    ]


def _ask_gradle(ctx: Context, name: str | None, *, libraries: bool) -> list[Choice]:
    project = ctx.workspace.project
    answer_file(project).unlink(missing_ok=True)
    _list_modules(ctx)
    modules = answered_modules(project)
    names = [module.name for module in modules]
    if name and name not in names:
        hint = did_you_mean(name, names) or "get_project_structure lists the modules."
        raise AndroidError(Code.NOT_FOUND, f"The project has no module {name}.", hint)
    # A library installs only its tests.
    return [
        Choice(module.name, variant.removesuffix("AndroidTest"), module.is_app, _is_debug(variant))
        for module in modules
        if name in (None, module.name) and (module.is_app or (name and libraries))
        for variant in module.variants
        if variant.endswith("AndroidTest") != module.is_app
    ]


def _is_debug(variant: str) -> bool:
    return variant.removesuffix("AndroidTest").lower().endswith("debug")


def _fitting(choices: list[Choice], variant: str | None) -> list[Choice]:
    if variant is None:
        return [choice for choice in choices if choice.is_debug]
    names = matching_variants(variant, [choice.variant for choice in choices])
    return [choice for choice in choices if choice.variant in names]


def _no_single_choice(
    fitting: list[Choice], choices: list[Choice], module: str | None, variant: str | None
) -> AndroidError:
    where = module or "The project"
    if not choices:
        return AndroidError(
            Code.NOT_FOUND, f"{where} has no app that can be installed.", "get_project_structure lists the modules."
        )
    offered = fitting or choices
    listed = ", ".join(map(str, offered[:_LISTED_CHOICES])) + (", …" if len(offered) > _LISTED_CHOICES else "")
    problem = "There are several to choose from" if fitting else f"{where} has no {variant or 'debug'} variant. It has"
    return AndroidError(
        Code.INVALID_INPUT,
        f"{problem}: {listed}.",
        "Pass module and variant. Once it has run, the choice is remembered.",
        details={"choices": [{"module": choice.module, "variant": choice.variant} for choice in offered]},
    )


def built_apk(ctx: Context, choice: Choice, suffix: str = "") -> BuiltApk:
    """What Gradle has just built. It is asked where, if a script has moved the build directory out of sight."""
    project, variant = ctx.workspace.project, choice.variant + suffix
    built = [apk.variant for apk in built_apks(project, choice.module) if apk.module == choice.module]
    if not matching_variants(variant, built):
        _list_modules(ctx)
    return find_built(project, choice.module, variant)


def _list_modules(ctx: Context) -> None:
    task, *options = LIST_MODULES
    try:
        run_gradle(ctx, task, options)
    except AndroidError as error:
        # The caller never asked for this task, and its name would mean nothing.
        error.message = error.message.replace(f"{task} failed", "Configuring the project failed")
        raise
