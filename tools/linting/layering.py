"""A plan is closed: only the edges of the vectorizer see LLVM's instructions and loops."""

import re
from fnmatch import fnmatch

_EDGES = ["vplan/frontend/*", "vplan/codegen/*", "driver/*", "vplan/target/llvm_*.cc"]
_EXAMPLES_AND_TESTS = ["examples/*", "*_test.cc", "*test_util.*", "*/testing/*"]

_IR_INCLUDE = re.compile(
    r'\s*#\s*include\s*["<]'
    r"(llvm/(?:IR/(?:Instructions|IRBuilder)|Analysis/(?:LoopInfo|ScalarEvolution\w*))\.h)"
)


def check(path: str, text: str) -> list[str]:
    """Returns a message for each include that the file at `path` may not have."""
    if any(fnmatch(path, pattern) for pattern in _EDGES + _EXAMPLES_AND_TESTS):
        return []
    return [
        f"{path}:{number}: a plan is closed: {match[1]} is for {', '.join(_EDGES)} and tests"
        for number, line in enumerate(text.splitlines(), start=1)
        if (match := _IR_INCLUDE.match(line))
    ]
