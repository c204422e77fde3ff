"""Generates a C function with one loop or nest, free of undefined behaviour, from a seed."""

import random

from tools.fuzz import affine, blocks, classic, everyday, fast_math, idioms, irregular, nests, spine
from tools.fuzz.function import LARGEST_N, REACH, Function, Loop, Scalar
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
    expression,
    statement,
)
from tools.fuzz.scope import Scope, Style, place_in_flat_loop

FEATURES = ("classic", "idiom", "nest", "everyday", "irregular", "fast-math", "affine", "block", "spine")

_BODIES = {"irregular": irregular.body, "block": blocks.body, "spine": spine.body}
_TYPES = {I8: 1, U8: 3, I16: 2, U16: 1, I32: 5, U32: 3, I64: 1.5, U64: 1.5, F32: 5, F64: 2}
_PRAGMAS = (
    "clang loop vectorize(enable)",
    "clang loop vectorize_width(4)",
    "clang loop vectorize_width(16) interleave_count(2)",
    "clang loop interleave_count(3)",
    "clang loop vectorize(enable) vectorize_predicate(enable)",
)


def generate(features: str, seed: int, real_to_integer: bool = True) -> Loop:
    rng = random.Random(f"{features} {seed}")
    if features == "affine":
        return affine.generate(rng)
    function = Function(rng, fast_math=features == "fast-math")
    # Under fast-math, only statements that know how to stay exact may bring in reals.
    weights = {each: _TYPES[each] for each in _TYPES if not (each.real and function.fast_math)}
    types = rng.choices(list(weights), list(weights.values()), k=rng.choice((1, 1, 2, 2, 3)))
    style = Style(types, rng.choice((0, 0.5, 1, 1)), rng.choice((0, 0, 0.02, 0.1)), real_to_integer)
    counter_type = rng.choice((I32, I32, I32, I64, U64, U64, U32))
    function.parameters.append(Scalar("n", counter_type, ""))
    plain = features in ("everyday", "irregular", "fast-math", "spine")
    nested = features == "nest" or (features in ("everyday", "fast-math") and rng.random() < 0.2)
    if nested:
        function.parameters += [
            Scalar("m", I32, ""),
            Scalar("w", rng.choice((I32, counter_type)), ""),
        ]
        function.sizes = nests.SIZES
        function.largest = 300
    elif features == "block":
        function.sizes = blocks.SIZES
    elif rng.random() < 0.06:
        counter_type = rng.choice((U8, U16, I16))
    function.variables.append(Scalar("i", counter_type, "0"))

    counter = expression(counter_type, "i", within=(0, LARGEST_N + REACH))
    place = everyday.place if plain else place_in_flat_loop
    place = blocks.place if features == "block" else place
    scope = Scope(function, style, counter, LARGEST_N + REACH, place)
    if features == "block":
        template = scope.pick("for (i = 0; i < n; i++$1) {\n$0}", "if (n) {\n$0$1}")
    elif plain and counter_type != U8 and scope.chance(0.75):
        template = everyday.loop_template(scope)
    else:
        template = _loop_template(scope, counter_type, nested, features == "idiom")
    if features in _BODIES:
        body = block(_BODIES[features](scope))
    elif plain:
        body = block((fast_math if function.fast_math else everyday).body(scope, nested))
    else:
        body = block(_body(scope, features))
        if nested and scope.chance(0.15):
            everyday.hold_arguments(scope)
    if scope.chance(0.4):
        scope.results.append(counter)
    # A pragma allows floating-point operations to be reordered.
    if not scope.ordered and scope.chance(0.05):
        template = template.replace("for (", f"#pragma {scope.pick(*_PRAGMAS)}\nfor (", 1)
    real = "_WHOLE" if function.fast_math else "_REAL"
    keeps = [statement(f"KEEP{real * each.type.real}(result, {each});") for each in scope.results]
    return Loop(function, block([statement(template, body, block(scope.steps)), *keeps]))


