"""Large screens, app data and notifications, on the virtual device: how time and memory grow."""

import io
from pathlib import Path

from PIL import Image, ImageChops

from benchmarks.device.phones import NOTES
from benchmarks.inputs.screen import BUTTON, write_screen
from benchmarks.lab import Lab
from benchmarks.options import Options
from benchmarks.report import MB, Table
from benchmarks.scale.large import measure
from benchmarks.scale.loads import Load, Work, ready_phone
from droidloop import AndroidService, Settings

APP = {"package": NOTES}


def run(options: Options) -> list[Table]:
    return [measure("Large apps", LOADS, options)]


def _screen(lab: Lab, root: Path, nodes: int) -> list[Work]:
    phone = ready_phone(lab, write_screen(root / "screen.xml", nodes))
    place = lab.place(*phone, root)
    with AndroidService(Settings.from_env(place.environ, root)) as android:
        screenshot = Image.open(io.BytesIO(android.take_screenshot().png.data))
    # Every element differs, which is the most work.
    ImageChops.invert(screenshot.convert("RGB")).save(root / "design.png")
    return [
        Work("inspect_screen", {"geometry": True}, BUTTON, serials=phone),
        Work("take_screenshot", {"compare": "design.png"}, "diff.png", serials=phone),
        Work("check_screen", {"under": ["large_font"]}, "large_font", serials=phone),
        Work("explore_app", APP | {"max_steps": 3}, "steps", serials=phone),
    ]


def _files(lab: Lab, root: Path, count: int) -> list[Work]:
    phone = ready_phone(lab)
    lab.phones.write_app_files(*phone, {f"cache/images/{number % 50}/{number}": b"x" for number in range(count)})
    return [Work("read_app_data", APP, "files", serials=phone)]


def _preferences(lab: Lab, root: Path, size: int) -> list[Work]:
    phone = ready_phone(lab)
    lines = (f'<string name="item_{number:07}">Two for one on tea</string>\n' for number in range(size // 57))
    lab.phones.write_app_files(*phone, {"shared_prefs/items.xml": f"<map>{''.join(lines)}</map>".encode()})
    return [Work("read_app_data", APP | {"path": "items.xml"}, "item_0000001", serials=phone)]


def _notifications(lab: Lab, root: Path, count: int) -> list[Work]:
    phone = ready_phone(lab)
    lab.phones.post_notifications(*phone, count)
    return [Work("get_notifications", APP, "Reminder 1", serials=phone)]


def _extras(lab: Lab, root: Path, count: int) -> list[Work]:
    extras = [{"name": f"extra{number}", "value": "tea " * 10} for number in range(count)]
    link = {"action": "VIEW", "data": "notes://note?id=3", "extras": extras}
    return [Work("send_intent", APP | link, "Text of note 3", serials=ready_phone(lab))]


# Android lets an app show 50 notifications. droidloop takes 50 extras, and decodes files of up to 4 MiB.
LOADS = [
    Load("2,000-node screen", 200, 2000, _screen),
    Load("10,000 app files", 1000, 10_000, _files),
    Load("4 MB of preferences", 4 * MB // 10, 4 * MB, _preferences),
    Load("50 notifications", 5, 50, _notifications),
    Load("50 extras", 5, 50, _extras),
]
