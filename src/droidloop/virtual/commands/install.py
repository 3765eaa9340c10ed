"""`pm install`, streamed or in a session."""

import asyncio
import secrets
from collections.abc import Iterable

from droidloop.virtual.commands.services import ServiceError
from droidloop.virtual.shell.call import Call, Registry
from droidloop.virtual.system.android import Android
from droidloop.virtual.system.apk import InstallFailure, read_apks
from droidloop.virtual.system.packages import Package, is_runtime_permission

INSTALL_COMMANDS = Registry()
LOW_TARGET = "bypass-low-target-sdk-block"


@INSTALL_COMMANDS("install")
async def install(call: Call) -> int:
    options, operands = _options(call)
    return await _commit(call, options, [await _receive(call, options, operands)])


@INSTALL_COMMANDS("install-create")
def create(call: Call) -> None:
    session = secrets.randbelow(2**31 - 1) + 1
    call.android.packages.sessions[session] = list(_options(call)[0]), {}
    call.print(f"Success: created install session [{session}]")


@INSTALL_COMMANDS("install-write")
async def write(call: Call) -> None:
    options, operands = call.options("S:", mixed=False)
    if len(operands) < 2:
        raise call.unsupported()
    _, apks = call.android.packages.sessions[_session(call, operands[0])]
    apks[operands[1]] = await _receive(call, options, operands[2:])
    call.print(f"Success: streamed {len(apks[operands[1]])} bytes")


@INSTALL_COMMANDS("install-commit")
async def commit(call: Call) -> int:
    options, apks = call.android.packages.sessions.pop(_session(call, call.argv[-1]))
    return await _commit(call, options, list(apks.values()))


@INSTALL_COMMANDS("install-abandon")
def abandon(call: Call) -> None:
    del call.android.packages.sessions[_session(call, call.argv[-1])]
    call.print("Success")


def _options(call: Call) -> tuple[dict[str, str], list[str]]:
    options, operands = call.options("rtdgS:", "user=", LOW_TARGET)
    if f"--{LOW_TARGET}" in options and call.android.api < 34:
        raise ServiceError(f"java.lang.IllegalArgumentException: Unknown option --{LOW_TARGET}")
    return options, operands


def _session(call: Call, number: str) -> int:
    if not number.isdecimal() or int(number) not in call.android.packages.sessions:
        raise ServiceError(f"java.lang.SecurityException: Caller has no access to session {number}")
    return int(number)


async def _receive(call: Call, options: dict[str, str], paths: list[str]) -> bytes:
    if paths not in ([], ["-"]):
        return call.android.files.read(call.path(paths[0]), call.uid)
    if not options.get("-S", "").isdecimal():
        raise call.unsupported()
    return await call.streams.stdin.read(int(options["-S"]))


async def _commit(call: Call, options: Iterable[str], apks: list[bytes]) -> int:
    android = call.android
    try:
        package = await asyncio.to_thread(read_apks, apks)
        _check(android, package, set(options))
        if "-g" in options:
            package.granted = frozenset(
                name for name in package.permissions if is_runtime_permission(name, android.api)
            )
        await android.packages.add(package)
    except InstallFailure as failure:
        call.print(f"Failure [{failure}]")
        return 1
    if android.faults.install_warning and android.api >= 36:
        call.print(f"Warning: {android.faults.install_warning}", "Completed with warning(s)")
        return 1
    call.print("Success")
    return 0


def _check(android: Android, new: Package, options: set[str]) -> None:
    old, api = android.packages.get(new.name), android.api
    if android.faults.install_failure:
        raise InstallFailure(android.faults.install_failure)
    if android.faults.disk_full:
        raise InstallFailure("INSTALL_FAILED_INSUFFICIENT_STORAGE")
    if new.min_sdk > api:
        raise InstallFailure(
            f"INSTALL_FAILED_OLDER_SDK: Requires newer sdk version #{new.min_sdk} (current version is #{api})"
        )
    if api >= 34 and new.target_sdk < (lowest := 24 if api >= 35 else 23) and f"--{LOW_TARGET}" not in options:
        raise InstallFailure(
            "INSTALL_FAILED_DEPRECATED_SDK_VERSION: "
            f"App package must target at least SDK version {lowest}, but found {new.target_sdk}"
        )
    if new.test_only and "-t" not in options:
        raise InstallFailure("INSTALL_FAILED_TEST_ONLY: installPackageLI")
    if old is None:
        return
    if api < 28 and "-r" not in options:
        raise InstallFailure(
            f"INSTALL_FAILED_ALREADY_EXISTS: Attempt to re-install {new.name} without first uninstalling."
        )
    if new.version_code < old.version_code and not ("-d" in options and old.debuggable):
        raise InstallFailure(
            "INSTALL_FAILED_VERSION_DOWNGRADE: Downgrade detected: "
            f"Update version code {new.version_code} is older than current {old.version_code}"
        )
    if old.system or (old.signer and new.signer and old.signer != new.signer):
        raise InstallFailure(
            f"INSTALL_FAILED_UPDATE_INCOMPATIBLE: Existing package {new.name} signatures do not match newer version; "
            "ignoring!"
        )
