"""What the project has built, read from the Android plugin's `output-metadata.json` files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from droidloop.core.errors import AndroidError, Code
from droidloop.core.textfile import read_text
from droidloop.project.gradle.layout import build_directories, module_path
from droidloop.project.gradle.model import variant_name
from droidloop.project.scripts.modules import capitalised

_METADATA = "output-metadata.json"
_MAX_METADATA_BYTES = 1024 * 1024
# A run from Android Studio leaves its APK under intermediates.
_APK_FOLDERS = ("outputs/apk", "intermediates/apk")
_MERGED_MANIFESTS = "intermediates/merged_manifests"


class _Filter(Struct, rename="camel"):
    filter_type: str
    value: str


class _Element(Struct, rename="camel"):
    output_file: str
    filters: list[_Filter] = []
    version_code: int | None = None


class _ArtifactType(Struct):
    type: str


class _Metadata(Struct, rename="camel"):
    artifact_type: _ArtifactType
    application_id: str
    variant_name: str
    elements: list[_Element]


class ApkFile(Struct):
    path: Path
    abi: str | None
    density: str | None


class BuiltApk(Struct):
    """One variant's APK, or its APKs for different devices."""

    module: str
    variant: str
    application_id: str
    files: list[ApkFile]
    built_at: float
    features: list[BuiltApk] = []
    """An app's dynamic features."""

    def __str__(self) -> str:
        return variant_name(self.module, self.variant)

    @property
    def is_test(self) -> bool:
        return self.variant.endswith("AndroidTest")

    def file_for(self, abis: Sequence[str]) -> Path:
        """The APK for a device with these ABIs, best first."""
        for abi in (*abis, None):
            if fitting := [file for file in self.files if file.abi == abi]:
                return min(fitting, key=lambda file: file.density is not None).path
        built = ", ".join(dict.fromkeys(file.abi or "" for file in self.files))
        raise AndroidError(
            Code.NOT_FOUND,
            f"{self} is built for {built}, and the device runs {', '.join(abis)}.",
            "Add the device's ABI to the module's splits, or turn on its universal APK.",
        )


def built_apks(project: Path, module: str | None = None) -> list[BuiltApk]:
    """Every variant whose APK is on disk, test APKs included. `module` is found even if its folder has another name."""
    found = (
        apk
        for name, directory in build_directories(project, [module] if module else [])
        for folder in _APK_FOLDERS
        for apk in _apks_under(directory / folder, name)
    )
    newest = {(apk.module, apk.variant): apk for apk in sorted(found, key=lambda apk: apk.built_at)}
    return _features_joined(project, [newest[key] for key in sorted(newest)])


def _features_joined(project: Path, apks: list[BuiltApk]) -> list[BuiltApk]:
    """A dynamic feature has its app's id and variant. So may a watch app, and only the manifests tell them apart."""
    ids = Counter((apk.application_id, apk.variant) for apk in apks)
    sharing = [apk for apk in apks if ids[apk.application_id, apk.variant] > 1]
    if not sharing:
        return apks
    from droidloop.project.gradle.apk import read_apk
    from droidloop.project.scripts.structure import read_structure

    manifests = []
    for apk in sharing:
        # A running build may have half written it.
        with suppress(AndroidError, OSError):
            manifests.append((apk, read_apk(apk.files[0].path)))
    features = [apk for apk, manifest in manifests if manifest.split]
    # A module that has left the project leaves its build directory behind.
    modules = {module.name for module in read_structure(project).modules} if features else set()
    for app in (apk for apk, manifest in manifests if not manifest.split):
        app.features = [
            apk
            for apk in features
            if (apk.application_id, apk.variant) == (app.application_id, app.variant) and apk.module in modules
        ]
    return [apk for apk in apks if apk not in features]


def built_apps(project: Path) -> list[BuiltApk]:
    return [apk for apk in built_apks(project) if not apk.is_test]


