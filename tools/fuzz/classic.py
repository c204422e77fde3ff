"""Statements of the kinds that any production loop vectorizer knows."""

from collections.abc import Callable

from tools.fuzz.expressions import arithmetic, condition, value, varying
from tools.fuzz.nodes import (
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Node,
    Type,
    block,
    branch,
    cast,
    expression,
    literal,
    statement,
)
from tools.fuzz.scope import Scope

Maker = Callable[[Scope], Node]


def maybe_guarded(scope: Scope, inner: Node, probability: float = 0.25) -> Node:
    if not scope.chance(probability):
        return inner
    return branch("if ($0) {\n$1}", condition(scope), block([inner]))


def combine(scope: Scope, target: str, type_: Type, operand: Node, operator: str = "") -> Node:
    """`target = target OPERATOR operand`, where the operator may also be `min` or `max`."""
    operator = operator or scope.pick(
        "+", "+", "+", "-", "*", "min", "max", *([] if type_.real else "&|^")
    )
    if operator in ("min", "max"):
        test = scope.pick("<", "<=") if operator == "min" else scope.pick(">", ">=")
        return statement(
            scope.pick(
                f"if ($0 {test} {target}) {target} = $0;",
                f"{target} = $0 {test} {target} ? $0 : {target};",
            ),
            cast(operand, type_),
        )
    if type_.real or operator in "&|^":
        return statement(f"{target} {operator}= $0;", operand)
    # An odd factor keeps a product from settling at zero.
    return statement(
        f"{target} {operator}= ({type_.wrapping}){'($0 | 1)' if operator == '*' else '$0'};",
        operand,
    )


def store(scope: Scope) -> Node:
    type_ = scope.any_type()
    stored = value(scope, type_, scope.pick(1, 2, 2, 3))
    target = scope.element(scope.output_array(type_))
    return (
        combine(scope, target, type_, stored)
        if scope.chance(0.25)
        else statement(f"{target} = $0;", stored)
    )


def _group_store(scope: Scope) -> Node:
    """Stores to the members of a record in any order, at times with gaps."""
    type_, members = scope.any_type(), scope.pick(2, 2, 3, 4, 4, 6, 8)
    arrays = scope.new_array(type_), scope.new_array(type_)
    reverse = scope.chance(0.15)
    for array in arrays:
        array.index, array.stride = (
            f"-{members} * (long)i" if reverse else f"{members} * i"
        ), members
        array.before, array.after = members * reverse, members
    target, source = arrays[0], scope.pick(*arrays)
    target.stored = True
    offsets = list(range(members))
    if scope.chance(0.4):
        offsets = scope.rng.sample(offsets, scope.rng.randint(1, members))
    alike, operand, operator = scope.chance(0.5), varying(scope, type_), scope.pick("+", "*", "-")
    stores = []
    for offset in offsets:
        loaded = expression(type_, scope.element(source, offset if alike else None))
        result = arithmetic(operator, loaded, operand if alike else scope.constant(type_))
        stores.append(statement(f"{scope.element(target, offset)} = $0;", result))
    return block(stores)


def _pointer_store(scope: Scope) -> Node:
    type_, step = scope.any_type(), scope.pick(1, 1, 1, -1, 2, 3)
    stored, array = value(scope, type_), scope.new_array(type_)
    array.stored, array.before, array.after = True, max(array.before, 1), max(array.after, step)
    pointer = scope.function.pointer(array)
    scope.step(f"{pointer} += {step}")
    scope.results.append(expression(I64, f"({pointer} - {array.name})"))
    return statement(f"*{pointer} = $0;", stored)


def _irregular_store(scope: Scope) -> Node:
    type_ = scope.any_type()
    stored = value(scope, type_, 1)
    kind = scope.pick("scatter", "invariant", "either")
    if kind == "either":
        first, second = (scope.element(scope.output_array(type_)) for _ in range(2))
        return statement(f"*($0 ? &{first} : &{second}) = $1;", condition(scope), stored)
    index = scope.table_index() if kind == "scatter" else literal(I32, 0)
    return statement(f"{scope.private_array(type_).name}[$0] = $1;", index, stored)


def _arm(scope: Scope, shared: Maker, depth: int) -> Node:
    makers = {shared: 6.0, store: 2, reduction: 0.5}
    items = [scope.weighted(makers)(scope) for _ in range(scope.pick(1, 1, 1, 2))]
    if depth and scope.chance(0.25):
        items.append(_branches(scope, shared, depth - 1))
    if scope.chance(0.06):
        items.append(statement("continue;"))
    return block(items)


def _branches(scope: Scope, shared: Maker, depth: int) -> Node:
    kind = scope.weighted({"if": 4, "else": 4, "chain": 1, "switch": 2})
    if kind == "switch":
        labels = [f"case {label}:" for label in scope.rng.sample(range(8), 4)] + ["default:"]
        scope.rng.shuffle(labels)
        endings = [scope.pick("break;\n", "break;\n", "") for _ in range(2)]
        template = (
            "switch ($0 & 7) {{\n{0}\n{1}\n$1{5}{2}\n$2{6}{3}\n$3break;\n{4}\nbreak;\n}}".format(
                *labels, *endings
            )
        )
        return branch(
            template, scope.load(scope.integer_type()), *(_arm(scope, shared, 0) for _ in range(3))
        )
    test, first = condition(scope), _arm(scope, shared, depth)
    if kind == "if":
        return branch("if ($0) {\n$1}", test, first)
    second = _arm(scope, shared, depth) if kind == "else" else block([_branches(scope, shared, 0)])
    return branch("if ($0) {\n$1} else {\n$2}", test, first, second)


