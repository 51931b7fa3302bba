"""Where named structs live."""

from __future__ import annotations

from ._utils import NameScope
from .types import IdentifiedStructType

__all__ = ["Context", "global_context"]


class Context:
    """A set of named structs. Every module prints all those of its context."""

    def __init__(self) -> None:
        self.scope = NameScope()
        self.identified_types: dict[str | int, IdentifiedStructType] = {}

    def get_identified_type(self, name: str | int, packed: bool = False) -> IdentifiedStructType:
        """Return the struct that has this name or number, which is opaque if it is new."""
        if name not in self.identified_types:
            self.scope.register(str(name), deduplicate=True)
            self.identified_types[name] = IdentifiedStructType(self, name, packed)
        return self.identified_types[name]


#: The context of every module that is given none.
global_context = Context()
