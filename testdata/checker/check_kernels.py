"""Runs `vplan-opt --check` on kernel files, and adds up its closing lines."""

import argparse
import re
import tempfile
from pathlib import Path

from testdata.execution.differential import find_kernels, kernel_flags
from tools.compare import toolchain

_CLOSING_LINE = re.compile(r"^(\d+) loops checked, (\d+) not checked$", re.MULTILINE)


def main() -> int:
    parser = argparse.ArgumentParser(prog="check_kernels", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path("testdata/kernels")])
    parser.add_argument("--vplan-opt", type=Path, required=True)
    parser.add_argument(
        "--flags",
        action="append",
        help="clang's flags; if given again, the kernels take them in turn",
    )
    parser.add_argument("--options", action="append", help="the vectorizer's options; likewise")
    args = parser.parse_args()
    flags = args.flags or ["-march=x86-64-v3"]
    options = args.options or ["verify-each"]

    checked = unchecked = failed = 0
    for index, kernel in enumerate(find_kernels(args.paths)):
        command = [
            str(args.vplan_opt.resolve()),
            str(kernel.resolve()),
            "--check",
            f"--options={options[index % len(options)]}",
            "--",
            *kernel_flags(kernel),
            *flags[index % len(flags)].split(),
        ]
        # A mismatch leaves a file in the working directory.
        with tempfile.TemporaryDirectory() as directory:
            result = toolchain.run(command, cwd=Path(directory))
        closing = _CLOSING_LINE.search(result.stdout)
        if not result.ok or not closing:
            failed += 1
            print(f"FAILED: {' '.join(command)}\n{result.stderr}", flush=True)
            continue
        checked += int(closing[1])
        unchecked += int(closing[2])
        for line in result.stdout.splitlines():
            if ": not checked: " in line:
                print(line, flush=True)

    print(f"{checked} loops checked, {unchecked} not checked")
    return int(failed > 0 or checked == 0 or checked < 9 * unchecked)


if __name__ == "__main__":
    toolchain.run_main(main)
