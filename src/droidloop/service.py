"""The Python interface: one typed method per operation."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Self, cast

from droidloop.core.errors import AndroidError
from droidloop.core.result import Result
from droidloop.core.settings import Settings
from droidloop.dispatch.dispatcher import OperationDispatcher
from droidloop.dispatch.render import render
from droidloop.operations.app.data import ReadAppData
from droidloop.operations.app.install import InstallApk
from droidloop.operations.app.intent import SendIntent
from droidloop.operations.app.launch import LaunchApp, OpenDeepLink
from droidloop.operations.app.notifications import GetNotifications
from droidloop.operations.app.packages import GetAppInfo, ListPackages
from droidloop.operations.app.permissions import SetPermissions
from droidloop.operations.app.remove import ClearAppData, UninstallApp
from droidloop.operations.app.stop import StopApp
from droidloop.operations.build.app import RunApp
from droidloop.operations.build.gradle import RunGradleTask
from droidloop.operations.build.instrumented import RunInstrumentedTests
from droidloop.operations.build.preview import RenderPreview
from droidloop.operations.check.explore import ExploreApp
from droidloop.operations.check.screen import CheckScreen
from droidloop.operations.debug.mock import MockHttp
from droidloop.operations.debug.watch import WatchCode
from droidloop.operations.device.configure import ConfigureDevice
from droidloop.operations.device.connect import ConnectDevice
from droidloop.operations.device.display import SetInputVisualization, SetOrientation
from droidloop.operations.device.doctor import Doctor
from droidloop.operations.device.emulator import StartEmulator
from droidloop.operations.device.info import GetCurrentApp, GetDeviceInfo, ListDevices
from droidloop.operations.device.release import ReleaseDevice
from droidloop.operations.device.wake import WakeAndUnlock, WakeDevice
from droidloop.operations.diagnose.anr import PullAnrTraces
from droidloop.operations.diagnose.cold_start import MeasureColdStart
from droidloop.operations.diagnose.database import PullRoomDatabase
from droidloop.operations.diagnose.dumpsys import DumpsysGfxinfo, DumpsysMeminfo
from droidloop.operations.diagnose.retrace import DeobfuscateStacktrace
from droidloop.operations.file.shell import RunShell
from droidloop.operations.file.transfer import PullFile, PushFile
from droidloop.operations.flow.batch import Batch
from droidloop.operations.flow.files import ListMaestroFlows, ValidateMaestroFlow
from droidloop.operations.flow.run import RunMaestroFlow
from droidloop.operations.flow.save import SaveFlow
from droidloop.operations.input.key import PressKey
from droidloop.operations.input.scroll import Scroll
from droidloop.operations.input.text import InputText
from droidloop.operations.input.touch import ClickElement, Drag, LongPress, Swipe, Tap
from droidloop.operations.log.errors import GetAppErrors
from droidloop.operations.log.logcat import GetLogcat, ResizeLogcatBuffer
from droidloop.operations.log.network import GetNetworkCalls
from droidloop.operations.project.codebase import DescribeComposeCodebase
from droidloop.operations.project.previews import GetComposePreviewSource, GetComposePreviewsTree, ListComposePreviews
from droidloop.operations.project.source import FindSource
from droidloop.operations.project.structure import GetProjectStructure
from droidloop.operations.screen.audit import AuditScreen
from droidloop.operations.screen.hierarchy import GetUiHierarchy
from droidloop.operations.screen.inspect import InspectScreen
from droidloop.operations.screen.record import RecordScreen
from droidloop.operations.screen.screenshot import TakeScreenshot
from droidloop.operations.wait.app import WaitForApp
from droidloop.operations.wait.element import WaitForElement
from droidloop.operations.wait.idle import WaitForIdle
from droidloop.runtime.operation import Operation, R

P = ParamSpec("P")


def method(kind: Callable[P, Operation[R]]) -> Callable[Concatenate[AndroidService, P], R]:
    """A method with the operation's parameters, result type and documentation."""
    name = cast("type[Operation[R]]", kind).operation_name()

    def call(self: AndroidService, /, **arguments: object) -> Result:
        try:
            return self.dispatcher.call(name, arguments)
        except AndroidError as error:
            # A traceback then shows the screen, the crash or the build's errors too.
            if error.result:
                error.add_note(render(error.result).text)
            raise

    signature = inspect.signature(kind)
    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    call.__dict__["__signature__"] = signature.replace(parameters=[receiver, *signature.parameters.values()])
    call.__name__, call.__doc__ = name, kind.__doc__
    return cast("Any", call)  # type: ignore[no-any-return]


