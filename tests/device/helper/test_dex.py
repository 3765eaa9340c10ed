"""What can be proved about the shipped dex without running it."""

import io
import re
import subprocess
import zipfile

import pytest
from rig import REPOSITORY

from droidloop.device.ui.helper import files

ANDROID_PACKAGES = ("Landroid/", "Ljava/", "Ldalvik/", "Lorg/json/", "[")
REFERENCE = re.compile(r"(\[*L[\w/$]+;)(?:\.([\w<>$]+):(\S+))? // (?:method|field|type)@")
MEMBER = re.compile(
    r"\(in (\S+)\)\s+name +: '(.+)'\s+type +: '(.+)'\s+access +: \w+ \((.*)\)",
)
NEWER_THAN_ANDROID_8 = {
    **dict.fromkeys(("getTooltipText", "getPaneTitle", "isHeading"), 28),
    **dict.fromkeys(("getStateDescription", "getRegionInScreen"), 30),
    **dict.fromkeys(("getRoot", "getChild"), 33),
    "clearCache": 34,
}
CLASS = re.compile(r"Class descriptor +: '(.+)'\s+Access flags +: \w+ \((.*)\)")


@pytest.fixture(scope="module")
def dexdump(tool):
    program = tool("dexdump")

    def run(*arguments):
        return subprocess.run([program, *arguments], check=True, capture_output=True).stdout.decode(errors="replace")

    return run


@pytest.fixture(scope="module")
def disassembly(dexdump):
    return dexdump("-d", files.DEX)


@pytest.fixture(scope="module")
def references(disassembly):
    """(class, member, type) for all that the code uses. The last two are empty for a class alone."""
    return set(REFERENCE.findall(disassembly))


def test_the_shipped_dex_is_what_the_source_builds(toolchain):
    assert toolchain.build_helper() == files.DEX.read_bytes(), "run helper/build.py"


def test_androids_verifier_accepts_it_in_a_format_that_android_8_loads(dexdump):
    assert "Checksum verified" in dexdump("-c", files.DEX)
    assert files.DEX.read_bytes().startswith(b"dex\n038\0")


def test_it_has_the_entry_point_that_the_host_starts(disassembly):
    assert ("Ldroidloop/Helper;", "main", "([Ljava/lang/String;)V", "PUBLIC STATIC") in MEMBER.findall(disassembly)


def test_every_reference_into_the_jar_resolves_to_something_public(dexdump, references, tmp_path):
    with zipfile.ZipFile(io.BytesIO(files.read_jar())) as jar:
        listing = "".join(dexdump(jar.extract(name, tmp_path)) for name in jar.namelist() if name.endswith(".dex"))
    public = {(name, "", "") for name, access in CLASS.findall(listing) if "PUBLIC" in access}
    public |= {(owner, name, kind) for owner, name, kind, access in MEMBER.findall(listing) if "PUBLIC" in access}
    used = {each for each in references if not each[0].startswith((*ANDROID_PACKAGES, "Ldroidloop/"))}
    assert ("Lcom/genymobile/scrcpy/Workarounds;", "apply", "(ZZ)V") in used
    assert used | {(owner, "", "") for owner, _, _ in used} <= public


def test_each_call_that_android_8_lacks_is_guarded(toolchain, shipped_classes):
    *libraries, signature = toolchain.tools("api-level")
    not_android = ["droidloop.*", "androidx.test.uiautomator.*", "com.genymobile.*", "com.wetest.*", "uiautomator.*"]
    check = [REPOSITORY / "helper" / "tools" / "ApiLevel.java", signature, shipped_classes, *not_android]
    report = subprocess.run(
        ["java", "-cp", toolchain.class_path(libraries), *check], check=True, capture_output=True, text=True
    )
    calls = re.findall(r":droidloop/(\w+)\.class.*Undefined reference: .*\.(\w+)\(", report.stdout)
    assert {method for _, method in calls} == set(NEWER_THAN_ANDROID_8)
    assert len(calls) == report.stdout.count("Undefined reference")
    for owner, method in calls:
        source = (REPOSITORY / "helper" / "src" / "droidloop" / f"{owner}.java").read_text(encoding="utf-8")
        assert re.search(rf"SDK_INT >= {NEWER_THAN_ANDROID_8[method]}\b[^}}]*\.{method}\(", source), method


def test_it_neither_logs_nor_opens_a_port_nor_runs_a_program(references):
    classes = {owner for owner, _, _ in references}
    assert "Landroid/net/LocalServerSocket;" in classes
    forbidden = ("Landroid/util/Log;", "Ljava/net/", "Ljava/nio/channels/", "Ljava/lang/Runtime;", "Ljava/lang/Process")
    assert not [owner for owner in classes if owner.startswith(forbidden)]
    assert not [name for _, name, _ in references if "Shell" in name]
