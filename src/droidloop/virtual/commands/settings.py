"""Properties, settings, and the services that switch them."""

from droidloop.virtual.commands.services import missing_service
from droidloop.virtual.shell.call import Call, cmd_service, command, dumpsys_service

NIGHT_MODES = {"0": "auto", "1": "no", "2": "yes"}


@command("getprop")
def getprop(call: Call) -> None:
    properties = call.android.properties
    if call.arguments:
        call.print(properties.get(call.argv[1], "".join(call.argv[2:3])))
    else:
        call.print(*(f"[{name}]: [{value}]" for name, value in sorted(properties.items())))


@cmd_service("settings")
def settings(call: Call) -> None:
    tables = call.android.settings
    match call.arguments:
        case ["get", table, key] if table in tables:
            call.print(tables[table].get(key, "null"))
        case ["list", table] if table in tables:
            call.print(*(f"{key}={value}" for key, value in sorted(tables[table].items())))
        case ["put", table, key, value] if table in tables:
            tables[table][key] = value
            if (table, key) == ("global", "animator_duration_scale"):
                # The window manager's default for it is the value in force, so a deletion does not undo this.
                call.android.screen.animator_scale = value
            call.android.screen.changed()
        case ["delete", table, key] if table in tables:
            call.print(f"Deleted {int(tables[table].pop(key, None) is not None)} rows")
            call.android.screen.changed()
        case _:
            raise call.unsupported()


@cmd_service("uimode")
def uimode(call: Call) -> None:
    secure = call.android.settings["secure"]
    match call.arguments:
        case ["night", "auto" | "no" | "yes" as mode]:
            secure["ui_night_mode"] = next(key for key, name in NIGHT_MODES.items() if name == mode)
            call.android.screen.changed()
        case other if other != ["night"]:
            raise call.unsupported()
    call.print(f"Night mode: {NIGHT_MODES.get(secure.get('ui_night_mode', '1'), 'unknown')}")


@cmd_service("locale")
def locale(call: Call) -> None:
    if call.android.api < 33:
        raise missing_service("locale")
    if len(call.argv) < 3:
        raise call.unsupported()
    options, extra = call.shifted(2).options("", "locales=", "user=")
    if extra or call.argv[1] not in ("get-app-locales", "set-app-locales"):
        raise call.unsupported()
    if (package := call.android.packages.get(call.argv[2])) is None:
        call.print(f"Unknown package {call.argv[2]} for userId 0")
    elif call.argv[1] == "set-app-locales":
        package.locales = options.get("--locales", "")
    else:
        call.print(f"Locales for {package.name} for user 0 are [{package.locales}]")


@cmd_service("connectivity")
def connectivity(call: Call) -> None:
    table = call.android.settings["global"]
    match call.arguments:
        case _ if call.android.api < 28:
            call.warn("No shell command implementation.")
        case ["airplane-mode"]:
            call.print("enabled" if table.get("airplane_mode_on") == "1" else "disabled")
        case ["airplane-mode", "enable" | "disable" as choice]:
            table["airplane_mode_on"] = str(int(choice == "enable"))
        case _:
            raise call.unsupported()


@dumpsys_service("battery")
def battery(call: Call) -> None:
    if call.arguments:
        raise call.unsupported()
    call.print("Current Battery Service state:", "  AC powered: false", "  USB powered: true")
    call.print("  Wireless powered: false", "  status: 2", "  health: 2", "  present: true", "  level: 87")
    call.print("  scale: 100", "  voltage: 4213", "  temperature: 284", "  technology: Li-ion")
