"""Ten-step journeys, with every step verified from the replies."""

from dataclasses import dataclass

from benchmarks.clients import WrongOutcome
from benchmarks.lab import open_lab
from benchmarks.options import Options
from benchmarks.peers.agents import AGENTS
from benchmarks.peers.products import Product, start_products
from benchmarks.peers.steps import JOURNEYS, Journey
from benchmarks.report import Table, duration, megabytes, verdict

# Not timed. Without it droidloop would reuse the screen that its last call read, which no model is quick enough for.
_THINKING_SECONDS = 0.2


@dataclass(frozen=True)
class Cost:
    calls: int
    sent: int
    received: int
    trips: int
    seconds: float

    @property
    def size(self) -> int:
        return self.sent + self.received


def run(options: Options) -> list[Table]:
    costs = Table(
        "Journeys",
        ["Journey", "Product", "Calls", "Bytes sent", "Bytes received", "Round trips", "No latency", "Modelled"],
    )
    ratios = Table(
        "Ours ÷ the better peer", ["Journey", "Calls", "Bytes, both ways", "Bytes received", "Modelled time"]
    )
    memory = Table("Peak memory of each server over all journeys", ["Product", "Peak memory"])
    with open_lab(options) as lab, start_products(lab) as products:
        for scripted in (False, True):
            for journey in JOURNEYS:
                name = f"{journey.name}, {'scripted' if scripted else 'exploring'}"
                if not options.wants(name):
                    continue
                try:
                    host = _measure(products, journey, scripted, False, options.repeat)
                    modelled = _measure(products, journey, scripted, True, options.repeat)
                except WrongOutcome as problem:
                    costs.fail(name, problem)
                    continue
                for product, cost, slow in zip(products, host, modelled, strict=True):
                    counts = (f"{count:,}" for count in (cost.calls, cost.sent, cost.received, cost.trips))
                    costs.add(name, product.name, *counts, duration(cost.seconds), duration(slow.seconds))
                ratios.add(name, *_verdicts(host, modelled))
    for product in products:
        memory.add(product.name, megabytes(product.mcp.peak))
    return [ratios, costs, memory]


def _verdicts(host: list[Cost], modelled: list[Cost]) -> list[str]:
    """Each measure is held against whichever peer is better at it."""
    calls = host[0].calls / min(peer.calls for peer in host[1:])
    size = host[0].size / min(peer.size for peer in host[1:])
    received = host[0].received / min(peer.received for peer in host[1:])
    time = modelled[0].seconds / min(peer.seconds for peer in modelled[1:])
    return [
        f"{calls:.2f} ({verdict(calls <= 1 / 2, '1/2')})",
        f"{size:.2f} ({verdict(size <= 1 / 4, '1/4')})",
        f"{received:.2f}",
        f"{time:.2f} ({verdict(time < 1, 'under 1')})",
    ]


def _measure(products: list[Product], journey: Journey, scripted: bool, modelled: bool, count: int) -> list[Cost]:
    """Each product's run of median time."""
    turns = [[_travel(product, journey, scripted, modelled) for product in products] for _ in range(count)]
    return [sorted(runs, key=lambda cost: cost.seconds)[count // 2] for runs in zip(*turns, strict=True)]


def _travel(product: Product, journey: Journey, scripted: bool, modelled: bool) -> Cost:
    phones, serial = product.phones, product.serial
    phones.model_latency(serial, False)
    # An earlier run's crash must not prove this one's.
    phones.clear_log(serial)
    phones.prepare_notes(serial, journey.signed_in, False)
    product.warm_up()
    phones.model_latency(serial, modelled)
    agent, trips = AGENTS[product.name](product, 0 if scripted else _THINKING_SECONDS), product.round_trips()
    try:
        (agent.follow_script if scripted else agent.explore)(journey.steps)
    finally:
        product.check_supported()
    return Cost(agent.calls, agent.sent, agent.received, product.round_trips() - trips, agent.seconds)
