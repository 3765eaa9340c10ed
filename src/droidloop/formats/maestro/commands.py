"""Maestro's flow language as types. The parser reads its rules from these declarations."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar

from msgspec import Struct, field

from droidloop.formats.maestro import values
from droidloop.formats.maestro.yaml_tree import FlowError


def _one_of(*choices: str) -> Callable[[str], str]:
    return partial(values.choice, choices=choices)


# Text with the function that checks it: in the parser, or just before use if it holds a variable.
Number = Annotated[str, values.number]
Point = Annotated[str, values.point]
Direction = Annotated[str, _one_of(*values.DIRECTIONS)]
Switch = Annotated[str, _one_of(*values.SWITCH)]
Traits = Annotated[str, lambda text: [values.choice(trait, values.TRAITS) for trait in text.split()]]


class Options(Struct, kw_only=True, rename="camel"):
    shorthand: ClassVar[str | None] = None
    """The option that a value fills when it is not a map."""
    lenient: ClassVar[bool] = False
    """Maestro ignores unknown options here, so they are only warned of."""

    label: str | None = None
    optional: bool = False


class Query(Options, kw_only=True):
    """A selector. Maestro keeps a tap's own options in it too."""

    shorthand = "text"
    text: str | None = None
    id: str | None = None
    width: int | None = None
    height: int | None = None
    tolerance: int = 0
    enabled: bool | None = None
    selected: bool | None = None
    checked: bool | None = None
    focused: bool | None = None
    traits: Traits | None = None
    index: Number | None = None
    below: Query | None = None
    above: Query | None = None
    left_of: Query | None = None
    right_of: Query | None = None
    child_of: Query | None = None
    contains_child: Query | None = None
    contains_descendants: list[Query] = []
    css: str | None = None
    point: Point | None = None
    start: str | None = None
    end: str | None = None
    repeat: int = 1
    delay: int = 100
    retry_tap_if_no_change: bool = False
    wait_until_visible: bool = False
    wait_to_settle_timeout_ms: int | None = None

    @property
    def names_an_element(self) -> bool:
        keys = Query.__struct_fields__
        selecting = keys[keys.index("text") : keys.index("point")]
        return any(getattr(self, key) not in (None, []) for key in selecting if key != "tolerance")


class Condition(Options, kw_only=True):
    platform: Annotated[str, _one_of(*values.PLATFORMS)] | None = None
    true: str | None = None
    visible: Query | None = None
    not_visible: Query | None = None


class AssertTrue(Options, kw_only=True):
    shorthand = "condition"
    condition: str


class ExtendedWaitUntil(Options, kw_only=True):
    visible: Query | None = None
    not_visible: Query | None = None
    timeout: Number | None = None

    def __post_init__(self) -> None:
        if not (self.visible or self.not_visible):
            raise FlowError("extendedWaitUntil needs visible or notVisible.")


class WaitForAnimationToEnd(Options, kw_only=True):
    timeout: Number = "15000"


class AppCommand(Options, kw_only=True):
    shorthand = "appId"
    app_id: str | None = None


class AppOrUrlCommand(AppCommand, kw_only=True):
    url: str | None = None

    def __post_init__(self) -> None:
        if self.url is not None and self.app_id is not None:
            raise FlowError("Give either appId or url.")
        self.app_id, self.url = self.app_id if self.url is None else self.url, None


class LaunchApp(AppOrUrlCommand, kw_only=True):
    clear_state: bool = False
    clear_keychain: bool = False
    stop_app: bool = True
    permissions: dict[str, str] | None = None
    arguments: dict[str, object] = {}


class SetPermissions(AppOrUrlCommand, kw_only=True):
    permissions: dict[str, str]


class SetClipboard(Options, kw_only=True):
    shorthand = "text"
    text: str


class InputText(SetClipboard, kw_only=True):
    lenient = True


class InputRandom(Options, kw_only=True):
    length: int = 8


class EraseText(Options, kw_only=True):
    shorthand = "charactersToErase"
    characters_to_erase: int = 50


class PressKey(Options, kw_only=True):
    shorthand = "key"
    key: Annotated[str, _one_of(*values.KEYS)]


class Swipe(Options, kw_only=True):
    lenient = True
    direction: Direction | None = None
    start: Point | None = None
    end: Point | None = None
    origin: Query | None = field(name="from", default=None)
    duration: int = 400
    wait_to_settle_timeout_ms: int | None = None

    def __post_init__(self) -> None:
        if (bool(self.direction), bool(self.start), bool(self.end)) not in ((True, False, False), (False, True, True)):
            raise FlowError("swipe needs either direction, or both start and end.")


class ScrollUntilVisible(Options, kw_only=True):
    element: Query
    direction: Direction = "DOWN"
    timeout: Number = "20000"
    speed: Number = "40"
    visibility_percentage: int = 100
    center_element: bool = False
    wait_to_settle_timeout_ms: int | None = None


class OpenLink(Options, kw_only=True):
    shorthand = "link"
    link: str
    auto_verify: bool = False
    browser: bool = False


class SetOrientation(Options, kw_only=True):
    shorthand = "orientation"
    lenient = True
    orientation: Annotated[str, _one_of(*values.ORIENTATIONS)]


