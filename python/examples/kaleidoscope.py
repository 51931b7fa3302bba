"""Kaleidoscope, the language of LLVM's tutorial, in which every value is a double.

    python kaleidoscope.py [FILE]

Each top-level expression is compiled and run, and its value printed.
"""

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import wyvir
from wyvir import ir

TOUR = """
extern sqrt(x)
def fib(n) if n < 3 then 1 else fib(n - 1) + fib(n - 2)
def squares(n) var total = 0 in (for i = 1, i < n + 1 in total = total + i * i) : total
fib(20);
sqrt(squares(24));  # 70 squared cannonballs make a pyramid
"""

DOUBLE = ir.DoubleType()
PRECEDENCE = {":": 1, "<": 2, "+": 3, "-": 3, "*": 4, "/": 4}
TOKEN = re.compile(r"#.*|([A-Za-z_]\w*|\d+\.?\d*|\S)")


class Compiler:
    """Builds IR as it parses, so there is no syntax tree."""

    def __init__(self, source: str) -> None:
        self.tokens = ["", *filter(None, reversed(TOKEN.findall(source)))]
        self.module = ir.Module("kaleidoscope")
        self.builder = ir.IRBuilder()
        self.variables: dict[str, ir.Variable] = {}

    def accept(self, token: str) -> bool:
        """Take the next token if it is this one."""
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def expect(self, pattern: str, what: str = "") -> str:
        """Take the next token, which must match."""
        if not re.fullmatch(pattern if what else re.escape(pattern), self.tokens[-1]):
            raise SyntaxError(f"expected {what or repr(pattern)}, found {self.tokens[-1]!r}")
        return self.tokens.pop()

    def name(self) -> str:
        """Take a name."""
        return self.expect(r"[A-Za-z_]\w*", "a name")

    def run(self) -> Iterator[float]:
        """Compile the program, and give the value of each top-level expression."""
        while self.tokens[-1]:
            if self.accept("extern"):
                self.prototype()
            elif self.accept("def"):
                self.define(*self.prototype())
            elif not self.accept(";"):
                name = self.module.get_unique_name("expression.")
                self.define(ir.Function(self.module, ir.FunctionType(DOUBLE, []), name), [])
                yield wyvir.jit(self.module)[name]()
                del self.module.globals[name]

    def prototype(self) -> tuple[ir.Function, list[str]]:
        """Declare a function, and return it with the names of its parameters."""
        name, parameters = self.name(), []
        self.expect("(")
        while not self.accept(")"):
            parameters.append(self.name())
        signature = ir.FunctionType(DOUBLE, [DOUBLE] * len(parameters))
        known = self.module.globals.get(name)
        if known and not (known.is_declaration and known.ftype == signature):
            raise SyntaxError(f"{name} is already defined")
        return known or ir.Function(self.module, signature, name), parameters

    def define(self, function: ir.Function, parameters: list[str]) -> None:
        """Give a function the next expression as its body."""
        self.builder = b = ir.IRBuilder(function.append_basic_block("entry"))
        self.variables = dict(zip(parameters, map(b.variable, function.args), strict=True))
        b.ret(self.expression())
        function.promote_variables()

    def expression(self, weakest: int = 1) -> ir.Value:
        """Compile operands and the operators between them, down to a precedence."""
        b, left = self.builder, self.operand()
        operations: dict[str, Callable[[ir.Value, ir.Value], ir.Value]] = {
            ":": lambda _, right: right,
            "<": lambda *pair: b.uitofp(b.fcmp_ordered("<", *pair), DOUBLE),
            "+": b.fadd,
            "-": b.fsub,
            "*": b.fmul,
            "/": b.fdiv,
        }
        while (precedence := PRECEDENCE.get(self.tokens[-1], 0)) >= weakest:
            left = operations[self.tokens.pop()](left, self.expression(precedence + 1))
        return left

    def condition(self) -> ir.Value:
        """Compile an expression, and whether it is not zero."""
        return self.builder.fcmp_ordered("!=", self.expression(), DOUBLE(0.0))

    def operand(self) -> ir.Value:
        """Compile what stands between operators."""
        if self.tokens[-1][:1].isdigit():
            return ir.Constant(DOUBLE, float(self.tokens.pop()))
        if self.accept("("):
            value = self.expression()
            self.expect(")")
            return value
        if self.accept("if"):
            return self.choice()
        if self.tokens[-1] in ("for", "var"):
            return self.binding(self.tokens.pop())
        name = self.name()
        return self.call(name) if self.accept("(") else self.variable(name)

    def choice(self) -> ir.Value:
        """Compile ``if CONDITION then A else B``."""
        result = self.builder.variable(DOUBLE(0.0))
        with self.builder.if_else(self.condition()) as arms:
            for keyword, arm in zip(("then", "else"), arms, strict=True):
                self.expect(keyword)
                with arm:
                    result.set(self.expression())
        return result.get()

    def binding(self, keyword: str) -> ir.Value:
        """Compile ``var X = START in BODY`` or ``for X = START, CONDITION in BODY``."""
        b, name, outer = self.builder, self.name(), self.variables
        self.expect("=")
        variable = b.variable(self.expression(), name)
        self.variables = outer | {name: variable}
        if keyword == "var":
            self.expect("in")
            value = self.expression()
        else:
            with b.loop() as loop:
                self.expect(",")
                loop.break_if(b.not_(self.condition()))
                self.expect("in")
                self.expression()
                variable.set(b.fadd(variable.get(), DOUBLE(1.0)))
            value = DOUBLE(0.0)
        self.variables = outer
        return value

    def call(self, name: str) -> ir.Value:
        """Compile the arguments of a call, and the call."""
        if name not in self.module.globals:
            raise SyntaxError(f"there is no function {name}")
        arguments: list[ir.Value] = []
        while not self.accept(")"):
            if arguments:
                self.expect(",")
            arguments.append(self.expression())
        return self.builder.call(self.module.globals[name], arguments)

    def variable(self, name: str) -> ir.Value:
        """Compile the use of a variable, or an assignment to it."""
        if name not in self.variables:
            raise SyntaxError(f"there is no variable {name}")
        if self.accept("="):
            self.variables[name].set(self.expression(PRECEDENCE["<"]))
        return self.variables[name].get()


if __name__ == "__main__":
    try:
        for result in Compiler(Path(sys.argv[1]).read_text() if sys.argv[1:] else TOUR).run():
            print(result)
    except (OSError, RuntimeError, SyntaxError, TypeError) as error:
        sys.exit(f"error: {error}")
