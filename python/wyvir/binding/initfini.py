"""llvmlite's set-up calls. Wyvir needs none: it sets up each target when that is first used."""

__all__ = [
    "initialize",
    "initialize_all_asmprinters",
    "initialize_all_targets",
    "initialize_native_asmparser",
    "initialize_native_asmprinter",
    "initialize_native_target",
    "shutdown",
]


def initialize() -> None:
    """Do nothing, since LLVM and its targets are set up when first used."""


initialize_all_asmprinters = initialize
initialize_all_targets = initialize
initialize_native_asmparser = initialize
initialize_native_asmprinter = initialize
initialize_native_target = initialize


def shutdown() -> None:
    """Do nothing, since LLVM stays usable until the process ends."""
