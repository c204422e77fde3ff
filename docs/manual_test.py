"""Holds the manual to the product.

In a `console` block each line that starts with "$ " runs, in a copy of examples/ beside a fresh
installation. The lines below it must come out in that order; "..." stands for any text. Each `c`,
`cpp` and `cmake` block must be part of a file in examples/.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
RUN_PAGES = [
    *("README.md", "using.md", "options.md", "remarks.md"),
    *("embedding.md", "tour.md", "writing-a-pass.md", "dispatch.md"),
    *("measuring.md", "reports.md", "build-systems.md", "languages.md"),
]


def blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page.read_text(), re.M | re.S)


def without_spaces(text):
    return "".join(text.split())


class ManualTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        prefix = cls.work / "a prefix"
        prefix.mkdir()
        tarball = "tools/packaging/vplan.tar.gz"
        subprocess.run(["tar", "-xzf", tarball, "-C", prefix, "--strip-components=1"], check=True)
        shutil.copytree("examples", cls.work / "examples", copy_function=shutil.copyfile)
        cls.environment = os.environ | {
            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
            "PREFIX": str(prefix),
            "QT_QPA_PLATFORM": "offscreen",
        }
        cls.pages = [page for page in PAGES if page.name in RUN_PAGES]

    def output_of(self, command):
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.work,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def test_commands(self):
        for page in self.pages:
            for session in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
                command, *lines = session.replace("\\\n", "").splitlines()
                with self.subTest(page=page.name, command=command):
                    output = rest = self.output_of(command)
                    for part in filter(None, map(str.strip, "...".join(lines).split("..."))):
                        _, found, rest = rest.partition(part)
                        self.assertTrue(found, f"'{part}' is missing from:\n{output}")

    def test_code_comes_from_the_examples(self):
        files = [path for path in Path("examples").rglob("*") if path.is_file()]
        examples = without_spaces("".join(path.read_text() for path in files))
        for page in self.pages:
            for code in blocks(page, "c|cpp|cmake"):
                self.assertTrue(without_spaces(code) in examples, f"{page}:\n{code}")

    def test_each_flag_and_option_is_documented(self):
        page = Path("docs/options.md").read_text()
        names = re.findall(r"^  ([-a-z]+)", self.output_of("vplan-opt --help"), re.M)
        self.assertEqual(set(re.findall(r"^\| `([-a-z]+)", page, re.M)), set(names))


if __name__ == "__main__":
    unittest.main()
