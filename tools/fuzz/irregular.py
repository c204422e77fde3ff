"""Loops that are regular only most of the time: a plan must assume something, or leave and resume.

The inputs break each assumption now and then.
"""

from tools.fuzz import everyday, running
from tools.fuzz.classic import Maker, maybe_guarded, publish
from tools.fuzz.expressions import arithmetic, condition, varying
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
    block,
    cast,
    expression,
    literal,
    statement,
)
from tools.fuzz.scope import Scope


def body(scope: Scope) -> list[Node]:
    scope.ordered = True
    items = [irregular_statement(scope) for _ in range(scope.pick(1, 1, 1, 1, 2))]
    if scope.chance(0.25):
        items.insert(scope.pick(0, len(items)), everyday.plain_value(scope))
    if scope.chance(0.4):
        everyday.hold_arguments(scope)
    return items


def irregular_statement(scope: Scope) -> Node:
    return scope.weighted(_MAKERS)(scope)


def _seldom(scope: Scope) -> str:
    """A condition that holds never, rarely or often, as the run has it."""
    keys = scope.private_array(scope.pick(U8, I32), (0, 99))
    threshold = scope.function.parameter(I32, "one_in(3) ? 99 : one_in(3) ? 40 : 97")
    return f"{keys.name}[i] > {threshold}"


def _access_at(scope: Scope, index: str) -> Node:
    type_ = scope.any_type()
    element = f"{scope.private_array(type_).name}[{index}]"
    if scope.chance(0.5):
        return running.consume(scope, expression(type_, element))
    operator = "=" if type_.real else scope.pick("=", "=", "^=")
    return statement(f"{element} {operator} $0;", varying(scope, type_))


def _ring(scope: Scope) -> Node:
    function, type_ = scope.function, scope.pick(I32, U32, U32, U64, I64)
    head = function.bounded_parameter(0, 300, type_)
    size = scope.pick(function.bounded_parameter(1, 200, type_), literal(type_, 100))
    mask = scope.pick(function.parameter(type_, "(1 << random_in(0, 8)) - 1"), literal(type_, 127))
    if scope.chance(0.5):
        return _access_at(scope, scope.pick(f"({head} + i) & {mask}", f"({head} + i) % {size}"))
    at = scope.accumulator(type_, expression(type_, f"{head} % {size}"))
    step = scope.pick(
        f"if (++{at} == {size}) {at} = 0;",
        f"if (++{at} >= {size}) {at} -= {size};",
        f"{at} = ({at} + 1) & {mask};",
        f"{at} = ({at} + 1) % {size};",
        f"{at} = {at} ? {at} - 1 : {size} - 1;",
    )
    items = [_access_at(scope, str(at))]
    items.insert(scope.pick(0, 1, 1), statement(step))
    return block(items)


def _border(scope: Scope) -> Node:
    last = scope.pick("(int)n - 1", str(scope.function.bounded_parameter(0, 90)))
    low, high = f"(int)i - {scope.pick(1, 1, 2, 5)}", f"(int)i + {scope.pick(1, 1, 3)}"
    indices = (
        f"{low} < 0 ? 0 : {low}",
        f"{high} > {last} ? {last} : {high}",
        f"{low} < 0 ? -({low}) : {low}",
        f"{low} < 0 ? 0 : {low} > {last} ? {last} : {low}",
    )
    return block(_access_at(scope, scope.pick(*indices)) for _ in range(scope.pick(1, 2)))


def _periodic(scope: Scope) -> Node:
    period, phase = scope.pick(2, 3, 3, 4, 4, 5, 8, 12, 16, 32), scope.function.bounded_parameter(0, 40, U32)
    return _access_at(scope, f"{scope.pick('i', 'i', '(i + 8)', f'(i + {phase})')} % {period}")


