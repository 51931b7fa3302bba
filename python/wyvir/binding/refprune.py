"""The pass that removes Numba's redundant reference counting: its options and its statistics."""

from __future__ import annotations

import enum
import operator
import sys
import threading
from typing import NamedTuple

from wyvir._native import binding as _native


class RefPruneSubpasses(enum.IntFlag):
    """Which increments to cancel against which decrements."""

    #: Those in one block.
    PER_BB = 1
    #: An increment from which every path leads to one decrement.
    DIAMOND = 2
    #: An increment from which each path leads to one of several.
    FANOUT = 4
    #: The same, where some paths raise an exception instead.
    FANOUT_RAISE = 8
    ALL = 15


class PruneStats(NamedTuple):
    """How many calls each of the `RefPruneSubpasses` has removed."""

    basicblock: int
    diamond: int
    fanout: int
    fanout_raise: int

    def __add__(self, other: PruneStats) -> PruneStats:  # type: ignore[override]
        return PruneStats(*map(operator.add, self, other))

    def __sub__(self, other: PruneStats) -> PruneStats:
        return PruneStats(*map(operator.sub, self, other))


_totals = PruneStats(0, 0, 0, 0)
_totals_lock = threading.Lock()


def dump_refprune_stats(printout: bool = False) -> PruneStats:
    """Return the totals for this process; if `printout` is true, print them on standard error."""
    if printout:
        print(_totals, file=sys.stderr)
    return _totals


class RefPrune(NamedTuple):
    """The pass, as a step of a pass manager."""

    subpasses: int
    subgraph_limit: int

    def run(self, module: _native.Module, function: _native.Value | None) -> None:
        """Prune a module, or only one of its functions."""
        global _totals
        kinds = [bool(self.subpasses & bit) for bit in (1, 2, 4, 8)]
        counts = _native.prune_reference_counts(module, function, kinds, self.subgraph_limit)
        with _totals_lock:
            _totals += PruneStats(*counts)
