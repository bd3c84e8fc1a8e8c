"""The less usual forms of a value, for the native module to write into a message."""

from __future__ import annotations

import ctypes
import dataclasses
import math
import numbers
import reprlib
from collections.abc import Collection, Mapping
from typing import Any, cast

import numpy as np

from . import _native
from ._shapes import Kind, ctypes_fields


def brief(value: object) -> str:
    """The value in a few words, for an error."""
    if isinstance(value, np.ndarray) and value.ndim > 0:
        return f"an array of {value.dtype} with the shape {value.shape}"
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of {value.bit_length()} bits"
    return reprlib.repr(value).encode(errors="backslashreplace").decode()


def _as_real(value: Any) -> Any:
    """A number that is neither complex, a time with a unit, nor masked. Otherwise None."""
    if isinstance(value, (np.ndarray, np.generic)):
        is_real = value.ndim == 0 and value.dtype.kind in "biuf" and not _is_masked(value)
        return value.item() if is_real else None
    is_complex = isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real)
    return value if hasattr(value, "__float__") and not is_complex else None


def _is_masked(value: object) -> bool:
    return isinstance(value, np.ma.MaskedArray) and bool(np.any(value.mask))


def as_integer(value: object) -> int | None:
    """The number if it is whole, and is no float that is so large that it may have been rounded."""
    number = _as_real(value)
    try:
        is_exact = not isinstance(number, float) or abs(number) <= 2**53
        return int(number) if is_exact and int(number) == number else None
    except (TypeError, ValueError, ArithmeticError):
        return None


def as_float(value: object) -> float | None:
    """The nearest float, unless the number is too large for one."""
    number = _as_real(value)
    try:
        nearest = float(number)
    except (TypeError, ValueError, ArithmeticError):
        return None
    return None if math.isinf(nearest) and nearest != number else nearest


def as_bytes(value: Any) -> bytes | None:
    """The bytes of a buffer, unless it holds numbers that are wider than that."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tobytes() if value.dtype.kind in "SV" or value.itemsize == 1 else None
    try:
        view = memoryview(value)
    except TypeError:
        return None
    is_record = isinstance(value, (ctypes.Structure, ctypes.Union))
    return view.tobytes() if view.itemsize == 1 or is_record else None


def detached(value: Any) -> Any:
    """The value, with copies in place of whatever in it lies in a loan."""
    if isinstance(value, (Mapping, _native.Fields)):
        return {name: detached(value[name]) for name in value.keys()}
    if isinstance(value, list) or type(value) is tuple:
        if all(type(one) in (int, float) for one in value):
            return value
        return type(value)(map(detached, value))
    if isinstance(value, (np.ndarray, np.void)):
        base: Any = value
        while isinstance(base, (np.ndarray, np.void)):
            base = base.base
        is_in_loan = isinstance(base, _native.Window) and not memoryview(cast(Any, base)).readonly
        return value.copy() if is_in_loan else value
    fields = as_fields(value, ())
    return value if fields is None else detached(fields)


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


def as_fields(value: Any, wanted: Collection[str]) -> dict[str, object] | None:
    """The fields of a mapping, numpy record, ctypes struct, tuple or dataclass."""
    if isinstance(value, (Mapping, _native.Fields)):
        return {name: value[name] for name in value.keys()}
    if isinstance(value, (np.void, np.ndarray)):
        names = value.dtype.names
        return {name: value[name] for name in names} if names and value.ndim == 0 else None
    if isinstance(value, ctypes.Structure):
        return {name: _from_ctypes(getattr(value, name)) for name, *_ in ctypes_fields(type(value))}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value))
    if isinstance(value, tuple) and len(value) == len(wanted) > 0:
        return dict(zip(wanted, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def _cast(given: Any, dtype: np.dtype[Any]) -> Any:
    if given.dtype == dtype:
        return np.ascontiguousarray(given)
    if dtype.names is not None:
        if given.dtype.names is not None and set(given.dtype.names) <= set(dtype.names):
            records = np.zeros(given.shape, dtype)
            columns = {name: given[name] for name in given.dtype.names}
        elif given.ndim > 1 and given.shape[-1] == len(dtype.names):  # Such as rows of x, y and z.
            records = np.zeros(given.shape[:-1], dtype)
            columns = {name: given[..., index] for index, name in enumerate(dtype.names)}
        else:
            return None
        for name, values in columns.items():
            column = _cast(values, dtype[name].base)
            if column is None or column.shape != records[name].shape:
                return None
            records[name] = column
        return records
    if given.dtype.kind not in "biuf" or dtype.kind not in "biuf":
        return None
    with np.errstate(all="ignore"):
        made = given.astype(dtype, order="C")
        if dtype.kind == "f":
            fits = np.isfinite(made) == np.isfinite(given)
        else:
            fits = (made.astype(given.dtype) == given) & ((made < 0) == (given < 0))
    return made if fits.all() else None


def as_array(value: Any, dtype: np.dtype[Any]) -> object:
    """The elements as one block of that dtype.

    None if one does not fit. They are then written one by one, which finds it and names it.
    """
    if _is_masked(value):
        return None
    try:
        return _cast(np.asarray(memoryview(value) if isinstance(value, bytes) else value), dtype)
    except (TypeError, ValueError):
        return None