def _stream(scope: Scope) -> Node:
    """A cursor that lives in memory, where a store of the loop may hit it."""
    type_ = scope.pick(U8, U8, I32, scope.any_type())
    out, value = scope.private_array(type_), varying(scope, type_)
    out.restrict, out.after = False, 2
    if scope.chance(0.55):
        scope.function.held |= {out.name}
        scope.results.append(expression(type_, f"(*{out.name})"))
        parts = [maybe_guarded(scope, statement(f"*{out.name}++ = $0;", value))]
        if scope.chance(0.3):
            parts.insert(scope.pick(0, 1), statement(f"if ({_seldom(scope)}) *{out.name}++ = 92;"))
        if scope.chance(0.3):
            length = scope.private_array(U32)
            length.restrict = False
            parts.append(statement(f"++*{length.name};"))
        if scope.chance(0.3):
            source = scope.private_array(type_, (0, 99))
            source.restrict = False
            scope.function.held |= {source.name}
            scope.results.append(expression(type_, f"(*{source.name})"))
            parts[0] = statement(f"if (*{source.name} > 98) break;\n*{out.name}++ = *{source.name}++;")
        return block(parts)
    marks, count = scope.private_array(I32), scope.private_array(I32)
    marks.restrict = count.restrict = False
    count.setup = (
        f"if (one_in(4)) in.{count.name} = in.{marks.name} + random_position(in.n);\n"
        f"*in.{count.name} = random_in(0, 7);"
    )
    full = f"if (*{count.name} == {scope.function.bounded_parameter(0, 200)}) note(i);\n"
    write = scope.pick(
        f"{out.name}[(*{count.name})++] = $0;",
        f"{full}{out.name}[(*{count.name})++] = $0;",
        f"{out.name}[i + *{count.name}] = $0;",
    )
    items = [maybe_guarded(scope, statement(f"{{ {write} }}", value))]
    items.insert(scope.pick(0, 1), statement(f"{marks.name}[i] = i & 7;"))
    return block(items)


def _longer_step(scope: Scope) -> Node:
    """An escape that is written, or a character of two elements that is read."""
    type_, at = scope.pick(U8, U8, U16, I32), scope.accumulator(I64, literal(I32, 0))
    text = scope.private_array(type_, (0, 99) if scope.chance(0.5) else None)
    text.after = 2
    if not text.bounds:
        escape = f"if ({_seldom(scope)}) {text.name}[{at}++] = 92;"
        return statement(f"{escape}\n{text.name}[{at}++] = $0;", scope.load(type_))
    first, code = f"{text.name}[{at}]", scope.function.variable(U32, "0")
    longer = f"{code} = {first} << 6 | {text.name}[{at} + 1], {at} += 2"
    decode = f"if ({first} < {scope.pick(50, 98)}) {code} = {first}, {at}++; else {longer};"
    return block([statement(decode), running.consume(scope, code)])


def _checksum(scope: Scope) -> Node:
    type_, modulus = scope.pick(U32, U32, U16, U64), scope.pick(255, 65521, 65535, 251, 10)
    low, high = scope.accumulator(type_), scope.accumulator(type_)

    def add(total: Node, term: object) -> str:
        return scope.pick(
            f"{total} = ({total} + {term}) % {modulus};",
            f"{total} += {term}; if ({total} >= {modulus}) {total} -= {modulus};",
        )

    sums = [statement(add(low, "$0"), scope.load(scope.pick(U8, U8, U16)))]
    if scope.chance(0.7):
        sums.insert(scope.pick(0, 1, 1), statement(add(high, low)))
    return block(sums)


def _clamped_sum(scope: Scope) -> Node:
    function, term = scope.function, scope.load(scope.pick(I8, I16, U8))
    if scope.chance(0.3):
        term = expression(I32, f"{scope.private_array(I32, (-100000, 100000)).name}[i]")
    level = scope.accumulator(scope.pick(I32, I32, I64), function.bounded_parameter(-500, 500))
    floor = scope.pick(0, 0, function.bounded_parameter(-300, 10))
    cap = scope.pick(255, function.bounded_parameter(-5, 40000))
    step = scope.pick(
        f"{level} = {level} + $0 > $0 ? {level} + $0 : $0;",
        f"{level} = ({level} > 0 ? {level} : 0) + $0;",
        f"{level} += $0; if ({level} < {floor}) {level} = {floor};",
        f"{level} -= $0; if ({level} > {cap}) {level} = {cap};",
        f"{level} += $0; {level} = {level} < {floor} ? {floor} : {level} > {cap} ? {cap} : {level};",
    )
    if scope.chance(0.4):
        other = scope.pick(
            f"{level} = {scope.pick(0, cap, floor, -77)};",
            f"{{ {level} += 3; if ({level} > {cap}) {level} = {cap}; }}",
            f"{{ {level} -= 2; if ({level} < {floor}) {level} = {floor}; }}",
        )
        update = statement(f"if ($1) {other} else {{ {step} }}", term, condition(scope, 0))
    else:
        update = statement(step, term)
    return block([update, scope.pick(publish, running.consume)(scope, level)])


