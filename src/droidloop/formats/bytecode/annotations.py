"""The annotations in a class file, with their constants already worked out by the compiler."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from droidloop.formats.bytecode.classfile import ClassReader


class Annotation(Struct):
    name: str
    """The JVM name of its class, such as `a.b.Outer$Inner`."""
    values: dict[str, str]
    """The arguments that were given. Numbers are text, booleans `0` and `1`, and classes their names."""


class AnnotatedMethod(Struct):
    name: str
    signature: str
    annotations: list[Annotation]
    parameter_annotations: list[Annotation]


class AnnotatedClass(Struct):
    name: str
    source_file: str
    annotations: list[Annotation]
    methods: list[AnnotatedMethod]


def read_annotations(data: bytes) -> AnnotatedClass:
    """A repeated annotation is listed once for each use, after the container that the compiler put them in."""
    reader = ClassReader(data)
    reader.read_pool()
    _, name, _ = reader.read_header()
    _, members, attributes = reader.members(), reader.members(), reader.attributes()
    methods = []
    for _, key, more in members:
        method, _, signature = key.rpartition(" ")
        methods.append(AnnotatedMethod(method, signature, _declared(reader, more), _on_parameters(reader, more)))
    source_file = reader.constant(int.from_bytes(attributes.get("SourceFile", b"")))
    return AnnotatedClass(reader.constant(name).replace("/", "."), source_file, _declared(reader, attributes), methods)


def _declared(reader: ClassReader, attributes: dict[str, bytes]) -> list[Annotation]:
    found: list[Annotation] = []
    for _ in _at_each_table(reader, attributes, "Annotations"):
        found += _annotations(reader)
    return found


def _on_parameters(reader: ClassReader, attributes: dict[str, bytes]) -> list[Annotation]:
    found: list[Annotation] = []
    for _ in _at_each_table(reader, attributes, "ParameterAnnotations"):
        for _ in range(reader.take(1)[0]):
            found += _annotations(reader)
    return found


def _at_each_table(reader: ClassReader, attributes: dict[str, bytes], kind: str) -> Iterator[None]:
    """Moves the reader to the annotations that reflection can see, then to those that it cannot."""
    for name in (f"RuntimeVisible{kind}", f"RuntimeInvisible{kind}"):
        if name in attributes:
            reader.data, reader.offset = attributes[name], 0
            yield


def _annotations(reader: ClassReader) -> list[Annotation]:
    found: list[Annotation] = []
    for _ in range(reader.short()):
        _add_annotation(reader, found)
    return found


def _add_annotation(reader: ClassReader, found: list[Annotation]) -> None:
    annotation = Annotation(_class_name(reader.constant(reader.short())), {})
    found.append(annotation)
    for _ in range(reader.short()):
        name = reader.constant(reader.short())
        annotation.values[name] = _value(reader, found)


def _value(reader: ClassReader, found: list[Annotation]) -> str:
    match reader.take(1):
        case b"@":
            _add_annotation(reader, found)
            return ""
        case b"[":
            return ",".join(_value(reader, found) for _ in range(reader.short()))
        case b"e":
            return reader.constant(reader.numbers(">HH")[1])
        case b"c":
            return _class_name(reader.constant(reader.short()))
        case _:
            return reader.constant(reader.short())


def _class_name(descriptor: str) -> str:
    return descriptor[1:-1].replace("/", ".")
