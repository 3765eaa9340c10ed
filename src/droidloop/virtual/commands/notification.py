"""`dumpsys notification`, with the lines of NotificationRecord.dump that surround what a client reads."""

from droidloop.virtual.shell.call import Call, dumpsys_service
from droidloop.virtual.system.notifications import Notification


@dumpsys_service("notification")
def dump_notifications(call: Call) -> None:
    options, operands = call.options("", "noredact", "package=")
    if operands or "--noredact" not in options:
        raise call.unsupported()
    wanted = options.get("--package")
    call.print(f"Current Notification Manager state{f' (filtered to {wanted!r})' if wanted else ''}:")
    if shown := list(call.android.notifications.shown.values()):
        call.print("  Notification List:")
        for each in shown:
            if wanted in (None, each.package.name):
                call.print(*_record(each))
        call.print("  ")
    call.print("", "  Usage Stats:")


def _record(each: Notification) -> list[str]:
    facts = f"id={each.id} tag={each.tag or 'null'} importance=3 key={each.key}"
    actions = [f'    [{index}] "{title}" -> PendingIntent{{5e0c1d2}}' for index, title in enumerate(each.actions)]
    texts = {"android.title": each.title, "android.text": each.text}
    details = [
        "fullscreenIntent=null",
        "tickerText=null",
        *(["actions={", *actions, "  }"] if actions else []),
        "extras={",
        *(f"    {key}={'null' if text is None else f'String ({text})'}" for key, text in texts.items()),
        "    android.showWhen=Boolean (true)",
        "}",
    ]
    return [
        f"    NotificationRecord(0x0a1b2c3d: pkg={each.package.name} user=UserHandle{{0}} {facts}: {each})",
        f"      uid={each.package.uid} userId=0",
        f"      key={each.key}",
        "      notification=",
        *(f"            {line}" for line in details),
        "      publicNotification=",
        "            None",
    ]
