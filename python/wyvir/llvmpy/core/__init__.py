"""llvm-py's `llvm.core`: modules, types, values and the builder."""

from .._view import LLVMException as LLVMException
from ._builder import *
from ._constants import *
from ._enums import *
from ._globals import *
from ._locals import *
from ._module import *
from ._types import *
from ._values import *
