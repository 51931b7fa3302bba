"""Showing what passes made in the objects that a program holds.

LLVM gives back a new module, with no pointee types. The views of globals move over to it.
"""

from __future__ import annotations

import copy
from typing import Any

from wyvir import ir

from .core import Module


def adopt_module(module: Module, optimised: ir.Module) -> None:
    """Make `module` the view of `optimised`."""
    old = module.as_ir()
    optimised.name, optimised.source_filename = old.name, old.source_filename
    named = {name: it for name, it in old.get_identified_types().items() if isinstance(name, str)}
    optimised.context.identified_types.update(named)
    for name, new in optimised.globals.items():
        if name in old.globals:
            _succeed(old.globals[name], new)
    module._show(optimised)


def adopt_function(function: ir.Function, optimised: ir.Module) -> None:
    """Replace one function by its namesake in `optimised`, in a module that numbers nothing."""
    module = function.module
    # Copying with these stand-ins moves a global into the module.
    ours: dict[int, Any] = {id(optimised): module, id(optimised.context): module.context}
    for name, struct in optimised.get_identified_types().items():
        ours[id(struct)] = module.context.identified_types.get(name, struct)
    for name, value in optimised.globals.items():
        if name in module.globals and name != function.name:
            ours[id(value)] = module.globals[name]
    module.metadata += copy.deepcopy(optimised.metadata, ours)
    for name, value in optimised.globals.items():
        if name not in module.globals:
            module.scope.register(name)
            module.add_global(copy.deepcopy(value, ours))
    new = module.globals[function.name] = copy.deepcopy(optimised.globals[function.name], ours)
    _succeed(function, new)
    function.replace_all_uses_with(new)


def _succeed(old: Any, new: Any) -> None:
    """Give `new` the view and the pointee types of `old`, unless a pass changed what it is."""
    field = "ftype" if isinstance(new, ir.Function) else "value_type"
    if type(old) is not type(new) or getattr(old, field) != getattr(new, field):
        return
    new.type = old.type
    setattr(new, field, getattr(old, field))
    if "_view" in vars(old):
        new._view, old._view._target = old._view, new
