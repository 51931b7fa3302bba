from . import ir as ir
from . import jit as jit

__all__ = ["__version__", "ir", "jit"]
__version__: str
