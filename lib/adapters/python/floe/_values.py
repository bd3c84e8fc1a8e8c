"""The less usual forms of a value, for the native module to write into a message."""

from __future__ import annotations

import ctypes
import dataclasses
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._shapes import Kind, ctypes_fields


def brief(value: object) -> str:
    """The value in a few words, for an error."""
    if isinstance(value, np.ndarray) and value.ndim > 0:
        return f"an array of {value.dtype} with the shape {value.shape}"
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of {value.bit_length()} bits"
    return reprlib.repr(value).encode(errors="backslashreplace").decode()


def _from_ctypes(value: Any) -> object:
    """A fixed container as what it holds."""
    kind = getattr(value, "floe_kind", None)
    if kind in (Kind.fixed_string, Kind.fixed_vector):
        return value.elements[: value.size]
    if kind is not None:  # The elements of a part cannot be in a struct.
        return "" if kind == Kind.string else ()
    if isinstance(value, ctypes.Array) and issubclass(value._type_, ctypes.Structure):
        return [_from_ctypes(element) for element in value]
    return value


def as_fields(value: Any) -> dict[str, object] | None:
    """The fields of a mapping, numpy record, ctypes struct, named tuple or dataclass."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (np.void, np.ndarray)):
        names = value.dtype.names
        return {name: value[name] for name in names} if names and value.ndim == 0 else None
    if isinstance(value, ctypes.Structure):
        return {name: _from_ctypes(getattr(value, name)) for name, *_ in ctypes_fields(type(value))}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def _cast(given: Any, dtype: np.dtype[Any]) -> Any:
    if given.dtype == dtype:
        return np.ascontiguousarray(given)
    if dtype.names is not None:
        if given.dtype.names is None or not set(given.dtype.names) <= set(dtype.names):
            return None
        records = np.zeros(given.shape, dtype)
        for name in given.dtype.names:
            column = _cast(given[name], dtype[name].base)
            if column is None or column.shape != records[name].shape:
                return None
            records[name] = column
        return records
    if given.dtype.kind not in "biuf" or dtype.kind not in "biuf":
        return None
    with np.errstate(all="ignore"):
        cast = given.astype(dtype, order="C")
        if dtype.kind == "f":
            fits = np.isfinite(cast) == np.isfinite(given)
        else:
            fits = (cast.astype(given.dtype) == given) & ((cast < 0) == (given < 0))
    return cast if fits.all() else None


def as_array(value: Any, dtype: np.dtype[Any]) -> object:
    """The elements as one block of that dtype.

    None if one does not fit. They are then written one by one, which finds it and names it.
    """
    try:
        return _cast(np.asarray(memoryview(value) if isinstance(value, bytes) else value), dtype)
    except (TypeError, ValueError):
        return None
