"""The parameters and variables of a generated function, and the C that sets them up."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tools.fuzz.nodes import I32, Node, Type, expression

# The harness goes no higher. Every range in the generator follows from this.
LARGEST_N = 4099
# A counter of an outermost loop stays below n plus this.
REACH = 260

# Elements kept around the indexed part of an array, for offsets, overlap and table look-ups.
_LEAD, _TRAIL = 160, 450

PRELUDE = '// flags: -fno-math-errno\n#include "inputs.h"\n'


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

    def with_body(self, body: Node) -> "Loop":
        return replace(self, body=body)

    def render(self, suffix: str = "") -> str:
        """The function, its arguments, `prepare` and `run`, each with `suffix` on its name."""
        function, body = self.function, str(self.body)
        used = {"n", *_names(body)}
        variables = _live(function.variables, used)
        arrays = [array for array in function.arrays if array.name in used]
        set_up = [
            array
            for array in function.arrays
            if array.name in used.union(*(_names(a.setup) for a in arrays))
        ]
        needed = used.union(_names(function.sizes), *(_names(array.setup) for array in set_up))
        scalars = _live(function.parameters, needed)
        passed = [scalar for scalar in scalars if scalar.name in used]

        parameters = [f"{a.qualifier}{a.type}*{' restrict' * a.restrict} {a.name}" for a in arrays]
        parameters += [f"{scalar.type} {scalar.name}" for scalar in passed]
        arguments = [f"in.{name}" for name in [a.name for a in arrays] + [s.name for s in passed]]
        lines = [
            f"KERNEL uint64_t loop{suffix}({', '.join(parameters)}) {{",
            "uint64_t result = 0;",
            *(f"{variable.type} {variable.name} = {variable.value};" for variable in variables),
            body + "return result;\n}\n\nstatic struct {",
            *(f"{array.type}* {array.name};" for array in set_up),
            *(f"{scalar.type} {scalar.name};" for scalar in scalars),
            "} in;\n",
            f"UNOPTIMIZED UNTRACED void prepare{suffix}(size_t n) {{" if suffix else "PREPARE(n) {",
            function.sizes,
            *(f"in.{scalar.name} = {scalar.value};" for scalar in scalars if scalar.value),
            *self._allocations(set_up),
            *(array.setup for array in set_up if array.setup),
            "}\n",
            f"UNOPTIMIZED uint64_t run{suffix}(size_t n) {{" if suffix else "UNOPTIMIZED RUN(n) {",
            f"return loop{suffix}({', '.join(arguments)});\n}}",
        ]
        return _indent(re.sub(r"\bin(?=[.;])", f"in{suffix}", "\n".join(lines)))

    def _allocations(self, arrays: Sequence[Array]) -> list[str]:
        lines = [f"size_t span = in.n + {self.function.reach};"]
        for array in arrays:
            sharers = [other for other in arrays if array is other or array is other.overlaps]
            before, after = max(a.before for a in sharers), max(a.after for a in sharers)
            rows = f"{before + after}" + " + in.m + 16" * any(a.matrix for a in sharers)
            count = f"({rows}) * span + {_LEAD + _TRAIL}"
            if array.bounds:
                value = f"INTEGERS_IN({array.type}, {count}, {array.bounds[0]}, {array.bounds[1]})"
            else:
                value = f"{'REALS' if array.type.real else 'INTEGERS'}({array.type}, {count})"
            lines.append(
                f"in.{array.name} = {value} + {f'{before} * span + ' * bool(before)}{_LEAD};"
            )
            if array.overlaps and any(other is array.overlaps for other in arrays):
                target = f"({array.type}*)in.{array.overlaps.name} + random_distance()"
                lines.append(f"if (one_in(4)) in.{array.name} = {target};")
        return lines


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


def _indent(text: str) -> str:
    lines, depth = [], 0
    for line in text.splitlines():
        depth -= line.startswith("}")
        lines.append("  " * depth + line if line else "")
        depth += line.endswith("{")
    return "\n".join(lines) + "\n"
