"""llvm-py's API, as a view of the objects of `wyvir.ir`.

`core` builds IR, `passes` optimises it and `ee` runs it.
"""

from ._view import LLVMException

__all__ = ["LLVMException"]
