"""The window manager, and the services that tell of the display and the lock."""

import re

from droidloop.virtual.shell.call import Call, Failure, cmd_service, dumpsys_service
from droidloop.virtual.system.android import Android
from droidloop.virtual.ui.screen import describe_window
from droidloop.virtual.ui.system_windows import KEYBOARD, keyboard_bounds
from droidloop.virtual.ui.views import Rect

DISPLAY_IDS = (4619827259835644672, 4619827551948147201)
WINDOW_TYPES = {"BASE_APPLICATION": 1, "STATUS_BAR": 2000, "INPUT_METHOD": 2011}


@cmd_service("window")
def wm(call: Call) -> None:
    android, screen = call.android, call.android.screen
    system = android.settings["system"]
    rotation_command = "user-rotation" if android.api >= 31 else "set-user-rotation" if android.api >= 29 else None
    match call.arguments:
        case ["size"]:
            sizes = {"Physical": screen.physical_size, "Override": screen.override_size}
            call.print(*(f"{name} size: {size[0]}x{size[1]}" for name, size in sizes.items() if size))
            return
        case ["density"]:
            densities = {"Physical": 420, "Override": screen.override_density}
            call.print(*(f"{name} density: {density}" for name, density in densities.items() if density))
            return
        case ["size", size] if match := re.fullmatch(r"(\d{3,4})x(\d{3,4})|reset", size):
            screen.override_size = (int(match[1]), int(match[2])) if match[1] else None
        case ["density", density] if density.isdecimal() or density == "reset":
            screen.override_density = None if density == "reset" else int(density)
        case ["dismiss-keyguard"]:
            screen.dismiss_keyguard()
        case ["user-rotation" | "set-user-rotation" as name, *_] if name != rotation_command:
            raise Failure(f"Unknown command: {name}", 255)
        case ["user-rotation"]:
            free = system.get("accelerometer_rotation") == "1"
            call.print("free" if free else f"lock {system.get('user_rotation', '0')}")
            return
        case [name, "lock", "0" | "1" | "2" | "3" as rotation] if name == rotation_command:
            system |= {"accelerometer_rotation": "0", "user_rotation": rotation}
        case [name, "free"] if name == rotation_command:
            system["accelerometer_rotation"] = "1"
        case _:
            raise call.unsupported()
    screen.changed()


@cmd_service("statusbar")
def statusbar(call: Call) -> None:
    match call.arguments:
        case ["expand-notifications"]:
            call.android.notifications.expand()
        case ["collapse"]:
            call.android.notifications.collapse()
        case ["send-disable-flag", *flags] if call.android.api >= 29:
            call.android.screen.status_bar_disabled = flags
            call.android.screen.changed()
        case _:
            raise call.unsupported()


@dumpsys_service("window")
def window(call: Call) -> None:
    android = call.android
    sections = {"lastanr": _last_anr, "policy": _policy, "displays": _displays, "windows": _windows}
    match call.arguments:
        case []:
            call.print("\n\n".join(section(android) for section in sections.values()))
        case [name] if name in sections:
            call.print(sections[name](android))
        case ["InputMethod"] | ["-a", "InputMethod"]:
            keyboard = _keyboard_window(android, 0, in_full="-a" in call.arguments)
            call.print("WINDOW MANAGER WINDOWS (dumpsys window windows)", keyboard)
        case _:
            raise call.unsupported()


@dumpsys_service("display")
def display(call: Call) -> None:
    android = call.android
    if call.arguments or android.api < 29:
        raise call.unsupported()
    viewports = [_viewport(0, 0, android.screen.display, android.screen.rotation)]
    if android.faults.second_display:
        viewports.insert(0, _viewport(2, 1, Rect(0, 0, 720, 720), 0))
    call.print("DISPLAY MANAGER (dumpsys display)", "  mSafeMode=false", f"  mViewports=[{', '.join(viewports)}]")