def built_packages(project: Path) -> set[str]:
    return {apk.application_id for apk in built_apks(project)}


def find_built(project: Path, module: str | None, variant: str | None) -> BuiltApk:
    """The one build that is meant. A build type such as `debug` stands for its only built flavour."""
    module, variant = module and module_path(module), variant or "debug"
    built = built_apks(project, module)
    in_module = [apk for apk in built if module in (None, apk.module)]
    names = matching_variants(variant, [apk.variant for apk in in_module])
    matches = [apk for apk in in_module if apk.variant in names]
    if len(matches) == 1:
        return matches[0]
    choices = ", ".join(map(str, matches or built))
    if matches:
        raise AndroidError(Code.INVALID_INPUT, f"Several builds fit: {choices}.", "Pass module and variant.")
    raise AndroidError(
        Code.NOT_FOUND,
        f"{module or 'The project'} has no built {variant} APK." + (f" Built: {choices}." if choices else ""),
        "Build it with run_app or run_gradle_task.",
    )


def find_apks(project: Path, module: str | None, variant: str | None, abis: Sequence[str]) -> list[Path]:
    """The files to install on a device with these ABIs."""
    app = find_built(project, module, variant)
    return [apk.file_for(abis) for apk in (app, *app.features)]


def matching_variants(wanted: str, variants: Sequence[str]) -> list[str]:
    """The variant of that name, in any letter case, else those of that build type."""
    exact = [variant for variant in variants if variant.lower() == wanted.lower()]
    return exact or [variant for variant in variants if variant.endswith(capitalised(wanted))]


def mapping_for(apk: Path) -> Path | None:
    """The R8 or ProGuard mapping of the variant that this APK was built for, if it lies in a build directory."""
    metadata = _read_metadata(apk.parent / _METADATA)
    if metadata is None:
        return None
    mappings = (folder.parent.parent / "outputs/mapping" for folder in apk.parents if folder.name == "apk")
    return next(filter(Path.is_file, (folder / metadata.variant_name / "mapping.txt" for folder in mappings)), None)


def version_codes_of(mapping: Path) -> set[int]:
    """Those of the last build of a mapping's variant. A bundle's are listed only beside its merged manifest."""
    build, variant = mapping.parents[3], mapping.parent.name
    codes: set[int] = set()
    listings = (path for folder in ("outputs/apk", _MERGED_MANIFESTS) for path in (build / folder).rglob(_METADATA))
    for path in sorted(listings, key=lambda path: path.stat().st_mtime):
        metadata = _read_metadata(path, ("APK", "MERGED_MANIFESTS"))
        if metadata and metadata.variant_name == variant:
            codes = {element.version_code for element in metadata.elements if element.version_code}
    return codes


def _apks_under(folder: Path, module: str) -> Iterator[BuiltApk]:
    if not folder.is_dir():
        return
    for path in folder.rglob(_METADATA):
        metadata = _read_metadata(path)
        if metadata is None:
            continue
        listed = (_apk_file(path.parent, element) for element in metadata.elements)
        if files := [file for file in listed if file.path.is_file()]:
            built_at = max(file.path.stat().st_mtime for file in files)
            yield BuiltApk(module, metadata.variant_name, metadata.application_id, files, built_at)


def _apk_file(folder: Path, element: _Element) -> ApkFile:
    filters = {each.filter_type: each.value for each in element.filters}
    return ApkFile(folder / element.output_file, filters.get("ABI"), filters.get("DENSITY"))


def _read_metadata(path: Path, kinds: Sequence[str] = ("APK",)) -> _Metadata | None:
    """None for a file of another kind, or that a running build has half written."""
    try:
        metadata = msgspec.json.decode(read_text(path, _MAX_METADATA_BYTES), type=_Metadata)
    except (OSError, AndroidError, msgspec.DecodeError, RecursionError):
        return None
    return metadata if metadata.artifact_type.type in kinds else None