class SetMode(Options, kw_only=True):
    shorthand = "value"
    lenient = True
    value: Switch


class SetLocation(Options, kw_only=True):
    latitude: Number
    longitude: Number


class Travel(Options, kw_only=True):
    points: list[str]
    speed: float = 4


class Capture(Options, kw_only=True):
    shorthand = "path"
    path: str


class TakeScreenshot(Capture, kw_only=True):
    crop_on: Query | None = None


class AssertScreenshot(TakeScreenshot, kw_only=True):
    threshold_percentage: Number = "95"


class AddMedia(Options, kw_only=True):
    shorthand = "files"
    files: list[str]


class Subflow(Options, kw_only=True):
    file: str | None = None
    commands: list[Command] | None = None
    env: dict[str, str] = {}

    def __post_init__(self) -> None:
        if (self.file is None) == (self.commands is None):
            raise FlowError("Give either file or commands.")


class RunFlow(Subflow, kw_only=True):
    shorthand = "file"
    when: Condition | None = None


class Retry(Subflow, kw_only=True):
    max_retries: Number = "1"


class Repeat(Options, kw_only=True):
    commands: list[Command]
    times: Number | None = None
    condition: Condition | None = field(name="while", default=None)


class RunScript(Options, kw_only=True):
    shorthand = "file"
    file: str
    env: dict[str, str] = {}
    when: Condition | None = None


class EvalScript(Options, kw_only=True):
    shorthand = "script"
    script: str


class AssertWithAI(Options, kw_only=True):
    shorthand = "assertion"
    assertion: str


class ExtractTextWithAI(Options, kw_only=True):
    shorthand = "query"
    query: str
    output_variable: str = "aiOutput"


COMMANDS: dict[str, type[Options]] = {
    **dict.fromkeys(("tapOn", "doubleTapOn", "longPressOn"), Query),
    **dict.fromkeys(("assertVisible", "assertNotVisible", "copyTextFrom"), Query),
    "assertTrue": AssertTrue,
    "extendedWaitUntil": ExtendedWaitUntil,
    "waitForAnimationToEnd": WaitForAnimationToEnd,
    "launchApp": LaunchApp,
    **dict.fromkeys(("stopApp", "killApp", "clearState"), AppCommand),
    "setPermissions": SetPermissions,
    "inputText": InputText,
    "setClipboard": SetClipboard,
    **dict.fromkeys(("inputRandomText", "inputRandomNumber"), InputRandom),
    **dict.fromkeys((f"inputRandom{kind}" for kind in ("Email", "PersonName", "CityName")), Options),
    **dict.fromkeys(("inputRandomCountryName", "inputRandomColorName"), Options),
    "eraseText": EraseText,
    "pressKey": PressKey,
    **dict.fromkeys(("back", "hideKeyboard", "scroll", "clearKeychain", "pasteText"), Options),
    "swipe": Swipe,
    "scrollUntilVisible": ScrollUntilVisible,
    "openLink": OpenLink,
    "setOrientation": SetOrientation,
    **dict.fromkeys(("setAirplaneMode", "setDarkMode"), SetMode),
    **dict.fromkeys(("toggleAirplaneMode", "toggleDarkMode", "assertDarkMode", "assertLightMode"), Options),
    "setLocation": SetLocation,
    "travel": Travel,
    "takeScreenshot": TakeScreenshot,
    "assertScreenshot": AssertScreenshot,
    "startRecording": Capture,
    "stopRecording": Options,
    "addMedia": AddMedia,
    "runFlow": RunFlow,
    "retry": Retry,
    "repeat": Repeat,
    "runScript": RunScript,
    "evalScript": EvalScript,
    "assertWithAI": AssertWithAI,
    "assertNoDefectsWithAI": Options,
    "extractTextWithAI": ExtractTextWithAI,
}


class ScriptFile(Struct):
    path: Path
    source: str


class Command(Struct, eq=False):
    name: str
    options: Options
    file: str
    line: int
    summary: str
    """As written, on one line. Its variables are not expanded, so it holds no parameter."""
    subflow: Flow | None = None
    """The loaded file of a runFlow or retry."""
    script: ScriptFile | None = None
    """The loaded file of a runScript."""

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"


class Header(Struct, kw_only=True, rename="camel"):
    app_id: str | None = None
    url: str | None = None
    name: str | None = None
    tags: list[str] = []
    env: dict[str, str] = {}
    properties: dict[str, str] = {}
    on_flow_start: list[Command] = []
    on_flow_complete: list[Command] = []
    js_engine: str | None = None


class Flow(Struct, eq=False):
    path: Path
    file: str
    """Its path as messages give it."""
    header: Header
    commands: list[Command]
    all_commands: list[Command]
    """Every command in this file, including those in hooks and nested blocks."""
    scripts: list[str]
    """Each place that runs JavaScript, as `file:line: what`."""
    variables: set[str]
    """Every name in its `${…}` and its script files."""

    @property
    def name(self) -> str:
        return self.header.name or self.path.stem

    @property
    def app_id(self) -> str:
        return self.header.url or self.header.app_id or ""