@dumpsys_service("power")
def power(call: Call) -> None:
    awake = call.android.screen.awake
    call.print("POWER MANAGER (dumpsys power)", "", "Power Manager State:", "  mDirty=0x0")
    wakefulness = "getWakefulnessLocked()" if call.android.faults.samsung_power else "mWakefulness"
    call.print(f"  {wakefulness}={'Awake' if awake else 'Asleep'}", "  mWakefulnessChanging=false")
    call.print("  mIsPowered=true", "  mBatteryLevel=87", "", f"Display Power: state={'ON' if awake else 'OFF'}")


@dumpsys_service("trust")
def trust(call: Call) -> None:
    screen = call.android.screen
    locked = int(screen.locked and screen.lock == "secure")
    state = f"trusted=0, trustManaged=0, deviceLocked={locked}, strongAuthRequired=0x0"
    call.print("Trust manager state:", f' User "Owner" (id=0, flags=0xc13) (current): {state}', "   Enabled agents:")


@dumpsys_service("input_method")
def input_method(call: Call) -> None:
    shown = _java(call.android.screen.keyboard_visible)
    call.print(
        "Current Input Method Manager state:",
        f"  mCurMethodId={call.android.settings['secure'].get('default_input_method')}",
        f"  mShowRequested={shown} mShowExplicitlyRequested=false mShowForced=false mInputShown={shown}",
    )


@dumpsys_service("SurfaceFlinger")
def surface_flinger(call: Call) -> None:
    if call.arguments != ["--display-id"]:
        raise call.unsupported()
    if call.android.api < 29:
        call.print("Build configuration: [sf] [libui] [libgui]")
        return
    for port, number in enumerate(DISPLAY_IDS if call.android.faults.second_display else DISPLAY_IDS[:1]):
        call.print(f'Display {number} (HWC display {port}): port={port} pnpId=GGL displayName="VIRT_display_{port}"')


def _viewport(logical_id: int, port: int, frame: Rect, rotation: int) -> str:
    rect = f"Rect(0, 0 - {frame.right}, {frame.bottom})"
    return (
        f"DisplayViewport{{type={'EXTERNAL' if port else 'INTERNAL'}, valid=true, isActive=true, "
        f"displayId={logical_id}, uniqueId='local:{DISPLAY_IDS[port]}', physicalPort={port}, orientation={rotation}, "
        f"logicalFrame={rect}, physicalFrame={rect}, deviceWidth={frame.right}, deviceHeight={frame.bottom}}}"
    )


def _last_anr(android: Android) -> str:
    snapshot = android.crashes.last_anr or "  <no ANR has occurred since boot>"
    return f"WINDOW MANAGER LAST ANR (dumpsys window lastanr)\n{snapshot}"


def _policy(android: Android) -> str:
    screen = android.screen
    showing = _java(screen.locked)
    return (
        "WINDOW MANAGER POLICY STATE (dumpsys window policy)\n"
        "    mSafeMode=false mSystemReady=true mSystemBooted=true\n"
        f"    KeyguardServiceDelegate\n      showing={showing}\n      showingAndNotOccluded={showing}\n"
        f"      inputRestricted=false\n      occluded=false\n      secure={_java(screen.lock == 'secure')}\n"
        f"      dreaming=false\n      screenState=SCREEN_STATE_{'ON' if screen.awake else 'OFF'}\n"
        f"      KeyguardStateMonitor\n        mIsShowing={showing}\n        mSimSecure=false"
    )


