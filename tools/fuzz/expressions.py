"""Random expressions. Ranges are tracked, so that signed arithmetic appears where it is safe."""

from tools.fuzz.nodes import F32, I32, U32, U64, Node, Type, cast, expression, literal
from tools.fuzz.scope import Scope


def value(scope: Scope, type_: Type, depth: int = 2) -> Node:
    """An expression of the given type, with at most `depth` levels of operators."""
    if scope.chance(0.2):
        return cast(_operation(scope, scope.source_type(type_), depth), type_)
    return cast(_operation(scope, type_, depth), type_)


def varying(scope: Scope, type_: Type) -> Node:
    """A small expression that nearly always reads memory."""
    return scope.load(type_) if scope.chance(0.6) else value(scope, type_, 1)


def condition(scope: Scope, depth: int = 1) -> Node:
    kind = scope.weighted(
        {"compare": 12, "bit": 2, "counter": 1, "invariant": 0.7, "logic": 2 * depth}
    )
    if kind == "logic":
        template = scope.pick("($0 && $1)", "($0 || $1)", "($0 & $1)", "($0 ^ !$1)")
        return _truth(template, condition(scope, depth - 1), condition(scope, depth - 1))
    if kind == "bit":
        return _truth(
            f"(($0 & {scope.pick(1, 2, 3, 64)}) {scope.pick('==', '!=')} 0)",
            scope.load(scope.integer_type()),
        )
    if kind == "counter":
        limit = scope.function.bounded_parameter(0, 40)
        return _truth(
            scope.pick("($0 % 3 == 0)", "(($0 & 1) == 0)", f"($0 < {limit})", f"($0 != {limit})"),
            scope.counter,
        )
    if kind == "invariant":
        return _truth("($0 != 0)", scope.function.bounded_parameter(0, 1))
    type_ = scope.any_type()
    left = value(scope, type_, depth) if scope.chance(0.3) else scope.load(type_)
    right = scope.pick(scope.constant, scope.invariant, scope.invariant, scope.load)(type_)
    return _truth(f"($0 {scope.pick('<', '>', '<=', '>=', '<', '>', '==', '!=')} $1)", left, right)


def arithmetic(operator: str, left: Node, right: Node) -> Node:
    """Applies +, - or * in the promoted type of `left`, wrapping if it might overflow."""
    if left.type.real:
        return expression(left.type, f"($0 {operator} $1)", left, right)
    type_ = left.type.promoted
    corners = [
        {"+": a + b, "-": a - b, "*": a * b}[operator]
        for a in (left.low, left.high)
        for b in (right.low, right.high)
    ]
    within = (min(corners), max(corners))
    if type_.holds(*within) or not type_.signed:
        return expression(type_, f"($0 {operator} $1)", left, right, within=within)
    return expression(
        type_, f"({type_})(({type_.wrapping})$0 {operator} ({type_.wrapping})$1)", left, right
    )


def _truth(template: str, *children: Node) -> Node:
    return expression(I32, template, *children, within=(0, 1))


def _hull(*nodes: Node) -> tuple[int, int]:
    return min(node.low for node in nodes), max(node.high for node in nodes)


def _leaf(scope: Scope, type_: Type) -> Node:
    known = [
        each
        for each in scope.values
        if type_.real or scope.style.real_to_integer or not each.type.real
    ]
    kind = scope.weighted(
        {"load": 10, "known": 5 * bool(known), "counter": 1, "lookup": 0.6, "uniform": 0.4}
    )
    if kind == "known":
        return scope.pick(*known[-4:])
    if kind == "counter":
        return scope.counter
    if kind == "lookup":
        return expression(type_, f"{scope.private_array(type_).name}[$0]", scope.table_index())
    if kind == "uniform":
        array = scope.input_array(type_)
        return expression(type_, f"{array.name}[{scope.pick(0, 0, 3)}]", within=array.bounds)
    return scope.load(type_)


def _operation(scope: Scope, type_: Type, depth: int) -> Node:
    if depth <= 0 or scope.chance(0.15):
        return _leaf(scope, type_)
    left = value(scope, type_, depth - 1)
    right = (
        scope.pick(scope.constant, scope.invariant)(type_)
        if scope.chance(0.4)
        else value(scope, type_, depth - 1)
    )
    kind = scope.weighted({"arithmetic": 8, "select": 2, "extreme": 1.5, "other": 7})
    if kind == "arithmetic":
        return arithmetic(scope.pick("+", "+", "-", "*"), left, right)
    within = None if type_.real else _hull(left, right)
    if kind == "select":
        return expression(
            type_.promoted, "($2 ? $0 : $1)", left, right, condition(scope, 0), within=within
        )
    if kind == "extreme":
        return expression(
            type_.promoted,
            f"($0 {scope.pick('<', '>', '<=')} $1 ? $0 : $1)",
            left,
            right,
            within=within,
        )
    return (_real_operation if type_.real else _integer_operation)(scope, left, right)


