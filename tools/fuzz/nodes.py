"""The tree of a generated loop.

A node is C text with holes. Its text is free of undefined behaviour whatever fills each hole,
as long as an expression stays within the range of the one it replaces. That lets the shrinker cut
a tree down without knowing what it means.
"""

import enum
import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    signed: bool
    real: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def low(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed and not self.real else 0

    @property
    def high(self) -> int:
        return 0 if self.real else (1 << (self.bits - self.signed)) - 1

    @property
    def promoted(self) -> "Type":
        return I32 if self.bits < 32 else self

    @property
    def wrapping(self) -> "Type":
        """The type in which arithmetic on this integer type cannot overflow."""
        return U64 if self.bits == 64 else U32

    def holds(self, low: int, high: int) -> bool:
        return self.low <= low and high <= self.high


I8, I16, I32, I64 = (Type(f"int{bits}_t", bits, True) for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (Type(f"uint{bits}_t", bits, False) for bits in (8, 16, 32, 64))
F32, F64 = Type("float", 32, True, True), Type("double", 64, True, True)


class Role(enum.Enum):
    EXPRESSION = enum.auto()
    STATEMENT = enum.auto()
    # A statement that one of its blocks may replace.
    BRANCH = enum.auto()
    # A list from which any item may be dropped.
    BLOCK = enum.auto()


@dataclass(frozen=True)
class Node:
    role: Role
    # `$0` stands for the first child, and so on. A hole may repeat: expressions have no effects.
    template: str
    children: tuple["Node", ...] = ()
    type: Type = I32
    # The values that an integer expression can have.
    low: int = 0
    high: int = 0

    def __str__(self) -> str:
        texts = [str(child) for child in self.children]
        if self.role is Role.BLOCK:
            return "".join(texts)
        return re.sub(r"\$(\d)", lambda hole: texts[int(hole[1])], self.template)


def expression(
    type_: Type, template: str, *children: Node, within: tuple[int, int] | None = None
) -> Node:
    low, high = within if within and type_.holds(*within) else (type_.low, type_.high)
    return Node(Role.EXPRESSION, template, children, type_, low, high)


def statement(template: str, *children: Node) -> Node:
    return Node(Role.STATEMENT, template + "\n", children)


def branch(template: str, *children: Node) -> Node:
    return Node(Role.BRANCH, template + "\n", children)


def block(items: Iterable[Node]) -> Node:
    return Node(Role.BLOCK, "", tuple(items))


def literal(type_: Type, value: float) -> Node:
    """A constant whose C type is the promotion of `type_`."""
    if type_.real:
        text = f"{float(value)}{'f' * (type_ == F32)}"
    else:
        suffix = {U32: "u", I64: "l", U64: "ul"}.get(type_, "")
        text = f"{value + 1}{suffix} - 1" if value == type_.promoted.low < 0 else f"{value}{suffix}"
    return expression(type_, f"({text})" if value < 0 else text, within=(int(value), int(value)))


def cast(node: Node, type_: Type) -> Node:
    """Converts a value. A real that is out of range for an integer type becomes 0."""
    if node.type == type_:
        return node
    if node.type.real and not type_.real:
        low, high = max(type_.low, -1000000), min(type_.high, 1000000)
        return expression(
            type_,
            f"({type_})($0 >= {low} && $0 <= {high} ? ({type_})$0 : 0)",
            node,
            within=(low, high),
        )
    within = None if type_.real else (node.low, node.high)
    return expression(type_, f"({type_})$0", node, within=within)
