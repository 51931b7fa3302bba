from . import ir as ir

__all__ = ["__version__", "ir"]
__version__: str
