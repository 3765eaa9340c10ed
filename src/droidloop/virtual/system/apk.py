"""Reads APKs as the package installer does, apart from verifying signatures."""

import io
import re
import zipfile
from typing import Any

from droidloop.virtual.system.filters import IntentFilter
from droidloop.virtual.system.packages import Package, Receiver

ANDROID = "{http://schemas.android.com/apk/res/android}"
SIGNING_BLOCK_MAGIC = b"APK Sig Block 42"
SCHEME_V2 = (0x7109871A).to_bytes(4, "little")
_DATA_ATTRIBUTES = (
    *("mimeType", "scheme", "host", "port"),
    *("path", "pathPrefix", "pathSuffix", "pathPattern", "pathAdvancedPattern"),
)


class InstallFailure(Exception):
    """Its text is what `pm` prints between the brackets."""


def read_apks(apks: list[bytes]) -> Package:
    manifests = [(_manifest(data), data) for data in apks]
    bases = [(manifest, data) for manifest, data in manifests if not manifest.get("split")]
    if len(bases) != 1:
        problem = "Split null was defined multiple times" if bases else "Full install must include a base package"
        raise InstallFailure(f"INSTALL_FAILED_INVALID_APK: {problem}")
    package = _package(bases[0][0])
    if any(manifest.get("package") != package.name for manifest, _ in manifests):
        raise InstallFailure(f"INSTALL_FAILED_INVALID_APK: a split's package is inconsistent with {package.name}")
    if not all(map(_is_signed, apks)):
        raise InstallFailure(
            "INSTALL_PARSE_FAILED_NO_CERTIFICATES: Failed to collect certificates from /data/app/vmdl1.tmp/base.apk"
        )
    splits = {f"split_{manifest.get('split')}.apk": data for manifest, data in manifests if manifest.get("split")}
    package.apks = {"base.apk": bases[0][1]} | splits
    package.signer = _certificate(bases[0][1])
    return package


def _manifest(apk: bytes) -> Any:
    # Importing it takes longer than starting the whole device.
    from pyaxmlparser.axmlprinter import AXMLPrinter

    try:
        with zipfile.ZipFile(io.BytesIO(apk)) as archive:
            manifest = AXMLPrinter(archive.read("AndroidManifest.xml")).get_xml_obj()
    except Exception:  # The parser has no error type of its own.
        manifest = None
    if manifest is None or not manifest.get("package"):
        raise InstallFailure(
            "INSTALL_PARSE_FAILED_NOT_APK: Failed to parse /data/app/vmdl1.tmp/base.apk: Failed to load asset path"
        )
    return manifest


def _package(manifest: Any) -> Package:
    def value(path: str, name: str, default: str = "") -> str:
        return next((element.get(ANDROID + name, default) for element in manifest.findall(path)), default)

    def number(path: str, name: str, default: int) -> int:
        text = value(path, name, str(default))
        return int(text, 16 if text.startswith("0x") else 10)

    label, min_sdk = value("application", "label"), number("uses-sdk", "minSdkVersion", 1)
    package = Package(
        manifest.get("package"),
        label="" if label.startswith("@") else label,
        version_code=number(".", "versionCode", 0),
        version_name=value(".", "versionName") or None,
        min_sdk=min_sdk,
        target_sdk=number("uses-sdk", "targetSdkVersion", min_sdk),
        debuggable=value("application", "debuggable") == "true",
        test_only=value("application", "testOnly") == "true",
        launchers=(),
        permissions=_values(manifest, "uses-permission", "name"),
        instrumentation={
            element.get(ANDROID + "name"): element.get(ANDROID + "targetPackage")
            for element in manifest.findall("instrumentation")
        },
    )
    for activity in manifest.findall("application/activity") + manifest.findall("application/activity-alias"):
        _add_activity(package, activity)
    package.receivers = [_receiver(element) for element in manifest.findall("application/receiver")]
    return package


def _add_activity(package: Package, activity: Any) -> None:
    name = activity.get(ANDROID + "name", "")
    name = name if "." in name else f".{name}"
    filters = activity.findall("intent-filter")
    if activity.get(ANDROID + "enabled") == "false":
        return
    if activity.get(ANDROID + "exported", "true" if filters else "false") != "true":
        package.private_activities = (*package.private_activities, name)
        return
    package.activities = (*package.activities, name)
    for intent_filter in filters:
        package.filters.append((name, _filter(intent_filter)))
        if "android.intent.category.LAUNCHER" in _values(intent_filter, "category", "name"):
            package.launchers = (*package.launchers, name)
        for scheme in _values(intent_filter, "data", "scheme"):
            for host in _values(intent_filter, "data", "host") or [""]:
                package.links[f"{scheme}://{host}"] = name


def _receiver(element: Any) -> Receiver:
    name, filters = element.get(ANDROID + "name", ""), list(map(_filter, element.findall("intent-filter")))
    exported = element.get(ANDROID + "exported", "true" if filters else "false") == "true"
    return Receiver(name if "." in name else f".{name}", exported, filters)


def _filter(element: Any) -> IntentFilter:
    data = {attribute: _values(element, "data", attribute) for attribute in _DATA_ATTRIBUTES}
    return IntentFilter(_values(element, "action", "name"), _values(element, "category", "name"), data)


def _values(parent: Any, tag: str, attribute: str) -> list[str]:
    return [value for element in parent.findall(tag) if (value := element.get(ANDROID + attribute))]


def _is_signed(apk: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(apk)) as archive:
        as_jar = any(re.fullmatch(r"META-INF/[^/]+\.(RSA|DSA|EC)", name) for name in archive.namelist())
    return as_jar or SIGNING_BLOCK_MAGIC in apk


def _certificate(apk: bytes) -> bytes:
    """The first signer's certificates under signature scheme 2, or nothing."""
    if (end := apk.rfind(SIGNING_BLOCK_MAGIC)) < 8:
        return b""
    size = int.from_bytes(apk[end - 8 : end], "little")
    block = apk[end + len(SIGNING_BLOCK_MAGIC) - size : end]
    # Past the id come the lengths of the signers, the first signer and its signed data, then the digests.
    digests = block.partition(SCHEME_V2)[2][12:]
    certificates = digests[4 + int.from_bytes(digests[:4], "little") :]
    return certificates[4 : 4 + int.from_bytes(certificates[:4], "little")]
