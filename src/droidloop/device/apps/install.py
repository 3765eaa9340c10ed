"""Installing APKs, and remembering which build is on the device. Nothing here uninstalls."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from droidloop.adb.client import Adb
from droidloop.adb.shell import command_line
from droidloop.adb.stream import connection_lost
from droidloop.core.deadline import Deadline
from droidloop.core.errors import AndroidError, Code
from droidloop.core.store import short_hash
from droidloop.device.apps.packages import find_package, without_stack
from droidloop.device.apps.users import user_option
from droidloop.device.device import Device

_CHUNK_BYTES = 1024 * 1024
_ABANDON_SECONDS = 2
_ERASES = "uninstall_app first, which erases its data: ask the user"
_FIXES = {
    "UPDATE_INCOMPATIBLE": f"The installed copy has another signer. Sign with its key, or {_ERASES}.",
    "VERSION_DOWNGRADE": f"Only a debuggable app can be downgraded. Raise versionCode, or {_ERASES}.",
    "PERMISSION_MODEL_DOWNGRADE": f"Raise targetSdk to 23 or more, or {_ERASES}.",
    "SHARED_USER_INCOMPATIBLE": "Sign it with the key of the apps that have the same sharedUserId.",
    "TEST_ONLY": "This device refuses test-only APKs. Build with run_app or Gradle, not Android Studio's Run button.",
    "INSUFFICIENT_STORAGE": "Free some space on the device.",
    "NO_MATCHING_ABIS": "Its native libraries do not suit this device's processor. Check abiFilters and ABI splits.",
    "OLDER_SDK": "The device's Android is older than minSdk. Lower minSdk, or use a newer device.",
    "DEPRECATED_SDK_VERSION": "This Android refuses so old a targetSdk. Raise it to 24 or more.",
    "MISSING_SPLIT": "Pass the base APK and every split that it needs in splits.",
    "MISSING_SHARED_LIBRARY": "The device lacks a <uses-library>. Mark it not required, or use a device that has it.",
    "INVALID_APK": "Build it again. Splits must come from one build.",
    "CONFLICTING_PROVIDER": "Another app has the same provider authority. Base yours on ${applicationId}.",
    "DUPLICATE_PERMISSION": "Another app defines the same permission. Base its name on ${applicationId}.",
    "VERIFICATION_FAILURE": 'Accept Play Protect\'s prompt, or turn off "Verify apps over USB" in developer options.',
    "USER_RESTRICTED": 'Turn on "Install via USB" in developer options, and accept the prompt on the device.',
    "ABORTED": "Unlock the device, install again and accept its prompt.",
    "NOT_APK": "The file is damaged. Build or download it again.",
    "NO_CERTIFICATES": "The APK is not signed. Install a debug variant, or give this one a signingConfig.",
    "MANIFEST_MALFORMED": "Correct the manifest. From targetSdk 31, an intent filter needs android:exported.",
}


class InstalledBuild(Struct):
    apk_hash: str
    apk_paths: list[str]
    built_at: float


class _Receipt(Struct):
    build: InstalledBuild
    code_path: str | None
    last_update_time: str | None


def installed_build(device: Device, package: str) -> InstalledBuild | None:
    """The build that we installed, unless something else has replaced or removed it since."""
    receipt = device.state.read(_receipt_name(package), _Receipt)
    return receipt.build if receipt and receipt == _receipt(device, package, receipt.build) else None


def remember_build(device: Device, package: str, build: InstalledBuild) -> None:
    device.state.write(_receipt_name(package), _receipt(device, package, build))


def mark_current(device: Device, package: str, as_of: float) -> None:
    """An edit to a comment leaves the APK untouched, and must not leave it looking older than its sources."""
    if build := installed_build(device, package):
        remember_build(device, package, structs.replace(build, built_at=max(build.built_at, as_of)))


def _receipt(device: Device, package: str, build: InstalledBuild) -> _Receipt | None:
    info = find_package(device, package)
    return _Receipt(build, info.code_path, info.last_update_time) if info else None


def _receipt_name(package: str) -> str:
    return f"build-{short_hash(package)}"


def device_abis(device: Device) -> list[str]:
    """The processors whose code the device runs, best first."""
    return device.adb.run("getprop", "ro.product.cpu.abilist").strip().split(",")


def install(device: Device, apks: Sequence[Path], progress: Callable[[str], None]) -> str:
    """Install an app's APKs, all or none, and return the package manager's answer. The caller holds the lock."""
    total = sum(apk.stat().st_size for apk in apks)
    # -t admits test-only builds. -d admits an older build of a debuggable app, as after a change of branch.
    created = _ask(device.adb, "install-create", *user_option(device), "-r", "-t", "-d", "-S", str(total))
    session = re.search(r"\[(\d+)\]", created)
    if not session:
        raise install_failure(created)
    try:
        for index, apk in enumerate(apks):
            progress(f"sending {apk.name}")
            _send(device.adb, session[1], f"{index}.apk", apk)
    except BaseException:
        # An open session keeps its bytes on the device for days. The call's deadline may have passed.
        with suppress(AndroidError):
            _ask(Adb(device.adb.server, device.serial, Deadline(_ABANDON_SECONDS)), "install-abandon", session[1])
        raise
    progress("installing")
    return _commit(device.adb, session[1])


def _send(adb: Adb, session: str, name: str, apk: Path) -> None:
    command = command_line("cmd", "package", "install-write", "-S", str(apk.stat().st_size), session, name, "-")
    with apk.open("rb") as file, adb.open(f"exec:{command}") as stream:
        try:
            while chunk := file.read(_CHUNK_BYTES):
                stream.write(chunk)
        except AndroidError as error:
            # A device that refuses the bytes hangs up, and its reason is still there to read.
            if error.code is not Code.CONNECTION_LOST:
                raise
        answer = b"".join(stream.chunks())
    # This kind of stream ends in the same way whether it is complete or cut.
    if b"Success".startswith(answer):
        raise connection_lost()
    _succeeded(answer.decode(errors="replace"))


def _commit(adb: Adb, session: str) -> str:
    try:
        return _ask(adb, "install-commit", session)
    except AndroidError as error:
        if error.code not in (Code.CONNECTION_LOST, Code.TIMEOUT):
            raise
        raise AndroidError(
            Code.OUTCOME_UNKNOWN,
            f"The device has the APK, but did not say whether it installed it. {error.message}",
            "Look for a prompt on the device, and check the installed version with get_app_info.",
        ) from None


def _ask(adb: Adb, *arguments: str) -> str:
    answer = adb.shell("cmd", "package", *arguments)
    if b"Can't find service: " in answer.stderr:
        answer.checked("install")
    return _succeeded(answer.all_text)


def _succeeded(output: str) -> str:
    # Android 16 says the second of these when the app was installed, but its baseline profile, say, was not.
    if not re.search("^(Success|Completed with warning)", output, re.MULTILINE):
        raise install_failure(output)
    return output.strip()


def install_failure(output: str) -> AndroidError:
    """The error for what the package manager said, with the fix where we know one."""
    found = re.search(r"INSTALL_(?:PARSE_)?FAILED_(\w+)", output)
    # A full disk is often an exception, with no code.
    full = re.search("not enough space|Failed to allocate|No space left", output)
    reason = found[0] if found else "INSTALL_FAILED_INSUFFICIENT_STORAGE" if full else None
    return AndroidError(
        Code.INSTALL_FAILED,
        f"The device refused the install: {without_stack(output)}",
        _FIXES.get((reason or "").partition("FAILED_")[2], "get_logcat shows more, under the tag PackageManager."),
        details={"reason": reason} if reason else None,
    )
