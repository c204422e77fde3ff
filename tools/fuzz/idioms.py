"""Statements that need more than classic vectorization: exits, compression, scans and their kin."""

from tools.fuzz.classic import Maker, combine, fixed_distance, maybe_guarded, publish, serial_cycle
from tools.fuzz.expressions import arithmetic, condition, value, varying
from tools.fuzz.function import Array
from tools.fuzz.nodes import (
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


def rare_condition(scope: Scope) -> Node:
    """A condition that first holds in a random iteration, or never."""
    type_, function = scope.integer_type(), scope.function
    array = scope.private_array(type_, (1, 100))
    kind = scope.pick("equal", "above", "zero", "either", "mismatch", "pair")
    planted = 0 if kind == "zero" else 101
    array.setup = f"for (int hit = random_in(0, 2); hit > 0; hit--) in.{array.name}[random_position(in.n)] = {planted};"
    element, key = f"{array.name}[i]", function.bounded_parameter(101, 101, type_)
    if kind == "mismatch":
        twin = scope.private_array(type_, (1, 100))
        twin.setup = f"memcpy(in.{twin.name}, in.{array.name}, span * sizeof({type_}));"
        twin.setup += f"\nin.{twin.name}[random_position(in.n)] = 0;"
        test = f"{element} != {twin.name}[i]"
    else:
        tests = {
            "equal": f"== {key}",
            "above": "> 100",
            "zero": "== 0",
            "pair": f"> 70 && {scope.element(array, 1)} == {key}",
            "either": f"== {key} || {element} == 127",
        }
        test = f"{element} {tests[kind]}"
    return expression(I32, f"({test})", within=(0, 1))


def early_exit(scope: Scope) -> Node:
    test = rare_condition(scope) if scope.chance(0.7) and not scope.parent else condition(scope)
    on_exit = []
    if scope.chance(0.5):
        type_ = scope.any_type()
        on_exit.append(statement(f"{scope.accumulator(type_)} = $0;", varying(scope, type_)))
    if scope.chance(0.15):
        type_ = scope.any_type()
        on_exit.append(
            statement(f"{scope.element(scope.output_array(type_))} = $0;", scope.constant(type_))
        )
    leave = (
        f"return {scope.counter} + {scope.rng.randint(1, 9)}000;"
        if scope.chance(0.25) and not scope.parent
        else "break;"
    )
    return statement(f"if ($0) {{\n$1{leave}\n}}", test, block(on_exit))


def cursor(scope: Scope) -> Node:
    return scope.accumulator(
        scope.pick(I32, I64, U32, U64),
        scope.pick(literal(I32, 0), scope.function.bounded_parameter(0, 5)),
    )


def packed_array(scope: Scope, type_: Type) -> Array:
    array = scope.new_array(type_)
    array.index, array.stride, array.stored = "i", 1, True
    return array


def _compress_records(scope: Scope, type_: Type) -> Node:
    """A filter that fills several fields, in any order, upward or downward."""
    fields, array = scope.pick(2, 3, 3, 4), scope.private_array(type_)
    array.after = fields
    kept = scope.accumulator(I64, literal(I32, 0))
    record = scope.pick(f"{kept}", f"{kept}", f"(n - 1 - {kept})")
    stores = [
        statement(
            f"{array.name}[{fields} * {record} + {field}] = $0;",
            scope.constant(type_) if scope.chance(0.15) else varying(scope, type_),
        )
        for field in range(fields)
    ]
    scope.rng.shuffle(stores)
    return branch("if ($0) {\n$1}", condition(scope), block([*stores, statement(f"{kept}++;")]))


def _compress(scope: Scope) -> Node:
    type_ = scope.any_type()
    style = scope.pick("branch", "branch", "branch-free", "pointer", "in place", "two-way", "record")
    if style == "record":
        return _compress_records(scope, type_)
    if style == "in place":
        array, kept = packed_array(scope, type_), scope.accumulator(I64, literal(I32, 0))
        keeps = f"{array.name}[i] {scope.pick('<', '!=', '>=')} $0"
        return statement(
            f"if ({keeps}) {array.name}[{kept}++] = {array.name}[i];", scope.invariant(type_)
        )
    test, first = condition(scope), varying(scope, type_)
    array = packed_array(scope, type_)
    if style == "pointer":
        pointer = scope.function.pointer(array)
        array.before = 1
        scope.results.append(expression(I64, f"({pointer} - {array.name})"))
        return statement(
            f"if ($0) {scope.pick(f'*{pointer}++', f'*{pointer}++', f'*--{pointer}')} = $1;",
            test,
            first,
        )
    count = cursor(scope)
    stores = [statement(f"{array.name}[{count}] = $0;", first)]
    if style == "two-way":
        other = f"{packed_array(scope, type_).name}[{cursor(scope)}++]"
        return statement(f"if ($0) {array.name}[{count}++] = $1; else {other} = $1;", test, first)
    if scope.chance(0.3):
        stores.append(statement(f"{packed_array(scope, U32).name}[{count}] = i;"))
    if style == "branch-free":
        return statement(f"$1{count} += $0;", test, block(stores))
    return branch("if ($0) {\n$1}", test, block([*stores, statement(f"{count}++;")]))


def _expand(scope: Scope) -> Node:
    type_, test, used = scope.any_type(), condition(scope), cursor(scope)
    dense, target = scope.private_array(type_).name, scope.element(scope.output_array(type_))
    return statement(
        scope.pick(
            f"if ($0) {target} = {dense}[{used}++];",
            f"{target} = $0 ? {dense}[{used}++] : $1;",
            f"{{\nint taken = $0;\n{target} = {dense}[{used}];\n{used} += taken;\n}}",
        ),
        test,
        scope.constant(type_),
    )


def selection(scope: Scope) -> Node:
    """Argmin or argmax, first or last, with companion values."""
    type_ = scope.any_type()
    key, best = scope.function.variable(type_, "0"), scope.accumulator(
        type_, live_out=scope.chance(0.7)
    )
    updates = [
        (best, key),
        (scope.accumulator(scope.pick(I32, I64, scope.counter.type)), scope.counter),
    ]
    for _ in range(scope.pick(0, 0, 1, 2)):
        companion = scope.any_type()
        updates.append((scope.accumulator(companion), varying(scope, companion)))
    test = f"{key} {scope.pick('<', '>', '<=', '>=')} {best}"
    if scope.chance(0.7):
        update = statement(
            f"if ({test}) {{\n$0}}", block(statement(f"{to} = $0;", new) for to, new in updates)
        )
    else:
        update = block(
            statement(f"{to} = {test} ? $0 : {to};", new) for to, new in reversed(updates)
        )
    return block(
        [statement(f"{key} = $0;", varying(scope, type_)), maybe_guarded(scope, update, 0.15)]
    )


def last_seen(scope: Scope) -> Node:
    type_ = scope.any_type()
    last = scope.accumulator(type_)
    items = [statement(f"if ($0) {last} = $1;", condition(scope), varying(scope, type_))]
    if scope.chance(0.6):
        items.insert(scope.pick(0, 1, 1), publish(scope, last))
    return block(items)


def scan(scope: Scope) -> Node:
    type_ = scope.any_type() if scope.chance(0.2) else scope.integer_type()
    running = scope.accumulator(type_, live_out=scope.chance(0.5))
    term = varying(scope, type_)
    if scope.chance(0.15):
        window = scope.new_array(type_)
        ends = (expression(type_, scope.element(window, at)) for at in (scope.pick(3, 8, 20), 0))
        term = cast(arithmetic("-", *ends), type_)
    items = [maybe_guarded(scope, combine(scope, str(running), type_, term), 0.15)]
    use = (
        publish(scope, running)
        if scope.chance(0.7)
        else combine(scope, str(scope.accumulator(type_)), type_, running)
    )
    items.insert(scope.pick(0, 1, 1), use)
    return block(items)


def _segmented_sum(scope: Scope) -> Node:
    type_ = scope.any_type() if scope.chance(0.2) else scope.integer_type()
    running = scope.accumulator(type_, live_out=scope.chance(0.5))
    term, fresh = (scope.pick(scope.constant(type_), varying(scope, type_)) for _ in range(2))
    if scope.chance(0.5):
        step = combine(scope, str(running), type_, term, scope.pick("+", "+", "-"))
    else:
        step = combine(scope, str(running), type_, term)
    restart = statement(f"{running} = $0;", fresh)
    if scope.chance(0.5):
        items = [branch("if ($0) {\n$1} else {\n$2}", condition(scope), block([step]), block([restart]))]
    else:
        items = [maybe_guarded(scope, step), maybe_guarded(scope, restart, 1)]
        scope.rng.shuffle(items)
    longest = combine(scope, str(scope.accumulator(type_)), type_, running)
    items.insert(scope.pick(0, 1, 2), publish(scope, running) if scope.chance(0.5) else longest)
    return block(items)


def _memory_scan(scope: Scope) -> Node:
    type_ = scope.integer_type()
    array, distance = packed_array(scope, type_), scope.pick(1, 1, 1, 2, 3, 4)
    target, earlier = scope.element(array, distance), expression(type_, scope.element(array, 0))
    if scope.chance(0.5):
        return combine(scope, target, type_, earlier)
    return statement(f"{target} = $0;", arithmetic("+", earlier, varying(scope, type_)))


def closed_form(scope: Scope) -> Node:
    """Recurrences that look serial and have an exact parallel form."""
    kind = scope.pick(
        "multiply-add", "multiply-add", "second order", "saturating", "floor", "shift in"
    )
    type_ = scope.pick(U8, U16, U32, U32, U64)
    wide = type_.wrapping
    if kind == "floor":
        level = scope.accumulator(I64, scope.function.bounded_parameter(0, 99))
        term = scope.load(scope.pick(U8, I32))
        return statement(f"{level} += $0 - 3l;\nif ({level} < 0) {level} = 0;", term)
    state = scope.accumulator(type_)
    if kind == "multiply-add":
        factor = scope.pick(
            literal(U32, 31), literal(U32, 33), literal(U32, 16777619), scope.invariant(type_)
        )
        update = statement(
            f"{state} = ({wide}){state} * $0 + $1;",
            factor,
            cast(varying(scope, scope.integer_type()), type_),
        )
    elif kind == "second order":
        slope = scope.accumulator(type_)
        update = statement(
            f"{state} += {slope};\n{slope} += $0;",
            scope.pick(scope.constant, scope.invariant)(type_),
        )
    elif kind == "saturating":
        limit = literal(type_, type_.high)
        term = cast(scope.load(scope.pick(U8, type_)), type_)
        update = statement(
            scope.pick(
                f"{state} = {state} > {limit} - $0 ? {limit} : {state} + $0;",
                f"{state} = {state} > $0 ? {state} - $0 : 0;",
            ),
            term,
        )
    else:
        update = statement(f"{state} = ({wide}){state} << 1 | $0;", condition(scope, 0))
    return (
        block([update, publish(scope, state)])
        if kind == "second order" or scope.chance(0.15)
        else update
    )


def _pack_bits(scope: Scope) -> Node:
    type_ = scope.pick(U8, U16, U32, U64)
    bits = type_.bits
    word = f"{scope.private_array(type_).name}[i / {bits}]"
    bit = scope.pick(f"i % {bits}", f"i % {bits}", f"{bits - 1} - i % {bits}")
    return statement(
        scope.pick(
            f"{word} |= ({type_})$0 << ({bit});", f"if ($0) {word} |= ({type_})1 << ({bit});"
        ),
        condition(scope, 0),
    )


def _histogram(scope: Scope) -> Node:
    type_ = scope.pick(U32, scope.any_type())
    index = scope.table_index()
    slot = scope.function.variable(index.type, "0", (0, 255))
    amount = literal(type_, 1) if scope.chance(0.5) else varying(scope, type_)
    update = combine(
        scope, f"{scope.private_array(type_).name}[{slot}]", type_, amount, scope.pick("+", "+", "")
    )
    return block([statement(f"{slot} = $0;", index), maybe_guarded(scope, update, 0.2)])


def _dependence(scope: Scope) -> Node:
    type_ = scope.any_type()
    first, second = packed_array(scope, type_).name, packed_array(scope, type_).name
    near, function = scope.pick(1, 1, 2, 3), scope.function

    def assign(target: str, source: str) -> Node:
        operand = scope.invariant(type_) if scope.chance(0.5) else scope.load(type_)
        return statement(
            f"{target} = $0;",
            arithmetic(scope.pick("+", "-", "*"), expression(type_, source), operand),
        )

    fresh = scope.element(scope.new_array(type_))
    kind = scope.pick(
        "reorder", "anti", "forward", "output", "distance", "distance", "one element", "mirror"
    )
    if kind == "reorder":
        pairs = [(f"{second}[i]", f"{first}[i]"), (f"{first}[i + {near}]", fresh)]
    elif kind == "anti":
        pairs = [(f"{first}[i]", fresh), (f"{second}[i]", f"{first}[i + {near}]")]
    elif kind == "forward":
        pairs = [(f"{first}[i + {near}]", fresh), (f"{second}[i]", f"{first}[i]")]
    elif kind == "output":
        pairs = [(f"{first}[i]", fresh), (f"{first}[i + {near}]", f"{second}[i]")]
    elif kind == "distance":
        pairs = [
            (f"{first}[i]", f"{first}[(int)i - {function.parameter(I32, 'random_distance()')}]")
        ]
    elif kind == "one element":
        pairs = [(f"{first}[i]", f"{first}[{function.parameter(I32, 'random_position(in.n)')}]")]
    else:
        pairs = [(f"{first}[i]", f"{first}[(long)n - (long)i]")]
        next(array for array in function.arrays if array.name == first).before = 1
    return block(maybe_guarded(scope, assign(*pair), 0.1) for pair in pairs)


def _ordered_sum(scope: Scope) -> Node:
    type_ = scope.any_type()
    total = scope.accumulator(type_)
    return block(
        [combine(scope, str(total), type_, value(scope, type_, 3), "+"), publish(scope, total)]
    )


_MAKERS: dict[Maker, float] = {
    early_exit: 7,
    _compress: 5,
    selection: 4,
    _dependence: 4,
    scan: 3.5,
    closed_form: 3,
    _expand: 2,
    last_seen: 2,
    _histogram: 2,
    _memory_scan: 1.5,
    _segmented_sum: 1.5,
    _pack_bits: 1,
    _ordered_sum: 0.7,
    serial_cycle: 0.7,
    fixed_distance: 0.5,
}


def idiom_statement(scope: Scope) -> Node:
    scope.ordered = True
    return scope.weighted(_MAKERS)(scope)
