"""Runs clang-tidy on several files at once, since parsing LLVM's headers is most of its time."""

import re
import subprocess
import tempfile
from pathlib import Path

PROGRAM = "clang-tidy-22"

_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


def inputs(root: Path, source: str) -> list[Path]:
    """The source and every file of the repository that it includes, at any depth."""
    found = [root / source]
    for file in found:
        for name in _INCLUDE.findall(file.read_text(errors="replace")):
            for header in (root / name, file.parent / name):
                if header.is_file() and header.resolve() not in found:
                    found.append(header.resolve())
    return found


def _run(root: Path, sources: list[str], flags: list[str]) -> str:
    """Checks the sources as one translation unit. Returns the findings, if any."""
    with tempfile.NamedTemporaryFile("w", suffix=Path(sources[0]).suffix) as unit:
        unit.writelines(f'#include "{root / source}"\n' for source in sources)
        unit.flush()
        result = subprocess.run(
            [PROGRAM, "--quiet", "--config-file=.clang-tidy"]
            + [unit.name if len(sources) > 1 else sources[0]]
            + ["--", *flags, "-w", "-ferror-limit=0", "-fno-color-diagnostics"],
            cwd=root,
            capture_output=True,
            text=True,
        )
    if result.returncode == 0:
        return ""
    return result.stdout or result.stderr or f"{PROGRAM} failed on {sources}"


def check(root: Path, sources: list[str], flags: list[str]) -> dict[str, str]:
    """Maps each source to its findings, which are empty if it is clean.

    Files that are clean apart may clash when joined, so only a run on one file can fail it.
    """
    findings = _run(root, sources, flags)
    if len(sources) == 1 or not findings:
        return dict.fromkeys(sources, findings)
    blamed = [s for s in sources if re.search(rf"{re.escape(s)}:\d+:\d+: error", findings)]
    if not 0 < len(blamed) < len(sources):
        blamed = sources[: len(sources) // 2]
    rest = [source for source in sources if source not in blamed]
    return check(root, blamed, flags) | check(root, rest, flags)
