"""Single operations, over warm MCP and as CLI processes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

from benchmarks.clients import Arguments, Reply, WrongOutcome
from benchmarks.device.phones import NOTES
from benchmarks.lab import open_lab
from benchmarks.options import Options
from benchmarks.peers.products import DRIVER, OURS, U2_MCP, Product, start_products
from benchmarks.report import Table, duration, megabytes, verdict

_SYNC_SWITCH = {"x": 770, "y": 136}


@dataclass(frozen=True)
class Job:
    name: str
    calls: Callable[[int], dict[str, tuple[str, Arguments]]]
    """Each product's call, given the sample's number."""
    budgeted: bool = True
    signed_in: bool = True
    moves_list: bool = False
    shows: str = ""
    input: str = ""
    """What the phone must have received."""


def _read(number: int) -> dict[str, tuple[str, Arguments]]:
    return _observed_read(number) | {OURS: ("inspect_screen", {"observe": False})}


def _observed_read(number: int) -> dict[str, tuple[str, Arguments]]:
    return {OURS: ("inspect_screen", {}), U2_MCP: ("inspect_screen", {}), DRIVER: ("screen", {})}


def _screenshot(number: int) -> dict[str, tuple[str, Arguments]]:
    return {OURS: ("take_screenshot", {}), U2_MCP: ("take_screenshot", {}), DRIVER: ("screenshot", {})}


def _actions(observe: bool) -> list[Job]:
    ours, suffix = {"observe": observe}, ", ours observed" if observe else ""

    def tap_label(number: int) -> dict[str, tuple[str, Arguments]]:
        return {
            OURS: ("click_element", {"target": "Sync"} | ours),
            U2_MCP: ("click_element", {"selector": {"text": "Sync"}}),
            DRIVER: ("tap", {"text": "Sync"}),
        }

    def tap_point(number: int) -> dict[str, tuple[str, Arguments]]:
        return {OURS: ("tap", _SYNC_SWITCH | ours), U2_MCP: ("tap", _SYNC_SWITCH), DRIVER: ("tap_xy", _SYNC_SWITCH)}

    def type_text(number: int) -> dict[str, tuple[str, Arguments]]:
        # Alternating makes each call move the focus, as filling in a form does.
        id, typed = (("email", f"reader{number}@example.com"), ("password", f"correct horse {number}"))[number % 2]
        text = {"text": typed}
        return {
            OURS: ("input_text", text | {"target": f"#{id}"} | ours),
            U2_MCP: ("input_text", text | {"selector": {"resource_id": f"{NOTES}:id/{id}"}}),
            DRIVER: ("type_text", text | {"id": id}),
        }

    return [
        Job("tap by label" + suffix, tap_label, not observe, input="tap"),
        Job("tap by point" + suffix, tap_point, not observe, input="tap"),
        Job("type" + suffix, type_text, not observe, signed_in=False, input="set_text"),
    ]


JOBS = [
    Job("read, changed screen", _read, moves_list=True, shows="days ago"),
    Job("read, same screen", _read, shows="days ago"),
    *_actions(observe=False),
    Job("screenshot", _screenshot, budgeted=False),
    Job("read, ours observed", _observed_read, budgeted=False, moves_list=True, shows="days ago"),
    *_actions(observe=True),
]


@dataclass(frozen=True)
class Setting:
    title: str
    cli: bool
    modelled: bool
    samples: int
    divisor: int | None
    """The budget: this many times faster than android-uiautomator2-mcp."""


SETTINGS = [
    Setting("Warm MCP call, no device latency", cli=False, modelled=False, samples=9, divisor=10),
    Setting("CLI process, no device latency", cli=True, modelled=False, samples=5, divisor=4),
    Setting("Warm MCP call, modelled latency", cli=False, modelled=True, samples=2, divisor=None),
]


@dataclass
class Samples:
    replies: list[Reply] = field(default_factory=list)
    trips: list[int] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return median(reply.seconds for reply in self.replies)


def run(options: Options) -> list[Table]:
    with open_lab(options) as lab, start_products(lab) as products:
        for product in products:
            product.warm_up()
        return [_table(setting, products, options) for setting in SETTINGS]


def _table(setting: Setting, products: list[Product], options: Options) -> Table:
    products = [product for product in products if product.cli or not setting.cli]
    cost = "Peak memory" if setting.cli else "Reply bytes"
    names = [product.name for product in products]
    table = Table(setting.title, ["Call", *names, f"Ours ÷ {U2_MCP}", "Round trips", cost, "Budget"])
    for job in JOBS:
        if not options.wants(f"{setting.title}: {job.name}"):
            continue
        try:
            samples = _measure(job, setting, products, setting.samples * options.repeat)
        except WrongOutcome as problem:
            table.fail(job.name, problem)
            continue
        ratio = samples[0].seconds / samples[1].seconds
        last = [each.replies[-1] for each in samples]
        table.add(
            job.name,
            *(duration(each.seconds) for each in samples),
            f"{ratio:.3f}",
            " / ".join(f"{median(each.trips):g}" for each in samples),
            " / ".join(megabytes(reply.peak) if setting.cli else f"{reply.size:,}" for reply in last),
            verdict(ratio <= 1 / setting.divisor, f"1/{setting.divisor}") if setting.divisor and job.budgeted else "",
        )
    return table


def _measure(job: Job, setting: Setting, products: list[Product], count: int) -> list[Samples]:
    """The products take turns, so that a busy moment hits them alike. The first turn is not counted."""
    samples = {product.name: Samples() for product in products}
    for product in products:
        product.phones.model_latency(product.serial, False)
        product.phones.prepare_notes(product.serial, job.signed_in, True)
        # android-driver would aim by its memory of the last job's screen.
        product.mcp.call(*_read(0)[product.name]).require()
        _sample(job, setting, product, 0, Samples())
        product.phones.model_latency(product.serial, setting.modelled)
    for number in range(1, count + 1):
        first = number % len(products)
        for product in products[first:] + products[:first]:
            _sample(job, setting, product, number, samples[product.name])
    return list(samples.values())


def _sample(job: Job, setting: Setting, product: Product, number: int, samples: Samples) -> None:
    phones, serial = product.phones, product.serial
    if job.moves_list:
        phones.move_list(serial)
    inputs, trips = phones.count_inputs(serial, job.input), product.round_trips()
    client = product.cli if setting.cli and product.cli else product.mcp
    samples.replies.append(client.call(*job.calls(number)[product.name]).require(job.shows))
    samples.trips.append(product.round_trips() - trips)
    if job.input and phones.count_inputs(serial, job.input) == inputs:
        raise WrongOutcome(f"{product.name} sent no {job.input}.")
    product.check_supported()
