"""Control-flow graphs, in the form that LLVM's ``dot-cfg`` pass writes."""

import re
from importlib import import_module
from typing import Any

from wyvir import ir
from wyvir.binding.ffi import expect
from wyvir.binding.module import parse_assembly
from wyvir.binding.value import ValueRef

__all__ = ["get_function_cfg", "view_dot_graph"]

#: A block's first line, and the comment that lists its predecessors.
_LABEL = re.compile(r'^("[^"]*"|[^\s"]+): *(;.*)?$', re.M)


def get_function_cfg(func: "ValueRef | ir.Function", show_inst: bool = True) -> str:
    """Return a function's control-flow graph in Graphviz's language, with or without its code."""
    if not isinstance(func, ValueRef):
        func = parse_assembly(str(func.module)).get_function(func.name)
    blocks = list(expect(func, ValueRef).blocks)
    nodes = {block._native: f"Node{number}" for number, block in enumerate(blocks)}
    title = _quote(f"CFG for '{func.name}' function", r'"\\')
    lines = [f'digraph "{title}" {{', f'\tlabel="{title}";', ""]
    for block, (label, code) in zip(blocks, _block_texts(func), strict=True):
        fields = [_quote(block.name or f"%{label}")]
        if show_inst:
            fields = [_quote(label) + r":\l", "".join(_quote(line) + r"\l" for line in code)]
        *_, terminator = block.instructions
        ports = _ports(terminator)
        if ports:
            fields.append("{" + "|".join(f"<s{n}>{port}" for n, port in enumerate(ports)) + "}")
        node = nodes[block._native]
        lines.append(f'\t{node} [shape=record,label="{{{"|".join(fields)}}}"];')
        for n, successor in enumerate(terminator._native.successors()):
            lines.append(f"\t{node}{f':s{n}' if ports else ''} -> {nodes[successor]};")
    return "\n".join([*lines, "}\n"])


def _block_texts(function: ValueRef) -> list[tuple[str, list[str]]]:
    """Return each block's label and lines, from one printing: each would renumber the function."""
    if function.is_declaration:
        return []
    body = str(function).split("{\n", 1)[1].rsplit("\n}", 1)[0]
    # An entry block with no name has no label either. Its number follows the arguments'.
    entry = str(sum(not argument.name for argument in function.arguments))
    texts = []
    for text in body.split("\n\n"):
        label, lines = _LABEL.match(text), text.split("\n")
        texts.append((label[1], lines[1:]) if label else (entry, lines))
    return texts


def _ports(terminator: ValueRef) -> list[str]:
    """Return what chooses each successor, if anything does."""
    if terminator.opcode == "switch":
        return ["def", *re.findall(r"^ +i\d+ (\S+), label", str(terminator), re.M)]
    return ["T", "F"] if terminator.opcode == "br" and len(list(terminator.operands)) > 1 else []


def _quote(text: str, special: str = r'"\\{}<>|') -> str:
    return re.sub(f"[{special}]", r"\\\g<0>", text).replace("\n", r"\n")


def view_dot_graph(graph: str, filename: str | None = None, view: bool = False) -> Any:
    """Return a ``graphviz.Source`` for a graph, which a notebook shows as a picture.

    If `view` is true, render it to `filename` instead, open that, and return its path. This needs
    the ``graphviz`` package.
    """
    source = import_module("graphviz").Source(graph)
    return source.render(filename, view=True) if view else source
