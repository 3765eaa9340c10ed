"""What a module's facts say about its Android configuration. A value that might be otherwise is None."""

from __future__ import annotations

from itertools import product
from math import prod

from droidloop.project.scripts.modules import Variant, capitalised
from droidloop.project.scripts.reader import Fact
from droidloop.project.scripts.scope import ALL, COMPUTED
from droidloop.project.scripts.values import Value

_MAX_VARIANTS = 2000
_SPELLINGS = {
    "compileSdk": ("compileSdkVersion", "setCompileSdkVersion", "compileSdkPreview"),
    "minSdk": ("minSdkVersion", "minSdkPreview"),
    "targetSdk": ("targetSdkVersion", "targetSdkPreview"),
    "debuggable": ("isDebuggable",),
    "enable": ("enabled", "setEnable", "setEnabled"),
    "flavorDimensions": ("setFlavorDimensions",),
}
WANTED = frozenset(
    (
        *("namespace", "applicationId", "applicationIdSuffix", "versionCode", "versionName", "dimension", "initWith"),
        *("classpath", "variantFilter", *_SPELLINGS),
        *(name for names in _SPELLINGS.values() for name in names),
    )
)


class AndroidFacts:
    def __init__(self, facts: list[Fact]) -> None:
        self._facts = facts

    def is_set(self, name: str) -> bool:
        return bool(self._about(name, None))

    def value(self, name: str, unset: Value = None) -> Value:
        """The last value assigned, or None if a later assignment that may or may not happen disagrees."""
        value = unset
        for fact in self._about(name, None):
            value = _after(fact, value, fact.values[0] if fact.values else None)
        return value

    def values(self, name: str, container: str, unset: Value = "") -> dict[str, Value]:
        """The same for each build type or flavour."""
        values: dict[str, Value] = dict.fromkeys(self._names(container), unset)
        if name == "debuggable":
            values["debug"] = True
        for fact in self._about(name, container):
            given = fact.values[0] if fact.values else None
            if fact.name == "initWith":
                given = values.get(str(given))
            for element in list(values) if fact.element in (ALL, COMPUTED) else {fact.element or ""} & values.keys():
                values[element] = _after(fact, values[element], given)
        return values

    def elements(self, container: str) -> list[str] | None:
        """The names of the build types or the flavours."""
        facts = [fact for fact in self._facts if fact.name == "element" and fact.container == container]
        names = self._names(container)
        return names if {fact.element for fact in facts}.issubset(names) else None

    def variants(self, application_id: str | None) -> list[Variant] | None:
        build_types, groups = self.elements("buildTypes"), self._flavors_by_dimension()
        filtered = self.is_set("variantFilter") or self._about("enable", "beforeVariants")
        if (
            build_types is None
            or groups is None
            or filtered
            or prod(map(len, groups)) * len(build_types) > _MAX_VARIANTS
        ):
            return None
        own_ids = self.values("applicationId", "productFlavors")
        flavor_suffixes = self.values("applicationIdSuffix", "productFlavors")
        type_suffixes = self.values("applicationIdSuffix", "buildTypes")
        default_suffix = self.value("applicationIdSuffix", "")
        debuggable = self.values("debuggable", "buildTypes", False)
        variants = []
        for *flavors, build_type in product(*groups, build_types):
            base = next((own_ids[flavor] for flavor in flavors if own_ids[flavor] != ""), application_id)
            parts = [base, default_suffix, *(flavor_suffixes[each] for each in flavors), type_suffixes[build_type]]
            flag = debuggable[build_type]
            name = _camel_case([*flavors, build_type])
            variants.append(Variant(name, build_type, flag if isinstance(flag, bool) else None, _dotted(parts)))
        return variants

    def _flavors_by_dimension(self) -> list[list[str]] | None:
        flavors = self.elements("productFlavors")
        if not flavors:
            return None if flavors is None else []
        declarations = self._about("flavorDimensions", None)
        dimensions = list(dict.fromkeys(str(value) for fact in declarations for value in fact.values))
        chosen = self.values("dimension", "productFlavors")
        if len({*map(str, chosen.values()), *dimensions} - {""}) <= 1 and None not in chosen.values():
            return [flavors]
        if not all(fact.certain for fact in declarations) or any(each not in dimensions for each in chosen.values()):
            return None
        groups = [[flavor for flavor in flavors if chosen[flavor] == dimension] for dimension in dimensions]
        return groups if all(groups) else None

    def _names(self, container: str) -> list[str]:
        declared = (
            fact.element or ""
            for fact in self._facts
            if fact.name == "element" and fact.container == container and fact.certain and fact.element != COMPUTED
        )
        return list(dict.fromkeys((*(("debug", "release") if container == "buildTypes" else ()), *declared)))

    def _about(self, name: str, container: str | None) -> list[Fact]:
        names = (name, *_SPELLINGS.get(name, ()), *(["initWith"] if container else []))
        return [fact for fact in self._facts if fact.name in names and fact.container == container]


def _after(fact: Fact, before: Value, given: Value) -> Value:
    return given if (fact.certain and fact.element != COMPUTED) or given == before else None


def _camel_case(names: list[str]) -> str:
    return names[0] + "".join(map(capitalised, names[1:]))


def _dotted(parts: list[Value]) -> str | None:
    texts = [part.removeprefix(".") for part in parts if isinstance(part, str)]
    return ".".join(filter(None, texts)) if len(texts) == len(parts) else None
