"""Python callables and C functions as the externals of compiled code."""

import ctypes
import operator
from collections.abc import Callable, Sequence
from typing import Any

from wyvir._native import jit as native


def prototype(types: Sequence[str]) -> Any:
    """The ctypes function type for a result and parameters, given by their names in ctypes."""
    result = getattr(ctypes, types[0]) if types[0] else None
    return ctypes.CFUNCTYPE(result, *(getattr(ctypes, name) for name in types[1:]))


def address_of(external: object) -> int | None:
    """The address of an external that is machine code or data already."""
    if isinstance(external, int):
        return external
    if isinstance(external, native.Symbol):
        return external.address
    if isinstance(external, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return ctypes.cast(external, ctypes.c_void_p).value
    return None


def callback(name: str, function: Callable[..., Any], types: Sequence[str]) -> Any:
    """A C function that calls `function`. What it raises, the compiled code's caller gets."""
    if not callable(function):
        raise TypeError(f"the external `{name}` is neither callable nor an address")
    convert = _result_converter(name, types[0])
    has_pointers = "c_void_p" in types[1:]

    def call(*arguments: Any) -> Any:
        try:
            if has_pointers:
                arguments = tuple(0 if value is None else value for value in arguments)
            return convert(function(*arguments))
        except BaseException as error:
            native.raise_after_call(error)
            return 0 if types[0] else None

    return prototype(types)(call)


def _result_converter(name: str, type_name: str) -> Callable[[Any], Any]:
    """Checks a result, which ctypes would truncate or replace with garbage."""
    if not type_name:
        return lambda _: None
    if type_name in ("c_float", "c_double"):
        return lambda result: ctypes.c_double(result).value
    bits = 1 if type_name == "c_bool" else 8 * ctypes.sizeof(getattr(ctypes, type_name))

    def convert(result: Any) -> int:
        value = 0 if result is None and type_name == "c_void_p" else operator.index(result)
        if not -(1 << bits - 1) <= value < 1 << bits:
            raise OverflowError(f"`{name}` returned {value}, which does not fit {bits} bits")
        return value

    return convert