def _extremes(scope: Scope) -> Node:
    element = scope.load(scope.any_type())
    low, high = scope.accumulator(element.type), scope.accumulator(element.type)
    if element.type.real and scope.chance(0.3):
        replaces_nan = scope.pick(f"{low} != {low}", f"({low} != {low} && $0 == $0)")
        beats = f"$0 {scope.pick('<', '>')} {low}"
        return statement(f"if ({beats} || {replaces_nan}) {low} = $0;", element)
    if element.type.real and scope.chance(0.5):
        return statement(f"if ($0 {scope.pick('<', '>')} {low} || $0 != $0) {low} = $0;", element)
    return statement(f"if ($0 < {low}) {low} = $0; else if ($0 > {high}) {high} = $0;", element)


def _ordered_pair(scope: Scope) -> Node:
    """The smaller of two elements competes for the minimum, as in `std::minmax_element`."""
    type_ = scope.any_type()
    low, where = scope.accumulator(type_), scope.accumulator(I64, literal(I32, -1))
    order = scope.pick("<", "<", "<=", ">")

    def contest(element: str, position: str) -> str:
        return f"{{ if ({element} {order} {low}) {low} = {element}, {where} = {position}; }}"

    both = f"if ($0 < $1) {contest('$0', '2 * (long)i')} else {contest('$1', '2 * (long)i + 1')}"
    return statement(both, scope.load(type_), scope.load(type_))


def _clamped_real(scope: Scope) -> Node:
    element = scope.load(scope.pick(F32, F64))
    low, high = (literal(element.type, scope.pick(-50, 0, -0.0, 1, 60)) for _ in range(2))
    below, above = scope.pick("<", "<="), scope.pick(">", ">=")
    clamp = scope.pick(
        f"($0 {below} $1 ? $1 : $0 {above} $2 ? $2 : $0)",
        f"($0 {above} $2 ? $2 : $0 {below} $1 ? $1 : $0)",
    )
    return running.consume(scope, expression(element.type, clamp, element, low, high))


def _changing_factor(scope: Scope) -> Node:
    if scope.chance(0.5):
        sign = scope.accumulator(scope.pick(U32, F32, F64, U64))
        return block([running.consume(scope, sign), statement(f"{sign} = -{sign};")])
    digest = scope.accumulator(scope.pick(U32, U32, U64))
    step = f"if ($0) {digest} = {digest} * {scope.pick(31, 33, 10, '$1')} + $1;"
    return statement(step, condition(scope, 0), scope.load(U8))


def _byte_look_up(scope: Scope) -> Node:
    byte = scope.load(U8)
    if scope.chance(0.3):
        members = scope.rng.sample(range(256), scope.pick(3, 5, 9))
        test = " || ".join(f"$0 == {member}" for member in members)
        return running.consume(scope, expression(U8, f"(uint8_t)({test})", byte))
    size = scope.pick(16, 64, 128, 256, 256)
    entries = "".join(f"\\{scope.rng.randrange(256):o}" for _ in range(size))
    table = scope.pick(f'((const uint8_t*)"{entries}")', scope.private_array(U8).name)
    if scope.chance(0.3):
        scope.results.append(scope.counter)
        return statement(f"if ({table}[$0 % {size}] < {scope.pick(1, 3, 40)}) break;", byte)
    return running.consume(scope, expression(U8, f"{table}[$0 % {size}]", byte))


def _rounding_call(scope: Scope) -> Node:
    type_ = scope.pick(F32, F64)
    call = f"__builtin_{scope.pick('lrint', 'lround')}{'f' * (type_ == F32)}"
    # Some arguments are too large for the narrow instruction, but none for the call.
    scaled = f"{scope.private_array(I32).name}[i] * ({type_}){scope.pick(0.5, 0.001, 1.5)}"
    return running.consume(scope, expression(I64, f"{call}({scaled})"))


