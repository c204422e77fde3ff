import shutil
import tempfile
import unittest
from pathlib import Path

from tools.linting import layering, tidy
from tools.linting.cache import PassCache, make_key
from tools.linting.main import language_of


class LayeringTest(unittest.TestCase):
    TEXT = '#include "llvm/IR/Type.h"\n#include <llvm/Analysis/ScalarEvolutionExpressions.h>\n'

    def test_names_the_line_in_the_core(self):
        for path in ["passes/widen/widen.cc", "vplan/ir/plan.h", "vplan/target/llvm_target.h"]:
            (message,) = layering.check(path, self.TEXT)
            self.assertTrue(message.startswith(f"{path}:2: "), message)

    def test_allows_the_edges_and_tests(self):
        for path in ["driver/pass.h", "vplan/target/llvm_target.cc", "passes/widen_test.cc"]:
            self.assertEqual(layering.check(path, self.TEXT), [])


class TreeTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        shutil.copy(".clang-tidy", self.root)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).write_text(text)

    def tidy(self, files):
        self.write(files)
        sources = [name for name in files if name.endswith(".cc")]
        findings = tidy.check(self.root, sources, ["-std=c++20"])
        self.assertCountEqual(findings, sources)
        return {source: text for source, text in findings.items() if text}

    def test_tidy_blames_only_the_file_at_fault(self):
        findings = self.tidy({"a.cc": "int a;", "b.cc": "int* b = 0;", "c.cc": "int c;"})
        self.assertEqual(list(findings), ["b.cc"])
        self.assertIn("modernize-use-nullptr", findings["b.cc"])

    def test_tidy_forgives_names_that_clash_only_when_joined(self):
        text = "namespace { int Helper() { return 1; } }"
        self.assertEqual(self.tidy({"a.cc": text, "b.cc": text, "c.cc": text}), {})

    def test_tidy_sees_headers(self):
        files = {"a.h": "inline int* p = 0;", "a.cc": '#include "a.h"', "b.cc": "int b;"}
        self.assertEqual(list(self.tidy(files)), ["a.cc"])

    def test_a_change_in_a_nested_header_misses_the_cache(self):
        self.write({"a.cc": '#include "a.h"', "a.h": '#include "b.h"', "b.h": '#include "a.h"'})
        cache = PassCache(self.root / "cache")
        cache.add(make_key([], tidy.inputs(self.root, "a.cc")))
        self.assertIn(make_key([], tidy.inputs(self.root, "a.cc")), cache)
        self.write({"b.h": "int b;"})
        self.assertNotIn(make_key([], tidy.inputs(self.root, "a.cc")), cache)

    def test_languages(self):
        self.write({"run": "#!/bin/bash\n", "tool": "#!/usr/bin/env python3\n", "LICENSE": "sh"})
        expected = {
            "run": "shell",
            "tool": "python",
            "LICENSE": None,
            "a/b.h": "c++",
            "testdata/a.c": None,
            "testdata/BUILD.bazel": "starlark",
        }
        self.assertEqual({path: language_of(self.root, path) for path in expected}, expected)


if __name__ == "__main__":
    unittest.main()
