"""`wyvir.jit`: from a module to Python callables."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, Self

from wyvir._native import jit as native
from wyvir._native.jit import Symbol


class _Module(Protocol):
    def as_bitcode(self) -> bytes: ...


def jit(
    module_or_text: _Module | str | bytes,
    opt: int | str = 2,
    lazy: bool = False,
    cache: str | os.PathLike[str] | None = None,
    *,
    externals: Mapping[str, object] | None = None,
) -> Code:
    """Compiles a module, its text or its bitcode for this machine, and runs its constructors.

    >>> code = jit("define i64 @sum(i64 %a, i64 %b) { %r = add i64 %a, %b  ret i64 %r }")
    >>> code.sum(17, 42)
    59

    `opt` is 0 to 3, "s" or "z". With `lazy`, each function is compiled when it is first called.
    `cache` is a directory in which compiled code is kept for later runs. `externals` supplies what
    the module declares: each is a Python callable, a compiled or ctypes function, or an address.
    """
    if isinstance(module_or_text, str):
        source = module_or_text.encode()
    elif isinstance(module_or_text, bytes):
        source = module_or_text
    elif hasattr(module_or_text, "as_bitcode"):
        source = module_or_text.as_bitcode()
    else:
        raise TypeError(f"expected a module, text or bitcode, not {type(module_or_text).__name__}")
    return Code(_Program(source, str(opt), bool(lazy), cache, dict(externals or {})))


class Code:
    """Compiled code. Its functions and variables are ``code.name`` or ``code["name"]``.

    It stays loaded while it or one of its symbols is referred to; if an address has been taken,
    until it is closed. It pickles, and so do its symbols. A copy has variables of its own.
    """

    def __init__(self, program: _Program) -> None:
        self.__program = program

    def __getitem__(self, name: str) -> Symbol:
        return self.__program.symbol(name)

    def __getattr__(self, name: str) -> Symbol:
        try:
            symbol = self[name]
        except KeyError as error:
            raise AttributeError(*error.args, name=name, obj=self) from None
        self.__dict__[name] = symbol
        return symbol

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.__program.code.names()))

    def __dir__(self) -> list[str]:
        return [*self, "close"]

    def __reduce__(self) -> tuple[type[Self], tuple[_Program]]:
        return type(self), (self.__program,)

    def close(self) -> None:
        """Runs the destructors and frees the code. Its symbols raise from then on."""
        self.__program.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


#: The programs whose addresses have been taken.
_pinned: set[_Program] = set()


class _Program:
    """What a `Code` and its symbols share. It refers to none, so no cycle delays unloading."""

    def __init__(
        self,
        source: bytes,
        opt: str,
        lazy: bool,
        cache: str | os.PathLike[str] | None,
        externals: dict[str, object],
        image: bytes | None = None,
    ) -> None:
        self.source, self.opt, self.externals = source, opt, externals
        self.engine = native.Engine(opt, lazy, cache)
        self.callbacks = self._define_externals() if externals else []
        code = self.engine.load(image) if image else None
        if code is None:
            image = None if lazy or cache is not None else self.engine.precompile(source)
            code = (image and self.engine.load(image)) or self.engine.compile(source)
        self.code: native.Code = code
        self.image = image
        if self.callbacks:
            # Destructors may call Python, so they cannot wait for the C library's exit handlers.
            weakref.finalize(self, _run_destructors, code, self.callbacks)
        code.run_constructors()

    def _define_externals(self) -> list[object]:
        """Returns what must outlive the code."""
        from wyvir import _externals

        keep: list[object] = list(self.externals.values())
        functions: dict[str, Any] = {}
        for name, external in self.externals.items():
            if (address := _externals.address_of(external)) is None:
                functions[name] = external
            else:
                self.engine.define(name, address)
        signatures = native.declared_signatures(self.source, list(functions))
        for (name, function), types in zip(functions.items(), signatures, strict=True):
            keep.append(_externals.callback(name, function, types))
            self.engine.define(name, _externals.address_of(keep[-1]) or 0)
        return keep

    def symbol(self, name: str) -> Symbol:
        return self.code.symbol(name, self)

    def pin(self) -> None:
        _pinned.add(self)

    def prototype(self, types: Sequence[str]) -> Any:
        from wyvir import _externals

        return _externals.prototype(types)

    def close(self) -> None:
        _pinned.discard(self)
        self.code.close()

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        for name, external in self.externals.items():
            if isinstance(external, int):
                raise TypeError(f"cannot pickle code whose external `{name}` is an address")
        self.image = self.image or self.engine.precompile(self.source)
        # The source goes too, for a machine that cannot run the image.
        return type(self), (self.source, self.opt, False, None, self.externals, self.image)


def _run_destructors(code: native.Code, callbacks: list[object]) -> None:
    """Takes `callbacks` only to keep them alive until then."""
    code.run_destructors()
