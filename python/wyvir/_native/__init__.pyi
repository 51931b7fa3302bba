from . import binding as binding
from . import ir as ir
from . import jit as jit

__all__ = ["__version__", "binding", "command", "ir", "jit"]
__version__: str

def command(arguments: list[str]) -> int: ...