def control_flow(scope: Scope) -> Node:
    """Branches whose arms tend to assign one variable or one element."""
    type_ = scope.any_type()
    if scope.chance(0.5):
        target = scope.element(scope.output_array(type_))
        return _branches(
            scope, lambda scope: statement(f"{target} = $0;", value(scope, type_, 1)), 1
        )
    merged = scope.function.variable(type_, "0")
    first = statement(f"{merged} = $0;", varying(scope, type_))
    arms = _branches(scope, lambda scope: statement(f"{merged} = $0;", value(scope, type_, 1)), 1)
    return block([first, arms, publish(scope, merged)])


def _costly_case(scope: Scope) -> Node:
    """Work that is worth a branch, with other statements among its own."""
    keys = scope.private_array(I32, (0, 99))
    test = f"{keys.name}[i] {scope.pick('> 96', '> 96', '< 97', '> 50')}"
    type_ = scope.any_type()
    quotient = scope.function.variable(type_, "1")
    divide = f"{quotient} = $0 / $1;" if type_.real else f"{quotient} = $1 > 0 ? $0 / $1 : 1;"
    items = [statement(divide, varying(scope, type_), varying(scope, type_))]
    items += [
        scope.pick(store, reduction, _irregular_store)(scope) for _ in range(scope.pick(0, 1, 1, 2))
    ]
    items.append(statement(f"{scope.element(scope.output_array(type_))} = $0;", quotient))
    return block([branch(f"if ({test}) {{\n$0}}", block(items)), publish(scope, quotient)][: scope.pick(1, 2)])


def _lookahead(scope: Scope) -> Node:
    """Reads a neighbour only if the element passes a test."""
    array = scope.new_array(scope.integer_type())
    here, there = (scope.element(array, at) for at in scope.pick((0, 1), (0, 1), (0, 3), (1, 0)))
    both = expression(I32, f"({here} > 9 && {there} < {here})", within=(0, 1))
    return combine(scope, str(scope.accumulator(I32)), I32, both, "+")


def publish(scope: Scope, computed: Node) -> Node:
    """Stores a value, and offers it to the statements that follow."""
    scope.values.append(computed)
    return statement(f"{scope.element(scope.output_array(computed.type))} = $0;", computed)


def temporary(scope: Scope) -> Node:
    type_ = scope.any_type()
    computed = value(scope, type_)
    within = (computed.low, computed.high)
    variable = scope.function.variable(type_, str(literal(type_, computed.low)), within)
    scope.values.append(variable)
    if scope.chance(0.5):
        scope.results.append(variable)
    return statement(f"{variable} = $0;", computed)


def _induction(scope: Scope) -> Node:
    type_ = scope.pick(scope.any_type(), scope.integer_type(), U8, I64)
    if type_.real:
        variable = scope.accumulator(type_, scope.function.bounded_parameter(1, 9))
        scope.step(f"{variable} += {scope.pick('0.5f', '2', '0.1f')}")
        scope.ordered = True
    else:
        variable = scope.accumulator(type_, live_out=scope.chance(0.6))
        step = scope.pick(scope.constant, scope.invariant)(type_)
        scope.step(f"{variable} {scope.pick('+', '-')}= ({type_.wrapping}){step}")
    if scope.chance(0.3) and type_ in (I64, U64):
        # The step sees the truncated value: an induction only as long as nothing is cut off.
        narrowed = scope.accumulator(I64, scope.function.bounded_parameter(0, 120))
        scope.step(f"{narrowed} = ({scope.pick(I8, U8, I16, I32)}){narrowed} + {scope.pick(1, 3)}")
        variable = narrowed
    return publish(scope, variable)


def _widening_sum(scope: Scope) -> Node:
    narrow, other = scope.pick((U8, U8), (U8, I8), (I8, I8), (I16, I16), (U16, U16))
    left, right = scope.load(narrow), scope.load(other)
    distance = expression(I32, "__builtin_abs($0 - $1)", left, right, within=(0, 65535))
    term = scope.pick(left, distance, arithmetic("*", left, right), condition(scope, 0))
    type_ = scope.pick(I32, I32, U32, I64, U64, U16)
    total = scope.accumulator(type_, scope.function.bounded_parameter(0, 99))
    if type_.signed and type_.holds(term.low * scope.trips, term.high * scope.trips + 99):
        return statement(f"{total} += $0;", term)
    return combine(scope, str(total), type_, term, "+")


