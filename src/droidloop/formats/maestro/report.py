"""A JUnit report of flows, in the shape of Maestro's."""

from __future__ import annotations

import re

from msgspec import Struct

from droidloop.formats.maestro.commands import Flow

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Case(Struct):
    flow: Flow
    seconds: float
    skipped: bool = False
    failure: str | None = None
    evidence: str = ""


def junit_report(name: str, device: str, cases: list[Case]) -> bytes:
    from lxml import etree

    def add(parent: etree._Element, tag: str, **attributes: object) -> etree._Element:
        return etree.SubElement(parent, tag, {key: _xml_text(str(value)) for key, value in attributes.items()})

    root = etree.Element("testsuites")
    suite = add(
        root,
        "testsuite",
        name=name,
        device=device,
        tests=len(cases),
        failures=sum(case.failure is not None for case in cases),
        skipped=sum(case.skipped for case in cases),
        time=f"{sum(case.seconds for case in cases):.3f}",
    )
    for case in cases:
        flow = case.flow
        properties = {**flow.header.properties, **({"tags": ", ".join(flow.header.tags)} if flow.header.tags else {})}
        element = add(
            suite,
            "testcase",
            id=properties.pop("junitId", flow.name),
            name=flow.name,
            classname=properties.pop("junitClassname", flow.name),
            file=flow.file,
            time=f"{case.seconds:.3f}",
        )
        if properties:
            listed = add(element, "properties")
            for key, value in properties.items():
                add(listed, "property", name=key, value=value)
        if case.skipped:
            add(element, "skipped")
        if case.failure is not None:
            add(element, "failure", message=case.failure).text = _xml_text(case.evidence)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _xml_text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
