"""Loads the installed plugin into another build of LLVM 22 than the one that it was built with."""

import os
import shutil
import unittest
from pathlib import Path

from tools.packaging.installed import EXAMPLES, VECTORIZED, InstalledTest

CONDA = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "vplan/conda-llvm-22")


@unittest.skipUnless(shutil.which("micromamba"), "needs micromamba")
class CondaTest(InstalledTest):
    def test_clang_opt_and_lld(self):
        if not (CONDA / ".complete").exists():
            self.run_command(
                *("micromamba", "create", "-qy", "-p", CONDA, "--override-channels"),
                *("-c", "conda-forge", "clang=22", "lld=22", "llvm-tools=22"),
            )
            (CONDA / ".complete").touch()
        plugin = self.install() / "lib/libvplan_plugin.so"

        said = self.run_command(
            *(CONDA / "bin/opt", f"-load-pass-plugin={plugin}", "-mtriple=x86_64", "-S"),
            *("-passes=vplan-vectorize<force-vf=4>", EXAMPLES / "scale.ll"),
        )
        self.assertIn("fmul <4 x float>", said)

        self.environment["VPLAN_CLANG"] = str(CONDA / "bin/clang")
        sources = [EXAMPLES / "builds/main.c", EXAMPLES / "builds/search.c"]
        for flags in [[], ["-flto"], ["-flto=thin"]]:
            said = self.run_command(
                "vplan-clang",
                "-O2",
                "-Rpass=vplan",
                f"--ld-path={CONDA}/bin/ld.lld",
                *flags,
                *sources,
            )
            self.assertIn(VECTORIZED, said)
            self.assertEqual(self.run_command("./a.out"), "found 3000 with VPlan\n")


if __name__ == "__main__":
    unittest.main()
