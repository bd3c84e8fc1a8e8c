"""What a topic or a service carries."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._errors import Errc, Error
from ._shapes import describe

UNNAMED = "(unnamed)"  # As C++'s `TypeInfo::unnamed`.


class Encoding(NamedTuple):
    """What the bytes of a topic are, in MCAP's terms. floe reads none of it."""

    name: str
    schema_name: str = ""
    schema_encoding: str = ""
    schema: bytes = b""


class Type:
    """A payload's type, with its user header. Two are equal if their endpoints match.

    Wherever a `Type` is wanted its `fields` alone will do.
    """

    def __init__(
        self,
        fields: object,
        *,
        name: str | None = None,
        version: int = 0,
        slice: bool = False,
        header: object = None,
        alignment: int | None = None,
        encoding: Encoding | None = None,
    ) -> None:
        """Describes a type.

        fields: A numpy dtype or what makes one, a ctypes type, or a dict from names to those.
            `bytes` is C++'s `std::byte[]`.
        name, version: Those of the C++ twin, such as "car::Ego". A ctypes struct has its class's
            name. With no name the type is matched by its fields alone.
        slice: Whether each sample has any number of these.
        header: The type of the user header.
        alignment: For a twin that is packed, or aligned more than its fields are.
        encoding: For `bytes`.
        """
        if fields is bytes:
            fields, slice, name = np.uint8, True, name or "std::byte"
        shapes = describe(fields)
        name = name or shapes[-1].name or UNNAMED
        for what, number in ("version", version), ("alignment", alignment or 1):
            if not isinstance(number, int) or not 0 <= number < 2**32:
                raise Error(Errc.invalid_argument, f"{what} is {number!r}; give a whole number")
        shapes[-1] = shapes[-1]._replace(alignment=alignment or shapes[-1].alignment)
        self._layout = _native.Layout(shapes, name, version, bool(slice))
        if header is not None:
            self._layout = self._layout.with_header(layout_of(header))
        if encoding is not None:
            self._layout = self._layout.with_encoding(tuple(encoding))

    @property
    def name(self) -> str:
        """The payload's name, or that of a slice's element."""
        return self._layout.summary()[0]

    @property
    def size(self) -> int:
        """The bytes of the struct, or of a slice's element."""
        return self._layout.summary()[1]

    @property
    def is_slice(self) -> bool:
        """Whether each sample chooses its number of elements."""
        return self._layout.summary()[2]

    @property
    def has_parts(self) -> bool:
        """Whether it has a string or a vector of any length."""
        return self._layout.summary()[3]

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """Of the struct, or of a slice's element. None if it has one of floe's containers."""
        return self._layout.dtype()

    @property
    def header(self) -> Type | None:
        """The type of its user header."""
        layout = self._layout.header()
        return wrap(layout) if layout else None

    @property
    def encoding(self) -> Encoding | None:
        """What its bytes are, if it says."""
        encoding = Encoding(*self._layout.encoding())
        return encoding if encoding.name else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type) and self._layout.matches(other._layout)

    def __hash__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        return f"<floe.Type {self._layout.spell()}>"


def wrap(layout: _native.Layout) -> Type:
    made = Type.__new__(Type)
    made._layout = layout
    return made


def layout_of(type: object) -> _native.Layout:
    return (type if isinstance(type, Type) else Type(type))._layout


def most_telling(types: list[Type]) -> Type:
    """The first, or one that matches it and says more, such as the names of its fields."""
    alike = [one for one in types if one == types[0]]
    return max(alike, key=lambda one: (one.name != UNNAMED, one._layout.summary()[4]))