def _real_reduction(scope: Scope) -> Node:
    type_ = scope.pick(F32, F64)
    f = "f" * (type_ == F32)
    if scope.chance(0.4):
        extreme = scope.accumulator(type_, live_out=False)
        scope.results.append(expression(type_, f"({extreme} + 0)"))
        return statement(
            f"{extreme} = {scope.pick('fmin', 'fmax')}{f}({extreme}, $0);", varying(scope, type_)
        )
    # Small positive integers add up exactly in any order.
    total = scope.accumulator(type_, scope.function.bounded_parameter(1, 9))
    pragma = "#pragma clang fp reassociate(on)"
    return statement(
        f"{{\n{pragma}\n{total} += ({type_})($0 & 7);\n}}", scope.load(scope.integer_type())
    )


def reduction(scope: Scope) -> Node:
    kind = scope.weighted(
        {"plain": 8, "widening": 4, "real": 2, "any": 1.5, "last": 1.5, "memory": 1}
    )
    if kind == "widening":
        return _widening_sum(scope)
    if kind == "real":
        return _real_reduction(scope)
    if kind == "any":
        type_ = scope.integer_type()
        return statement(
            f"if ($0) {scope.accumulator(type_)} = {scope.constant(type_)};", condition(scope)
        )
    if kind == "last":
        last = scope.accumulator(scope.pick(scope.counter.type, scope.counter.type, I32, U8))
        return statement(f"if ($0) {last} = {scope.counter};", condition(scope))
    type_ = scope.any_type() if scope.parent or scope.chance(0.3) else scope.integer_type()
    scope.ordered |= type_.real
    term = value(scope, type_, scope.pick(0, 1, 2))
    target = (
        f"{scope.private_array(type_).name}[0]"
        if kind == "memory"
        else str(scope.accumulator(type_))
    )
    operator = "+" if type_.real and scope.chance(0.7) else ""
    return maybe_guarded(scope, combine(scope, target, type_, term, operator))


def _recurrence(scope: Scope) -> Node:
    """Uses a value from one, two or three iterations ago."""
    type_ = scope.any_type()
    history = [
        scope.accumulator(type_, live_out=scope.chance(0.4))
        for _ in range(scope.pick(1, 1, 1, 2, 3))
    ]
    newest = scope.function.variable(type_, "0")
    define = statement(f"{newest} = $0;", varying(scope, type_))
    early = scope.chance(0.3)
    mixed = arithmetic(
        scope.pick("+", "-", "*"), history[0], scope.constant(type_) if early else newest
    )
    use = statement(f"{scope.element(scope.output_array(type_))} = $0;", mixed)
    shifts = [statement(f"{old} = {new};") for old, new in zip(history, [*history[1:], newest])]
    return block([use, define, *shifts] if early else [define, use, *shifts])


def fixed_distance(scope: Scope) -> Node:
    """A store and a load of one array, a constant number of iterations apart."""
    type_ = scope.any_type()
    array, offsets = scope.output_array(type_), [0, scope.pick(1, 2, 3, 4, 5, 8, 15, 16, 17, 32)]
    scope.rng.shuffle(offsets)
    loaded = expression(type_, scope.element(array, offsets[0]))
    return statement(
        f"{scope.element(array, offsets[1])} = $0;",
        arithmetic(scope.pick("+", "*"), loaded, varying(scope, type_)),
    )


def _countable_exit(scope: Scope) -> Node:
    limit = scope.function.parameter(I32, "random_position(in.n + 1)")
    return statement(f"if ((int){scope.counter} {scope.pick('==', '>=')} {limit}) break;")


def _assumption(scope: Scope) -> Node:
    known = scope.load(scope.integer_type())
    return maybe_guarded(
        scope, statement(f"__builtin_assume($0 <= {literal(known.type, known.high)});", known), 0.5
    )


def serial_cycle(scope: Scope) -> Node:
    """A recurrence that has no parallel form."""
    type_ = scope.any_type()
    scope.ordered = True
    state = scope.accumulator(type_)
    mixed = (
        "$0 * 0.5f + $1"
        if type_.real
        else scope.pick("($0 >> 1) ^ $1", f"({type_.wrapping})$0 * $0 + $1")
    )
    return block(
        [
            statement(f"{state} = {mixed};", state, value(scope, type_, scope.pick(1, 3))),
            publish(scope, state),
        ]
    )


def _volatile_store(scope: Scope) -> Node:
    array = scope.private_array(scope.any_type())
    array.qualifier = "volatile "
    return statement(f"{array.name}[i] = $0;", varying(scope, array.type))


_MAKERS: dict[Maker, float] = {
    store: 10,
    reduction: 7,
    control_flow: 6,
    temporary: 3,
    _costly_case: 2,
    _lookahead: 0.7,
    _group_store: 2.5,
    _recurrence: 2,
    _induction: 2,
    _pointer_store: 1.5,
    _irregular_store: 1.5,
    fixed_distance: 1.2,
    _countable_exit: 0.6,
    _assumption: 0.3,
}


def classic_statement(scope: Scope) -> Node:
    if scope.hazard():
        return scope.pick(serial_cycle, serial_cycle, _volatile_store)(scope)
    maker = scope.weighted(_MAKERS)
    return maybe_guarded(
        scope, maker(scope), 0.2 if maker in (_group_store, _irregular_store) else 0
    )
