"""`pm`, and `dumpsys package`."""

import time

from droidloop.virtual.commands.install import INSTALL_COMMANDS
from droidloop.virtual.commands.intents import parse_intent
from droidloop.virtual.commands.services import ServiceError
from droidloop.virtual.shell.call import Call, Failure, Registry, cmd_service, dumpsys_service
from droidloop.virtual.system.packages import Package, is_runtime_permission

subcommand = Registry(INSTALL_COMMANDS)


@cmd_service("package")
async def pm(call: Call) -> int:
    if call.argv[1] not in subcommand:
        raise call.unsupported()
    return await call.shifted().run(subcommand[call.argv[1]])


@subcommand("list")
def list_things(call: Call) -> None:
    options, operands = call.options("3sfUied", "show-versioncode", "user=")
    match operands:
        case ["packages" | "package", *words]:
            for package in call.android.packages:
                unwanted = {"-d", "-3" if package.system else "-s"}
                if "".join(words) in package.name and not unwanted & set(options):
                    call.print(_listing(package, options))
        case ["instrumentation", *targets]:
            for package in call.android.packages:
                for runner, target in package.instrumentation.items():
                    if targets in ([], [target]):
                        call.print(f"instrumentation:{package.component(runner)} (target={target})")
        case _:
            raise call.unsupported()


def _listing(package: Package, options: dict[str, str]) -> str:
    parts = {
        "--show-versioncode": f" versionCode:{package.version_code}",
        "-i": f"  installer={package.installer or 'null'}",
        "-U": f" uid:{package.uid}",
    }
    path = f"{package.code_path}/base.apk=" if "-f" in options else ""
    return f"package:{path}{package.name}{''.join(text for option, text in parts.items() if option in options)}"


@subcommand("path")
def path(call: Call) -> int:
    if package := _operand(call):
        call.print(*(f"package:{package.code_path}/{name}" for name in package.apks))
    return int(package is None)


@subcommand("clear")
def clear(call: Call) -> None:
    if (package := _operand(call)) is None:
        raise Failure("Failed")
    call.android.packages.clear(package)
    call.print("Success")


@subcommand("uninstall")
def uninstall(call: Call) -> int:
    keep_data = "-k" in call.argv
    call.argv = [word for word in call.argv if word != "-k"]
    if (package := _operand(call)) is None or package.system:
        call.print("Failure [DELETE_FAILED_INTERNAL_ERROR]")
        return 1
    call.android.packages.uninstall(package, keep_data)
    call.print("Success")
    return 0


@subcommand("grant", "revoke")
def change_permission(call: Call) -> None:
    android = call.android
    _, operands = call.options("", "user=")
    if len(operands) != 2:
        raise call.unsupported()
    package, permission = android.packages.get(operands[0]), operands[1]
    if package is None and android.api >= 34:
        call.print(*["Failure [package not found]"] * (android.api >= 36))
    elif problem := _permission_problem(call, package, permission):
        if android.api < 28:
            raise Failure(f"{'Operation not allowed' if 'Security' in problem else 'Bad argument'}: {problem}")
        call.argv = ["pm", *call.argv]
        raise ServiceError(problem)
    elif package and call.argv[0] == "grant":
        package.granted |= {permission}
    elif package and permission in package.granted:
        package.granted -= {permission}
        if process := android.processes.named(package.name):
            in_front = android.activities.tasks[-1].package == package.name
            android.activities.kill(process, 8, "permissions revoked", keep_task=not in_front)


def _permission_problem(call: Call, package: Package | None, permission: str) -> str | None:
    security, argument = "java.lang.SecurityException", "java.lang.IllegalArgumentException"
    if call.android.faults.grant_refused:
        return f"{security}: Neither user 2000 nor current process has android.permission.GRANT_RUNTIME_PERMISSIONS."
    if package is None:
        return f"{argument}: Unknown package: {call.argv[-2]}"
    runtime = is_runtime_permission(permission, call.android.api)
    if not runtime and (permission not in package.permissions or is_runtime_permission(permission, 99)):
        return f"{argument}: Unknown permission: {permission}"
    if permission not in package.permissions:
        return f"{security}: Package {package.name} has not requested permission {permission}"
    return None if runtime else f"{security}: Permission {permission} is not a changeable permission type"


