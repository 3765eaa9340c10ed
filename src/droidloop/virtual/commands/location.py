"""`cmd location`, and its test providers."""

from droidloop.virtual.commands.services import ServiceError
from droidloop.virtual.shell.call import Call, cmd_service

_API = 31


@cmd_service("location")
def location(call: Call) -> None:
    android = call.android
    if android.api < _API:
        raise call.unsupported()
    match call.arguments:
        case ["is-location-enabled"]:
            call.print("false" if android.settings["secure"].get("location_mode") == "0" else "true")
        case ["set-location-enabled", "true" | "false" as enabled]:
            android.settings["secure"]["location_mode"] = "3" if enabled == "true" else "0"
        case ["providers", _, _, *_]:
            # Without the app-op, each of these does nothing and says nothing.
            if android.mock_location_mode == "allow":
                _test_provider(call, *call.arguments[1:])
        case _:
            raise call.unsupported()


def _test_provider(call: Call, subcommand: str, name: str, *options: str) -> None:
    providers = call.android.test_providers
    if subcommand == "add-test-provider":
        providers[name] = None
    elif subcommand == "remove-test-provider":
        providers.pop(name, None)
    elif name not in providers:
        raise ServiceError(f"java.lang.IllegalArgumentException: {name} provider is not a test provider")
    elif subcommand == "set-test-provider-location" and options[:1] == ("--location",):
        latitude, _, longitude = options[1].partition(",")
        providers[name] = float(latitude), float(longitude)
    elif subcommand != "set-test-provider-enabled":
        raise call.unsupported()
