"""Inner loops, uniform or divergent, for the body of an outer loop."""

from tools.fuzz import classic, idioms
from tools.fuzz.classic import Maker, combine, maybe_guarded, publish
from tools.fuzz.expressions import arithmetic, condition, value, varying
from tools.fuzz.function import LARGEST_N, Array
from tools.fuzz.nodes import F32, F64, I32, I64, U32, U64, Node, block, expression, literal, statement
from tools.fuzz.scope import Scope

# An inner counter stays below the larger of m and this.
_SHORT = 13

# One of the two dimensions is small. Mostly it is the inner one.
SIZES = """in.n = n, in.m = random_in(0, 9);
if (one_in(6)) in.n = in.m, in.m = n;
in.w = one_in(8) ? random_in(0, in.n) : in.n + random_in(0, 3);"""


def _place(scope: Scope, array: Array) -> None:
    """Walks an array by the inner counter, and mostly by `i` too."""
    j = scope.counter
    array.matrix = True
    if scope.hazard():
        array.index = scope.pick(f"i + {j}", f"{j}", f"{j} * w + i / 2", f"{j} * 4 + i")
    elif scope.chance(0.8):
        array.index = f"{j} * w + i"
    else:
        array.index = f"i * m + {j}"


def _read_only_walk(scope: Scope) -> None:
    """Adds an input that several outer iterations share."""
    array = scope.new_array(scope.any_type())
    scope.arrays.remove(array)
    array.index = scope.pick(f"{scope.counter}", f"i + {scope.counter}")
    scope.values.append(expression(array.type, scope.element(array, 0)))


def _window(scope: Scope) -> None:
    """Adds the taps of a filter, which may lie past either end of a row of n."""
    array = scope.new_array(scope.any_type())
    scope.arrays.remove(array)
    tap = f"{scope.pick('+', '+', '-', '+ 2 *')} (int){scope.counter}"
    at = f"((int)i {tap} - {scope.pick('0', '1', '4', '(int)m / 2')})"
    last = "((int)n - 1)"
    is_inside = f"{at} >= 0 && {at} <= {last}"
    element = scope.pick(
        f"{array.name}[{at} < 0 ? 0 : {at} > {last} ? {last} : {at}]",
        f"{array.name}[{at} > {last} ? 0 : {at} < 0 ? -{at} : {at}]",
        f"{array.name}[{is_inside} ? {at} : 0]",
        f"({array.type})({is_inside} ? {array.name}[{at}] : 0)",
    )
    scope.sources.append(expression(array.type, element))
    scope.values.append(scope.sources[-1])


def _sum(scope: Scope) -> Node:
    assert scope.parent
    type_ = scope.any_type()
    # A sum that is never reset belongs to the outer loop too.
    owner = scope.parent if scope.chance(0.08) else scope
    term = arithmetic("*", value(scope, type_, 1), varying(scope, type_))
    return maybe_guarded(
        scope, combine(scope, str(owner.accumulator(type_)), type_, term, "+"), 0.15
    )


def _norm(scope: Scope) -> Node:
    """A sum whose root cannot set `errno`, unless it starts below zero."""
    type_ = scope.pick(F32, F64)
    total = scope.accumulator(type_, literal(type_, scope.pick(0, 0, 1, -1)), live_out=False)
    scope.results.append(expression(type_, f"sqrt{'f' * (type_ == F32)}({total})"))
    return statement(f"{{ {type_} term = $0; {total} += term * term; }}", varying(scope, type_))


def _iterate(scope: Scope) -> Node:
    """A serial recurrence that starts from the outer iteration's data, and may end the loop."""
    assert scope.parent
    type_ = scope.any_type()
    state = scope.accumulator(type_)
    scope.before.append(statement(f"{state} = $0;", varying(scope.parent, type_)))
    mixed = arithmetic(
        "+",
        arithmetic("*", state, scope.pick(state, scope.constant(type_))),
        value(scope, type_, 0),
    )
    items = [statement(f"{state} = $0;", mixed)]
    if scope.chance(0.5):
        items.insert(
            scope.pick(0, 1),
            statement(f"if ({state} {scope.pick('<', '>')} $0) break;", scope.invariant(type_)),
        )
    scope.values.append(state)
    return block(items)


