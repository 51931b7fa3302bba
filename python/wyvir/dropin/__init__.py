"""Run programs written for llvmlite on Wyvir, unchanged.

The directory `path` holds a package named ``llvmlite`` that forwards to Wyvir. Putting that
directory first on the module search path is all that switching takes.
"""

import os
import sysconfig
from pathlib import Path

__all__ = ["disable", "enable", "environment"]

_PATH = str(Path(__file__).with_name("path"))


def environment() -> dict[str, str]:
    """Return this process's environment, changed so that ``import llvmlite`` gives Wyvir."""
    search_path = filter(None, [_PATH, os.environ.get("PYTHONPATH")])
    return {**os.environ, "PYTHONPATH": os.pathsep.join(search_path)}


def enable() -> Path:
    """Switch every program of this Python installation to Wyvir; return the file that does it."""
    switch = _switch()
    switch.write_text(f"import sys; sys.path.insert(0, {_PATH!a})\n")
    return switch


def disable() -> None:
    """Undo `enable`."""
    _switch().unlink(missing_ok=True)


def _switch() -> Path:
    return Path(sysconfig.get_path("purelib"), "wyvir-dropin.pth")
