"""Contexts. Each module has its own inside LLVM, so these are only labels."""

from wyvir.binding.ffi import ObjectRef

__all__ = ["ContextRef", "GlobalContextRef", "create_context", "get_global_context"]


class ContextRef(ObjectRef):
    """A context, for the calls that take one. Modules of different contexts can be linked."""


class GlobalContextRef(ContextRef):
    """The context of the modules that name none."""

    def close(self) -> None:
        """Do nothing, since everyone shares this context."""


_GLOBAL = GlobalContextRef()


def create_context() -> ContextRef:
    """Return a new context."""
    return ContextRef()


def get_global_context() -> GlobalContextRef:
    """Return the global context."""
    return _GLOBAL
