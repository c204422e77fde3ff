"""Blocks of a fixed size, as codecs have them, in a loop that runs a few times.

The statements use the column `x` and the row `y`. Rows may overlap, and may run backward.
"""

from tools.fuzz.expressions import arithmetic, condition, value, varying
from tools.fuzz.function import REACH, Array
from tools.fuzz.nodes import (
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    U64,
    Node,
    Type,
    block,
    cast,
    expression,
    literal,
    statement,
)
from tools.fuzz.scope import Scope

SIZES = "in.n = n % 5;"


def place(scope: Scope, array: Array) -> None:
    pitches = "one_in(4) ? random_in(-6, 6) : one_in(4) ? -24 : 16 + random_in(0, 16)"
    pitch = scope.pick("16", "32", *[str(scope.function.parameter(I32, pitches))] * 3)
    index = scope.weighted(
        {
            f"y * {pitch} + x": 20,
            "4 * y + x": 3,
            "8 * y + x": 3,
            f"x * {pitch} + y": 3,
            f"y * {pitch} - x": 1,
            f"y * {pitch} + (x ^ 1)": 1,
            f"y * {pitch} + 2 * x": 1,
            f"y * {pitch} + x / 2": 1,
            "(5 * x + 4 * y) % 16": 1,
            "x": 1,
            "y": 1,
        }
    )
    array.index, array.before, array.after = f"{scope.pick(0, 4, 16)} * (int)i + {index}", 3, 4


def body(scope: Scope) -> list[Node]:
    scope.ordered = True
    scope.function.reach = REACH
    scope.counter = expression(I32, "(x + 4 * y)", within=(0, 75))
    makers = {_elementwise: 5, _sum: 3, _transform: 3, _carried: 1.5, _last_match: 1}
    return [scope.weighted(makers)(scope) for _ in range(scope.pick(1, 1, 1, 2))]


def _nest(scope: Scope, columns: int, rows: int, inside: str) -> str:
    def loop(counter: str, count: int) -> str:
        unrolling = scope.pick("", "", "", "full", "disable")
        pragma = f"#pragma clang loop unroll({unrolling})\n" * bool(unrolling)
        return f"{pragma}for (int {counter} = 0; {counter} < {count}; {counter}++) {{\n"

    return f"{loop('y', rows)}{loop('x', columns)}{inside}}}\n}}"


def _any_nest(scope: Scope, items: list[Node]) -> Node:
    columns, rows = scope.pick(2, 3, 4, 4, 4, 6, 8, 8, 16), scope.pick(1, 1, 2, 3, 4, 4, 8)
    return statement(_nest(scope, columns, rows, "$0"), block(items))


def _store(scope: Scope, type_: Type, stored: Node | None = None) -> Node:
    element = scope.element(scope.output_array(type_))
    return statement(f"{element} = $0;", cast(stored, type_) if stored else _lane(scope, type_))


def _lane(scope: Scope, type_: Type) -> Node:
    """A value that may be computed in another way in some columns."""
    usual = value(scope, type_, scope.pick(1, 2, 2, 3))
    kind = scope.weighted({"alike": 6, "weighted": 2, "alternating": 1.5, "odd one": 1})
    if kind == "weighted":
        weight = cast(expression(I32, "((x + y) % 5 - 1)", within=(-1, 3)), type_)
        return cast(arithmetic("+", arithmetic("*", scope.load(type_), weight), usual), type_)
    if kind == "alternating":
        other = varying(scope, type_)
        either = (cast(arithmetic(sign, usual, other), type_) for sign in "+-")
        return expression(type_, f"({type_})(x & {scope.pick(1, 2)} ? $0 : $1)", *either)
    if kind == "odd one":
        return expression(type_, f"({type_})(x % 4 != 3 ? $0 : $1)", usual, varying(scope, type_))
    return usual


def _elementwise(scope: Scope) -> Node:
    type_ = scope.any_type()
    kind = scope.weighted({"plain": 6, "if": 1.5, "else": 1.5, "two": 1.5})
    if kind == "else":
        element = scope.element(scope.output_array(type_))
        template = f"if ($0) {element} = $1; else {element} = $2;"
        item = statement(template, condition(scope), _lane(scope, type_), varying(scope, type_))
    elif kind == "if":
        item = statement("if ($0) {\n$1}", condition(scope), _store(scope, type_))
    else:
        item = _store(scope, type_)
    return _any_nest(scope, [item] + [_store(scope, scope.any_type())] * (kind == "two"))


