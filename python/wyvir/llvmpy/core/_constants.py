"""Constants. The core folds them, and spells each in one way, so that equal ones are equal."""

from __future__ import annotations

import builtins
import operator
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from wyvir import ir
from wyvir._native.ir import fold
from wyvir.ir._value import typed

from .._view import LLVMException, expect, keyword
from ._enums import _INT_PREDICATES, _REAL_PREDICATES
from ._types import Type, declare, ir_type, is_real
from ._values import Value

__all__ = ["Constant"]

#: What LLVM can still leave to the linker, when an operand is an address or a size.
_EXPRESSIONS = {"add", "sub", "xor", "trunc", "bitcast", "ptrtoint", "inttoptr"}


def _constant(target: Any, *parts: Constant | Type) -> Constant:
    """Return the view of a constant that is made of `parts`."""
    needs = {id(it): it for part in parts for it in getattr(part, "_needs", None) or [part]}
    plain = (it for it in needs.values() if type(it) is not Constant or _is_symbolic(it))
    return Constant._make(_target=target, _needs=tuple(plain))


def _is_symbolic(constant: Constant) -> bool:
    """Return whether a constant mentions a global or a named type, or is an expression."""
    return bool(re.search(r"[@%]|(?<!splat) \(", typed(constant.as_ir())))


def _folded(ty: Any, instruction: str) -> Constant:
    text = fold(instruction)
    if isinstance(ty, ir.IntType) and text.removeprefix("-").isdigit():
        return _constant(ty(int(text)))
    return _constant(ir.FormattedConstant(ty, text))


def _canonical(constant: Constant) -> Constant:
    if _is_symbolic(constant):
        return constant
    return _folded(constant.as_ir().type, f"select i1 true, {constant}, {constant}")


def _compute(ty: Any, opcode: str, text: str, *operands: Constant) -> Constant:
    """Return the result of an instruction whose operands are spelled `text`."""
    if any(map(_is_symbolic, operands)):
        raise LLVMException(
            f"`{opcode}` of an address or a size is no longer a constant in LLVM: use a Builder"
        )
    return _folded(ty, f"{opcode} {text}")


def _pair(opcode: str, ty: Any, left: Constant, right: Constant) -> Constant:
    first, second = left.as_ir(), expect(right, Constant).as_ir()
    if first.type != second.type:
        raise LLVMException(f"`{opcode}` needs one type, got {first.type} and {second.type}")
    if opcode in _EXPRESSIONS and (_is_symbolic(left) or _is_symbolic(right)):
        return _constant(getattr(first, opcode)(second), left, right)
    return _compute(ty, opcode, f"{typed(first)}, {second.get_reference()}", left, right)


def _binary(opcode: str, real: str = "") -> Callable[[Any, Constant], Constant]:
    def method(self: Constant, rhs: Constant) -> Constant:
        ty = self.as_ir().type
        return _pair(real if real and is_real(ty) else opcode, ty, self, rhs)

    method.__doc__ = f"Return the constant that `{opcode}` computes from this one and `rhs`."
    return method


def _cast(opcode: str) -> Callable[[Any, Type], Constant]:
    def method(self: Constant, ty: Type) -> Constant:
        text = f"{typed(self.as_ir())} to {ir_type(ty)}"
        if opcode in _EXPRESSIONS and (_is_symbolic(self) or ir_type(ty).is_pointer):
            return _constant(ir.FormattedConstant(ir_type(ty), f"{opcode} ({text})"), self, ty)
        return _compute(ir_type(ty), opcode, text, self)

    method.__doc__ = f"Return the constant that `{opcode}` makes of this one."
    return method


def _aggregate(ty: Type, members: list[Constant]) -> Constant:
    targets = [expect(member, Constant).as_ir() for member in members]
    for wanted, target in zip(ir_type(ty).elements, targets, strict=True):
        if target.type != wanted:
            raise LLVMException(f"expected a constant of type {wanted}, got {typed(target)}")
    return _constant(ir_type(ty)(targets), ty, *members)


def _is_in_wide_range(number: Decimal) -> bool:
    """Return whether a number may be other than zero, infinite or NaN in the widest types."""
    return number.is_normal() and abs(number.adjusted()) < 5000


def _exact_real(ty: Type, text: str) -> Constant:
    """Round decimal text once, to a type that may have more digits than a Python float."""
    exact = Fraction(text)
    shift = 200 - exact.numerator.bit_length() + exact.denominator.bit_length()
    digits, rest = divmod(abs(exact) * Fraction(2) ** shift, 1)
    digits |= rest != 0
    result = Constant.int(Type.int(256), -digits if exact < 0 else digits).sitofp(ty)
    while shift:
        step = max(-1000, min(shift, 1000))
        result, shift = result.mul(Constant.real(ty, 2.0**-step)), shift - step
    return result


