"""Statements on elements that are no plain numbers: structs, pointers and odd integers."""

from tools.fuzz import running
from tools.fuzz.classic import combine, maybe_guarded
from tools.fuzz.expressions import arithmetic, condition, varying
from tools.fuzz.function import Array
from tools.fuzz.idioms import cursor
from tools.fuzz.nodes import (
    F32,
    I16,
    I32,
    I64,
    U8,
    U32,
    U64,
    Node,
    Type,
    block,
    cast,
    expression,
    statement,
)
from tools.fuzz.scope import Scope

_POINTER = Type("Pointer", 64, False)
_I128, _U128 = Type("__int128", 128, True), Type("unsigned __int128", 128, False)


def _struct_arrays(scope: Scope, members: list[Type], bit_fields: bool) -> tuple[Array, Array]:
    """Two arrays of a new struct, whose members are f0, f1 and so on."""
    function = scope.function
    tag = f"s{len(function.structs)}"
    function.structs[tag] = " ".join(
        f"{type_} f{at}{f' : {scope.pick(1, 3, 5, 7)}' * bit_fields};"
        for at, type_ in enumerate(members)
    )
    widest = max(members, key=lambda type_: type_.bits)
    alike = len(set(members)) == 1
    unit = widest if alike else f"uint{widest.bits}_t"
    fill = "REALS" if alike and widest.real else "INTEGERS"
    arrays = [scope.private_array(Type(f"struct {tag}", 0, False)) for _ in range(2)]
    for array in arrays:
        units = f"({{count}}) * sizeof(struct {tag}) / {widest.bits // 8}"
        array.allocation = f"(struct {tag}*){fill}({unit}, {units})"
        # Random bits could make a signalling NaN.
        array.setup = "\n".join(
            f"for (size_t at = 0; at < span; at++) in.{array.name}[at].f{at} = random_real();"
            for at, type_ in enumerate(members)
            if type_.real and not alike
        )
    return arrays[0], arrays[1]


def structs(scope: Scope) -> Node:
    count, kind = scope.pick(2, 2, 3, 3, 4, 5), scope.weighted({"alike": 5, "mixed": 4, "bits": 1})
    if kind == "mixed":
        members = [scope.pick(U8, I16, I32, I32, U32, I64, F32) for _ in range(count)]
    else:
        members = [scope.any_type() if kind == "alike" else scope.pick(U8, U32)] * count
    source, target = (each.name for each in _struct_arrays(scope, members, kind == "bits"))
    # A bit-field is promoted to int, whatever its type.
    text = "(uint32_t){}[i].f{}" if kind == "bits" and members[0] == U32 else "{}[i].f{}"
    fields = [expression(type_, text.format(source, at)) for at, type_ in enumerate(members)]
    scope.sources += fields
    use = scope.weighted({"read": 3, "update": 5, "copy": 2 * (kind == "alike")})
    if use == "read":
        field = scope.pick(*fields)
        total = cast(arithmetic(scope.pick("+", "*"), field, scope.load(field.type)), field.type)
        return running.consume(scope, total)
    if use == "copy":
        slot = scope.pick("i", f"{cursor(scope)}++")
        test = f"{source}[i].f0 {scope.pick('<', '>')} $0"
        copy = f"if ({test}) {target}[{slot}] = {source}[i];"
        return statement(copy, scope.invariant(members[0]))
    target = scope.pick(source, target, target)
    stores = []
    for at in sorted(scope.rng.sample(range(count), scope.pick(count, count, 1, 2))):
        type_ = members[at]
        if type_.real and len(set(members)) > 1:
            # The harness compares these bytes exactly, so they must not become a NaN.
            stored = scope.load(I16)
        else:
            other = scope.pick(scope.invariant, scope.constant, scope.load)(type_)
            stored = arithmetic(scope.pick("+", "-", "*"), fields[at], other)
        stores.append(statement(f"{target}[i].f{at} = $0;", stored))
    return maybe_guarded(scope, block(stores), 0.2)


def _pointer_array(scope: Scope, with_nulls: bool = False) -> str:
    array = scope.private_array(_POINTER)
    array.allocation = f"POINTERS({{count}}, {int(with_nulls)})"
    return array.name


def _pointer_variable(scope: Scope, initial: str) -> Node:
    """Its place in the pool is a result; its address is not."""
    variable = scope.function.variable(_POINTER, initial)
    scope.results.append(expression(I64, f"({variable} - pool)"))
    return variable


