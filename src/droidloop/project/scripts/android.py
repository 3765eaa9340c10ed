"""What a module's facts say about its Android configuration. A value that might be otherwise is None."""

from __future__ import annotations

from itertools import product
from math import prod

from droidloop.project.modules import Variant
from droidloop.project.scripts.reader import Fact
from droidloop.project.scripts.values import Value

_MAX_VARIANTS = 2000
_SPELLINGS = {
    "compileSdk": ("compileSdkVersion", "setCompileSdkVersion", "compileSdkPreview"),
    "minSdk": ("minSdkVersion", "minSdkPreview"),
    "targetSdk": ("targetSdkVersion", "targetSdkPreview"),
    "debuggable": ("isDebuggable",),
    "flavorDimensions": ("setFlavorDimensions",),
}
_FILTERS = ("variantFilter", "beforeVariants")
WANTED = frozenset(
    (
        *("namespace", "applicationId", "applicationIdSuffix", "versionCode", "versionName", "dimension", "initWith"),
        *("classpath", *_FILTERS, *_SPELLINGS),
        *(name for names in _SPELLINGS.values() for name in names),
    )
)


class AndroidFacts:
    def __init__(self, facts: list[Fact]) -> None:
        self._facts = facts

    def is_set(self, name: str) -> bool:
        return bool(self._about(name, None, None))

    def value(
        self, name: str, container: str | None = None, element: str | None = None, *, unset: Value = None
    ) -> Value:
        """The last value assigned, or None if a later assignment that may or may not happen disagrees."""
        value = unset
        for fact in self._about(name, container, element):
            given = fact.values[0] if fact.values else None
            if fact.name == "initWith":
                # It copies what the other build type has so far.
                earlier = AndroidFacts(
                    [each for each in self._facts[: self._facts.index(fact)] if each.name != fact.name]
                )
                inherited = given == "debug" if name == "debuggable" else unset
                given = (
                    earlier.value(name, container, str(given), unset=inherited)
                    if given in self._names(container)
                    else None
                )
            value = given if (fact.certain and fact.element != "?") or given == value else None
        return value

    def elements(self, container: str) -> list[str] | None:
        """The names of the build types or the flavours."""
        facts = [fact for fact in self._facts if fact.name == "element" and fact.container == container]
        names = self._names(container)
        return None if any(fact.element not in names for fact in facts) else names

    def variants(self, application_id: str | None) -> list[Variant] | None:
        build_types, groups = self.elements("buildTypes"), self._flavors_by_dimension()
        if build_types is None or groups is None or any(fact.name in _FILTERS for fact in self._facts):
            return None
        if prod(map(len, groups)) * len(build_types) > _MAX_VARIANTS:
            return None
        return [
            self._variant(flavors, build_type, application_id)
            for flavors in product(*groups)
            for build_type in build_types
        ]

    def _variant(self, flavors: tuple[str, ...], build_type: str, default_id: str | None) -> Variant:
        first, *others = (*flavors, build_type)
        ids = [self.value("applicationId", "productFlavors", flavor, unset="") for flavor in flavors]
        base = next((each for each in ids if each != ""), default_id)
        places = [(None, None), *(("productFlavors", flavor) for flavor in flavors), ("buildTypes", build_type)]
        parts = [base, *(self.value("applicationIdSuffix", *place, unset="") for place in places)]
        texts = [part.removeprefix(".") for part in parts if isinstance(part, str)]
        debuggable = self.value("debuggable", "buildTypes", build_type, unset=build_type == "debug")
        return Variant(
            name=first + "".join(name[:1].upper() + name[1:] for name in others),
            build_type=build_type,
            debuggable=debuggable if isinstance(debuggable, bool) else None,
            application_id=".".join(filter(None, texts)) if len(texts) == len(parts) else None,
        )

    def _flavors_by_dimension(self) -> list[list[str]] | None:
        flavors = self.elements("productFlavors")
        if not flavors:
            return None if flavors is None else []
        declarations = self._about("flavorDimensions", None, None)
        dimensions = list(dict.fromkeys(str(value) for fact in declarations for value in fact.values))
        chosen = {flavor: self.value("dimension", "productFlavors", flavor, unset="") for flavor in flavors}
        if len({*chosen.values(), *dimensions} - {""}) <= 1 and None not in chosen.values():
            return [flavors]
        if not all(fact.certain for fact in declarations) or any(each not in dimensions for each in chosen.values()):
            return None
        groups = [[flavor for flavor in flavors if chosen[flavor] == dimension] for dimension in dimensions]
        return groups if all(groups) else None

    def _names(self, container: str | None) -> list[str]:
        declared = (
            fact.element or ""
            for fact in self._facts
            if fact.name == "element" and fact.container == container and fact.certain and fact.element != "?"
        )
        return list(dict.fromkeys((*(("debug", "release") if container == "buildTypes" else ()), *declared)))

    def _about(self, name: str, container: str | None, element: str | None) -> list[Fact]:
        names = (name, *_SPELLINGS.get(name, ()), *(["initWith"] if element else []))
        return [
            fact
            for fact in self._facts
            if fact.name in names
            and fact.container == container
            and (not element or fact.element in (element, "*", "?"))
        ]
