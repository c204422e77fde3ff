"""Reads the vectorization remarks of the plugin and of clang."""

import re
from dataclasses import dataclass

_REMARK = re.compile(
    r"^(?:(?P<file>[^\n]+?):(?P<line>\d+):(?P<column>\d+): )?remark: (?:<unknown>:0:0: )?"
    r"(?:vectorized (?:outer )?(?P<kind>loop|block) \((?P<shape>.*)\).*?"
    r"|loop not vectorized: (?P<cause>.*?))"
    r"(?: \[-Rpass[^\]\n]*\])?$",
    re.MULTILINE,
)
_GUARDS = re.compile(r", runs if .*?(?=, estimated gain|$)")


@dataclass(frozen=True, order=True)
class Position:
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Remark:
    position: Position
    vectorized: bool
    # What was made of the loop, such as "VF 8, UF 2", or why nothing was. It leaves out the guards.
    text: str

    @property
    def outer(self) -> bool:
        return self.vectorized and "outer loop" in self.text

    @property
    def scalable(self) -> bool:
        return self.vectorized and "vscale" in self.text

    @property
    def factors(self) -> tuple[int, int] | None:
        """The VF and UF of a vectorized loop."""
        vf = re.search(r"(?:VF|vectorization width:) (?:vscale x )?(\d+)", self.text)
        uf = re.search(r"(?:UF|interleaved count:) (\d+)", self.text)
        return (int(vf[1]), int(uf[1])) if self.vectorized and vf and uf else None

    @property
    def kind(self) -> str:
        """The text without the names, numbers and positions that differ from loop to loop."""
        text = re.sub(r" ?\(\d+:\d+\)", "", self.text)
        text = re.sub(r"(?<!\w)'[^']*'", "'_'", text)
        return re.sub(r"\b\d+(\.\d+)?", "N", text)


def parse(stderr: str) -> list[Remark]:
    return [
        Remark(
            Position(
                found["file"] or "<unknown>", int(found["line"] or 0), int(found["column"] or 0)
            ),
            found["shape"] is not None,
            "block, " * (found["kind"] == "block")
            + (_GUARDS.sub("", found["shape"] or "") or found["cause"] or ""),
        )
        for found in _REMARK.finditer(stderr)
    ]