def _small_block(scope: Scope) -> Node:
    """The calls that LLVM makes of assignments to structs, and prefetches."""
    type_, count = scope.pick(U8, U16, I32, I32), scope.pick(2, 3, 3, 4, 6)
    source, target = scope.private_array(type_), scope.private_array(type_)
    source.after = target.after = count
    size, at = count * type_.bits // 8, "i"
    if scope.chance(0.3):
        at = f"{scope.accumulator(I64, literal(I32, 0))}++"
    operands = f"{target.name} + {count} * {at}, {source.name} + {count} * i, {size}"
    call = scope.pick(
        f"__builtin_memcpy({operands});",
        f"__builtin_memmove({operands});",
        f"__builtin_memset({target.name} + {count} * {at}, 7, {size});",
    )
    prefetch = f"__builtin_prefetch({source.name} + i + 64);" * scope.chance(0.3)
    return block([statement(prefetch), maybe_guarded(scope, statement(call), 0.4)])


def _pixels(scope: Scope) -> Node:
    """Channels side by side, with a step that is most often their number."""
    type_, channels = scope.pick(U8, U8, I16, F32), scope.pick(2, 3, 4)
    step = scope.function.parameter(I32, f"one_in(3) ? random_in(1, 5) : {channels}")
    out = scope.private_array(type_)
    out.after = 5
    return block(
        statement(f"{out.name}[(long)i * {step} + {channel}] = $0;", varying(scope, type_))
        for channel in range(channels)
    )


def _block_row(scope: Scope) -> Node:
    """Each iteration is a row of a block. The two blocks may have any pitches, and may meet."""
    function, type_ = scope.function, scope.pick(U8, U8, I16, F32)
    function.largest = min(function.largest, 300)
    width = function.parameter(I32, "one_in(3) ? random_in(0, 40) : 4 << random_in(0, 2)")
    pitches = [function.bounded_parameter(-20, 40, scope.pick(I32, I64)) for _ in range(2)]
    out, source = scope.private_array(type_), scope.private_array(type_)
    out.before = source.before = 20
    out.after = source.after = 41
    if not out.restrict and not source.restrict:
        source.overlaps = out
    x = function.variable(scope.pick(I32, I64), "0")
    target = f"{out.name}[(long)i * {pitches[0]} + {x}]"
    element = f"{source.name}[(long)i * {scope.pick(*pitches)} + {x}]"
    total = scope.accumulator(F32 if type_.real else U32)
    last = function.bounded_parameter(3, 17)
    work = scope.pick(
        f"{target} = {element} + 1;",
        f"{target} = ({target} + {element} + 1) / 2;",
        f"if ({element} > 9) {target} = {element};",
        f"{target} = {element} > 9 ? (&{element})[1] : 0;",
        f"{target} = {source.name}[{x} < {last} ? {x} : {last}];",
        f"{total} += {element}; {target} = 3;",
    )
    return statement(f"for ({x} = 0; {x} < {width}; {x}++) {{ {work} }}")


def _narrow_taps(scope: Scope) -> Node:
    """A filter that keeps earlier values in variables that are wider than they need to be."""
    samples = scope.private_array(scope.pick(U8, I8, I16))
    value = scope.pick(f"{samples.name}[i + 1]", f"3 * {samples.name}[i + 1] + 1")
    first = scope.pick(expression(I32, f"{samples.name}[0]"), scope.function.bounded_parameter(0, 999))
    here, behind = scope.accumulator(I32, first), scope.accumulator(I32, first)
    out = scope.private_array(scope.pick(U8, I16, I32))
    return statement(
        f"{out.name}[i] = (3 * {here} + {behind} + {value} + 8) >> 4;\n"
        f"{behind} = {here}; {here} = {value};"
    )


def _delay_line(scope: Scope) -> Node:
    type_ = scope.any_type()
    taps = [scope.accumulator(type_, live_out=scope.chance(0.3)) for _ in range(scope.pick(2, 3, 5, 9))]
    shifts = [f"{older} = {newer};" for newer, older in zip(taps, taps[1:])]
    use = running.consume(scope, arithmetic("+", taps[-1], scope.pick(*taps)))
    shift = statement(" ".join(shifts[::-1]) + f" {taps[0]} = $0;", varying(scope, type_))
    return block([use, shift])


