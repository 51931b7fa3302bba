"""LLVM's process-wide options."""

from wyvir._native import binding as _native

__all__ = ["set_option"]


def set_option(name: str, option: str) -> None:
    """Set one of LLVM's command-line options, such as ``-force-vector-width=4``, for good.

    `name` stands for the program, and is unused. LLVM ignores an option that it does not know.
    """
    _native.set_option(option)
