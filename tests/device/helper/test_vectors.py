"""The Java and the virtual device pass the same exchanges."""

import json

import pytest
from rig import NOTES, REPOSITORY

CASES = json.loads((REPOSITORY / "helper" / "vectors.json").read_text(encoding="utf-8"))["cases"]
TYPES = {"<str>": str, "<int>": int, "<bool>": bool, "<list>": list}

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def generalised(answer, expected):
    """The answer, with a type's name wherever that is all that is expected of a value."""
    if isinstance(answer, dict) and isinstance(expected, dict):
        return {key: generalised(value, expected.get(key)) for key, value in answer.items()}
    return expected if isinstance(expected, str) and type(answer) is TYPES.get(expected) else answer


def play(peer, case, hints):
    if hint := hints.get(case["focus"]):
        peer.tap(hint)
    for step in case["steps"]:
        request = step["send"] if isinstance(step["send"], str) else json.dumps(step["send"], ensure_ascii=False)
        peer.write(request.encode() + b"\n")
        answer = peer.receive()
        expected = step["expect"] if "expect" in step else answer | step["includes"]
        assert generalised(answer, expected) == expected, request


@each_case
def test_the_java_passes(jvm, case):
    play(jvm.greeted(), case, {"field": "Name", "password": "Password"})


@each_case
def test_the_virtual_device_passes(droid, open_device, virtual_peer, case):
    open_device(droid).adb.run("am", "start", "-W", "-n", f"{NOTES}/.MainActivity")
    play(virtual_peer, case, {"field": "Email", "password": "Password"})