def _total(scope: Scope, term: Node) -> Node:
    total = scope.accumulator(scope.pick(U32, U32, U32, U64, U16))
    step = scope.weighted({"{0} += $0;": 6, "{0} |= $0;": 1, "if ($0 > {0}) {0} = $0;": 1})
    return statement(step.format(total), cast(term, total.type))


def _sum(scope: Scope) -> Node:
    narrow = scope.pick(U8, U8, I8, I16, U16)
    a, b = scope.load(narrow), scope.load(scope.pick(narrow, narrow, U8))
    difference = arithmetic("-", a, b)
    term = scope.pick(
        expression(I32, "__builtin_abs($0)", difference, within=(0, 1 << 17)),
        arithmetic("*", difference, difference),
        arithmetic("*", a, b),
        a,
        _lane(scope, scope.integer_type()),
    )
    items = [_total(scope, term)]
    return _any_nest(scope, items + [_store(scope, narrow, term)] * scope.chance(0.2))


def _last_match(scope: Scope) -> Node:
    """The position of the last element that passes a test, as a quantizer reports it."""
    last = scope.function.variable(scope.pick(I32, I32, I16), "0")
    start = scope.pick(-1, -1, 0, 7, 200)
    position = scope.pick("16 * y + x", "16 * y + x + 1", "150 - 16 * y - x", "x")
    choice = statement(f"if ($0) {last} = {position};", condition(scope, 0))
    if scope.chance(0.4):
        choice = statement("if ($0) {\n$1\n$2}", condition(scope, 0), _store(scope, I16), choice)
    return block([statement(f"{last} = {start};"), _any_nest(scope, [choice]), _total(scope, last)])


def _butterflies(scope: Scope, row: list[Node]) -> list[Node]:
    """Mixes the elements of a row, in the manner of a Hadamard or a cosine transform."""
    type_ = row[0].type
    for _ in range(scope.pick(1, 2, 2)):
        half = len(row) // 2
        pairs = list(zip(row[:half], scope.pick(row[half:], row[: half - 1 : -1]), strict=True))
        if scope.chance(0.3):
            weight = literal(type_, scope.pick(2, 3, 77))
            pairs = [(a, cast(arithmetic("*", b, weight), type_)) for a, b in pairs]
        row = [cast(arithmetic(sign, a, b), type_) for a, b in pairs for sign in "+-"]
    return row


def _transform(scope: Scope) -> Node:
    """Passes over rows and columns, through local arrays."""
    side, type_ = scope.pick(4, 4, 4, 8), scope.pick(scope.any_type(), I16, I32)
    passes = scope.pick(1, 2, 2)
    lines = ["{", *(f"{type_} t{number}[{side}][{side}];" for number in range(passes + 1))]
    lines.append(_nest(scope, side, side, "t0[y][x] = $0;\n"))
    for number in range(passes):
        source, target = scope.pick(*[("[y][{}]", "[{}][y]"), ("[{}][y]", "[y][{}]")] * 2, ("[y][{}]",) * 2)
        row = [expression(type_, f"t{number}{source.format(k)}") for k in range(side)]
        lines.append(f"for (int y = 0; y < {side}; y++) {{")
        for k, mixed in enumerate(_butterflies(scope, row)):
            lines.append(f"t{number + 1}{target.format(k)} = {mixed};")
        lines.append("}")
    result = expression(type_, f"t{passes}[y][x]")
    sums = not type_.real and scope.chance(0.3)
    use = _total(scope, result) if sums else _store(scope, scope.pick(type_, U8) if not type_.real else type_, result)
    lines += [_nest(scope, side, side, "$1"), "}"]
    return statement("\n".join(lines), cast(varying(scope, scope.source_type(type_)), type_), use)


def _carried(scope: Scope) -> Node:
    """Like variables that the loop carries, as the lanes of a hash."""
    type_ = scope.any_type()
    lanes = [scope.accumulator(type_) for _ in range(scope.pick(4, 4, 8))]
    term, operator = _lane(scope, type_), scope.pick("+", "+", "-", "*")
    items = []
    for k, lane in enumerate(lanes):
        step = arithmetic(operator, lane, term)
        items.append(statement(f"{{ const int x = {k}, y = 0; {lane} = $0; }}", cast(step, type_)))
    return block(items)
