from . import binding as binding
from . import ir as ir
from . import jit as jit
from . import target as target

__all__ = ["__version__", "binding", "command", "ir", "jit", "target"]
__version__: str

def command(arguments: list[str]) -> int: ...