def _channels(scope: Scope) -> Node:
    """Each iteration is a frame, whose channels are known only at run time."""
    function, type_ = scope.function, scope.any_type()
    count = function.bounded_parameter(0, 5, scope.pick(I32, I32, I64, U64))
    out, source, gains = (scope.private_array(type_) for _ in range(3))
    out.after = source.after = 5
    c = function.variable(count.type, "0")
    at = f"(long)i * (long){count} + (long){c}"
    element = expression(type_, f"{source.name}[{at}]")
    value = arithmetic("+", element, expression(type_, f"{gains.name}[{c}]"))
    header = f"for ({c} = 0; {c} < {count}; {c}++)"
    if scope.chance(0.6):
        return statement(f"{header} {out.name}[{at}] = $0;", value)
    total = function.variable(type_, "0")
    return statement(
        f"{total} = 0;\n{header} {total} = $0;\n{out.name}[i] = {total};",
        arithmetic("+", total, value),
    )


def _feedback(scope: Scope) -> Node:
    """Each element needs the one a pixel earlier, as in PNG's filters."""
    function, type_ = scope.function, scope.pick(U8, U8, U16, I32, F32, scope.any_type())
    row = scope.private_array(type_)
    row.before = row.after = 9
    at = scope.pick("(long)i", "(long)i", "-(long)i")
    usual = function.parameter(scope.pick(I32, I64), "one_in(3) ? random_in(-2, 9) : random_in(3, 4)")
    distance = scope.pick(usual, usual, usual, 3, 3, 5, 6, 7)
    earlier = expression(type_, f"{row.name}[{at} {'+' if '-' in at else '-'} {distance}]")
    other = scope.pick(expression(type_, f"{row.name}[{at}]"), scope.load(type_), varying(scope, type_))
    mixed = scope.pick(
        arithmetic(scope.pick("+", "-", "*"), earlier, other),
        arithmetic("+", expression(type_, f"({type_})($0 / 2)", earlier), other),
        arithmetic("+", expression(type_, "($0 < $1 ? $0 : $1)", earlier, scope.load(type_)), other),
    )
    return statement(f"{row.name}[{at}] = $0;", cast(mixed, type_))


def _limited_sum(scope: Scope) -> Node:
    """A sum that ends the loop once it is too large. An unsigned one may wrap first."""
    function, type_ = scope.function, scope.pick(I32, U32, U32, U64, U16)
    a, b = scope.load(U8), scope.load(U8)
    term = scope.pick("$0", "__builtin_abs($0 - $1)", "($0 - $1) * ($0 - $1)", "($0 < 128 ? $0 : 256 - $0)")
    total = scope.accumulator(type_, function.bounded_parameter(0, 99) if type_ == I32 else None)
    limits = "one_in(3) ? -random_in(0, 300) : random_in(0, 1 << random_in(4, 20))"
    limit = function.parameter(type_, limits)
    scope.results.append(scope.counter)
    items = [statement(f"{total} += {term};", a, b)]
    items.insert(scope.pick(0, 1, 1), statement(f"if ({total} {scope.pick('>', '>=')} {limit}) break;"))
    if scope.chance(0.4):
        items.insert(0, publish(scope, a))
    return block(items)


def _bit_cursor(scope: Scope) -> Node:
    """A pointer to a word and a place in it, as the iterators of `std::vector<bool>` have."""
    type_ = scope.pick(U8, U32, U64)
    words = scope.private_array(type_)
    start = scope.pick(literal(U32, 0), scope.function.parameter(U32, "one_in(4) ? 3 : 0"))
    place, word = scope.accumulator(U32, start), scope.function.pointer(words)
    use = running.consume(scope, expression(U8, f"(uint8_t)(*{word} >> {place} & 1)"))
    if scope.chance(0.3):
        use = statement(f"if ($0) *{word} |= ({type_})1 << {place};", condition(scope, 0))
    step = scope.pick(f"{place}++ == {type_.bits - 1}", f"++{place} == {type_.bits}")
    items = [use, statement(f"if ({step}) {place} = 0, {word}++;")]
    if scope.chance(0.5):
        end = scope.function.bounded_parameter(0, 9)
        items.append(statement(f"if ({word} == {words.name} + {end} && {place} == 5) break;"))
    return block(items)


def _optional_plane(scope: Scope) -> Node:
    """All iterations agree on whether they write it."""
    type_, fields = scope.pick(U8, U8, I16, F32), scope.pick(1, 2, 3, 4)
    out = scope.private_array(type_)
    out.after = fields
    stores = block(
        statement(f"{out.name}[(long)i * {fields} + {field}] = $0;", varying(scope, type_))
        for field in range(fields)
    )
    optional = statement(f"if ({scope.function.bounded_parameter(0, 1)}) {{\n$0}}", stores)
    return block([everyday.plain_value(scope), optional])


