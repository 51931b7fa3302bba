"""Global variables and aliases, and what they share with functions."""

from __future__ import annotations

from collections.abc import Iterable

from wyvir._native.ir import quote

from ._utils import lazy
from ._value import HasMetadata, NamedValue, Value, typed
from .attributes import AttributeSet
from .constants import Undefined, _ConstOpMixin
from .types import Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .module import Module


class GlobalValue(NamedValue, _ConstOpMixin, HasMetadata):
    """The base of what a module defines or declares. As an operand it is its address."""

    name_prefix = "@"
    deduplicate_name = False

    #: A linkage such as "internal", or "" for external.
    linkage = ""
    #: "hidden", "protected", or "".
    visibility = ""
    #: "dllimport", "dllexport", or "".
    storage_class = ""
    #: Whether the symbol is sure to be in the same program or library as its users.
    dso_local = False
    #: True if the address is of no significance, or "local_unnamed_addr" if only in this module.
    unnamed_addr: bool | str | None = False
    #: True for a copy in each thread, or a model such as "initialexec".
    thread_local: bool | str = False
    section = ""
    partition = ""
    #: A key of `Module.comdats`.
    comdat: str | None = None
    #: The alignment in bytes.
    align: int | None = None
    addrspace = 0

    @property
    def name(self) -> str:
        """The name, without the ``@``."""
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        if name != self._name:
            self._name = self.parent.scope.register(name)
            renamed = {(name if it is self else key): it for key, it in self.parent.globals.items()}
            self.parent.globals.clear()
            self.parent.globals.update(renamed)

    def replace_all_uses_with(self, new: Value) -> None:
        """Make `new` the operand of every instruction that has this global as one.

        Raises `ValueError`, and changes nothing, if a constant, another global or metadata uses it.
        """
        import re  # Late, to keep importing the package quick.

        spellings = (self.name, quote(self.name))

        def mentions(part: object) -> int:
            names = re.findall(r'@("[^"]*"|[-\w$.]+)|"[^"]*"', str(part))
            return sum(name in spellings for name in names)

        users = {id(user): user for user in self.users}.values()
        # Its definition is the one other mention.
        if mentions(self.parent) - sum(map(mentions, users)) > 1:
            raise ValueError(
                f"cannot replace {self.get_reference()}: a constant, a global or metadata uses it"
            )
        super().replace_all_uses_with(new)

    def _linkage(self, default: str = "") -> list[str]:
        dso_local = "dso_local" if self.dso_local else ""
        return [self.linkage or default, dso_local, self.visibility, self.storage_class]

    def _unnamed_addr(self) -> str:
        if isinstance(self.unnamed_addr, str):
            return self.unnamed_addr
        return "unnamed_addr" if self.unnamed_addr else ""

    def _thread_local(self) -> str:
        if self.thread_local in (True, "generaldynamic"):
            return "thread_local"
        return f"thread_local({self.thread_local})" if self.thread_local else ""

    def _addrspace(self) -> str:
        return f"addrspace({self.addrspace:d})" if self.addrspace else ""

    def _placement(self) -> list[str]:
        return [
            self.section and f"section {quote(self.section)}",
            self.partition and f"partition {quote(self.partition)}",
            f"comdat(${quote(self.comdat)})" if self.comdat else "",
            f"align {self.align:d}" if self.align else "",
        ]


def join(words: Iterable[str | None], separator: str = " ") -> str:
    """Join the words that are not empty."""
    return separator.join(filter(None, words))


class GlobalVariable(GlobalValue):
    """A variable of type `typ`. It is only declared until it has an `initializer` or a linkage."""

    initializer: Value | None = None
    #: Whether it is never written.
    global_constant = False
    externally_initialized = False
    #: A code model such as "large", or "".
    code_model = ""
    #: Keywords such as "no_sanitize_address".
    sanitizers: Iterable[str] = ()

    def __init__(self, module: Module, typ: Type, name: str, addrspace: int = 0) -> None:
        if not isinstance(typ, Type):
            raise TypeError(f"expected an IR type, got {typ!r}")
        super().__init__(module, typ.as_pointer(addrspace), name)
        self.value_type = typ
        self.addrspace = addrspace
        module.add_global(self)

    @lazy
    def attributes(self) -> AttributeSet:
        """The string attributes."""
        return AttributeSet()

    def descr(self, buf: list[str]) -> None:
        initializer = self.initializer
        if initializer is None and self.linkage not in ("", "external", "extern_weak"):
            initializer = self.value_type(Undefined)
        if initializer is not None and getattr(initializer, "type", None) != self.value_type:
            given = f"of type {initializer.type}" if isinstance(initializer, Value) else initializer
            raise TypeError(f"got initializer {given} for global value type {self.value_type}")
        definition = [
            *self._linkage(default="external" if initializer is None else ""),
            self._thread_local(),
            self._unnamed_addr(),
            self._addrspace(),
            "externally_initialized" if self.externally_initialized else "",
            "constant" if self.global_constant else "global",
            str(self.value_type),
            "" if initializer is None else initializer.get_reference(),
        ]
        code_model = self.code_model and f"code_model {quote(self.code_model)}"
        properties = [*self._placement(), code_model, *self.sanitizers, *self._attachments()]
        line = join([join(definition), *properties], ", ")
        buf += join([line, *sorted(vars(self).get("attributes", ()))]), "\n"


class GlobalAlias(GlobalValue):
    """Another name for the address `target`, at which there is a value of type `typ`."""

    _keyword = "alias"

    def __init__(
        self, module: Module, typ: Type, name: str, target: Value, addrspace: int = 0
    ) -> None:
        super().__init__(module, typ.as_pointer(addrspace), name)
        self.value_type = typ
        self.target = target
        module.add_global(self)

    def descr(self, buf: list[str]) -> None:
        words = [*self._linkage(), self._thread_local(), self._unnamed_addr(), self._keyword]
        # An expression stands there without its type.
        is_global = isinstance(self.target, GlobalValue)
        reference = self.target.get_reference()
        target = reference if reference.endswith(")") and not is_global else typed(self.target)
        parts = [join([*words, str(self.value_type)]), target, *self._placement()]
        buf += join([*parts, *self._attachments()], ", "), "\n"


class GlobalIFunc(GlobalAlias):
    """A function of type `typ`, whose address the function `target` gives at load time."""

    _keyword = "ifunc"