def mask_type(ty: Any) -> Any:
    """Return the type that comparing two values of type `ty` gives."""
    return (
        ir.VectorType(ir.IntType(1), ty.count) if isinstance(ty, ir.VectorType) else ir.IntType(1)
    )


def lane_integers(ty: Type) -> Type:
    """Return the vector of integers that are as wide as the lanes of the vector `ty`."""
    vector = ir_type(ty)
    if not isinstance(vector, ir.VectorType) or vector.element.is_pointer:
        raise LLVMException(f"expected a vector of numbers, got {ty}")
    bits = getattr(vector.element, "width", 0) or int(vector.element.intrinsic_name.split("f")[-1])
    return Type.vector(Type.int(bits), vector.count)


class Constant(Value):
    """A constant. Its operations give constants, which are folded unless they need an address."""

    #: The globals and the types that the constant mentions.
    _needs: tuple[Constant | Type, ...] = ()

    @staticmethod
    def int(ty: Type, n: builtins.int) -> Constant:
        """Return an integer, which must fit the type as a signed or an unsigned number."""
        target = ir_type(ty)
        if not isinstance(target, ir.IntType):
            raise LLVMException(f"expected an integer type, got {ty}")
        n, half = target.wrap_constant_value(operator.index(n)), 1 << target.width - 1
        return _constant(target(n != 0 if half == 1 else (n + half) % (2 * half) - half))

    int_signextend = int

    @staticmethod
    def real(ty: Type, value: float | str) -> Constant:
        """Return the floating-point number that is nearest to a number, or to its text."""
        target = ir_type(ty)
        if not is_real(target) or isinstance(target, ir.VectorType):
            raise LLVMException(f"expected a floating-point type, got {ty}")
        number = float(value)
        is_wide = isinstance(target, ir.X86FP80Type | ir.FP128Type)
        if is_wide and isinstance(value, str) and _is_in_wide_range(Decimal(value)):
            return _exact_real(ty, value)
        return _canonical(_constant(target(number)))

    @staticmethod
    def null(ty: Type) -> Constant:
        """Return the constant whose bits are all zero."""
        return _canonical(_constant(ir.Constant(ir_type(ty), None), ty))

    @staticmethod
    def all_ones(ty: Type) -> Constant:
        """Return the integer, or the vector of integers, whose bits are all one."""
        target = ir_type(ty)
        if isinstance(target, ir.VectorType) and isinstance(target.element, ir.IntType):
            return _canonical(_constant(target(-1)))
        return Constant.int(ty, -1)

    @staticmethod
    def undef(ty: Type) -> Constant:
        """Return a constant that may have any bits."""
        return _constant(ir.FormattedConstant(ir_type(ty), "undef"), ty)

    @staticmethod
    def string(text: str | bytes) -> Constant:
        """Return an array of bytes, or of the UTF-8 of text."""
        data = bytearray(text.encode() if isinstance(text, str) else expect(text, bytes))
        return _constant(ir.ArrayType(ir.IntType(8), len(data))(data))

    @staticmethod
    def stringz(text: str | bytes) -> Constant:
        """Return a `string` that ends in a zero."""
        return Constant.string(text + "\0" if isinstance(text, str) else text + b"\0")

    @staticmethod
    def array(ty: Type, consts: Iterable[Constant]) -> Constant:
        """Return an array of constants, each of type `ty`."""
        members = list(consts)
        return _aggregate(Type.array(ty, len(members)), members)

    @staticmethod
    def struct(consts: Iterable[Constant]) -> Constant:
        """Return a struct of constants."""
        members = list(consts)
        return _aggregate(Type.struct(expect(it, Constant).type for it in members), members)

    @staticmethod
    def packed_struct(consts: Iterable[Constant]) -> Constant:
        """Return a struct of constants, with no padding."""
        members = list(consts)
        return _aggregate(Type.packed_struct(expect(it, Constant).type for it in members), members)

    @staticmethod
    def vector(consts: Iterable[Constant]) -> Constant:
        """Return a vector of constants, which have one type."""
        lanes = list(consts)
        if not lanes:
            raise LLVMException("a vector has at least one lane")
        ty = Type.vector(expect(lanes[0], Constant).type, len(lanes))
        return _canonical(_aggregate(ty, lanes))

    @staticmethod
    def sizeof(ty: Type) -> Constant:
        """Return the size of a type in bytes, as an `i64` that the target's layout decides."""
        end = Constant.null(Type.pointer(ty)).gep([Constant.int(Type.int(), 1)])
        return end.ptrtoint(Type.int(64))

    add, sub, mul = _binary("add", "fadd"), _binary("sub", "fsub"), _binary("mul", "fmul")
    fadd, fsub, fmul, fdiv, frem = map(_binary, ["fadd", "fsub", "fmul", "fdiv", "frem"])
    udiv, sdiv, urem, srem = map(_binary, ["udiv", "sdiv", "urem", "srem"])
    shl, lshr, ashr, and_, or_, xor = map(_binary, ["shl", "lshr", "ashr", "and", "or", "xor"])
    trunc, zext, sext, fptrunc, fpext = map(_cast, ["trunc", "zext", "sext", "fptrunc", "fpext"])
    fptoui, fptosi, uitofp, sitofp = map(_cast, ["fptoui", "fptosi", "uitofp", "sitofp"])
    ptrtoint, inttoptr, bitcast = map(_cast, ["ptrtoint", "inttoptr", "bitcast"])

    def neg(self) -> Constant:
        """Return the negative of this number."""
        ty = self.as_ir().type
        if is_real(ty):
            return _compute(ty, "fneg", str(self), self)
        return _pair("sub", ty, Constant.null(self.type), self)

    def not_(self) -> Constant:
        """Return this integer with every bit flipped."""
        return _pair("xor", self.as_ir().type, self, Constant.all_ones(self.type))

    def icmp(self, int_pred: builtins.int, rhs: Constant) -> Constant:
        """Compare integers by one of the IPRED_* constants."""
        predicate = keyword(_INT_PREDICATES, int_pred, "IPRED_")
        return _pair(f"icmp {predicate}", mask_type(self.as_ir().type), self, rhs)

    def fcmp(self, real_pred: builtins.int, rhs: Constant) -> Constant:
        """Compare floating-point numbers by one of the RPRED_* constants."""
        predicate = keyword(_REAL_PREDICATES, real_pred, "RPRED_")
        return _pair(f"fcmp {predicate}", mask_type(self.as_ir().type), self, rhs)

    def vicmp(self, int_pred: builtins.int, rhs: Constant) -> Constant:
        """Compare vectors of integers, giving all ones in each lane that is true."""
        return self.icmp(int_pred, rhs).sext(lane_integers(self.type))

    def vfcmp(self, real_pred: builtins.int, rhs: Constant) -> Constant:
        """Compare vectors of floating-point numbers, giving all ones in each lane that is true."""
        return self.fcmp(real_pred, rhs).sext(lane_integers(self.type))

    def gep(self, indices: Iterable[Constant]) -> Constant:
        """Return the address that `indices` lead to from this pointer."""
        steps = [expect(index, Constant) for index in indices]
        return _constant(self.as_ir().gep([step.as_ir() for step in steps]), self, *steps)

    def select(self, true_const: Constant, false_const: Constant) -> Constant:
        """Return one of two constants, as this `i1` says."""
        return self._apply("select", expect(true_const, Constant).type, true_const, false_const)

    def extract_element(self, index: Constant) -> Constant:
        """Return one lane of this vector."""
        return self._apply("extractelement", self._lane(), index)

    def insert_element(self, value: Constant, index: Constant) -> Constant:
        """Return this vector, with `value` in one lane."""
        return self._apply("insertelement", self.type, value, index)

    def shuffle_vector(self, vector_b: Constant, mask: Constant) -> Constant:
        """Return the lanes of this vector and another that `mask` chooses."""
        ty = Type.vector(self._lane(), len(expect(mask, Constant).as_ir().type))
        return self._apply("shufflevector", ty, vector_b, mask)

    def _lane(self) -> Type:
        return Type._make(_target=expect(self.as_ir().type, ir.VectorType).element)

    def _apply(self, opcode: str, ty: Type, *others: Constant) -> Constant:
        operands = [self, *(expect(other, Constant) for other in others)]
        text = ", ".join(typed(operand.as_ir()) for operand in operands)
        return _compute(ir_type(ty), opcode, text, *operands)

    def _rename(self, name: str) -> None:
        raise LLVMException("a constant cannot have a name")

    def _enter(self, module: ir.Module) -> None:
        declare(module, self._target.type)
        for need in self._needs:
            if isinstance(need, Type):
                declare(module, ir_type(need))
            else:
                need._enter(module)

    def __str__(self) -> str:
        return typed(self.as_ir())