def _stretched(scope: Scope) -> Node:
    phase = scope.function.bounded_parameter(-3, 40, scope.pick(I32, I64))
    dividend = scope.pick("i", "(long)i", "(i + 2)", f"((int)i + {phase})")
    type_ = scope.any_type()
    element = f"{scope.private_array(type_).name}[{dividend} / {scope.pick(2, 3, 3, 5, 6, 7, 64)}]"
    return running.consume(scope, expression(type_, element))


def _assigned_bit(scope: Scope) -> Node:
    type_ = scope.pick(U8, U16, U32, U64)
    index = scope.pick("(uint64_t)i", "(long)i")
    word = f"{scope.private_array(type_).name}[{index} / {type_.bits}]"
    place = scope.pick("", "", f"{type_.bits - 1} - ") + f"(uint64_t)i % {type_.bits}"
    bit = f"((uint64_t)1 << ({place}))"
    update = scope.pick(
        f"if ($0) {word} |= {bit}; else {word} &= ~{bit};",
        f"if ($0) {word} &= ~{bit};",
        f"{word} = ($0) ? {word} & ~{bit} : {word} | {bit};",
        f"{word} = ({word} & ~{bit}) | (uint64_t)!($0) << ({place});",
    )
    return maybe_guarded(scope, statement(update, condition(scope, 0)), 0.2)


def _risky_exit(scope: Scope) -> Node:
    """What decides it may fault or trap in the iterations after it."""
    scope.results.append(scope.counter)
    second = scope.private_array(scope.integer_type(), (0, 9))
    if scope.chance(0.6):
        return statement(f"if ({_seldom(scope)} && {second.name}[i] == 3) break;")
    first = scope.private_array(second.type, (0, 99))
    # The first zero among the divisors follows an exit.
    second.setup = (
        f"for (size_t at = 0, end = random_position(in.n); at <= end; at++) {{\n"
        f"in.{second.name}[at] |= 1;\n"
        f"if (at == end) in.{first.name}[at] = 0;\n}}"
    )
    at = scope.accumulator(U64, literal(U64, 0))
    quotient = f"{first.name}[{at}] {scope.pick('/', '%')} {second.name}[{at}]"
    return statement(f"if ({quotient} == 0) break;\n{at}++;")


def _neighbours(scope: Scope) -> Node:
    """Adjacent elements at a place that the data, or a pitch, gives."""
    type_, count = scope.pick(U8, U8, I8, I16, U16, I32, F32), scope.pick(2, 2, 3, 4, 6)
    array = scope.private_array(type_)
    array.after = 9
    pitch = scope.pick(count + 1, 8, scope.function.bounded_parameter(0, 8))
    place = scope.pick(f"(long)i * {pitch}", f"{scope.private_array(U8, (0, 90)).name}[i]")
    elements = [f"{array.name}[{place} + {k}]" for k in scope.rng.sample(range(count), count)]
    if scope.chance(0.5):
        items = [running.consume(scope, expression(type_, element)) for element in elements]
    else:
        items = [statement(f"{element} = $0;", varying(scope, type_)) for element in elements]
    if scope.chance(0.4):
        return statement(f"if ({_seldom(scope)}) {{\n$0}}", block(items))
    return block(items)


def _whole_records(scope: Scope) -> Node:
    """Computes each field of a record from two fields of another, perhaps in wider lanes."""
    type_ = scope.pick(U8, U8, I16, I32, F32, F32, I64)
    count = scope.pick(2, 3, 4, 4, 5, 8, 9, 16)
    source, out = scope.private_array(type_), scope.private_array(type_)
    source.after = out.after = 16
    lines = []
    for k in range(count):
        a, b = (f"{source.name}[(long)i * {count} + {(k + step) % count}]" for step in (0, 1))
        mixed = scope.pick(f"{a} / 2 + {b} / 4", f"{a} / 4 - {b} / 2", f"{a} > {b} ? {a} : 3")
        if type_ in (U8, I16):
            mixed = scope.pick(f"({a} * {k + 2} + {b}) >> 3", f"({a} + {b} * 3) >> {k % 3 + 1}")
        lines.append(f"{out.name}[(long)i * {count} + {k}] = {mixed};")
    return statement("\n".join(lines))


