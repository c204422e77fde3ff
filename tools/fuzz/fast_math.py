"""Loops on reals for -ffast-math, in which every order of operations is exact.

Elements and parameters are whole numbers up to 8. A term is a multiple of 1/2 up to 128, and only
terms are summed, at most 21,000 of them. So each sum fits in the 24 bits of a float.
"""

from tools.fuzz import handover, idioms
from tools.fuzz.classic import combine
from tools.fuzz.nodes import F32, F64, I32, Node, Type, block, expression, literal, statement
from tools.fuzz.scope import Scope


def body(scope: Scope, nested: bool) -> list[Node]:
    type_ = scope.pick(F32, F32, F64)
    makers = {_reduction: 5, _running: 5, _search: 3, _selection: 2, _map: 1.5}
    items = [scope.weighted(makers)(scope, type_) for _ in range(scope.pick(1, 1, 1, 2) - nested)]
    if nested:
        items.append(_nest(scope, type_))
    elif scope.chance(0.1):
        items.insert(scope.pick(0, len(items)), idioms.idiom_statement(scope))
    return items


def _parameter(scope: Scope, type_: Type) -> Node:
    return scope.function.parameter(type_, "random_in(-8, 8)")


def _element(scope: Scope, type_: Type) -> Node:
    """No store reaches these arrays, so their elements stay small."""
    array = scope.private_array(type_)
    scope.place(scope, array)
    return expression(type_, scope.element(array))


def _term(scope: Scope, type_: Type) -> Node:
    f = "f" * (type_ == F32)
    template = scope.pick(
        *("$0", "$0", "$0", "($0 * $1)", "($0 * $1)", "($0 - $1)", "($0 / 2)", "($0 * $0 + $1)"),
        *(f"fabs{f}($0 - $1)", f"fmax{f}($0, $1)", "($0 > 0 ? $0 : $1)", f"fma{f}($0, $1, $0)"),
    )
    other = scope.pick(_element, _parameter)(scope, type_)
    return expression(type_, template, _element(scope, type_), other)


def _test(scope: Scope, type_: Type) -> Node:
    template = f"($0 {scope.pick('<', '>', '>=', '!=')} $1)"
    operands = _element(scope, type_), _parameter(scope, type_)
    return expression(I32, template, *operands, within=(0, 1))


def _maybe_guarded(scope: Scope, type_: Type, inner: Node) -> Node:
    if scope.chance(0.8):
        return inner
    return statement("if ($0) {\n$1}", _test(scope, type_), block([inner]))


def _variable(scope: Scope, type_: Type, live_out: bool = True) -> Node:
    initial = _parameter(scope, type_) if scope.chance(0.5) else literal(type_, scope.pick(0, 1))
    return scope.accumulator(type_, initial, live_out=live_out)


def _store(scope: Scope, value: Node) -> Node:
    target = f"{scope.private_array(value.type).name}[i]"
    return statement(f"{target} {scope.pick('=', '=', '+=')} $0;", value)


def _map(scope: Scope, type_: Type) -> Node:
    return _maybe_guarded(scope, type_, _store(scope, _term(scope, type_)))


def _reduction(scope: Scope, type_: Type) -> Node:
    kind = scope.pick("+", "+", "+", "-", "min", "max", "sign", "memory", "wider")
    if kind == "sign":
        return statement(f"{_variable(scope, type_)} *= $0 ? -1.0f : 1.0f;", _test(scope, type_))
    total = str(_variable(scope, F64 if kind == "wider" else type_, kind != "memory"))
    if kind == "memory":
        total = f"{scope.private_array(type_).name}[0]"
    operator = "+" if kind in ("memory", "wider") else kind
    return _maybe_guarded(scope, type_, combine(scope, total, type_, _term(scope, type_), operator))


def _update(scope: Scope, state: Node) -> Node:
    """One step of a counter, a scan, or a value that is kept from an earlier iteration."""
    type_ = state.type
    kind = scope.pick("counter", "counter", "sum", "sum", "max", "previous", "selected")
    if kind == "counter":
        step = scope.pick(_parameter(scope, type_), literal(type_, scope.pick(1, 0.5)))
        return statement(f"{state} {scope.pick('+', '-')}= $0;", step)
    if kind == "previous":
        return statement(f"{state} = $0;", _term(scope, type_))
    if kind == "selected":
        return statement(f"if ($0) {state} = $1;", _test(scope, type_), _term(scope, type_))
    return combine(scope, str(state), type_, _term(scope, type_), "+" if kind == "sum" else kind)


def _running(scope: Scope, type_: Type) -> Node:
    state = _variable(scope, type_, scope.chance(0.5))
    items = [_update(scope, state)]
    shown = expression(type_, scope.pick("$0", "($0 + $1)"), state, _element(scope, type_))
    items.insert(scope.pick(0, 1), _store(scope, shown))
    return block(items)


def _selection(scope: Scope, type_: Type) -> Node:
    best, position = _variable(scope, type_), _variable(scope, type_, False)
    where = scope.pick(scope.counter, position)
    kept = scope.accumulator(where.type, literal(I32, 0))
    test = f"$0 {scope.pick('<', '>', '>=')} {best}"
    update = statement(f"if ({test}) {best} = $0, {kept} = {where};", _term(scope, type_))
    return block([update, statement(f"{position} += 1;")])


def _search(scope: Scope, type_: Type) -> Node:
    """Stops at a planted outlier, with counters and earlier elements in the test or beside it."""
    array = scope.private_array(type_)
    array.setup = f"in.{array.name}[random_position(in.n)] = -100000;"
    sample = expression(type_, f"{array.name}[i]")
    slack = scope.accumulator(type_, literal(type_, 17), live_out=scope.chance(0.3))
    last = scope.accumulator(
        type_, scope.pick(expression(type_, f"{array.name}[-1]"), literal(type_, 0)), live_out=False
    )
    scope.results.append(scope.counter)
    test = scope.weighted({f"$0 + {slack} < {last}": 2, f"$0 < -{slack}": 1, "$0 < -9": 1})
    items = [
        statement(f"if ({test}) break;", sample),
        statement(f"{last} = {array.name}[i];"),
        statement(f"{slack} += {scope.pick('1', '0.5f')};"),
    ]
    if scope.chance(0.3):
        items.insert(scope.pick(0, 1), _update(scope, _variable(scope, type_)))
    return block(items)


def _nest(scope: Scope, type_: Type) -> Node:
    """An inner sum that starts from a running value, or that goes on where the last one ended."""
    header, j = handover.inner_header(scope)
    state, total = _variable(scope, type_), scope.function.variable(type_, "0")
    weight = expression(type_, f"{scope.private_array(type_).name}[{scope.pick(j, f'i + {j}')}]")
    step = combine(
        scope,
        str(total),
        type_,
        expression(type_, "($0 * $1)", weight, _element(scope, type_)),
        scope.pick("+", "+", "max"),
    )
    return block(
        [
            statement(f"{total} = $0;", state),
            statement(f"{header} {{\n$0}}", block([step])),
            _store(scope, total),
            _update(scope, state) if scope.chance(0.8) else statement(f"{state} = {total};"),
        ]
    )
