"""Cuts a failing loop down while it keeps failing."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from tools.fuzz.function import Loop
from tools.fuzz.nodes import Node, Role, cast, literal


def shrink(
    loop: Loop, still_fail: Callable[[Sequence[Loop]], Sequence[bool]], batch: int, seconds: float
) -> Loop:
    """Tries `batch` smaller loops at a time, until none fails or the time is up."""
    deadline = time.monotonic() + seconds
    # The cuts before `skip` have been tried in this round.
    skip, progress = 0, False
    while time.monotonic() < deadline:
        size = len(str(loop.body))
        smaller = (body for body in _cuts(loop.body) if len(str(body)) < size)
        candidates = [loop.with_body(body) for body in islice(smaller, skip, skip + batch)]
        if not candidates:
            if not progress:
                break
            skip, progress = 0, False
        elif failing := [each for each, fails in zip(candidates, still_fail(candidates)) if fails]:
            loop, progress = min(failing, key=lambda each: len(str(each.body))), True
        else:
            skip += batch
    return loop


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