def _filter_taps(scope: Scope) -> Node:
    """A sum of products of narrow samples, along a row or down a column."""
    type_, taps, step = scope.pick(U8, U8, I8, I16), scope.pick(2, 3, 4, 6, 8), scope.pick(1, 1, 1, 7)
    samples, out = scope.private_array(type_), scope.private_array(scope.pick(U8, I16, I32))
    samples.after = 8
    terms = [
        f"{scope.function.bounded_parameter(-99, 99, scope.pick(I8, I16))} * {samples.name}[i + {k * step}]"
        for k in scope.rng.sample(range(taps), taps)
    ]
    total = f"({' + '.join(terms)} + {scope.pick('32', f'{samples.name}[i]')}) >> {scope.pick(0, 2, 6)}"
    return statement(f"{out.name}[i] = {total};")


def _limited_step(scope: Scope) -> Node:
    """A small difference, clamped by limits that may be of any size."""
    low, high = (
        scope.function.parameter(I32, "one_in(3) ? random_in(-40000, 40000) : random_in(-9, 9)")
        for _ in range(2)
    )
    a, b, out = (f"{scope.private_array(U8).name}[i]" for _ in range(3))
    step = f"({a} - {b})"
    clamped = scope.pick(
        f"{step} < {low} ? {low} : {step} > {high} ? {high} : {step}",
        f"{step} <= {high} ? {step} : {high}",
        f"{low} >= {step} ? {low} : {step} / 2",
    )
    return statement(f"{out} = ({a} + ({clamped})) >> 9;")


def _checked_index(scope: Scope) -> Node:
    """A look-up whose index is tested against a size, in a table that a store may reach."""
    type_ = scope.any_type()
    table, out = scope.private_array(type_), scope.private_array(type_)
    if not table.restrict and not out.restrict:
        out.overlaps = table
    index = f"{scope.private_array(scope.pick(I32, U32, I64), (0, 99)).name}[i]"
    size = scope.function.parameter(scope.pick(U32, U64), "one_in(3) ? random_in(0, 99) : 100")
    target, entry = f"{out.name}[i]", f"{table.name}[{index}]"
    return statement(
        scope.pick(
            f"if ({index} >= {size}) break;\n{target} = {entry};",
            f"{target} = {index} < {size} ? {entry} : 0;",
            f"if ({size} > {index}) {entry} = {target};",
            f"if ({index} > {size}) {target} = {entry};",
        )
    )


def _rare_work(scope: Scope) -> Node:
    """A side exit, whose work may change what later iterations read."""
    type_ = scope.integer_type()
    state, array = scope.accumulator(type_), scope.input_array(type_)
    work = scope.pick(
        "note(i);",
        f"note({state}); {state} = i;",
        f"note_byte_at(&{scope.element(array)}); continue;",
        f"note(i); {scope.element(scope.output_array(type_), 1)} = 5;",
        "note(i); if (i > 50) break;",
    )
    items = [running.carry(scope, scope.load(type_), running.consume), publish(scope, state)]
    items.insert(scope.pick(0, 1, 2), statement(f"if ({_seldom(scope)}) {{ {work} }}"))
    return block(items)


_MAKERS: dict[Maker, float] = {
    _ring: 3,
    _border: 2,
    _periodic: 1,
    _stream: 4,
    _longer_step: 2,
    _checksum: 1,
    _clamped_sum: 2,
    _extremes: 1,
    _ordered_pair: 1,
    _clamped_real: 0.7,
    _changing_factor: 1,
    _byte_look_up: 1.5,
    _rounding_call: 0.7,
    _small_block: 1.5,
    _pixels: 1,
    _block_row: 3,
    _narrow_taps: 1,
    _delay_line: 1.5,
    _channels: 1.5,
    _feedback: 3,
    _limited_sum: 2,
    _bit_cursor: 1,
    _optional_plane: 1,
    _stretched: 1.5,
    _assigned_bit: 1.5,
    _risky_exit: 1.5,
    _neighbours: 3,
    _whole_records: 2,
    _filter_taps: 1.5,
    _limited_step: 1,
    _checked_index: 1.5,
    _rare_work: 4,
}
