"""Linking modules."""

from wyvir.binding.module import ModuleRef

__all__ = ["link_modules"]


def link_modules(dst: ModuleRef, src: ModuleRef) -> None:
    """Link `src` into `dst`, and close it."""
    dst.link_in(src)
