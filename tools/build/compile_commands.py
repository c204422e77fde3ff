#!/usr/bin/env python3
"""Writes compile_commands.json, for editors, from the commands that Bazel would run."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Commands:
    """For each source file, the compiler and its flags, in Bazel's relative paths."""

    by_source: dict[str, tuple[str, ...]]
    execution_root: Path

    def resolve(self, command: tuple[str, ...]) -> list[str]:
        """Makes a command work from the root of the repository."""
        # Each build relinks the execution root's external/; the output base's stays.
        bases = {
            "external": self.execution_root.parents[1],
            "bazel-out": self.execution_root,
        }

        def prefix(match: re.Match[str]) -> str:
            return f"{match[0]}{bases[match[1]]}/"

        return [re.sub(r"^(?:-I)?(?=(external|bazel-out)/)", prefix, word) for word in command]


def split_command(arguments: list[str]) -> tuple[str, tuple[str, ...]]:
    """Returns a command's source file, and the rest less whatever names an output."""
    source = ""
    kept = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "-c":
            source = next(rest)
        elif argument in ("-o", "-MF"):
            next(rest)
        elif argument != "-MD" and not argument.startswith("-frandom-seed="):
            kept.append(argument)
    return source, tuple(kept)


def _bazel(*arguments: str) -> str:
    result = subprocess.run(
        [str(ROOT / "tools/bazel"), *arguments], cwd=ROOT, capture_output=True, text=True
    )
    if result.returncode != 0:
        raise SystemExit(f"{result.stderr}bazel {arguments[0]} failed")
    return result.stdout


def query(targets: str = "//...") -> Commands:
    """Asks Bazel how it compiles the checked-in sources of `targets`."""
    graph = _bazel(
        "aquery",
        f"mnemonic(CppCompile, {targets})",
        "--output=jsonproto",
        "--noinclude_artifacts",
    )
    commands = (split_command(a["arguments"]) for a in json.loads(graph).get("actions", []))
    return Commands(
        {source: command for source, command in commands if not source.startswith("bazel-out/")},
        Path(_bazel("info", "execution_root").strip()),
    )


def main() -> None:
    commands = query()
    entries = [
        {
            "directory": str(ROOT),
            "file": source,
            "arguments": [*commands.resolve(command), "-c", source],
        }
        for source, command in sorted(commands.by_source.items())
    ]
    output = ROOT / "compile_commands.json"
    output.write_text(json.dumps(entries, indent=1) + "\n")
    print(f"Wrote {len(entries)} commands to {output}")


if __name__ == "__main__":
    main()
