"""What check_screen finds on screens with planted faults and on sound ones, on a JVM device."""

import sys
from typing import Any, NamedTuple

from benchmarks.options import Options
from benchmarks.real_apps import API_DEMOS, GROCERIES, real_apps
from benchmarks.report import Table, verdict
from droidloop import AndroidError, AndroidService

Step = tuple[str, dict[str, Any]]


class Pitfall(NamedTuple):
    screen: str
    condition: str
    kind: str
    first: list[Step] = []


def _tap(target: str) -> Step:
    return "click_element", {"target": target}


def _type(target: str, text: str) -> Step:
    return "input_text", {"target": target, "text": text}


_SCROLL: Step = ("scroll", {"direction": "up"})
PITFALLS = [
    Pitfall("compose/Draft", "rotation", "text", [_type("Title", "draft"), _type("Body", "kept")]),
    Pitfall("compose/Terms", "rotation", "check", [_tap("I agree")]),
    Pitfall("compose/Portions", "rotation", "content", [_tap("One more")]),
    Pitfall("compose/Help", "rotation", "dialog", [_tap("Opening hours")]),
    Pitfall("compose/Catalog", "rotation", "scroll", [_SCROLL]),
    Pitfall("compose/Wizard", "rotation", "screen", [_tap("Find a shop")]),
    Pitfall("compose/Delivery", "process_death", "selection", [_tap("Evening")]),
    Pitfall("compose/Summary", "small_screen", "off_screen"),
    Pitfall("compose/Banner", "large_font", "cut_text"),
    Pitfall("compose/Total", "large_font", "overlap"),
    Pitfall("compose/Notice", "dark", "unreadable"),
    Pitfall("compose/Contact", "rtl", "overlap"),
    Pitfall("views/Address", "rotation", "text", [_type("Street", "Mill Road")]),
    Pitfall("views/Tip", "rotation", "value", [_type("Percent", "40")]),
    Pitfall("views/Bags", "rotation", "content", [_tap("One more")]),
    Pitfall("views/Returns", "rotation", "dialog", [_tap("How long?")]),
    Pitfall("views/Basket", "process_death", "crash"),
    Pitfall("views/Sizes", "small_screen", "off_screen"),
    Pitfall("views/Coupon", "large_font", "cut_text"),
]
_SIGN_IN = [_type("Email", "ada@example.com"), _type("Password", "correct horse"), _tap("Sign in")]
# Beside the pitfalls' corrected forms: how each is launched, and what is done on it first.
SOUND: dict[str, tuple[dict[str, Any], list[Step]]] = {
    "List, scrolled": ({"clean": True}, [*_SIGN_IN, _SCROLL]),
    "Counter": (
        {"clean": True},
        [*_SIGN_IN, ("open_deep_link", {"uri": "groceries://sample/Counter"}), _tap("Add one")],
    ),
    "Recipes": ({"deep_link": "recipes://home"}, []),
    "Recipes, scrolled": ({"deep_link": "recipes://home"}, [_tap("Browse"), _tap("Reverse"), _SCROLL]),
    "Diet": ({"deep_link": "recipes://home"}, [_tap("Diet"), _tap("No nuts")]),
    "Name the plan": (
        {"deep_link": "recipes://home"},
        [_tap("Plan"), _tap("Options"), _tap("Rename"), _type("Name", "May")],
    ),
    "ApiDemos": ({"package": API_DEMOS}, []),
    "ApiDemos, Views, scrolled": ({"package": API_DEMOS}, [_tap("Views"), _SCROLL]),
    ".view.Buttons1": ({"package": API_DEMOS, "activity": ".view.Buttons1"}, []),
    ".view.List1": ({"package": API_DEMOS, "activity": ".view.List1"}, [_SCROLL]),
    ".view.ScrollView1": ({"package": API_DEMOS, "activity": ".view.ScrollView1"}, []),
    ".view.LinearLayout1": ({"package": API_DEMOS, "activity": ".view.LinearLayout1"}, []),
    ".view.Spinner1": ({"package": API_DEMOS, "activity": ".view.Spinner1"}, []),
}


def run(options: Options) -> list[Table]:
    with real_apps() as android:
        return [planted(android, options), sound(android, options)]


def planted(android: AndroidService, options: Options) -> Table:
    table = Table("`check_screen` on planted faults", ["Screen", "Planted", "Found", "Findings"])
    found = []
    for case in (each for each in PITFALLS if options.only in each.screen):
        findings = check(android, {"deep_link": f"pitfalls://{case.screen}"}, case.first, options)["findings"]
        kinds = dict.fromkeys(f"{each['condition']} {each['kind']}" for each in findings)
        found.append(f"{case.condition} {case.kind}" in kinds)
        table.add(case.screen, f"{case.condition} {case.kind}", "yes" if found[-1] else "**no**", ", ".join(kinds))
    if found:
        table.add("All", len(found), sum(found), verdict(all(found), "all"))
    return table


def sound(android: AndroidService, options: Options) -> Table:
    table = Table("`check_screen` on sound screens", ["Screen", "Conditions passed", "Findings"])
    fixed = {
        f"{each.screen}, fixed": ({"deep_link": f"pitfalls://{each.screen}?fixed=true"}, each.first)
        for each in PITFALLS
    }
    counts = []
    for name, (launch, first) in (SOUND | fixed).items():
        if options.only in name:
            result = check(android, launch, first, options)
            counts.append(len(result["findings"]))
            passed = sum(each["status"] == "passed" for each in result["conditions"])
            table.add(name, passed, "; ".join(f"{each['condition']}: {each['message']}" for each in result["findings"]))
    if counts:
        table.add(f"All {len(counts)}", "", verdict(not any(counts), f"none; {sum(counts)} found"))
    return table


def check(android: AndroidService, launch: dict[str, Any], first: list[Step], options: Options) -> dict[str, Any]:
    """Under every condition."""
    android.launch_app(**{"package": GROCERIES, "stop_before_start": True, **launch})
    for operation, arguments in first:
        getattr(android, operation)(**arguments)
    try:
        result = android.check_screen()
    except AndroidError as error:
        if error.code not in ("CHECK_FAILED", "APP_CRASHED", "UNSUPPORTED") or error.result is None:
            raise
        result = error.result
    if options.verbose:
        print(android.text(result), file=sys.stderr, flush=True)
    return result.to_data()
