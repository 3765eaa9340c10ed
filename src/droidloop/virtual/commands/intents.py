"""The options with which `am` and `pm` describe an intent."""

from collections.abc import Callable

from droidloop.virtual.commands.services import ServiceError
from droidloop.virtual.shell.call import Call
from droidloop.virtual.ui.activity import Intent

FLAGS = {"--activity-clear-task": 0x8000, "--activity-clear-top": 0x4000000, "--activity-single-top": 0x20000000}
EXTRAS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("-e", "--es", "--ez", "--eu"), str),
    **dict.fromkeys(("--ei", "--el"), int),
    **dict.fromkeys(("--ef", "--ed"), float),
}


def parse_intent(call: Call, words: list[str], known: set[str]) -> tuple[Intent, str | None, set[str]]:
    """Return the intent, its component, and which of the command's `known` switches were given."""
    values: dict[str, str] = {}
    categories, extras, switches, flags = [], [], set(), 0
    options: list[str] = []
    remaining = iter(words)
    try:
        for word in remaining:
            if word in known:
                switches.add(word)
            elif word in FLAGS or word == "-f":
                flags |= FLAGS.get(word) or int(next(remaining), 0)
            elif word in EXTRAS:
                key, value = next(remaining), next(remaining)
                extras.append((key, str(EXTRAS[word](value))))
                options += [word, key, value]
            elif word == "-c":
                categories.append(next(remaining))
            elif word in ("-a", "-d", "-n", "-p", "-t", "--user"):
                values[word] = next(remaining)
            elif word.startswith("-"):
                raise call.unsupported()
            else:
                # Options end at the first operand, and what follows it is ignored.
                values["-d" if ":" in word else "-n" if "/" in word else "-p"] = word
                break
    except StopIteration:
        raise ServiceError(f'java.lang.IllegalArgumentException: Argument expected after "{words[-1]}"') from None
    except ValueError as error:
        raise ServiceError(f"java.lang.NumberFormatException: {error}") from None
    action, data, package = values.get("-a"), values.get("-d"), values.get("-p")
    intent = Intent(action, data, tuple(categories), flags, package, tuple(extras), tuple(options), values.get("-t"))
    return intent, values.get("-n"), switches