def _displays(android: Android) -> str:
    screen = android.screen
    (width, height), display = screen.physical_size, screen.display
    current = f"{display.right}x{display.bottom}"
    lines = ["WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)"]
    if android.faults.second_display and android.api >= 29:
        lines += ["  Display: mDisplayId=2", "    init=720x720 320dpi cur=720x720 app=720x720"]
        lines += ["  mCurrentFocus=null", "  mFocusedApp=null", "  DisplayRotation", "    mRotation=0", ""]
    organized = " (organized)" if android.api >= 33 else ""
    lines += [f"  Display: mDisplayId=0{organized}", f"    init={width}x{height} 420dpi cur={current} app={current}"]
    if android.api >= 33:
        # These name a rotation and an activity before the lines that count.
        lines.append("  deepestLastOrientationSource=ActivityRecord{5e2 u0 com.android.launcher3/.Launcher t2}")
        lines.append("  overrideConfig={1.0 [en_US] winConfig={ mDisplayRotation=ROTATION_0 mRotation=ROTATION_0}}")
    if android.api >= 29:
        lines += [screen.describe_focus(), "  DisplayRotation"]
        lines.append(f"    mRotation={screen.rotation} mDeferredRotationPauseCount=0")
    return "\n".join(lines)


def _windows(android: Android) -> str:
    screen = android.screen
    lines = ["WINDOW MANAGER WINDOWS (dumpsys window windows)", _keyboard_window(android, 0, in_full=True)]
    others = [window for window in reversed(screen.windows) if window.type != "input_method"]
    for number, window in enumerate(others, 1):
        kind = "BASE_APPLICATION" if window.type == "application" else "STATUS_BAR"
        lines.append(_window(android, number, window.title, window.package, kind, window.root.bounds, True))
    lines += ["", "  mHasPermanentDpad=false"]
    if android.api < 29:
        lines.append(screen.describe_focus())
    lines += ["  mSystemBooted=true mDisplayEnabled=true", f"  mRotation={screen.rotation}"]
    return "\n".join(lines)


def _keyboard_window(android: Android, number: int, in_full: bool) -> str:
    """Its frame fills the display, and while it is hidden it still has a touchable strip."""
    display, visible = android.screen.display, android.screen.keyboard_visible
    region = keyboard_bounds(display) if visible else display._replace(top=display.bottom - 126)
    insets = (
        "    mTouchableInsets=3 mGivenInsetsPending=false\n"
        f"    touchable region=SkRegion(({','.join(map(str, region))}))\n"
    )
    frame = display._replace(top=63)
    return _window(android, number, "InputMethod", KEYBOARD, "INPUT_METHOD", frame, visible, insets if in_full else "")


def _window(
    android: Android, number: int, title: str, package: str, kind: str, frame: Rect, visible: bool, insets: str = ""
) -> str:
    shown = _java(visible)
    frames = f"Frames: parent={frame} display={frame} frame={frame}" if android.api >= 31 else f"mFrame={frame}"
    # Android 13 and 14 forget the line break before isOnScreen.
    rotation = "    mForceSeamlesslyRotate=false seamlesslyRotate: pending=null" if android.api == 34 else ""
    state = "" if android.api < 28 else f"\n{rotation}    isOnScreen={shown}\n    isVisible={shown}"
    secure = android.faults.secure_window and kind == "BASE_APPLICATION"
    return (
        f"  Window #{number} {describe_window(title)}:\n    mDisplayId=0 mSession=Session{{fbfe653 1494:u0a10149}}\n"
        f"    mOwnerUid=10149 showForAllUsers=false package={package} appop=NONE\n"
        f"    mAttrs={_attributes(android.api, kind, secure)}\n"
        f"    mViewVisibility={'0x0' if visible else '0x8'} mHaveFrame=true mObscured=false\n{insets}"
        f"    mHasSurface={shown} isReadyForDisplay()={shown} mWindowRemovalAllowed=false\n"
        f"    {frames} last={frame}{state}"
    )


def _attributes(api: int, kind: str, secure: bool) -> str:
    if api < 28:
        bits = 0x1002100 if secure else 0x1000100
        return f"WM.LayoutParams{{(0,0)(fillxfill) ty={WINDOW_TYPES[kind]} fl=#{bits:x} fmt=-2}}"
    flags = f"LAYOUT_IN_SCREEN{' SECURE' if secure else ''} HARDWARE_ACCELERATED"
    return f"{{(0,0)(fillxfill) ty={kind} fmt=TRANSPARENT\n      fl={flags}}}"


def _java(value: bool) -> str:
    return str(value).lower()
