"""The parameters and variables of a generated function, and the C that sets them up."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tools.fuzz.nodes import I32, Node, Type, expression

# The harness goes no higher. Every range in the generator follows from this.
LARGEST_N = 4099
# A counter of an outermost loop stays below n plus this.
REACH = 260

# Elements kept around the indexed part of an array, for offsets, overlap and table look-ups.
_LEAD, _TRAIL = 160, 450

INCLUDE = '#include "inputs.h"\n'


@dataclass
class Array:
    name: str
    type: Type
    # Only an array that is never stored to may have bounded elements.
    bounds: tuple[int, int] | None = None
    qualifier: str = ""
    restrict: bool = False
    # The array that this one overlaps in some runs.
    overlaps: "Array | None" = None
    # The index that most accesses use, without their constant offset.
    index: str = "i"
    stride: int = 1
    # How far it is indexed, in multiples of the counter's range.
    before: int = 0
    after: int = 1
    # Whether it is indexed by two counters.
    matrix: bool = False
    # C that runs once the array is filled.
    setup: str = ""
    stored: bool = False
    # For elements that are no plain numbers, C that makes `{count}` of them.
    allocation: str = ""


@dataclass(frozen=True)
class Scalar:
    name: str
    type: Type | str
    value: str


@dataclass
class Function:
    """In set-up code, `in.NAME` is the argument for the parameter NAME."""

    rng: random.Random
    arrays: list[Array] = field(default_factory=list)
    parameters: list[Scalar] = field(default_factory=list)
    variables: list[Scalar] = field(default_factory=list)
    # By how much the counter may exceed n.
    reach: int = 12
    # Set-up code that picks `in.n`, and `in.m`, the trip count of inner loops, from n.
    sizes: str = "in.n = n;"
    # The largest size that is quick to run and, under fast-math, exact.
    largest: int = LARGEST_N
    fast_math: bool = False
    # The members of each struct, by its tag.
    structs: dict[str, str] = field(default_factory=dict)
    # The arrays and parameters that the loop reaches through the pointer `c`, and so may reload.
    held: frozenset[str] = frozenset()

    @property
    def flags(self) -> str:
        return "-ffast-math" if self.fast_math else "-fno-math-errno"

    def parameter(self, type_: Type, value: str, within: tuple[int, int] | None = None) -> Node:
        name = f"k{len(self.parameters)}"
        self.parameters.append(Scalar(name, type_, value))
        return expression(type_, name, within=within)

    def bounded_parameter(self, low: int, high: int, type_: Type = I32) -> Node:
        return self.parameter(type_, f"random_in({low}, {high})", (low, high))

    def variable(self, type_: Type, initial: str, within: tuple[int, int] | None = None) -> Node:
        name = f"v{len(self.variables)}"
        self.variables.append(Scalar(name, type_, initial))
        return expression(type_, name, within=within)

    def pointer(self, array: Array, initial: str = "") -> str:
        name = f"p{len(self.variables)}"
        self.variables.append(
            Scalar(name, f"{array.qualifier}{array.type}*", initial or array.name)
        )
        return name


@dataclass(frozen=True)
class Loop:
    """A whole generated function."""

    function: Function
    body: Node

    @cached_property
    def kernel(self) -> str:
        """The function under test and its types, without what it does not use."""
        function, (arrays, scalars) = self.function, self._arguments
        held = [name for name in self._argument_names if name in function.held]
        parameters = ["struct inputs* c"] * bool(held)
        parameters += [
            f"{array.qualifier}{array.type}*{' restrict' * array.restrict} {array.name}"
            for array in arrays
            if array.name not in held
        ]
        parameters += [f"{each.type} {each.name}" for each in scalars if each.name not in held]
        code = self._code
        if held:
            code = re.sub(rf"\b({'|'.join(held)})\b", r"c->\1", code)
        tags = _names(" ".join([code, *(str(array.type) for array in self._inputs[0])]))
        lines = [f"struct {tag} {{ {it} }};" for tag, it in function.structs.items() if tag in tags]
        lines += [f"{self._inputs_type};"] * bool(held)
        lines += [f"KERNEL uint64_t loop({', '.join(parameters) or 'void'}) {{", code, "}"]
        return _indent("\n".join(lines))

    def render(self) -> str:
        """A kernel file, but for its header."""
        return self.kernel + "\n" + self._set_up("PREPARE(n)", "UNOPTIMIZED RUN(n)", "loop")

    def render_for_batch(self, suffix: str) -> tuple[str, str]:
        """The kernel and its set-up code, with `suffix` on each name at file scope."""
        set_up = self._set_up(
            "UNTRACED void prepare(size_t n)", "UNTRACED uint64_t run(size_t n)", "UNDER_TEST(loop)"
        )
        names = re.compile(r"(?<!#pragma clang )\b(loop|prepare|run|inputs|in|s\d+)\b")
        return names.sub(rf"\1{suffix}", self.kernel), names.sub(rf"\1{suffix}", set_up)

    @cached_property
    def _code(self) -> str:
        body = str(self.body)
        used = _names(body)
        declarations = ["uint64_t result = 0;"] * ("result" in body)
        declarations += [
            f"{each.type} {each.name} = {each.value};"
            for each in _live(self.function.variables, used)
        ]
        returned = "result" if "result" in body else "0"
        return "\n".join([*_fill_lines(declarations), f"{body}return {returned};"])

    @cached_property
    def _arguments(self) -> tuple[list[Array], list[Scalar]]:
        used = _names(self._code)
        return (
            [array for array in self.function.arrays if array.name in used],
            [scalar for scalar in self.function.parameters if scalar.name in used],
        )

    @property
    def _argument_names(self) -> list[str]:
        arrays, scalars = self._arguments
        return [array.name for array in arrays] + [scalar.name for scalar in scalars]

    @cached_property
    def _inputs(self) -> tuple[list[Array], list[Scalar]]:
        """The arguments, and what else it takes to set them up."""
        function = self.function
        needed = _names(self._code).union(*(_names(array.setup) for array in self._arguments[0]))
        arrays = [array for array in function.arrays if array.name in needed]
        needed = needed.union(_names(function.sizes), *(_names(array.setup) for array in arrays))
        return arrays, _live(function.parameters, needed)

    @property
    def _inputs_type(self) -> str:
        arrays, scalars = self._inputs
        members = [f"{array.type}* {array.name};" for array in arrays]
        members += [f"{scalar.type} {scalar.name};" for scalar in scalars]
        return f"struct inputs {{ {' '.join(members)} }}"

    def _set_up(self, prepare: str, run: str, callee: str) -> str:
        function, (arrays, scalars) = self.function, self._inputs
        names = self._argument_names
        arguments = [f"in.{name}" for name in names if name not in function.held]
        any_held = len(arguments) < len(names)
        lines = [
            f"static {'struct inputs' if any_held else self._inputs_type} in;",
            f"{prepare} {{",
            function.sizes,
            *_fill_lines(f"in.{each.name} = {each.value};" for each in scalars if each.value),
            *self._allocations(arrays),
            *(array.setup for array in arrays if array.setup),
            "}",
            f"{run} {{ return {callee}({', '.join(['&in'] * any_held + arguments)}); }}",
        ]
        return _indent("\n".join(lines))

    def _allocations(self, arrays: Sequence[Array]) -> list[str]:
        lines = [f"size_t span = in.n + {self.function.reach};"] * bool(arrays)
        for array in arrays:
            host = array.overlaps.name if array.overlaps else ""
            sharers = [array, *(a for a in arrays if a.overlaps and a.overlaps.name == array.name)]
            before, after = max(a.before for a in sharers), max(a.after for a in sharers)
            rows = f"{before + after}"
            if any(a.matrix for a in sharers):
                rows = f"(in.m + {before + after + 16})"
            count = f"{f'{rows} * ' * (rows != '1')}span + {_LEAD + _TRAIL}"
            start = f"{f'{before} * span + ' * bool(before)}{_LEAD}"
            lines.append(f"in.{array.name} = {self._allocation(array, count)} + {start};")
            if any(other.name == host for other in arrays):
                target = f"({array.type}*)in.{host} + random_distance()"
                lines.append(f"if (one_in(4)) in.{array.name} = {target};")
        return lines

    def _allocation(self, array: Array, count: str) -> str:
        if array.allocation:
            return array.allocation.format(count=count)
        if array.bounds:
            return f"INTEGERS_IN({array.type}, {count}, {array.bounds[0]}, {array.bounds[1]})"
        reals = "WHOLE_REALS" if self.function.fast_math else "REALS"
        return f"{reals if array.type.real else 'INTEGERS'}({array.type}, {count})"


def _names(text: str) -> set[str]:
    return set(re.findall(r"\b[a-z]\d*\b", text))


def _live(scalars: Sequence[Scalar], used: set[str]) -> list[Scalar]:
    """The scalars that are used. Adds to `used` what their values need, which comes earlier."""
    live = []
    for scalar in reversed(scalars):
        if scalar.name in used:
            live.append(scalar)
            used |= _names(scalar.value)
    return live[::-1]


def _fill_lines(statements: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for each in statements:
        if lines and len(lines[-1]) + len(each) < 98:
            lines[-1] += f" {each}"
        else:
            lines.append(each)
    return lines


def _indent(text: str) -> str:
    lines, depth = [], 0
    for line in text.splitlines():
        depth -= line.startswith("}")
        lines.append("  " * depth + line if line else "")
        depth += line.endswith("{")
    return "\n".join(lines) + "\n"