class AndroidService:
    """Methods take keyword arguments, return typed results and raise AndroidError. Threads can share one."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.dispatcher = OperationDispatcher(settings)

    @staticmethod
    def text(outcome: Result | AndroidError) -> str:
        """A result or an error as an agent would read it."""
        return render(outcome).text

    def close(self) -> None:
        self.dispatcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    list_devices = method(ListDevices)
    get_device_info = method(GetDeviceInfo)
    get_current_app = method(GetCurrentApp)
    wake_device = method(WakeDevice)
    wake_and_unlock = method(WakeAndUnlock)
    set_orientation = method(SetOrientation)
    set_input_visualization = method(SetInputVisualization)
    doctor = method(Doctor)
    connect_device = method(ConnectDevice)
    release_device = method(ReleaseDevice)
    start_emulator = method(StartEmulator)
    configure_device = method(ConfigureDevice)

    inspect_screen = method(InspectScreen)
    get_ui_hierarchy = method(GetUiHierarchy)
    take_screenshot = method(TakeScreenshot)
    record_screen = method(RecordScreen)
    audit_screen = method(AuditScreen)
    check_screen = method(CheckScreen)
    explore_app = method(ExploreApp)

    tap = method(Tap)
    click_element = method(ClickElement)
    long_press = method(LongPress)
    input_text = method(InputText)
    swipe = method(Swipe)
    drag = method(Drag)
    scroll = method(Scroll)
    press_key = method(PressKey)

    wait_for_element = method(WaitForElement)
    wait_for_app = method(WaitForApp)
    wait_for_idle = method(WaitForIdle)

    list_packages = method(ListPackages)
    get_app_info = method(GetAppInfo)
    launch_app = method(LaunchApp)
    stop_app = method(StopApp)
    open_deep_link = method(OpenDeepLink)
    send_intent = method(SendIntent)
    get_notifications = method(GetNotifications)
    read_app_data = method(ReadAppData)
    install_apk = method(InstallApk)
    uninstall_app = method(UninstallApp)
    clear_app_data = method(ClearAppData)
    set_permissions = method(SetPermissions)

    get_logcat = method(GetLogcat)
    get_app_errors = method(GetAppErrors)
    get_network_calls = method(GetNetworkCalls)
    resize_logcat_buffer = method(ResizeLogcatBuffer)

    pull_file = method(PullFile)
    push_file = method(PushFile)
    run_shell = method(RunShell)

    get_project_structure = method(GetProjectStructure)
    list_compose_previews = method(ListComposePreviews)
    get_compose_previews_tree = method(GetComposePreviewsTree)
    get_compose_preview_source = method(GetComposePreviewSource)
    describe_compose_codebase = method(DescribeComposeCodebase)
    find_source = method(FindSource)

    run_gradle_task = method(RunGradleTask)
    run_instrumented_tests = method(RunInstrumentedTests)
    run_app = method(RunApp)
    render_preview = method(RenderPreview)

    batch = method(Batch)
    run_maestro_flow = method(RunMaestroFlow)
    list_maestro_flows = method(ListMaestroFlows)
    validate_maestro_flow = method(ValidateMaestroFlow)
    save_flow = method(SaveFlow)

    mock_http = method(MockHttp)
    watch_code = method(WatchCode)

    pull_room_database = method(PullRoomDatabase)
    pull_anr_traces = method(PullAnrTraces)
    deobfuscate_stacktrace = method(DeobfuscateStacktrace)
    dumpsys_meminfo = method(DumpsysMeminfo)
    dumpsys_gfxinfo = method(DumpsysGfxinfo)
    measure_cold_start = method(MeasureColdStart)
