"""Notifications, from `dumpsys notification --noredact`."""

from __future__ import annotations

import re

from droidloop.core.result import Record, quoted

_RECORD = re.compile(r"^    NotificationRecord\(0x\w+: pkg=(\S+) .*? id=(-?\d+) tag=(.*?) importance=.*", re.MULTILINE)
_ACTION = re.compile(r'^ {8,}\[\d+\] "(.*)" -> ', re.MULTILINE)
# The list ends at the next heading. Snoozed and waiting notifications come after it.
_END_OF_LIST = re.compile(r"^  \n(?=\Z|\n|  \S)", re.MULTILINE)


class Notification(Record):
    id: int
    tag: str | None
    title: str
    text: str
    channel: str | None
    actions: list[str]

    def __str__(self) -> str:
        words = [quoted(each, 300) for each in (self.title, self.text) if each] or ["with no title or text"]
        actions = f", actions {' '.join(quoted(action, 60) for action in self.actions)}" if self.actions else ""
        return " ".join(words) + actions


def parse_notifications(dump: str, package: str) -> list[Notification]:
    """Only that package's, since the dump's own filter also lets others through."""
    listed = _END_OF_LIST.split(dump.replace("\r\n", "\n").partition("Notification List:\n")[2])[0]
    heads = list(_RECORD.finditer(listed))
    ends = [*(head.start() for head in heads[1:]), len(listed)]
    return [
        _parse(head, listed[head.end() : end]) for head, end in zip(heads, ends, strict=False) if head[1] == package
    ]


def _parse(head: re.Match[str], body: str) -> Notification:
    # The version for the lock screen comes second.
    body = body.partition("\n      publicNotification=")[0]
    channel = re.search(r"Notification\(channel=(.*?) (?:shortcut|pri|contentView)=", head[0])
    return Notification(
        id=int(head[2]),
        tag=None if head[3] == "null" else head[3],
        title=_extra(body, "android.title"),
        text=_extra(body, "android.bigText") or _extra(body, "android.text"),
        channel=channel[1] if channel and channel[1] != "null" else None,
        actions=_ACTION.findall(body.partition("extras={")[0]),
    )


def _extra(body: str, key: str) -> str:
    """Values are not escaped and can span lines, so one ends only where the next key or the closing brace begins."""
    found = re.search(rf"^( +){re.escape(key)}=\w+ \((.*?)\)\n(?=\1\S+=| +\}}$)", body + "\n", re.MULTILINE | re.DOTALL)
    return found[2] if found else ""
