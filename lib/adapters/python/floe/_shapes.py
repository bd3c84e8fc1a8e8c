"""From a numpy dtype, a ctypes type or a dict to the shapes of a floe description."""

from __future__ import annotations

import ctypes
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ._errors import Errc, Error

MAX_DEPTH = 64


class Kind(IntEnum):
    """As C++'s `floe::Kind`."""

    opaque = 0
    boolean = 1
    character = 2
    signed_integer = 3
    unsigned_integer = 4
    floating = 5
    structure = 7
    array = 8
    fixed_vector = 9
    fixed_string = 10
    vector = 11
    string = 12


NUMBERS = {
    "b": Kind.boolean,
    "i": Kind.signed_integer,
    "u": Kind.unsigned_integer,
    "f": Kind.floating,
}


class Field(NamedTuple):
    name: str
    offset: int
    shape: int


class Shape(NamedTuple):
    kind: Kind
    size: int
    alignment: int
    name: str = ""
    element: int = 0
    length: int = 0
    fields: tuple[Field, ...] = ()


def ctypes_fields(struct: type) -> list[tuple[Any, ...]]:
    """With those of its bases."""
    return [field for base in reversed(struct.__mro__) for field in vars(base).get("_fields_", ())]


def round_up(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def refusal(path: str, why: str) -> Error:
    return Error(Errc.invalid_argument, f"{path or 'the type'} {why}")


class Describer:
    """Collects shapes, each after those that it is made of. The last is the whole."""

    def __init__(self) -> None:
        self.indices: dict[Shape, int] = {}
        self.shapes: list[Shape] = []

    def add(self, spec: Any, path: str = "", depth: int = 0) -> int:
        """The index of the shape of a type, in any of its forms. `path` names it in errors."""
        if depth > MAX_DEPTH:
            raise refusal("", f"is nested more than {MAX_DEPTH} deep; flatten it")
        shape = self._shape_of(spec, path, depth + 1)
        if shape not in self.indices:
            self.indices[shape] = len(self.shapes)
            self.shapes.append(shape)
        return self.indices[shape]

    def _shape_of(self, spec: Any, path: str, depth: int) -> Shape:
        if isinstance(spec, Shape):
            return spec
        if spec is str:
            return self.sequence(Kind.string, "S1", 0, path, depth)
        if spec is bytes:
            return self.sequence(Kind.vector, np.uint8, 0, path, depth)
        if isinstance(spec, dict) and not isinstance(spec.get("formats"), list):
            return self._from_dict(spec, path, depth)
        if isinstance(spec, type) and hasattr(spec, "floe_kind"):
            return self._from_dtype(getattr(spec, "dtype"), path, depth)
        if isinstance(spec, type) and issubclass(spec, (ctypes.Structure, ctypes.Union)):
            return self._from_ctypes(spec, path, depth)
        if isinstance(spec, type) and issubclass(spec, ctypes.Array):
            return self.sequence(Kind.array, spec._type_, getattr(spec, "_length_"), path, depth)
        if any(spec is one for one in (None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_wchar_p)):
            raise refusal(path, f"is {spec}, which no other process can read; give a value's type")
        try:
            dtype = np.dtype(spec, align=isinstance(spec, list))
        except (TypeError, ValueError, NotImplementedError) as error:
            why = f"is no dtype, ctypes type or dict of fields ({error}); give one, with no pointer"
            raise refusal(path, why) from None
        return self._from_dtype(dtype, path, depth)

    def sequence(self, kind: Kind, spec: Any, length: int, path: str, depth: int) -> Shape:
        index = self.add(spec, path + "[]", depth)
        element = self.shapes[index]
        if kind >= Kind.vector:
            return Shape(kind, 12, 4, element=index)
        if not isinstance(length, int) or not 0 < length < 2**32:
            raise refusal(path, f"has a length of {length!r}; give a whole number, from 1")
        if kind == Kind.array:
            return Shape(kind, length * element.size, element.alignment, "", index, length)
        start = max(4, element.alignment)
        size = round_up(start + (length + (kind == Kind.fixed_string)) * element.size, start)
        return Shape(kind, size, start, "", index, length)

    def _field(self, name: str, spec: Any, offset: int, path: str, depth: int) -> Field:
        if not isinstance(name, str) or not name.isidentifier():
            raise refusal(path, f"has a field called {name!r}; give it an identifier as its name")
        return Field(name, offset, self.add(spec, f"{path}.{name}" if path else name, depth))

    def _from_dict(self, spec: dict[str, Any], path: str, depth: int) -> Shape:
        """Laid out as a C compiler would."""
        fields = []
        end, alignment = 0, 1
        for name, inner in spec.items():
            field = self._field(name, inner, 0, path, depth)
            shape = self.shapes[field.shape]
            fields.append(field._replace(offset=round_up(end, shape.alignment)))
            end = fields[-1].offset + shape.size
            alignment = max(alignment, shape.alignment)
        if not fields:
            raise refusal(path, "has no fields; give it one")
        return Shape(Kind.structure, round_up(end, alignment), alignment, fields=tuple(fields))

    def _from_ctypes(self, struct: Any, path: str, depth: int) -> Shape:
        whole = Shape(Kind.opaque, ctypes.sizeof(struct), ctypes.alignment(struct), struct.__name__)
        if issubclass(struct, ctypes.Union):
            return whole
        fields = []
        for name, inner, *bits in ctypes_fields(struct):
            if bits:
                raise refusal(path, f"has the bit-field {name}; use a whole integer and masks")
            fields.append(self._field(name, inner, getattr(struct, name).offset, path, depth))
        return whole._replace(kind=Kind.structure, fields=tuple(fields))

    def _from_dtype(self, dtype: np.dtype[Any], path: str, depth: int) -> Shape:
        size = dtype.itemsize
        if dtype.metadata and "floe_container" in dtype.metadata:
            kind, element, length = dtype.metadata["floe_container"]
            return self.sequence(kind, element, length, path, depth)
        if dtype.subdtype is not None:
            element, (length, *rest) = dtype.subdtype
            return self.sequence(Kind.array, np.dtype((element, tuple(rest))), length, path, depth)
        if dtype.fields is not None and dtype.names is not None:
            places = [(name, *dtype.fields[name][:2]) for name in dtype.names]
            fields = [self._field(name, one, offset, path, depth) for name, one, offset in places]
            return self._aligned_if_possible(sorted(fields, key=lambda one: one.offset), size)
        if not dtype.isnative:
            raise refusal(path, f"is {dtype}, in another byte order; use this machine's")
        if dtype.kind == "S" and size > 0:
            character = Shape(Kind.character, 1, 1)
            return character if size == 1 else self.sequence(Kind.array, "S1", size, path, depth)
        if dtype.kind in NUMBERS and size <= 8 and dtype != np.float16:
            return Shape(NUMBERS[dtype.kind], size, dtype.alignment)
        if dtype.kind == "V" and size > 0:
            return Shape(Kind.opaque, size, 1)
        other = {"c": "a pair of floats", "f": "float32 or float64", "U": "floe.fixed_string"}
        fix = other.get(dtype.kind, "numbers or floe's containers")
        raise refusal(path, f"is {dtype}, which floe does not have; use {fix}")

    def _aligned_if_possible(self, fields: list[Field], size: int) -> Shape:
        """A dtype seldom says how it is aligned. It counts as packed only if it must be."""
        alignments = [self.shapes[field.shape].alignment for field in fields]
        alignment = max(alignments, default=1)
        if size % alignment or any(one.offset % own for one, own in zip(fields, alignments)):
            alignment = 1
        return Shape(Kind.structure, size, alignment, fields=tuple(fields))


def describe(spec: object) -> list[Shape]:
    describer = Describer()
    describer.add(spec)
    return describer.shapes


def _container(kind: Kind, element: Any, length: int, name: str) -> type[ctypes.Structure]:
    """A ctypes struct with the container's bytes. numpy takes it too, by its `dtype`."""
    describer = Describer()
    shape = describer.sequence(kind, element, length, name, 0)
    count_type: Any = ctypes.c_uint32
    members = [("offset", count_type), ("size", count_type), ("capacity", count_type)]
    if kind < Kind.vector:
        room = length + (kind == Kind.fixed_string)
        members = [("size", count_type), ("elements", _as_ctypes(element, describer, shape) * room)]
    word = min(shape.alignment, 8)
    make_dtype: Any = np.dtype  # Its hints lack `metadata`.
    dtype = make_dtype(
        [("words", f"u{word}", (shape.size // word,))],
        align=True,
        metadata={"floe_container": (kind, element, length)},
    )
    attributes = {"_fields_": members, "floe_kind": kind, "dtype": dtype}
    return type(name, (ctypes.Structure,), attributes)


def _as_ctypes(element: Any, describer: Describer, container: Shape) -> Any:
    """The element's own ctypes type, or else one of its size and alignment."""
    if isinstance(element, type) and hasattr(element, "from_buffer_copy"):
        return element
    shape = describer.shapes[container.element]
    if shape.kind == Kind.character:
        return ctypes.c_char
    word = min(shape.alignment, 8)
    words = f"u{word}", (shape.size // word,)
    stand_in: Any = element if shape.kind in NUMBERS.values() else words
    return np.ctypeslib.as_ctypes_type(stand_in)


def fixed_string(capacity: int) -> type[ctypes.Structure]:
    """C++'s `floe::FixedString<capacity>`, for a field of a dtype, ctypes struct or dict."""
    return _container(Kind.fixed_string, ctypes.c_char, capacity, "fixed_string")


def fixed_vector(element: object, capacity: int) -> type[ctypes.Structure]:
    """C++'s `floe::FixedVector<element, capacity>`, for the same places."""
    return _container(Kind.fixed_vector, element, capacity, "fixed_vector")


def string() -> type[ctypes.Structure]:
    """C++'s `floe::String`, of any length, for the same places. In a dict, `str` will do."""
    return _container(Kind.string, ctypes.c_char, 0, "string")


def vector(element: object) -> type[ctypes.Structure]:
    """C++'s `floe::Vector<element>`, of any length, for the same places."""
    return _container(Kind.vector, element, 0, "vector")
