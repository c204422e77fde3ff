"""What an inner loop may hold, written around a child loop and fed by its result."""

from tools.fuzz import everyday, idioms, irregular
from tools.fuzz.classic import Maker, maybe_guarded, publish
from tools.fuzz.nodes import I32, I64, U32, Node, block, expression, statement
from tools.fuzz.scope import Scope

_MAKERS: dict[Maker, float] = {
    idioms.idiom_statement: 5,
    idioms.early_exit: 2,
    irregular.irregular_statement: 5,
    lambda scope: block(everyday.body(scope, nested=False)): 1.5,
}


def body(scope: Scope) -> list[Node]:
    scope.ordered = True
    items = []
    kinds = scope.pick("cs", "cs", "cs", "sc", "sc", "scs", "css", "csc", "ccs")
    for kind in kinds:
        items.append(_child(scope) if kind == "c" else scope.weighted(_MAKERS)(scope))
    if scope.chance(0.25):
        everyday.hold_arguments(scope)
    return items


def _child(scope: Scope) -> Node:
    """A serial recurrence, whose result stands in for the loads of later statements."""
    function, type_ = scope.function, scope.any_type()
    j = function.variable(scope.pick(I32, I32, U32, I64), "0", (0, 69))
    end = scope.weighted({str(function.bounded_parameter(0, 9)): 6, "70": 1, "per lane": 1})
    if end == "per lane":
        end = f"{scope.private_array(I32, (0, 12)).name}[i]"
    state, table = function.variable(type_, "0"), scope.private_array(type_)
    term = expression(type_, f"{table.name}[{scope.pick(j, j, j, f'i + {j}')}]")
    step = "$0 * 0.5f + $1" if type_.real else f"({type_.wrapping})($0 ^ $0 >> 3) * ($1 | 1)"
    rounds = [statement(f"{state} = {step};", state, term)]
    if scope.chance(0.1):
        rounds.append(statement(f"if ({state} > $0) break;", scope.invariant(type_)))
    if scope.chance(0.1):
        rounds.append(statement(f"{scope.private_array(type_).name}[i] = {state};"))
    loop = statement(f"for ({j} = 0; {j} < {end}; {j}++) {{\n$0}}", block(rounds))
    items = [statement(f"{state} = $0;", scope.load(type_)), maybe_guarded(scope, loop, 0.12)]
    if scope.chance(0.6):
        items.append(publish(scope, state))
    scope.sources += [state] * 2
    scope.values.append(state)
    return block(items)
