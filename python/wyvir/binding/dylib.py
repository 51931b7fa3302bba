"""Symbols that every engine can use: the process's, its libraries' and those given by name."""

import ctypes
import operator
import os

__all__ = ["add_symbol", "address_of_symbol", "load_library_permanently"]

#: What `add_symbol` has been given. It comes before the process's own symbols.
added_symbols: dict[str, int] = {}

_process = ctypes.CDLL(None)


def checked_address(address: int) -> int:
    """Return `address` as a plain integer, if it can be an address."""
    address = operator.index(address)
    if not 0 <= address < 1 << 64:
        raise OverflowError(f"{address} is not an address")
    return address


def add_symbol(name: str, address: int) -> None:
    """Have `name` stand for `address` in all code that is linked from now on."""
    added_symbols[name] = checked_address(address)


def address_of_symbol(name: str) -> int | None:
    """Return the address of a symbol that was added, or is in this process; else None."""
    if name in added_symbols:
        return added_symbols[name]
    try:
        return ctypes.addressof(ctypes.c_char.in_dll(_process, name))
    except ValueError:
        return None


def load_library_permanently(filename: str | os.PathLike[str]) -> None:
    """Add a shared library's symbols to the process's. Raises `RuntimeError` if it cannot load."""
    try:
        ctypes.CDLL(os.fspath(filename), ctypes.RTLD_GLOBAL)
    except OSError as error:
        raise RuntimeError(str(error)) from None
