"""What the body of one loop can use: its counter, memory, values and accumulators."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from tools.fuzz.function import Array, Function
from tools.fuzz.nodes import I8, I16, I32, U8, U16, Node, Role, Type, expression, literal, statement

_T = TypeVar("_T")


@dataclass(frozen=True)
class Style:
    """The choices that hold for a whole function."""

    types: Sequence[Type]
    restrict_chance: float
    # How often an access or a statement is of a kind that often forbids vectorization.
    hazard_chance: float
    real_to_integer: bool


@dataclass
class Scope:
    function: Function
    style: Style
    counter: Node
    # The body runs at most this often before its accumulators are reset.
    trips: int
    # Chooses how a new array is walked.
    place: Callable[["Scope", Array], None]
    parent: "Scope | None" = None
    values: list[Node] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    # What may stand in for a load of its type, such as a member of a struct.
    sources: list[Node] = field(default_factory=list)
    # Statements before the loop, expressions in its step, and values for use after it.
    before: list[Node] = field(default_factory=list)
    steps: list[Node] = field(default_factory=list)
    results: list[Node] = field(default_factory=list)
    # Whether the order of floating-point operations across iterations shows in a result.
    ordered: bool = False

    @property
    def rng(self) -> random.Random:
        return self.function.rng

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def hazard(self) -> bool:
        return self.chance(self.style.hazard_chance)

    def pick(self, *choices: _T) -> _T:
        return self.rng.choice(choices)

    def weighted(self, weights: Mapping[_T, float]) -> _T:
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def any_type(self) -> Type:
        return self.pick(*self.style.types)

    def integer_type(self) -> Type:
        return self.pick(*([each for each in self.style.types if not each.real] or [I32]))

    def source_type(self, wanted: Type) -> Type:
        """A type from which a value of type `wanted` may be computed."""
        found = self.any_type()
        return wanted if found.real and not (wanted.real or self.style.real_to_integer) else found

    def invariant(self, type_: Type) -> Node:
        value = "random_real()" if type_.real else f"random_integer({type_.bits // 8})"
        return self.function.parameter(type_, value)

    def constant(self, type_: Type) -> Node:
        if type_.real:
            return literal(type_, self.pick(0, 1, -1, 0.5, 2, 3.25, -0.3, 100))
        edges = (
            type_.low,
            type_.high,
            type_.high // 2 + 1,
            self.rng.randint(type_.low, type_.high),
        )
        value = (
            self.pick(*edges) if self.chance(0.2) else self.pick(0, 1, 2, 3, 5, 7, 16, 100, -1, -3)
        )
        return literal(type_, max(value, type_.low))

    def accumulator(
        self, type_: Type, initial: Node | None = None, *, live_out: bool = True
    ) -> Node:
        """A variable that is set before this loop and carried from iteration to iteration."""
        if initial is None:
            initial = self.invariant(type_) if self.chance(0.5) else self.constant(type_)
        variable = self.function.variable(type_, str(initial))
        if self.parent:
            self.before.append(statement(f"{variable} = {initial};"))
        if live_out:
            self.results.append(variable)
        return variable

    def step(self, text: str) -> None:
        self.steps.append(Node(Role.STATEMENT, f", {text}"))

    def private_array(self, type_: Type, bounds: tuple[int, int] | None = None) -> Array:
        """An array that overlaps nothing and that only the caller will index."""
        restrict = self.chance(self.style.restrict_chance)
        array = Array(
            f"a{len(self.function.arrays)}", type_, bounds, "const " * bool(bounds), restrict
        )
        self.function.arrays.append(array)
        return array

    def new_array(self, type_: Type, bounds: tuple[int, int] | None = None) -> Array:
        array = self.private_array(type_, bounds)
        self.place(self, array)
        if not bounds and not array.restrict:
            hosts = [host for host in self.visible_arrays() if _may_overlap(array, host)]
            array.overlaps = self.pick(*hosts) if hosts else None
        self.arrays.append(array)
        return array

    def visible_arrays(self) -> list[Array]:
        return self.arrays + (self.parent.visible_arrays() if self.parent else [])

    def input_array(self, type_: Type) -> Array:
        known = [
            a
            for a in self.visible_arrays()
            if a.type == type_ and (not a.stored or self.chance(0.3))
        ]
        if known and self.chance(0.25 + 0.2 * len(known)):
            return self.pick(*known)
        if not type_.real and self.chance(0.25):
            return self.new_array(type_, (max(type_.low, -1000), min(type_.high, 1000)))
        return self.new_array(type_)

    def output_array(self, type_: Type) -> Array:
        known = [array for array in self.arrays if array.type == type_ and not array.bounds]
        array = self.pick(*known) if known and self.chance(0.25) else self.new_array(type_)
        array.stored = True
        return array

    def element(self, array: Array, offset: int | None = None) -> str:
        if offset is None:
            offset = 0
            if array.stride > 1:
                offset = self.rng.randrange(array.stride)
            elif self.hazard() or (not array.stored and self.chance(0.15)):
                offset = self.pick(1, 1, 2, 3, 4, 8, 16)
        return f"{array.name}[{array.index}{f' + {offset}' * bool(offset)}]"

    def load(self, type_: Type) -> Node:
        offered = [source for source in self.sources if source.type == type_]
        if offered and self.chance(0.6):
            return self.pick(*offered)
        array = self.input_array(type_)
        return expression(type_, self.element(array), within=array.bounds)

    def table_index(self) -> Node:
        """An index from 0 to at most 255 that depends on data, and may repeat."""
        high = self.pick(1, 3, 7, 15, 63, 255)
        if self.chance(0.4):
            return expression(
                I32, f"(int)($0 & {high})", self.load(self.integer_type()), within=(0, high)
            )
        array = self.new_array(self.pick(U8, U16, I16, I32, I32), (0, high))
        return expression(array.type, self.element(array), within=array.bounds)


def _may_overlap(array: Array, host: Array) -> bool:
    """Whether C's aliasing rules allow it. Bytes of a real could expose the bits of a NaN."""
    if host.bounds or host.restrict or host.overlaps:
        return False
    if array.type.real or host.type.real:
        return array.type == host.type
    return array.type.bits == host.type.bits or array.type in (I8, U8)


