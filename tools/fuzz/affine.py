"""Counted nests over matrices, which may be interchanged, tiled, distributed, split or collapsed."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from tools.fuzz.function import Array, Function, Loop, Scalar
from tools.fuzz.nodes import F32, F64, I32, I64, U8, U16, U32, U64, Node, Type, block, statement

# One count is the size, and the others are small, so that a run is quick. Rows mostly fit their
# pitch, and now and then overlap.
_SIZES = """in.n = n, in.m = random_in(0, 20), in.p = random_in(0, n > 70 ? 9 : 20);
if (one_in(3)) in.n = in.m, in.m = n; else if (one_in(2)) in.n = in.p, in.p = n;
in.l = (n > 20 ? n : 20) + 4;
in.w = one_in(10) ? random_in(0, in.l) : in.l + random_in(0, 3);"""
_COUNTS = {"i": "n", "j": "m", "k": "p"}
_FIXED_PITCH = 160
_LARGEST = 150


@dataclass
class _Matrix:
    array: Array
    pitch: str
    subscripts: tuple[str, ...]
    # Whether it is reached through pointers to its rows.
    has_table: bool = False


class _Nest:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.function = Function(rng, sizes=_SIZES, largest=_LARGEST)
        self.index_type = rng.choice((I32, I32, I64, U64, U32))
        self.function.parameters += [Scalar(name, self.index_type, "") for name in "nmpwl"]
        self.type = rng.choice((F32, F32, F64, F64, U32, U16, U64))
        self.restrict = rng.choice((0, 0, 0.5, 1))
        self.hazard = rng.choice((0, 0, 0.1, 0.3))
        self.triangular = self.chance(0.3)
        self.tables = rng.choice((0, 0, 0, 0, 0.7))
        self.before: list[Node] = []
        self.written: list[_Matrix] = []

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def matrix(self, subscripts: str, stored: bool = False) -> _Matrix:
        """A vector or a matrix that these indices walk, in either order."""
        type_: Type = self.type
        if not stored and self.chance(0.15):
            type_ = F32 if self.type.real else U8
        order = tuple(self.rng.sample(subscripts, len(subscripts)))
        pitch = self.rng.choice(("w", "w", str(_FIXED_PITCH)))
        if not self.triangular and self.chance(0.5):
            pitch = _COUNTS[order[-1]]
        rows = "(in.l + 4)" if len(order) > 1 else "2"
        length = _FIXED_PITCH if pitch == str(_FIXED_PITCH) else "(in.l + 4)"
        array = Array(f"a{len(self.function.arrays)}", type_, restrict=self.chance(self.restrict))
        maker = "REALS" if type_.real else "INTEGERS"
        array.allocation = f"{maker}({type_}, {rows} * {length} + 1000)"
        self.function.arrays.append(array)
        matrix = _Matrix(array, pitch, order, len(order) > 1 and self.chance(self.tables))
        if matrix.has_table:
            row = self.rng.choice(("q", "q", "q", "q", "(l - q)", "(q / 2)"))
            table = f"rows_{array.name}"
            self.before.append(
                statement(
                    f"{type_}* {table}[{_FIXED_PITCH}];\n"
                    f"for (int q = 0; q <= l; q++) {table}[q] = {array.name} + {row} * {pitch};"
                )
            )
        for other in self.written:
            same = (other.array.type, len(other.subscripts)) == (type_, 2) and pitch == other.pitch
            if same and not (array.restrict or other.array.restrict) and self.chance(0.3):
                array.overlaps = other.array
        self.written += [matrix] * stored
        return matrix

    def element(self, matrix: _Matrix, subscripts: tuple[str, ...] = (), shift: float = 0) -> str:
        """Each subscript is at least 0 and below `l`."""
        texts = [
            self._subscript(index) if self.chance(shift) else index
            for index in subscripts or matrix.subscripts
        ]
        if matrix.has_table:
            return f"rows_{matrix.array.name}[{texts[0]}][{texts[1]}]"
        place = texts[0] if len(texts) == 1 else f"({texts[0]}) * {matrix.pitch} + {texts[1]}"
        return f"{matrix.array.name}[{place}]"

    def _subscript(self, index: str) -> str:
        count = "l - 4" if self.triangular else _COUNTS[index]
        forms = {
            f"{index} + 1": 6,
            f"{index} + 2": 2,
            f"{count} - {index}": 1,
            f"({index} > 0 ? {index} - 1 : 0)": 1,
            f"({index} + 1 < {count} ? {index} + 1 : 0)": 1,
            "1": 1,
        }
        return self.rng.choices(list(forms), list(forms.values()))[0]

    def load(self, subscripts: str, scope: str) -> str:
        """Mostly from an input, and now and then from what the nest writes."""
        if self.written and self.chance(self.hazard):
            matrix = self.rng.choice(self.written)
            picked = tuple(self.rng.choice(scope) for _ in matrix.subscripts)
            if matrix.pitch not in _COUNTS.values():
                return self.damped(self.element(matrix, picked, 0.4))
        value = f"({self.wide}){self.element(self.matrix(subscripts), shift=0.06)}"
        if self.chance(0.15):
            other = self.element(self.matrix(self.rng.choice(subscripts)))
            return f"({value} - {other})"
        return f"(3 * {value})" if self.chance(0.1) else value

    @property
    def wide(self) -> Type:
        return self.type if self.type.real else self.type.wrapping

    def damped(self, value: str) -> str:
        """What is fed back must not overflow."""
        return f"({value} / (1 + {value} * {value}))" if self.type.real else f"({self.wide}){value}"

    def loop(self, index: str, outer: str, body: list[Node]) -> Node:
        start, end = "0", _COUNTS[index]
        if self.triangular and outer and self.chance(0.6):
            other = self.rng.choice(outer)
            start, end = self.rng.choice(
                ((other, end), (f"{other} + 1", end), ("0", other), ("0", f"{other} + 1"))
            )
        elif self.chance(0.1):
            start = "1"
        elif self.triangular and self.chance(0.2):
            end = str(self.rng.choice((5, 16, 19)))
        header = f"for ({self.index_type} {index} = {start}; {index} < {end}; {index}++)"
        if start == "0" and self.chance(0.07):
            header = f"for ({self.index_type} {index} = {end}; {index}-- > 0;)"
        return statement(f"{header} {{\n$0}}", block(body))

    def loops(self, indices: str, outer: str, body: list[Node]) -> Node:
        inner = [self.loops(indices[1:], outer + indices[0], body)] if indices[1:] else body
        return self.loop(indices[0], outer, inner)

    def assign(self, target: str, value: str, scope: str, operator: str = "=") -> Node:
        text = f"{target} {operator} {value};"
        if self.chance(0.12):
            index = self.rng.choice(scope)
            tests = (f"{self.load(index, scope)} > 1", f"{index} > 0", f"{index} < m / 2")
            text = f"if ({self.rng.choice(tests)}) {text}"
        return statement(text)

    def shuffled(self, indices: str) -> str:
        return "".join(self.rng.sample(indices, len(indices)))

    def product(self, free: str = "ij") -> list[Node]:
        """A matrix times a matrix or a vector, with its sums in memory or in a variable."""
        scope, result = free + "k", self.matrix(free, stored=True)
        target = self.element(result)
        term = f"{self.load(free[0] + 'k', scope)} * {self.load(free[1:] + 'k', scope)}"
        if self.chance(0.15):
            term += f" + {self.load(free[-1] + 'k', scope)}"
        order = self.shuffled(free)
        if self.chance(0.4):
            return [self.loops(self.shuffled(scope), "", [self.assign(target, term, scope, "+=")])]
        start = self.assign(target, self.rng.choice(("0", f"{target} * 2")), free)
        if len(free) == 2 and self.chance(0.3):
            update = self.loops("k" + order[1], order[0], [self.assign(target, term, scope, "+=")])
            return [self.loop(order[0], "", [self.loop(order[1], order[0], [start]), update])]
        if self.chance(0.3):
            update = self.loop("k", order, [self.assign(target, term, scope, "+=")])
            return [self.loops(order, "", [start, update, self.assign(target, "3", free, "*=")])]
        step = self.rng.choice((f"t + {term}", f"t + {term}", f"{term} < t ? {term} : t"))
        total = self.rng.choice(("t", f"t + {target}", "t > 1 ? t : 1", f"t + {free[0]}"))
        body = [
            statement(f"t = {self.rng.choice(('0', self.load(free[-1], free)))};"),
            self.loop("k", order, [self.assign("t", step, scope)]),
            self.assign(target, total, free),
        ]
        if result.pitch == "w" and self.chance(0.4):
            body.append(self.assign(self.element(result, result.subscripts[::-1]), "t", free))
        return [self.loops(order, "", body)]

    def cursor(self) -> list[Node]:
        """The results leave through a pointer or a counter that the inner loop moves on."""
        self.triangular = self.chance(0.1)
        result = self.matrix("ij", stored=True).array
        self.written.clear()
        if self.chance(0.5):
            target = f"*{self.function.pointer(result)}++"
        else:
            target = f"{result.name}[{self.function.variable(self.index_type, '0')}++]"
        term = f"{self.load('ik', 'ijk')} * {self.load('jk', 'ijk')}"
        sums = self.loop("k", "", [statement(f"t += {term};")])
        body = [statement("t = 0;"), sums, statement(f"{target} = t;")]
        return [self.loops(self.shuffled("ij"), "", body)]

    def _near(self, taps: bool) -> str:
        """An element beside the `i`th, with some rule for the borders."""
        signed = self.rng.choice((I32, I64))
        offset = "k - (int)(m % 4)" if taps else str(self.rng.randint(-3, 3))
        at, end = f"(({signed})i + ({signed})({offset}))", f"({signed})n"
        array = self.matrix("i").array.name
        limit = self.rng.choice(("2", f"{end} - 2", f"{end} / 2", f"({signed})p"))
        relation = self.rng.choice(("<", "<=", ">", ">=", "==", "!="))
        cast = self.rng.choice(("", "", "(uint32_t)", "(uint64_t)", "(int8_t)"))
        choices = (
            f"{array}[{at} < 0 ? 0 : {at} >= {end} ? {end} - 1 : {at}]",
            f"{array}[({at} < 0 ? -{at} : {at})]",
            f"{array}[({at} + {end}) % {end} + 30]",
            f"{array}[({at} + 4) % {end} + 30]",
            f"((uint32_t){at} < (uint32_t)n ? {array}[{at}] : 1)",
            f"({cast}{at} {relation} {cast}({limit}) ? {array}[i] : {array}[n - i])",
        )
        return f"({self.wide}){self.rng.choice(choices)}"

    def stencil(self) -> list[Node]:
        """A loop whose range may be split."""
        self.triangular = False
        target = self.element(self.matrix("i", stored=True))
        taps = self.chance(0.3)
        value = " + ".join(self._near(taps) for _ in range(self.rng.randint(1, 3)))
        body = [statement(f"{target} = {value};")]
        if taps:
            sums = f"for (int k = 0; k < p / 4; k++) t += {value};"
            body = [statement("t = 0;"), statement(sums), statement(f"{target} = t;")]
        elif self.chance(0.3):
            body.append(statement(f"t += {target};"))
        step = self.rng.choice((1, 1, 1, 2))
        up = f"for ({self.index_type} i = {self.rng.choice((0, 0, 1))}; i < n; i += {step})"
        header = self.rng.choice((up, up, f"for ({self.index_type} i = n; i-- > 0;)"))
        return [statement(f"{header} {{\n$0}}", block(body))]

    def solve(self) -> list[Node]:
        """Each sum needs the results of the earlier ones, or now and then of later ones."""
        self.triangular = True
        result, factors = self.matrix("i", stored=True), self.matrix("ik")
        known = self.element(result, ("k",), self.hazard)
        end = self.rng.choice(("i", "i", "i", "i + 1"))
        target, total = self.element(result), self.rng.choice(("t", "t", self.element(result)))
        term = f"({self.wide}){self.element(factors)} * {known}"
        body = [
            statement(f"{total} = {self.load('i', 'i')};"),
            statement(f"for ({self.index_type} k = 0; k < {end}; k++) {total} -= {term};"),
            statement(f"{target} = {self.damped(total)};"),
        ]
        return [self.loop("i", "", body)]

    def sweep(self, indices: str = "ij") -> list[Node]:
        """Statements on elements, which may use their neighbours and one another's results."""
        body = []
        for _ in range(self.rng.choice((1, 1, 2, 3))):
            result = self.matrix(indices, stored=True)
            value = self.load(indices, indices)
            if self.chance(0.5):
                source = self.rng.choice(self.written)
                value += f" + {self.damped(self.element(source, shift=0.3))}"
            if self.chance(0.2):
                value += f" + {self.load(self.rng.choice(indices), indices)}"
            body.append(self.assign(self.element(result, shift=0.3), value, indices))
        if self.chance(0.15):
            body.append(statement(f"t += {self.load(indices, indices)};"))
        order = self.shuffled(indices)
        if len(body) > 1 and len(order) > 1 and self.chance(0.4):
            parts = [self.loop(order[1], order[0], [each]) for each in body]
            return [self.loop(order[0], "", parts)]
        return [self.loops(order, "", body)]


def generate(rng: random.Random) -> Loop:
    nest = _Nest(rng)
    nest.function.variables.append(Scalar("t", nest.wide, "0"))
    makers: list[Callable[[], list[Node]]] = [nest.product, nest.sweep, nest.stencil] * 2
    makers += [lambda: nest.product("i"), nest.solve, nest.cursor, lambda: nest.sweep("i")]
    body = rng.choice(makers)()
    # A cursor would leave its array.
    if nest.written and nest.chance(0.15):
        body = [statement("for (int r = 0; r < 2 + n % 2; r++) {\n$0}", block(body))]
    if nest.chance(0.3):
        body.append(statement(f"KEEP{'_REAL' * nest.type.real}(result, t);"))
    if not nest.restrict and nest.chance(0.25):
        names = [array.name for array in nest.function.arrays]
        nest.function.held = frozenset([*names, "n", "m", "p", "w"])
    # No cut of a failing loop may drop the tables.
    tables = "".join(map(str, nest.before))
    return Loop(nest.function, statement(f"{tables}$0", block(body)))
