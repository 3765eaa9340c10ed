"""The links that an app declares, from the table of intent filters in `dumpsys package`."""

from __future__ import annotations

import re

_PATTERN = re.compile(r'Path: "PatternMatcher\{(\w+): (.*)\}"')


def declared_links(dump: str) -> list[str]:
    """Each as far as its filter fixes it. A `…` stands for any ending."""
    table = dump.partition("Activity Resolver Table:")[2].partition("\nReceiver Resolver Table:")[0]
    links: dict[str, None] = {}
    for each in re.split(r"\n +\w+ \S+/\S+ filter \w+", table):
        if 'Action: "android.intent.action.VIEW"' not in each:
            continue
        paths = [path + ("…" if kind == "PREFIX" else "") for kind, path in _PATTERN.findall(each)]
        for scheme in re.findall(r'Scheme: "(.*)"', each):
            for host in re.findall(r'Authority: "(.*)": (-?\d+)( WILD)?', each) or [("…", "-1", "")]:
                authority = ("*" if host[2] else "") + host[0] + ("" if host[1] == "-1" else f":{host[1]}")
                links |= dict.fromkeys(f"{scheme}://{authority}{path}" for path in paths or [""])
    return list(links)
