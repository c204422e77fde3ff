"""Nests in which a running value of one level is handed to the other."""

from tools.fuzz import nests, running
from tools.fuzz.expressions import arithmetic
from tools.fuzz.nodes import I32, I64, U32, Node, block, cast, expression, statement
from tools.fuzz.scope import Scope


def inner_header(scope: Scope) -> tuple[str, Node]:
    """A `for` line and its counter, which stays below 300. LLVM does not unroll 70 trips whole."""
    counter = scope.function.variable(scope.pick(I32, I32, U32, I64), "0", (0, 299))
    end = scope.weighted({"m": 4, "70": 2, "per lane": 1})
    if end == "per lane":
        end = f"{scope.private_array(I32, (0, 12)).name}[i]"
    return f"for ({counter} = 0; {counter} < {end}; {counter}++)", counter


def nest(scope: Scope) -> Node:
    source = scope.load(scope.any_type())
    kind = scope.weighted({"down": 5, "up": 3, "both": 1.5, "round trip": 1, "any": 1})
    if kind == "down":
        return running.carry(scope, source, _hand_down(running.consume))
    if kind == "up":
        return _hand_down(_hand_up)(scope, source)
    if kind == "both":
        return running.carry(scope, source, _hand_down(_hand_up))
    if kind == "any":
        return running.carry(scope, source, _offer_to_any_loop)
    # What one inner loop ends with starts the next.
    state = scope.accumulator(source.type)
    return _hand_down(lambda _, end: statement(f"{state} = $0;", end))(scope, state)


def _hand_up(scope: Scope, result: Node) -> Node:
    return running.carry(scope, result, running.consume)


def _offer_to_any_loop(scope: Scope, value: Node) -> Node:
    scope.values += [value] * 3
    return nests.inner_loop(scope)


def _hand_down(use_result: running.Use) -> running.Use:
    def inner_loop(scope: Scope, handed: Node) -> Node:
        type_ = handed.type
        header, j = inner_header(scope)
        state = scope.function.variable(type_, "0")
        table = scope.private_array(type_).name
        term = expression(type_, f"{table}[{scope.pick(j, j, f'i + {j}')}]")
        role = scope.weighted({"start": 6, "operand": 2, "limit": 1, "bound": not type_.real})
        start = handed if role == "start" else scope.load(type_)
        if role == "operand":
            term = cast(arithmetic(scope.pick("+", "*"), term, handed), type_)
        step = "$0 * $1 + 1" if type_.real else f"({type_.wrapping})($0 ^ $0 >> 3) * ($1 | 1)"
        items = [statement(f"{state} = {step};", state, term)]
        if role == "limit":
            items.append(statement(f"if ({state} > $0) break;", handed))
        elif role == "bound":
            items.insert(0, statement(f"if ({j} >= ($0 & 7)) break;", handed))
        loop = statement(f"{header} {{\n$0}}", block(items))
        return block([statement(f"{state} = $0;", start), loop, use_result(scope, state)])

    return inner_loop