def pointers(scope: Scope) -> Node:
    kind = scope.pick(
        *("extreme", "extreme", "best target", "last", "search", "select"),
        *("filter", "follow", "distance", "previous", "address"),
    )
    nullable = kind in ("search", "filter", "follow") and scope.chance(0.7)
    array = _pointer_array(scope, nullable)
    each, order = f"{array}[i]", scope.pick("<", ">", "<=", ">=")
    key = str(scope.function.parameter(_POINTER, "pool + random_in(0, kPoolSize - 1)"))
    if kind == "follow":
        return running.consume(scope, expression(I32, f"({each} ? *{each} : 0)"))
    if kind == "distance":
        return running.consume(scope, expression(I64, f"({each} - {key})", within=(-255, 255)))
    if kind == "search":
        scope.results.append(scope.counter)
        return statement(f"if ({each} == {scope.pick(key, '0') if nullable else key}) break;")
    if kind == "filter":
        test = each if nullable else f"{each} {order} {key}"
        return statement(f"if ({test}) {_pointer_array(scope)}[{cursor(scope)}++] = {each};")
    if kind == "select":
        chosen = f"{_pointer_array(scope)}[i] = $0 ? {each} : {scope.pick(key, '0')};"
        return statement(chosen, condition(scope, 0))
    held = _pointer_variable(scope, key if nullable else scope.pick(key, f"{array}[0]"))
    if kind == "previous":
        rises = expression(I32, f"({each} {order} {held})", within=(0, 1))
        count = combine(scope, str(scope.accumulator(I32)), I32, rises, "+")
        return block([count, statement(f"{held} = {each};")])
    if kind == "last":
        return statement(f"if ($0) {held} = {each};", condition(scope, 0))
    if kind == "address":
        index = scope.load(scope.integer_type())
        return statement(f"if ($0) {held} = &pool[$1 & 255];", condition(scope, 0), index)
    test = f"{each} {order} {held}" if kind == "extreme" else f"*{each} {order} *{held}"
    where = f", {scope.accumulator(I32)} = i" if scope.chance(0.3) else ""
    return statement(f"if ({test}) {held} = {each}{where};")


def wide_integers(scope: Scope) -> Node:
    """Division is left out: it needs a run-time library."""
    first, second = varying(scope, I64), scope.load(scope.pick(I64, U64))
    wide = f"{scope.private_array(_U128).name}[i]"
    magnitude = f"({_I128})($0 & INT64_MAX)"
    value = scope.pick(
        f"({_U128})$0 * $1",
        f"(({_U128})$0 << 64 | (uint64_t)$1)",
        f"($0 == 0 ? 0 : $0 < 0 ? -{magnitude} : {magnitude})",
        f"($0 == 0 ? 0 : $0 < 0 ? -{magnitude} : {magnitude})",
        f"($0 < 0 ? {wide} : ({_U128})$1)",
        f"({wide} + $0)",
        f"({wide} >> {scope.pick(1, 63, 64, 100)} ^ $0)",
    )
    kind = scope.weighted({"store": 5, "half": 2, "sum": 1.5, "extreme": 1})
    if kind == "store":
        target = scope.private_array(scope.pick(_I128, _U128)).name
        return maybe_guarded(scope, statement(f"{target}[i] = {value};", first, second), 0.15)
    if kind == "half":
        high = expression(U64, f"(uint64_t)(({_U128}){value} >> 64)", first, second)
        return running.consume(scope, high)
    total = scope.function.variable(_U128, "0")
    scope.results += [expression(U64, f"({total} >> {shift})") for shift in (0, 64)]
    if kind == "sum":
        return statement(f"{total} += {value};", first, second)
    return statement(f"if ({value} > {total}) {total} = {value};", first, second)


def bit_precise_integers(scope: Scope) -> Node:
    """Arithmetic in a width that no machine has, and elements that do not fill their bytes."""
    bits = scope.pick(3, 7, 12, 24, 24, 33, 48, 65, 100)
    type_, signed = Type(f"unsigned _BitInt({bits})", bits, False), f"_BitInt({bits})"
    operands = scope.load(scope.integer_type()), varying(scope, scope.integer_type())
    left = f"({type_})$0"
    right = f"{scope.private_array(type_).name}[i]" if scope.chance(0.4) else f"({type_})$1"
    value = scope.pick(
        f"({left} {scope.pick('+', '-', '*', '^')} {right})",
        f"({left} {scope.pick('+', '*')} {right}) >> {scope.rng.randrange(1, bits)}",
        f"({type_})(({signed}){right} >> {scope.rng.randrange(1, bits)})",
        f"(({signed}){left} < ({signed}){right} ? {left} : {right})",
    )
    kind = scope.weighted({"store": 2, "use": 3, "carry": 3})
    if kind == "store":
        target = scope.private_array(type_).name
        return maybe_guarded(scope, statement(f"{target}[i] = {value};", *operands), 0.15)
    wider = scope.pick(U32, U64)
    if kind == "use":
        return running.consume(scope, expression(wider, f"({wider})({value})", *operands))
    total = scope.function.variable(type_, "1")
    scope.results += [expression(U64, f"({total} >> {shift})") for shift in (0, bits // 2)]
    update = scope.pick(
        f"{total} {scope.pick('+', '+', '^')}= {value};",
        f"if (({value}) > {total}) {total} = {value};",
    )
    items = [statement(update, *operands)]
    if scope.chance(0.3):
        items.append(running.consume(scope, expression(wider, f"({wider}){total}")))
    return block(items)
