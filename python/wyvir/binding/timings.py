"""How long passes take, in the layout of LLVM's own reports.

The C API does not time single passes, so there is a row for each pipeline or pass that was added.
"""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

_RULE = f"==={'-' * 73}==="


class Timer:
    """The processor time and the wall time of named pieces of work, while it is on."""

    def __init__(self) -> None:
        self.on = False
        self._rows: list[tuple[float, float, str]] = []

    def measure(self, name: str) -> AbstractContextManager[None]:
        """Time a ``with`` block, if the timer is on."""
        return self._measure(name) if self.on else nullcontext()

    @contextmanager
    def _measure(self, name: str) -> Iterator[None]:
        processor, wall = time.thread_time(), time.perf_counter()
        yield
        self._rows.append((time.thread_time() - processor, time.perf_counter() - wall, name))

    def take_report(self) -> str:
        """Return a table of the times, slowest first, and forget them. With none, it is empty."""
        rows, self._rows = sorted(self._rows, key=lambda row: -row[1]), []
        if not rows:
            return ""
        all_processor, all_wall = sum(row[0] for row in rows), sum(row[1] for row in rows)

        def cell(seconds: float, total: float) -> str:
            return f"  {seconds:7.4f} ({100 * seconds / total if total else 0:5.1f}%)"

        lines = [
            _RULE,
            "Pass execution timing report".center(len(_RULE)).rstrip(),
            _RULE,
            f"  Total Execution Time: {all_processor:.4f} seconds ({all_wall:.4f} wall clock)",
            "",
            "   --User+System--   ---Wall Time---  --- Name ---",
        ]
        for processor, wall, name in [*rows, (all_processor, all_wall, "Total")]:
            lines.append(f"{cell(processor, all_processor)}{cell(wall, all_wall)}  {name}")
        return "\n".join(lines) + "\n"


#: The one that `set_time_passes` turns on.
global_timer = Timer()