@subcommand("query-activities", "resolve-activity")
def query(call: Call) -> None:
    intent, _, switches = parse_intent(call, call.arguments, {"--brief", "--components"})
    found = [package.component(name) for package, name in call.android.activities.resolve(intent, intent.package)]
    details = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false"
    if not switches:
        raise call.unsupported()
    if call.argv[0] == "resolve-activity":
        best = found[0] if len(found) == 1 else "android/com.android.internal.app.ResolverActivity"
        call.print(*([*[details] * ("--components" not in switches), best] if found else ["No activity found"]))
    elif not found or "--components" in switches:
        call.print(*found or ["No activities found"])
    else:
        call.print(f"{len(found)} activities found:")
        call.print(*(f"  Activity #{index}:\n    {details}\n    {name}" for index, name in enumerate(found)))


def _operand(call: Call) -> Package | None:
    _, operands = call.options("", "user=")
    if len(operands) != 1:
        raise call.unsupported()
    return call.android.packages.get(operands[0])


@dumpsys_service("package")
def dump_package(call: Call) -> None:
    if len(call.arguments) != 1:
        raise call.unsupported()
    if (package := call.android.packages.get(call.argv[1])) is None:
        call.print(f"Unable to find package: {call.argv[1]}")
        return
    call.print("Activity Resolver Table:", "  Non-Data Actions:", "      android.intent.action.MAIN:")
    for name in package.launchers:
        call.print(f"        3b1f6c2 {package.component(name)} filter 9d04e13")
        call.print('          Action: "android.intent.action.MAIN"')
        call.print('          Category: "android.intent.category.LAUNCHER"')
    call.print("", "Packages:", f"  Package [{package.name}] (7c3e91a):")
    call.print(*(f"    {line}" for line in _details(package, call.android.api)))


def _details(package: Package, api: int) -> list[str]:
    flags = ["SYSTEM"] * package.system + ["DEBUGGABLE"] * package.debuggable + ["HAS_CODE", "ALLOW_CLEAR_USER_DATA"]
    flags += ["TEST_ONLY"] * package.test_only
    first, last = (
        time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(when))
        for when in (package.first_installed, package.last_updated)
    )
    runtime = [name for name in package.permissions if is_runtime_permission(name, api)]
    # Before Android 10 a runtime permission is listed only once it has been granted.
    listed = [name for name in runtime if api >= 29 or name in package.granted]
    return [
        f"{'appId' if api >= 34 else 'userId'}={package.uid}",
        f"pkg=Package{{e52b7d8 {package.name}}}",
        f"codePath={package.code_path}",
        "primaryCpuAbi=null",
        f"versionCode={package.version_code} minSdk={package.min_sdk} targetSdk={package.target_sdk}",
        f"versionName={package.version_name or 'null'}",
        f"splits=[{', '.join(name.removesuffix('.apk').removeprefix('split_') for name in package.apks)}]",
        f"flags=[ {' '.join(flags)} ]",
        f"dataDir=/data/user/0/{package.name}",
        f"timeStamp={last}",
        *[f"firstInstallTime={first}"] * (api < 33),
        f"lastUpdateTime={last}",
        *[f"installerPackageName={package.installer or 'null'}"] * bool(package.installer or api >= 34),
        f"pkgFlags=[ {' '.join(flags)} ]",
        "requested permissions:",
        *(f"  {name}" for name in package.permissions),
        "install permissions:",
        *(f"  {name}: granted=true" for name in package.permissions if not is_runtime_permission(name, 99)),
        "User 0: ceDataInode=131245 installed=true hidden=false suspended=false stopped=false enabled=0",
        *[f"  firstInstallTime={first}"] * (api >= 33),
        "  runtime permissions:",
        *(f"    {name}: granted={str(name in package.granted).lower()}, flags=[ USER_SET]" for name in listed),
    ]
