"""The loops that people write: short statements of several kinds, over untidy data."""

from tools.fuzz import data_types, handover, idioms, running
from tools.fuzz.classic import Maker
from tools.fuzz.expressions import arithmetic, condition, varying
from tools.fuzz.function import Array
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
    Node,
    block,
    branch,
    cast,
    expression,
    literal,
    statement,
)
from tools.fuzz.scope import Scope, place_in_flat_loop


def place(scope: Scope, array: Array) -> None:
    """Walks an array by `i`, at times in unsigned arithmetic that might wrap for all LLVM knows."""
    kind = scope.weighted({"unit": 20, "unsigned": 2, "divided": 1, "other": 2})
    if kind == "other":
        place_in_flat_loop(scope, array)
    elif kind == "divided":
        array.index = scope.pick("i / 2", "i / 3", "i / 4", "(i >> 1)", "(i + 1) / 2")
    elif kind == "unsigned" and scope.chance(0.3):
        array.stride = array.after = scope.pick(2, 3, 4)
        array.index = f"{array.stride}u * (uint32_t)i"
    elif kind == "unsigned":
        array.index = f"(uint32_t)i + {scope.function.bounded_parameter(0, 40, U32)}"


def loop_template(scope: Scope) -> str:
    """The outermost loop, with the holes $0 for its body and $1 for further steps."""
    if scope.chance(0.95):
        return "for (i = 0; i < n; i++$1) {\n$0}"
    # A store may hit the bound, and then lowers it, or raises it to less than n + reach.
    marks, bound = scope.private_array(I32), scope.private_array(I32)
    marks.restrict = bound.restrict = False
    bound.setup = (
        f"if (one_in(3)) in.{bound.name} = in.{marks.name} + random_position(in.n);\n"
        f"*in.{bound.name} = in.n;"
    )
    return f"for (i = 0; i < *{bound.name}; i++$1) {{\n{marks.name}[i] = i & 7;\n$0}}"


def body(scope: Scope, nested: bool) -> list[Node]:
    scope.ordered = True
    makers = [scope.weighted(_MAKERS) for _ in range(scope.pick(1, 1, 1, 2, 2, 3) - nested)]
    if nested:
        makers.insert(scope.pick(0, len(makers)), handover.nest)
    items = [make(scope) for make in makers]
    if scope.chance(0.15):
        hold_arguments(scope)
    return items


def hold_arguments(scope: Scope) -> None:
    """Moves some of the arguments into a struct, from which the loop may have to reload them."""
    function = scope.function
    names = [array.name for array in function.arrays]
    names += [parameter.name for parameter in function.parameters]
    function.held |= {name for name in names if scope.chance(0.6)}


def _running_value(scope: Scope) -> Node:
    return running.carry(scope, scope.load(scope.any_type()), running.consume)


def plain_value(scope: Scope) -> Node:
    return running.consume(scope, varying(scope, scope.any_type()))


def _chain(scope: Scope) -> Node:
    source = scope.load(scope.integer_type())
    if scope.chance(0.5):
        return running.mix(scope, source)
    return running.carry(scope, source, running.mix)


def _rare_call(scope: Scope) -> Node:
    keys = scope.private_array(scope.pick(U8, I32), (0, 99))
    rare = f"{keys.name}[i] > 97"
    if scope.chance(0.3):
        rare = f"__builtin_expect({rare}, 0)"
    value = scope.load(scope.integer_type())
    kind = scope.pick("note", "note", "leave", "pure", "pure", "observe")
    if kind == "pure":
        return running.consume(scope, expression(U32, f"({rare} ? scramble($0) : $0)", value))
    if kind == "observe":
        target = scope.element(scope.output_array(value.type))
        return statement(f"{target} = $0;\nif ({rare}) note_byte_at(&{target});", value)
    call = "{ note($0); break; }" if kind == "leave" else "note($0);"
    items = [statement(f"if ({rare}) {call}", scope.pick(value, scope.counter))]
    items.insert(scope.pick(0, 1), running.consume(scope, value))
    return block(items)


def _resample(scope: Scope) -> Node:
    """Repeats each element, or drops some, and does a little arithmetic."""
    type_ = scope.pick(U8, U8, U8, I8, I16, U16, scope.any_type())
    source, target = scope.private_array(type_), scope.private_array(type_)
    source.after = 2
    index = scope.pick("i / 2", "i / 2", "i / 2", "i / 4", "i / 3", "i / 8", "2 * i", "i * 2 / 3")
    element = expression(type_, f"{source.name}[{index}]")
    other = literal(type_, scope.pick(2, 2, 3, 4, 16)) if scope.chance(0.7) else scope.load(type_)
    result = arithmetic(scope.pick("*", "*", "+", "-"), element, other)
    return statement(f"{target.name}[i] = $0;", result)


def _switched_narrow_access(scope: Scope) -> Node:
    """Narrow elements under an invariant condition, beside wide ones that keep the VF low."""
    wide, narrow = scope.pick(F64, F64, I64, F32, I32), scope.pick(U8, U8, I8, U16)
    flag = scope.function.bounded_parameter(0, 1)
    # LLVM unswitches on the first form at -O3, but is slow to see that the second is invariant.
    hidden = f"((uint8_t)($1 - {flag}) != (uint8_t)$1)"
    test = expression(
        I32, scope.pick("($0 != 0)", "($0 == 0)", hidden), flag, scope.load(U8), within=(0, 1)
    )
    target = scope.element(scope.output_array(wide))

    def access() -> Node:
        if scope.chance(0.3):
            stored = scope.load(scope.pick(narrow, I32, I64))
            return statement(f"{scope.private_array(narrow).name}[i] = $0;", stored)
        element = expression(narrow, f"{scope.private_array(narrow).name}[i]")
        total = arithmetic(scope.pick("+", "*"), scope.load(wide), cast(element, wide))
        return statement(f"{target} = $0;", total)

    taken = [access()]
    if scope.chance(0.4):
        taken.append(branch("if ($0) {\n$1}", condition(scope, 0), block([access()])))
    other = statement(f"{target} = $0;", scope.load(wide))
    return branch("if ($0) {\n$1} else {\n$2}", test, block(taken), block([other]))


_MAKERS: dict[Maker, float] = {
    _running_value: 4,
    plain_value: 2,
    idioms.idiom_statement: 3,
    data_types.structs: 3.5,
    data_types.pointers: 3,
    data_types.wide_integers: 1.5,
    data_types.bit_precise_integers: 1,
    _switched_narrow_access: 2,
    _resample: 2,
    _rare_call: 1.2,
    running.running_maximum: 0.6,
    _chain: 0.3,
}
