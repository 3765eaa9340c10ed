"""What an APK says about itself. Only its manifest is read."""

from __future__ import annotations

import hashlib
import logging
import zipfile
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from pyaxmlparser.axmlparser import AXMLParser
from pyaxmlparser.constants import END_DOCUMENT, START_TAG

from droidloop.core.errors import AndroidError, Code
from droidloop.core.params import Package

MAX_MANIFEST_BYTES = 16 * 1024 * 1024

# The parser logs each flaw that it finds, and stderr is where the CLI prints its JSON errors.
logging.getLogger("pyaxmlparser").propagate = False
logging.getLogger("pyaxmlparser").addHandler(logging.NullHandler())


class ApkInfo(Struct):
    package: str
    version_code: int
    split: str | None
    """None for a base APK."""
    debuggable: bool = False


def read_apk(path: Path) -> ApkInfo:
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            if "BundleConfig.pb" not in archive.namelist():
                return _parse_manifest(archive.open("AndroidManifest.xml").read(MAX_MANIFEST_BYTES))
        # Between them, zipfile and the manifest parser answer a damaged file with a dozen kinds of exception.
        except Exception:
            raise AndroidError(
                Code.INVALID_INPUT,
                f"{path} is not an APK, or is damaged: it has no readable AndroidManifest.xml.",
                "Build or download it again. Unpack an .apks or .xapk archive, and pass its APKs as splits.",
            ) from None
    raise AndroidError(
        Code.INVALID_INPUT,
        f"{path} is an app bundle, which devices cannot install.",
        "Build an APK with run_app or an assemble task, or make APKs from the bundle with bundletool.",
    )


def read_base(paths: Iterable[Path]) -> ApkInfo:
    """The base among one app's APKs."""
    apks = list(map(read_apk, paths))
    bases = [apk for apk in apks if apk.split is None]
    if len(packages := sorted({apk.package for apk in apks})) > 1:
        message = f"The APKs belong to several apps: {', '.join(packages)}."
        raise AndroidError(Code.INVALID_INPUT, message, "Install one app at a time.")
    if len(bases) != 1:
        message = f"An install takes one base APK, and these hold {len(bases)}."
        raise AndroidError(Code.INVALID_INPUT, message, "Pass the base APK together with its splits.")
    return bases[0]


def _parse_manifest(manifest: bytes) -> ApkInfo:
    parser = AXMLParser(manifest)
    index = _attributes_of(parser, "manifest")
    info = ApkInfo(
        package=msgspec.convert(parser.getAttributeValue(index["package"]), Package),
        version_code=parser.getAttributeValueData(index["versionCode"]) if "versionCode" in index else 0,
        split=parser.getAttributeValue(index["split"]) if "split" in index else None,
    )
    index = _attributes_of(parser, "application")
    info.debuggable = "debuggable" in index and bool(parser.getAttributeValueData(index["debuggable"]))
    return info


def _attributes_of(parser: AXMLParser, tag: str) -> dict[str, int]:
    """Move to the next such tag, and give the index of each of its attributes."""
    while parser.is_valid() and (event := next(parser)) != END_DOCUMENT:
        if event == START_TAG and parser.name == tag:
            return {parser.getAttributeName(each): each for each in range(parser.getAttributeCount())}
    return {}


def apk_hash(paths: Iterable[Path]) -> str:
    """One name for the content of an APK and its splits, in whatever order they are given."""
    return hashlib.sha256(b"".join(sorted(map(_digest, paths)))).hexdigest()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
