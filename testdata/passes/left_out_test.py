"""Requires of each pass a test that fails without it.

The test of the pass `a-b` is the file `a_b.vplan` or `a_b.c`. A copy of it, with the pass left out
of its RUN lines, must fail one of its own checks.
"""

import os
import re
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from tools.compare import toolchain

_TESTS = toolchain.ROOT / "testdata/passes"
_VPLAN_OPT = toolchain.ROOT / "driver/vplan-opt"

# FileCheck names the directive that failed. If vplan-opt printed nothing, it names none.
_FAILED_CHECK = re.compile(r"\.(c|vplan):\d+:\d+: error: [A-Z][\w-]*: ")


@dataclass(frozen=True)
class Pass:
    name: str
    required: bool

    def test_file(self) -> Path | None:
        files = (_TESTS / (self.name.replace("-", "_") + suffix) for suffix in (".vplan", ".c"))
        return next((file for file in files if file.exists()), None)


def list_passes() -> list[Pass]:
    listing = toolchain.run([_VPLAN_OPT, "--list-passes"]).require("cannot list the passes").stdout
    rows = re.findall(r"^(\S+) +(.*)$", listing, re.MULTILINE)
    return [Pass(name, summary.endswith("(required)")) for name, summary in rows]


def leave_out(left_out: Pass, test: str) -> str:
    """The option `disable` rejects a required pass, which can only be taken from `--passes`."""

    def others(found: re.Match[str]) -> str:
        return ",".join(name for name in found[0].split(",") if name != left_out.name)

    test = re.sub(r"(?<=--passes=)\S+", others, test)
    if left_out.required:
        return test
    return test.replace("%vplan-opt", f"%vplan-opt --options=disable={left_out.name}")


def run_lit(tests: dict[str, str]) -> dict[str, str]:
    """Takes the text of each file by its name, and gives the log of each that fails."""
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        for name, text in tests.items():
            (root / name).write_text(text)
        report = root / "report.xml"
        command: toolchain.Command = [
            *("env", f"TEST_TMPDIR={root}", f"XML_OUTPUT_FILE={report}", "TESTBRIDGE_TEST_ONLY="),
            toolchain.ROOT / "tools/build/run_lit.sh",
            os.environ["VPLAN_LLVM_BIN_DIR"],
            toolchain.ROOT / "tools/build/lit.cfg.py",
            f"--param=tool:vplan-opt={_VPLAN_OPT}",
            *tests,
        ]
        result = toolchain.run(command, cwd=root)
        if not report.exists():
            raise toolchain.ToolError(f"lit did not run: {result.stderr}")
        return {
            case.attrib["name"]: failure.text or ""
            for case in ElementTree.parse(report).iter("testcase")
            for failure in case.iter("failure")
        }


class LeftOutTest(unittest.TestCase):
    def test_each_pass_has_a_test_that_fails_without_it(self) -> None:
        files = {each: each.test_file() for each in list_passes()}
        self.assertEqual({each.required for each in files}, {False, True}, "misread the list")
        logs = run_lit(
            {file.name: leave_out(each, file.read_text()) for each, file in files.items() if file}
        )
        for each, file in files.items():
            with self.subTest(each.name):
                if file is None:
                    self.fail(f"testdata/passes has no file that is named after {each.name}")
                if file.name not in logs:
                    self.fail(f"{file.name} still passes without {each.name}")
                if not _FAILED_CHECK.search(logs[file.name]):
                    self.fail(f"{file.name} fails, but in none of its checks:\n{logs[file.name]}")


if __name__ == "__main__":
    unittest.main()
