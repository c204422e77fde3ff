"""Values that run from iteration to iteration, and uses for them. Any may feed any other."""

from collections.abc import Callable

from tools.fuzz.classic import combine, maybe_guarded
from tools.fuzz.expressions import arithmetic, condition
from tools.fuzz.idioms import cursor, packed_array
from tools.fuzz.nodes import I32, U32, U64, Node, block, cast, expression, literal, statement
from tools.fuzz.scope import Scope

# Makes the statements that consume a value.
Use = Callable[[Scope, Node], Node]

_ROUNDS = (
    "{x} = ({x} ^ {x} >> 7) * 2654435761u;",
    "{x} += {x} << 3 ^ {x} >> 5;",
    "{x} = {x} & 1 ? {x} >> 1 : 3 * {x} + 1;",
    "{x} = {x} * {x} + ({x} >> 9);",
)


def carry(scope: Scope, source: Node, use: Use) -> Node:
    """Feeds `source` into a running value, and uses that before or after its update."""
    type_ = source.type
    state = scope.accumulator(type_, live_out=scope.chance(0.4))
    kind = scope.weighted(
        {"sum": 4, "scan": 2, "serial": 1.5, "previous": 3, "selected": 2.5, "counter": 1.5}
    )
    if kind in ("sum", "scan"):
        step = combine(scope, str(state), type_, source, "+" if kind == "sum" else "")
        update = maybe_guarded(scope, step, 0.15)
    elif kind == "serial":
        mixed = "$0 * 0.5f + $1" if type_.real else "($0 >> 1) ^ $1"
        update = statement(f"{state} = {mixed};", state, source)
    elif kind == "previous":
        update = statement(f"{state} = $0;", source)
    elif kind == "selected":
        update = statement(f"if ($0) {state} = $1;", condition(scope, 0), source)
    else:
        update = combine(scope, str(state), type_, scope.invariant(type_), "+")
    items = [update]
    items.insert(0 if kind == "previous" else scope.pick(0, 1), use(scope, state))
    return block(items)


def consume(scope: Scope, value: Node) -> Node:
    """Any use that shows in the results."""
    uses: dict[Use, float] = {
        _store: 8,
        _reduce: 2.5,
        _keep_if: 2,
        _record: 2,
        _stop_at: 1.5,
        _carry_on: 1.5,
    }
    if not value.type.real:
        uses |= {_index: 1, mix: 0.3}
    return scope.weighted(uses)(scope, value)


def mix(scope: Scope, value: Node) -> Node:
    """A long chain in which each step uses the last one twice: small as a graph, vast as a tree."""
    mixed = scope.function.variable(scope.pick(U32, U32, U32, U64), "0")
    rounds = statement(f"EIGHT_TIMES({scope.pick(*_ROUNDS).format(x=mixed)})")
    chain = [statement(f"{mixed} = $0;", value), *[rounds] * scope.pick(1, 4, 4)]
    return block([*chain, scope.pick(_store, _reduce, _stop_at, _record, _index)(scope, mixed)])


def running_maximum(scope: Scope) -> Node:
    """A maximum, and a payload that is computed from it and kept whenever it grows."""
    key = scope.load(scope.integer_type())
    best, tag = scope.accumulator(key.type), scope.accumulator(U32)
    grows, payload = scope.function.variable(I32, "0"), scope.function.variable(U32, "0")
    step = scope.pick(*_ROUNDS).format(x=payload)
    rounds = [statement(f"EIGHT_TIMES({step})")] * 4 if scope.chance(0.4) else [statement(step)]
    order = scope.pick("<", ">")
    return block(
        [
            statement(f"{grows} = $0 {order} {best};", key),
            statement(f"{best} = {best} {order} $0 ? {best} : $0;", key),
            statement(f"{payload} = $0;", scope.pick(best, best, key)),
            *rounds,
            statement(f"{tag} = {grows} ? {payload} : {tag};"),
        ]
    )


def _test(scope: Scope, value: Node) -> Node:
    other = scope.pick(scope.invariant, scope.constant, scope.load)(value.type)
    return expression(I32, f"($0 {scope.pick('<', '>', '!=')} $1)", value, other, within=(0, 1))


def _store(scope: Scope, value: Node) -> Node:
    if scope.chance(0.4):
        other = scope.pick(scope.load, scope.constant)(value.type)
        value = cast(arithmetic(scope.pick("+", "-", "*"), value, other), value.type)
    target = scope.element(scope.output_array(value.type))
    return maybe_guarded(scope, statement(f"{target} = $0;", value), 0.15)


def _reduce(scope: Scope, value: Node) -> Node:
    return combine(scope, str(scope.accumulator(value.type)), value.type, value)


def _keep_if(scope: Scope, value: Node) -> Node:
    kept = f"{packed_array(scope, value.type).name}[{cursor(scope)}++]"
    return statement(f"if ($0) {kept} = $1;", _test(scope, value), value)


def _record(scope: Scope, value: Node) -> Node:
    """An argmin or argmax, with the value as its key or as its payload."""
    key, payload = scope.pick((value, scope.counter), (scope.load(scope.any_type()), value))
    best, kept = scope.accumulator(key.type), scope.accumulator(payload.type)
    return statement(
        f"if ($0 {scope.pick('<', '>', '>=')} {best}) {kept} = $1, {best} = $0;", key, payload
    )


def _stop_at(scope: Scope, value: Node) -> Node:
    scope.results.append(scope.counter)
    if value.type.real:
        return statement("if ($0 > $1) break;", value, literal(value.type, scope.pick(130, 900)))
    return statement(f"if (($0 & {scope.pick(31, 127)}) == 21) break;", value)


def _index(scope: Scope, value: Node) -> Node:
    slot = f"{scope.private_array(U32).name}[$0 & {scope.pick(15, 255)}]"
    if scope.chance(0.3):
        return statement(f"{slot}++;", value)
    return _store(scope, expression(U32, slot, value))


def _carry_on(scope: Scope, value: Node) -> Node:
    return carry(scope, value, consume)