def _body(scope: Scope, features: str) -> list[Node]:
    if features == "classic":
        makers: list[classic.Maker] = [classic.classic_statement] * scope.pick(0, 0, 1, 1, 2, 3)
        makers.append(
            scope.pick(
                classic.store, classic.reduction, classic.control_flow, classic.classic_statement
            )
        )
        return [make(scope) for make in makers]
    main = idioms.idiom_statement if features == "idiom" else nests.inner_loop
    makers = [main] * scope.pick(1, 1, 1, 1, 2) + [classic.classic_statement] * scope.pick(
        0, 0, 0, 1, 1, 2
    )
    scope.rng.shuffle(makers)
    return [make(scope) for make in makers]


def _loop_template(scope: Scope, counter_type: Type, nested: bool, sentinels: bool) -> str:
    """The outermost loop, with the holes $0 for its body and $1 for further steps."""
    function = scope.function
    if counter_type == U8:
        function.reach = REACH
        start = function.bounded_parameter(0, 255)
        return f"for (i = {start}; i != (uint8_t)({start} + n); i++$1) {{\n$0}}"
    kinds = {
        "up": 14,
        "start": 2,
        "inclusive": 1,
        "unequal": 1,
        "down": 3,
        "step": 1.5,
        "do": 1,
        "interior": 1.5,
        "flag": 0.7,
        "meeting": 0.7,
        "pointer": 1.5,
        "constant": not nested,
    }
    kind = scope.weighted({**kinds, "sentinel": 4 * sentinels})
    if kind == "do":
        return "do {\n$0} while ((void)0$1, ++i < n);"
    if kind == "flag":
        steps = "(void)(open && (i++$1, 1))"
        return f"for (int open = 1; open; {steps}) {{\nopen = i < n;\nif (open) {{\n$0}}\n}}"
    if kind == "interior":
        step = scope.pick("i++", "i++", "i += 3")
        header = f"i = {scope.pick(0, 1, 1, 2)}; i + {scope.pick(1, 1, 2)} < n; {step}"
    elif kind == "meeting":
        other = function.variable(counter_type, "0")
        test = scope.pick(f"i < {other}", f"{other} > i", f"i + 1 <= {other}")
        header = f"i = 0, {other} = n; {test}; i++, {other}--"
    elif kind == "start":
        start = function.bounded_parameter(0, 9)
        header = f"i = {start}; i < {scope.pick('n', f'n + {start}')}; i++"
    elif kind == "down":
        signed_form = counter_type.signed and scope.chance(0.6)
        header = "i = (int)n - 1; i >= 0; i--" if signed_form else "i = n; i-- > 0; (void)0"
    elif kind == "step":
        header = f"i = 0; i < n; i += {scope.pick('2', '3', str(function.bounded_parameter(1, 3)))}"
    elif kind == "constant":
        function.reach = REACH
        header = f"i = 0; i < {scope.pick(7, 16, 31, 64, 100, 129, 250)}; i++"
    elif kind == "pointer":
        array = scope.private_array(scope.any_type())
        pointer = function.pointer(array)
        scope.values.append(expression(array.type, f"(*{pointer})"))
        header = f"; {pointer} {scope.pick('!=', '<')} {array.name} + n; {pointer}++, i++"
    elif kind == "sentinel":
        array = scope.private_array(scope.integer_type(), (1, 100))
        backward = scope.chance(0.2)
        array.before = int(backward)
        array.setup = f"in.{array.name}[{'-' * backward}(long)n] = 0;"
        element = f"{array.name}[{'-(long)' * backward}i]"
        scope.values.append(expression(array.type, element, within=(0, 100)))
        header = f"; {element}; i++"
    else:
        header = f"i = 0; i {dict(up='<', inclusive='<=', unequal='!=')[kind]} n; i++"
    return f"for ({header}$1) {{\n$0}}"