def _real_operation(scope: Scope, left: Node, right: Node) -> Node:
    type_ = left.type
    f = "f" * (type_ == F32)
    if scope.chance(0.5):
        name = scope.pick(
            "-", *(each + f for each in ("fabs", "fabs", "sqrt", "floor", "ceil", "trunc", "rint"))
        )
        return expression(type_, f"({name}($0))", left)
    # Adding zero hides which zero fmin and fmax pick.
    template = scope.pick(
        "($0 / $1)",
        "($0 / $1)",
        f"fma{f}($0, $1, $0)",
        f"(fmin{f}($0, $1) + 0)",
        f"(fmax{f}($0, $1) + 0)",
    )
    return expression(type_, template, left, right)


def _integer_operation(scope: Scope, left: Node, right: Node) -> Node:
    narrow, type_ = left.type, left.type.promoted
    kinds = {
        "bitwise": 4,
        "shift": 4,
        "divide": 2,
        "absolute": 1,
        "clamp": 1.5,
        "average": 1,
        "builtin": 1,
        "truth": 1,
    }
    kind = scope.weighted(kinds)
    if kind == "bitwise":
        low, high = _hull(left, right)
        top = 1 << max(high.bit_length(), (~low).bit_length() if low < 0 else 0)
        return expression(
            type_,
            f"($0 {scope.pick('&', '|', '^')} $1)",
            left,
            right,
            within=(-top * (low < 0), top - 1),
        )
    if kind == "shift":
        return _shift(scope, left, right)
    if kind == "divide":
        return _divide(scope, left, right)
    if kind == "absolute" and narrow.bits < 32:
        return expression(I32, "__builtin_abs($0 - $1)", left, right, within=(0, 65535))
    if kind == "absolute":
        unsigned = type_.wrapping
        return expression(
            unsigned, f"($0 > $1 ? ({unsigned})$0 - $1 : ({unsigned})$1 - $0)", left, right
        )
    if kind == "clamp":
        total = arithmetic(scope.pick("+", "-"), left, right)
        low, high = (narrow.low, narrow.high) if narrow.bits < 32 else (max(type_.low, -128), 255)
        return expression(
            type_, f"($0 < {low} ? {low} : $0 > {high} ? {high} : $0)", total, within=(low, high)
        )
    if kind == "average":
        total = arithmetic("+", arithmetic("+", left, right), literal(type_, 1))
        return expression(type_, "($0 >> 1)", total, within=(total.low >> 1, total.high >> 1))
    if kind == "builtin":
        name = scope.pick("popcount($0)", "clz($0 | 1)", "bswap32($0)", "rotateleft32($0, 5)")
        return expression(U32, f"(uint32_t)__builtin_{name}", cast(left, U32))
    return condition(scope, 0)


def _shift(scope: Scope, left: Node, right: Node) -> Node:
    type_ = left.type.promoted
    amount = scope.rng.randrange(1, left.type.bits if scope.chance(0.7) else type_.bits)
    kind = scope.pick("right", "right", "left", "variable", "guarded", "high half")
    if kind == "high half" and left.type.bits < 64:
        wide = U64 if left.type.bits == 32 else left.type
        left, amount = arithmetic("*", cast(left, wide), cast(right, wide)), left.type.bits
    elif kind == "left" and type_.holds(0, left.high << amount) and left.low >= 0:
        return expression(type_, f"($0 << {amount})", left, within=(0, left.high << amount))
    elif kind == "left":
        return expression(type_.wrapping, f"(({type_.wrapping})$0 << {amount})", left)
    elif kind == "variable":
        mask = scope.pick(7, type_.bits - 1)
        if scope.chance(0.5):
            return expression(type_, f"($0 >> ($1 & {mask}))", left, right)
        return expression(type_.wrapping, f"(({type_.wrapping})$0 << ($1 & {mask}))", left, right)
    elif kind == "guarded":
        return expression(type_, f"($1 >= 0 && $1 < {type_.bits} ? $0 >> $1 : $0)", left, right)
    return expression(
        left.type.promoted,
        f"($0 >> {amount})",
        left,
        within=(left.low >> amount, left.high >> amount),
    )


def _divide(scope: Scope, left: Node, right: Node) -> Node:
    type_, operator = left.type.promoted, scope.pick("/", "%")
    if scope.chance(0.5):
        within = (min(left.low, 0), max(left.high, 0))
        return expression(
            type_, f"($0 {operator} {scope.pick(2, 3, 7, 8, 10, 255)})", left, within=within
        )
    safe = "$1 > 0" if scope.chance(0.5) else f"$1 != 0 && $1 != ({type_})-1"
    return expression(type_, f"({safe} ? $0 {operator} $1 : $0)", left, right)