def place_in_flat_loop(scope: Scope, array: Array) -> None:
    """Walks an array by the counter `i`."""
    function = scope.function
    kinds = {"unit": 30, "reverse": 3, "stride": 5, "offset": 2, "symbolic": 1.5, "pointer": 3}
    kind = "wrapping" if scope.hazard() else scope.weighted(kinds)
    if kind == "reverse":
        array.index, array.before = scope.pick("(long)n - (long)i", "-(long)i"), 1
    elif kind == "stride":
        array.stride = scope.pick(2, 2, 3, 3, 4, 4, 5, 8)
        if scope.chance(0.15):
            array.index, array.before = f"-{array.stride} * (long)i", array.stride
        else:
            array.index, array.after = f"{array.stride} * i", array.stride
    elif kind == "offset":
        array.index = f"(int)i + {function.parameter(I32, 'random_distance()')}"
    elif kind == "symbolic":
        stride = function.parameter(I32, "one_in(3) ? random_in(-1, 3) : 1")
        array.index, array.before, array.after = f"({scope.pick('int', 'long')})i * {stride}", 1, 3
    elif kind == "pointer":
        # A second induction serves as a pointer does, once the optimizer has been over it.
        step = scope.pick(1, 1, -1, 2)
        cursor = function.variable(scope.pick(I32, I32, I16), "0")
        scope.step(f"{cursor} += {step}")
        array.index, array.stride, array.before, array.after = str(cursor), abs(step), 1, 2
    elif kind == "wrapping":
        start = function.bounded_parameter(0, 255)
        array.index = scope.pick(
            f"(uint8_t)(i + {start})", "(i & 15)", "i / 2", "i % 32", "(i ^ 1)", "0"
        )
