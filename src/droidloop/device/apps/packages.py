"""What the package manager knows about installed apps."""

from __future__ import annotations

import re

from msgspec import Struct

from droidloop.core.errors import AndroidError, Code, did_you_mean
from droidloop.core.result import quoted
from droidloop.device.apps.users import USER_OPTION_IN_SCRIPT, current_user, user_option, user_processes
from droidloop.device.device import Device

_USER_LINE = re.compile(r"^ *User (\d{1,9}):.* installed=(true|false)", re.MULTILINE)


class PackageInfo(Struct, kw_only=True):
    package: str
    uid: int
    debuggable: bool
    system: bool
    version_name: str | None
    version_code: int | None
    min_sdk: int | None
    target_sdk: int | None
    code_path: str | None
    """Android picks a new one for every install."""
    installer: str | None
    first_install_time: str | None
    last_update_time: str | None
    requested_permissions: list[str]
    install_permissions: dict[str, bool]
    runtime_permissions: dict[str, bool]
    """Whether each is granted. Up to Android 9, one that was never granted or refused is left out."""

    def holds(self, permission: str) -> bool:
        return self.runtime_permissions.get(permission) or self.install_permissions.get(permission, False)


def find_package(device: Device, package: str, *, any_user: bool = False) -> PackageInfo | None:
    """The app as the current user has it. All users share one APK, so `any_user` is for what would replace that."""
    # dumpsys takes any other word without a dot for a subcommand.
    if "." not in package and package != "android":
        return None
    dump = device.adb.run("dumpsys", "package", package)
    # A dump that was cut short exits with 0, and must not pass for an app that is absent.
    if "DUMP TIMEOUT" in dump:
        raise AndroidError(Code.DEVICE_BUSY, "The package manager did not answer in time.", "Try again.")
    users = {int(user): installed == "true" for user, installed in _USER_LINE.findall(dump)}
    if any_user:
        return next(filter(None, (parse_package(dump, package, user) for user in users or [0])), None)
    return parse_package(dump, package, current_user(device) if len(users) > 1 else min(users, default=0))


def require_package(device: Device, package: str) -> PackageInfo:
    if info := find_package(device, package):
        return info
    raise not_installed(device, package)


def not_installed(device: Device, package: str) -> AndroidError:
    names = package_names(device)
    # A debug build's suffix is the usual reason, and a name that merely looks alike would hide it.
    variants = [name for name in names if name.startswith(f"{package}.")]
    hint = did_you_mean(package, variants) or did_you_mean(package, names)
    return AndroidError(
        Code.APP_NOT_INSTALLED,
        f"{package} is not installed.",
        f"{hint or ''} See list_packages, or install it with run_app or install_apk.".lstrip(),
        details={"package": package},
    )


def package_names(device: Device, *, third_party_only: bool = False) -> list[str]:
    script = f"cmd package list packages {USER_OPTION_IN_SCRIPT}{' -3' if third_party_only else ''}"
    listing = device.adb.script(script).checked("pm").text
    return sorted(set(re.findall(r"^package:(\S+)", listing, re.MULTILINE)))


def running_packages(device: Device) -> dict[str, int]:
    """Each running process's id by name. An app with only a `:service` process counts as running too."""
    main_last = sorted(user_processes(device), key=lambda process: ":" not in process[1])
    return {name.partition(":")[0]: pid for pid, name in main_last}


def force_stop(device: Device, package: str) -> None:
    device.adb.run("am", "force-stop", *user_option(device), package)


def uninstall(device: Device, package: str, *, keep_data: bool) -> str:
    """Remove the app, and return the package manager's answer."""
    hint = "A system app or a device administrator cannot be uninstalled."
    # Other users keep the app and its data. With --user, though, Android would take a system app away too.
    options = [] if require_package(device, package).system else user_option(device)
    return _remove(device, package, ["uninstall", *options, *(["-k"] if keep_data else [])], hint)


def clear_data(device: Device, package: str) -> str:
    """Stop the app, erase its data and reset its permissions. Returns the package manager's answer."""
    # An archived app still has its data, but is not installed, so the policy could not check that it is a debug build.
    require_package(device, package)
    hint = 'Some vendors want "USB debugging (Security settings)" or "Disable permission monitoring" turned on.'
    return _remove(device, package, ["clear", *user_option(device)], hint)


def _remove(device: Device, package: str, command: list[str], hint: str) -> str:
    output = device.adb.shell("pm", *command, package).all_text.strip()
    if "Success" in output.splitlines():
        return output
    require_package(device, package)
    raise AndroidError(
        Code.ADB_COMMAND_FAILED, f"The device did not {command[0]} {package}: {without_stack(output)}", hint
    )


def without_stack(output: str) -> str:
    """What a failed command said, quoted, up to the Java frames that follow it."""
    return quoted(output.partition("\n\tat ")[0].strip(), 600)


def parse_package(dump: str, package: str, user: int = 0) -> PackageInfo | None:
    """The package in `dumpsys package`, unless this user does not have it, as after `uninstall -k`."""
    lines = dump.splitlines()
    # Hidden system packages repeat the block, with the factory version.
    block = _indented_under(_indented_under(lines, "Packages:"), f"Package [{package}]")
    text = "\n".join(block)
    uid = _number(text, r"^ *(?:appId|userId)=(\d{1,10})")
    installed = dict(_USER_LINE.findall(text))
    if uid is None or (installed and installed.get(str(user)) != "true"):
        return None
    flags = (_field(text, "flags") or _field(text, "pkgFlags") or "").split()
    own = _indented_under(block, f"User {user}:")
    # Apps that share a uid also share their runtime permissions.
    shared = _indented_under(_indented_under(lines, "Shared users:"), f"User {user}:")
    runtime = _indented_under(own, "runtime permissions:") or _indented_under(shared, "runtime permissions:")
    return PackageInfo(
        package=package,
        uid=uid,
        debuggable="DEBUGGABLE" in flags,
        system="SYSTEM" in flags,
        version_name=_field(text, "versionName"),
        version_code=_number(text, r"^ *versionCode=(\d{1,19})"),
        min_sdk=_number(text, r" minSdk=(\d{1,10})"),
        target_sdk=_number(text, r" targetSdk=(\d{1,10})"),
        code_path=_field(text, "codePath"),
        installer=_field(text, "installerPackageName"),
        first_install_time=_field("\n".join(own), "firstInstallTime") or _field(text, "firstInstallTime"),
        last_update_time=_field(text, "lastUpdateTime"),
        requested_permissions=[_permission(line) for line in _indented_under(block, "requested permissions:")],
        install_permissions=_grants(_indented_under(block, "install permissions:")),
        runtime_permissions=_grants(runtime),
    )


def _indented_under(lines: list[str], heading: str) -> list[str]:
    start = next((index for index, line in enumerate(lines) if line.lstrip().startswith(heading)), None)
    if start is None:
        return []
    block: list[str] = []
    for line in filter(str.strip, lines[start + 1 :]):
        if _indent(line) <= _indent(lines[start]):
            break
        block.append(line)
    return block


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _field(text: str, name: str) -> str | None:
    found = re.search(rf"^ *{name}=(.*)", text, re.MULTILINE)
    return found[1] if found and found[1] != "null" else None


def _number(text: str, pattern: str) -> int | None:
    found = re.search(pattern, text, re.MULTILINE)
    return int(found[1]) if found else None


def _permission(line: str) -> str:
    return re.split("[:,]", line.strip(), maxsplit=1)[0]


def _grants(lines: list[str]) -> dict[str, bool]:
    return {_permission(line): "granted=true" in line for line in lines}
