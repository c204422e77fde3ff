"""Cuts a failing loop down while it keeps failing."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from tools.fuzz.function import Function, Loop
from tools.fuzz.nodes import Node, Role, cast, literal


def shrink(
    loop: Loop, still_fail: Callable[[Sequence[Loop]], Sequence[bool]], batch: int, seconds: float
) -> Loop:
    """Tries `batch` smaller loops at a time, until none fails or the time is up."""
    deadline = time.monotonic() + seconds
    # The cuts before `skip` have been tried in this round.
    skip, progress = 0, False
    while time.monotonic() < deadline:
        size = _size(loop)
        smaller = (each for each in _simpler_loops(loop) if _size(each) < size)
        candidates = list(islice(smaller, skip, skip + batch))
        if not candidates:
            if not progress:
                break
            skip, progress = 0, False
        elif failing := [each for each, fails in zip(candidates, still_fail(candidates)) if fails]:
            loop, progress = min(failing, key=_size), True
        else:
            skip += batch
    return loop


def _size(loop: Loop) -> int:
    """Set-up code counts, so a cut that frees an array or a parameter is worth more."""
    # A value that is held in a struct takes less text than an argument, and more thought.
    return len(loop.render()) + 50 * len(loop.function.held)


def _simpler_loops(loop: Loop) -> Iterator[Loop]:
    function = loop.function
    if function.held:
        yield Loop(replace(function, held=frozenset()), loop.body)
    for body in _cuts(loop.body):
        yield Loop(function, body)
    for simpler in _simpler_functions(function):
        yield Loop(simpler, loop.body)


def _simpler_functions(function: Function) -> Iterator[Function]:
    """Each with less set-up: one array that overlaps no other, or one start that is constant."""
    for name in sorted(function.held):
        yield replace(function, held=function.held - {name})
    for at, array in enumerate(function.arrays):
        if array.overlaps:
            arrays = list(function.arrays)
            arrays[at] = replace(array, overlaps=None)
            yield replace(function, arrays=arrays)
    # Any number will do in place of a parameter that is drawn from its whole type.
    free = {
        parameter.name
        for parameter in function.parameters
        if parameter.value.startswith(("random_integer", "random_real"))
    }
    for at, variable in enumerate(function.variables):
        if variable.value in free:
            variables = list(function.variables)
            variables[at] = replace(variable, value="1")
            yield replace(function, variables=variables)


def _cuts(node: Node) -> Iterator[Node]:
    """Each tree that is one cut away from `node`, roughly the largest cuts first."""
    children = node.children
    if node.role is Role.BLOCK:
        for at in range(len(children)):
            yield replace(node, children=children[:at] + children[at + 1 :])
    elif node.role is Role.BRANCH:
        yield from (child for child in children if child.role is Role.BLOCK)
    elif node.role is Role.EXPRESSION:
        yield from _simpler_values(node)
    for at, child in enumerate(children):
        for cut in _cuts(child):
            yield replace(node, children=(*children[:at], cut, *children[at + 1 :]))


def _simpler_values(node: Node) -> Iterator[Node]:
    yield literal(node.type, 1 if node.type.real else min(max(1, node.low), node.high))
    for child in node.children:
        if child.type.real == node.type.real:
            converted = cast(child, node.type)
            if node.low <= converted.low and converted.high <= node.high:
                yield converted
