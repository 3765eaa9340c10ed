"""How many planted crashes explore_app finds on a JVM device, beside a tapper that chooses at random."""

import sys
from random import Random

from benchmarks.options import Options
from benchmarks.real_apps import GROCERIES, real_apps
from benchmarks.report import Table, verdict
from droidloop import AndroidError, AndroidService

LINK = "recipes://home"
STEPS = 200
SEEDS = range(1, 6)
# Each crash, and the fewest steps that cause it.
CRASHES = {
    "ArrayIndexOutOfBoundsException": 5,
    "NoSuchElementException": 4,
    "StringIndexOutOfBoundsException": 5,
    "NumberFormatException": 3,
    "IllegalFormatConversionException": 4,
}


def run(options: Options) -> list[Table]:
    with real_apps(api_demos=False) as android:
        return [explorer(android, options), random_tapper(android, options)]


def explorer(android: AndroidService, options: Options) -> Table:
    columns = [
        "Run",
        "Crashes of 5",
        "Last found at step",
        "Flows that repeat",
        "Most needless steps",
        "Replays",
        "Budget",
    ]
    table = Table(f"`explore_app`, {STEPS} steps", columns)
    for seed in SEEDS:
        if options.only not in (name := f"explore_app, seed {seed}"):
            continue
        try:
            result = android.explore_app(deep_link=LINK, max_steps=STEPS, seed=seed, timeout=7200)
        except AndroidError as error:
            if error.code != "APP_CRASHED":
                raise
            result = error.result
        if options.verbose:
            print(android.text(result), file=sys.stderr, flush=True)
        found = {_exception(each.event): each for each in result.crashes if _exception(each.event) in CRASHES}
        needless = max((len(each.steps) - CRASHES[name] for name, each in found.items()), default=0)
        repeating = sum(each.repeats for each in found.values())
        last = max((each.found_at_step for each in found.values()), default="")
        met = repeating == len(CRASHES) and needless <= 2
        table.add(name, len(found), last, repeating, needless, result.replays, verdict(met, "5, at most 2 needless"))
    return table


def random_tapper(android: AndroidService, options: Options) -> Table:
    table = Table(f"A random tapper, {STEPS} steps", ["Run", "Crashes of 5", "Which"])
    for seed in SEEDS:
        if options.only in (name := f"random, seed {seed}"):
            found = _tap_at_random(android, Random(seed)) & set(CRASHES)
            table.add(name, len(found), ", ".join(sorted(found)))
    return table


def _tap_at_random(android: AndroidService, random: Random) -> set[str]:
    """Each step taps one of the screen's controls or presses Back. As for explore_app, a restart costs a step."""
    found: set[str] = set()
    android.launch_app(package=GROCERIES, deep_link=LINK, stop_before_start=True)
    for _ in range(STEPS):
        try:
            screen = android.inspect_screen()
            refs = [line.split()[0] for line in screen.screen if line[0] == "e" and line[1].isdigit()]
            if screen.current_app.package != GROCERIES:
                android.launch_app(package=GROCERIES, deep_link=LINK)
            elif ref := random.choice([*refs, None]):
                android.click_element(target=ref)
            else:
                android.press_key(key="back")
        except AndroidError as error:
            if not error.code.startswith(("APP_", "ELEMENT_")):
                raise
            found |= {_exception(event) for event in getattr(error.result, "events", None) or []}
    return found


def _exception(event) -> str:
    return event.crash.root_cause.exception.rpartition(".")[2] if event.crash else ""
