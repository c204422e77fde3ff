"""Lints the given files and directories, or the whole repository."""

import argparse
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tools.build import compile_commands
from tools.build.compile_commands import ROOT
from tools.linting import layering, tidy
from tools.linting.cache import PassCache, make_key

# Returns its findings, if any.
Job = Callable[[], list[str]]


@dataclass(frozen=True)
class Linter:
    """A program that takes one file at a time."""

    language: str
    check: list[str]
    fix: list[str] | None = None
    # Matches the other files that can change its verdict.
    reads: str | None = None
    skips_tests: bool = False


LINTERS = [
    Linter(
        "c++",
        ["clang-format-22", "--dry-run", "--Werror"],
        fix=["clang-format-22", "-i"],
        reads=r"\.clang-format",
    ),
    Linter(
        "starlark",
        ["buildifier", "-mode=check", "-lint=warn"],
        fix=["buildifier", "-mode=fix"],
    ),
    Linter("shell", ["shellcheck", "--external-sources", "--format=gcc"], reads=r".*\.sh"),
    Linter("python", ["pyflakes3"]),
    Linter(
        "python",
        ["mypy", "--strict", "--no-error-summary", "--follow-imports=silent"],
        reads=r".*\.py",
        skips_tests=True,
    ),
]


def language_of(root: Path, path: str) -> str | None:
    """The language in which to lint a file. Test data keeps its own layout."""
    file = root / path
    if file.suffix in (".bazel", ".bzl", ".BUILD") or file.name in ("BUILD", "WORKSPACE"):
        return "starlark"
    if "testdata" in Path(path).parts:
        return None
    if file.suffix:
        suffixes = {".c": "c++", ".cc": "c++", ".h": "c++", ".py": "python", ".sh": "shell"}
        return suffixes.get(file.suffix)
    with file.open("rb") as stream:
        interpreter = re.match(rb"#!.*\b(python3|bash|sh)\b", stream.readline())
    if not interpreter:
        return None
    return "python" if interpreter[1] == b"python3" else "shell"


def _repository_files() -> list[str]:
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    return sorted({path for path in listing.split("\0") if (ROOT / path).is_file()})


def _select(files: list[str], named: list[Path]) -> list[str]:
    selected: set[str] = set()
    for name in named:
        target = name.resolve()
        matches = [path for path in files if (ROOT / path).is_relative_to(target)]
        if not matches:
            raise SystemExit(f"lint: {name} is not part of the repository")
        selected.update(matches)
    return sorted(selected)


def _version(program: str) -> str:
    if not shutil.which(program):
        raise SystemExit(f"lint: {program} is not on PATH; see docs/building.md")
    return subprocess.check_output([program, "--version"], text=True)


def _run(command: list[str], path: str) -> list[str]:
    # A script imports from its own directory, or from the root.
    environment = os.environ | {"MYPYPATH": f"{ROOT}:{(ROOT / path).parent}"}
    result = subprocess.run(
        [*command, path], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    if result.returncode == 0:
        return []
    return [result.stdout + result.stderr or f"{path}: {command[0]} failed"]


def _linter_job(linter: Linter, paths: list[str], files: list[str], cache: PassCache) -> list[str]:
    read = [ROOT / path for path in files if linter.reads and re.fullmatch(linter.reads, path)]
    context = make_key([_version(linter.check[0]), *linter.check], read)
    findings = []
    for path in paths:
        key = make_key([context, path], [ROOT / path])
        if key not in cache:
            if found := _run(linter.check, path):
                findings += found
            else:
                cache.add(key)
    return findings


def _tidy_job(keys: dict[str, str], flags: list[str], cache: PassCache) -> list[str]:
    findings = tidy.check(ROOT, list(keys), flags)
    for source, key in keys.items():
        if not findings[source]:
            cache.add(key)
    return [text for text in findings.values() if text]


def _tidy_jobs(paths: list[str], targets: str, cache: PassCache) -> list[Job]:
    """A job for each directory and set of flags. A header is checked through its own sources."""
    if not paths:
        return []
    wanted = set(paths) | {re.sub(r"\.h$", end, p) for p in paths for end in (".cc", "_test.cc")}
    version = _version(tidy.PROGRAM)
    commands = compile_commands.query(targets)
    groups: dict[tuple[Path, tuple[str, ...]], dict[str, str]] = defaultdict(dict)
    for source in sorted(wanted & commands.by_source.keys()):
        command = commands.by_source[source]
        read = [ROOT / ".clang-tidy", *tidy.inputs(ROOT, source)]
        key = make_key([version, source, *command], read)
        if key not in cache:
            groups[Path(source).parent, command][source] = key
    return [
        partial(_tidy_job, keys, commands.resolve(command)[1:], cache)
        for (_, command), keys in sorted(groups.items(), key=lambda group: -len(group[1]))
    ]


def _targets_near(paths: list[str]) -> str:
    """A query for the packages of some files, so that no other package has to load."""
    packages = set()
    for path in paths:
        package = next(
            parent
            for parent in Path(path).parents
            if (ROOT / parent / "BUILD.bazel").exists() or (ROOT / parent / "BUILD").exists()
        )
        # An example may be a workspace of its own.
        if not package.parts or not (ROOT / package / "WORKSPACE").exists():
            packages.add(f"//{'/'.join(package.parts)}:all")
    return f"set({' '.join(sorted(packages))})"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/lint", description=__doc__)
    parser.add_argument("--fix", action="store_true", help="reformat the files first")
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    arguments = parser.parse_args()

    cache = PassCache(arguments.cache)
    files = _repository_files()
    by_language: dict[str | None, list[str]] = defaultdict(list)
    for path in _select(files, arguments.files or [ROOT]):
        by_language[language_of(ROOT, path)].append(path)

    jobs: list[Job] = []
    for linter in LINTERS:
        paths = by_language[linter.language]
        if linter.skips_tests:
            paths = [path for path in paths if not path.endswith("_test.py")]
        if not paths:
            continue
        if arguments.fix and linter.fix and shutil.which(linter.fix[0]):
            # What it cannot fix, the check reports.
            subprocess.run([*linter.fix, *paths], cwd=ROOT, capture_output=True)
        jobs.append(partial(_linter_job, linter, paths, files, cache))

    cxx = by_language["c++"]
    jobs += _tidy_jobs(cxx, _targets_near(cxx) if arguments.files else "//...", cache)
    findings = [text for path in cxx for text in layering.check(path, (ROOT / path).read_text())]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for future in [pool.submit(job) for job in jobs]:
            findings += future.result()

    for text in dict.fromkeys(findings):
        print(text.rstrip())
    if findings:
        raise SystemExit("lint: failed; `tools/lint --fix` mends the formatting")
    print("lint: clean")


if __name__ == "__main__":
    main()