def _down_the_column(scope: Scope) -> Node:
    type_, j = scope.any_type(), scope.counter
    array = scope.output_array(type_)
    array.index = f"{j} * w + i"
    across = scope.pick(0, 1, 2) if scope.chance(0.15) else 0
    above = expression(type_, scope.element(array, scope.pick(0, 1) if across else 0))
    target = f"{array.name}[({j} + 1) * w + i + {across}]"
    return statement(
        f"{target} = $0;", arithmetic(scope.pick("+", "*"), above, varying(scope, type_))
    )


def _skip(scope: Scope) -> Node:
    return statement("if ($0) continue;", condition(scope))


_MAKERS: dict[Maker, float] = {
    _sum: 8,
    _norm: 1.5,
    _iterate: 4,
    classic.store: 3,
    classic.reduction: 2,
    classic.control_flow: 1.5,
    classic.serial_cycle: 1.5,
    _down_the_column: 2,
    _skip: 1,
    idioms.early_exit: 2,
    idioms.selection: 2,
    idioms.last_seen: 0.5,
    idioms.scan: 0.5,
    idioms.closed_form: 0.5,
}


def _header(outer: Scope, j: Node, may_be_long: bool) -> str:
    """A `for` line with the hole $1 for further steps."""
    kinds = {
        "uniform": 10 * may_be_long,
        "down": may_be_long,
        "steps": 1.5 * may_be_long,
        "constant": 1,
        "per lane": 4,
        "range": 1.5,
        "triangle": 1,
    }
    kind = outer.weighted(kinds)
    if kind == "down":
        return f"for ({j} = m; {j}-- > 0; (void)0$1)"
    if kind == "steps":
        test = outer.pick(f"{j} < m", f"{j} + 1 <= m", f"m > {j} + 1")
        return f"for ({j} = {outer.pick(0, 1)}; {test}; {j} += {outer.pick(1, 2, 3)}$1)"
    start, end = "0", "m"
    if kind == "constant":
        end = str(outer.pick(3, 12, _SHORT))
    elif kind == "triangle":
        end = outer.pick("i % 8", "(i & 3) + 1")
    elif kind in ("per lane", "range"):
        end = outer.element(outer.new_array(I32, (0, _SHORT - 1)), 0)
        if kind == "range":
            start = outer.element(outer.new_array(I32, (0, 4)), 0)
    return f"for ({j} = {start}; {j} < {end}; {j}++$1)"


def _binary_search(outer: Scope) -> Node:
    """The table is not sorted, which changes nothing for the loop."""
    type_, function = outer.any_type(), outer.function
    low, high = function.variable(I32, "0"), function.variable(I32, "0")
    table = outer.private_array(type_).name
    search = statement(
        f"{low} = 0, {high} = {function.bounded_parameter(0, 200)};\n"
        f"while ({low} < {high}) {{\nint middle = ({low} + {high}) / 2;\n"
        f"if ({table}[middle] {outer.pick('<', '<=')} $0) {low} = middle + 1; else {high} = middle;\n}}",
        varying(outer, type_),
    )
    return block([search, publish(outer, low)])


def inner_loop(outer: Scope) -> Node:
    """A loop, what sets it up, and statements that use its results."""
    if outer.chance(0.07):
        return _binary_search(outer)
    function, innermost = outer.function, outer.parent is not None or outer.chance(0.85)
    counter_type = outer.pick(I32, I32, I64, U32, U64)
    j = function.variable(counter_type, "0", (0, LARGEST_N))
    scope = Scope(function, outer.style, j, LARGEST_N * _SHORT, _place, outer, list(outer.values))
    # Only one level below the outermost may be long, or the run would take n * n steps.
    header = _header(outer, j, outer.parent is None)
    if outer.chance(0.6):
        scope.pick(_read_only_walk, _read_only_walk, _window)(scope)
    items = [scope.weighted(_MAKERS)(scope) for _ in range(scope.pick(1, 1, 1, 2, 2, 3))]
    if not innermost:
        items.insert(scope.pick(0, len(items)), inner_loop(scope))
    if outer.chance(0.15):
        scope.results.append(expression(counter_type, str(j)))
    loop = statement(f"{header} {{\n$0}}", block(items), block(scope.steps))
    uses = [
        combine(outer, str(outer.accumulator(result.type)), result.type, result)
        if outer.chance(0.15)
        else publish(outer, result)
        for result in scope.results
    ]
    outer.ordered = True
    return maybe_guarded(outer, block([*scope.before, loop, *uses]), 0.15)
