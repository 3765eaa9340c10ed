"""Every operation through every interface, on a small input."""

from contextlib import closing
from dataclasses import replace
from statistics import median

from benchmarks.clients import Cli, Mcp, Place, Python, Reply, WrongOutcome, mcp_server
from benchmarks.inputs.logs import write_mapping
from benchmarks.inputs.project import write, write_apk, write_build_outputs, write_flow, write_project, write_stand_in
from benchmarks.lab import Lab, open_lab
from benchmarks.options import Options
from benchmarks.report import Table, duration, megabytes
from benchmarks.scale.cases import NEED_A_REAL_APP, OTHER_APP, REMOTE_FILE, Case, cases
from droidloop.dispatch.catalog import MODULES

_SAMPLES = 3


def run(options: Options) -> list[Table]:
    if unmatched := set(MODULES) ^ {*cases("", ""), *NEED_A_REAL_APP}:
        raise SystemExit(f"benchmarks/scale/cases.py and the catalog differ in: {', '.join(sorted(unmatched))}")
    columns = ["Operation", "Python", "Warm MCP", "CLI process", "CLI peak memory", "MCP round trips", "MCP bytes"]
    table = Table("Every operation on a small input", columns)
    with open_lab(options) as lab:
        serial = lab.phones.add()
        place, trace = _furnish(lab, serial)
        with closing(Python(place)) as python, mcp_server(place) as mcp:
            for name, case in cases(serial, trace).items():
                if not options.wants(name):
                    continue
                try:
                    turns = [
                        [_sample(lab, serial, client, python, name, case) for client in (python, mcp, Cli(place))]
                        for _ in range(_SAMPLES * options.repeat)
                    ]
                except WrongOutcome as problem:
                    table.fail(name, problem)
                    continue
                times = (duration(median(reply.seconds for reply, _ in each)) for each in zip(*turns, strict=True))
                _, (over_mcp, trips), (over_cli, _) = turns[-1]
                table.add(name, *times, megabytes(over_cli.peak), trips, f"{over_mcp.size:,}")
    return [table]


def _furnish(lab: Lab, serial: str) -> tuple[Place, str]:
    """A project, an SDK and a phone with all that the cases need, and a trace for the project's mapping."""
    root, sdk = write_project(lab.folder(), 20), lab.folder()
    write_build_outputs(root, write_apk(root / "notes.apk"), with_tests=True)
    write_apk(root / "other.apk", OTHER_APP)
    write_flow(root, "tour", 6)
    trace, _ = write_mapping(root / "mapping.txt", 100_000)
    write_stand_in(sdk / "emulator/emulator", "operations/device/stand_in_emulator.py")
    write(sdk / "avds", "Pixel_9")
    lab.phones.write_file(serial, REMOTE_FILE, 100_000)
    lab.phones.record_anr(serial)
    place = lab.place(serial, root).with_settings(ENABLE_DANGEROUS=1, SHELL_ALLOWLIST="getprop")
    return replace(place, environ=place.environ | {"ANDROID_HOME": str(sdk)}), trace


def _sample(
    lab: Lab, serial: str, client: Python | Mcp | Cli, arranger: Python, name: str, case: Case
) -> tuple[Reply, int]:
    lab.phones.prepare_notes(serial, case.signed_in, True)
    for call in case.before:
        arranger.call(*call).require()
    # An agent has read the screen before it acts. That also reopens what an earlier case closed.
    client.call("inspect_screen", {})
    trips = lab.phones.round_trips(serial)
    reply = client.call(name, case.arguments).require(case.shows)
    return reply, lab.phones.round_trips(serial) - trips
