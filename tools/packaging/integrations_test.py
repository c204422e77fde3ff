"""Builds the examples with each build system and language, against an installed package."""

import os
import shutil
import unittest

from tools.packaging.installed import EXAMPLES, VECTORIZED, InstalledTest

FOUND = "found 3000 with VPlan"
MISSING = "VPlan did not run"
LTO_FLAGS = ["", "-flto", "-flto=thin"]


class IntegrationTest(InstalledTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.put_in_place()
        # Only a program with VPlan's code in it can tell its counts.
        self.environment["VPLAN_OPTIONS"] = "count"
        self.environment["CCACHE_DIR"] = str(self.work / "ccache")

    def put_in_place(self):
        return self.unpack_deb()

    def copy(self, example):
        for name in ["source", "build"]:
            shutil.rmtree(self.work / name, ignore_errors=True)
        return shutil.copytree(
            EXAMPLES / example, self.work / "source", copy_function=shutil.copyfile
        )

    def assert_vectors_run(self, program, output=FOUND):
        said = self.run_command(program)
        self.assertIn(output, said)
        self.assertRegex(said, "iterations: main [1-9]")

    def assert_built_once(self, log, program):
        self.assertEqual(log.count(VECTORIZED), 1, log)
        self.assertRegex(log, r"search\.c:5:3: .*vectorized loop")
        self.assertNotIn("warning", log)
        self.assert_vectors_run(program)


class CMakeTest(IntegrationTest):
    def put_in_place(self):
        return self.install()

    def build(self, *flags, lines=None, compiler="clang-22"):
        lists = self.copy("builds") / "CMakeLists.txt"
        if lines is not None:
            lists.write_text(lists.read_text().replace("vplan_vectorize(search)", lines))
        self.run_command(
            *("cmake", "-Ssource", "-Bbuild", "-DCMAKE_BUILD_TYPE=Release"),
            *(f"-DCMAKE_C_COMPILER={compiler}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *flags),
        )
        return self.run_command("cmake", "--build", "build")

    def test_function(self):
        for lto in LTO_FLAGS:
            with self.subTest(lto):
                self.assert_built_once(
                    self.build(f"-DCMAKE_C_FLAGS=-Rpass=vplan {lto}"), "build/main"
                )

    def test_function_before_link_time_optimization_is_turned_on(self):
        del self.environment["VPLAN_OPTIONS"]
        log = self.build(
            "-DCMAKE_C_COMPILER_LAUNCHER=ccache",
            lines="vplan_vectorize(search OPTIONS count force-vf=16)\n"
            "target_compile_options(search PRIVATE -Rpass=vplan)\n"
            "set_property(TARGET search PROPERTY INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)",
        )
        self.assert_built_once(log, "build/main")
        self.assertIn("(VF 16", log)
        self.assertNotIn("warning", self.run_command("vplan-opt", "-p", "build"))

    def test_function_refuses_another_compiler(self):
        self.copy("builds")
        said = self.run_command(
            "cmake", "-Ssource", "-Bbuild", "-DCMAKE_C_COMPILER=gcc", fails=True
        )
        self.assertRegex(said, r"(?s)VPlan needs clang 22.*C compiler is GNU")

    def test_wrapper(self):
        log = self.build(
            *("-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON", "-DCMAKE_C_FLAGS=-Rpass=vplan"),
            lines="",
            compiler="vplan-clang",
        )
        self.assert_built_once(log, "build/main")
        self.assertIn("1 vectorized", self.run_command("vplan-opt", "-p", "build"))

    def test_plugin_alone_warns_under_link_time_optimization(self):
        log = self.build(
            "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON",
            lines='target_compile_options(search PRIVATE "-fpass-plugin=${VPlan_PLUGIN}")',
        )
        self.assertEqual(log.count(MISSING), 1, log)
        self.assertIn("found 3000", self.run_command("build/main"))
        self.assertIn("warning: the build has -flto", self.run_command("vplan-opt", "-p", "build"))


class WrapperTest(IntegrationTest):
    def test_make_with_ccache(self):
        self.environment["CCACHE_SLOPPINESS"] = "include_file_ctime,include_file_mtime"
        for lto in 2 * LTO_FLAGS:
            with self.subTest(lto):
                self.copy("builds")
                log = self.run_command(
                    *("make", "-Csource", "CC=ccache vplan-clang"),
                    *(f"CFLAGS=-O2 -Werror -Rpass=vplan {lto}", f"LDFLAGS={lto}"),
                )
                self.assert_built_once(log, "source/main")
        self.assertIn("preprocessed_cache_hit\t6\n", self.run_command("ccache", "--print-stats"))

    def test_meson(self):
        self.environment["XDG_DATA_DIRS"] = f"{self.prefix}/share"
        for lto in [[], ["-Db_lto=true"], ["-Db_lto=true", "-Db_lto_mode=thin"]]:
            with self.subTest(lto):
                self.copy("builds")
                self.run_command(
                    "meson",
                    "setup",
                    "--native-file=vplan.ini",
                    "-Dc_args=-Rpass=vplan",
                    *lto,
                    "build",
                    "source",
                )
                self.assert_built_once(self.run_command("ninja", "-Cbuild"), "build/main")

    def test_autotools(self):
        self.copy("builds")
        self.run_command("autoreconf", "--install", "source")
        self.run_command(
            "env",
            "-Csource",
            "./configure",
            "CC=ccache vplan-clang",
            "CFLAGS=-O2 -fno-tree-vectorize",
        )
        log = self.run_command("make", "-Csource")
        self.assertIn("warning: -fno-tree-vectorize turns VPlan off for search.c", log)
        self.assertIn("with the compiler's own", self.run_command("source/main"))
        for lto in LTO_FLAGS:
            with self.subTest(lto):
                self.run_command("make", "-Csource", "clean")
                log = self.run_command(
                    *("make", "-Csource", "CC=vplan-clang -fvectorize"),
                    *("CPPFLAGS=-Rpass=vplan", f"CFLAGS=-O2 -fno-tree-vectorize {lto}"),
                )
                self.assert_built_once(log, "source/main")


class LanguageTest(IntegrationTest):
    def put_in_place(self):
        return self.install()

    def test_fortran(self):
        source = EXAMPLES / "fortran/residual.f90"
        for lto in [[], ["-flto"]]:
            with self.subTest(lto):
                log = self.run_command(
                    "vplan-flang", "-O2", "-Werror", "-Rpass=vplan", *lto, source
                )
                self.assertRegex(log, r"residual\.f90:6:.*vectorized loop")
                self.assert_vectors_run("./a.out", "converged after 10 steps")

    def test_fortran_with_cmake(self):
        (self.copy("fortran") / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.24)\nproject(residual Fortran)\n"
            "add_executable(main residual.f90)\nfind_package(VPlan)\nvplan_vectorize(main)\n"
        )
        self.environment |= {"FC": "flang-22", "FFLAGS": "-O2"}
        self.run_command("cmake", "-Ssource", "-Bbuild")
        self.run_command("cmake", "--build", "build")
        self.assert_vectors_run("build/main", "converged after 10 steps")

    @unittest.skipUnless(os.path.exists("/usr/bin/cargo"), "needs cargo-web")
    def test_rust_with_cargo(self):
        self.environment |= {"RUSTC": "vplan-rustc", "CARGO_HOME": str(self.work / "cargo")}
        for lto in ["off", "false", "thin", "fat"]:
            with self.subTest(lto):
                self.copy("rust")
                self.environment["CARGO_PROFILE_RELEASE_LTO"] = lto
                log = self.run_command(
                    "env", "-Csource", "/usr/bin/cargo", "build", "--release", "--offline"
                )
                self.assertNotIn("warning", log)
                self.assert_vectors_run("source/target/release/search", "found Some(3000)")

    @unittest.skipUnless(os.path.exists("/usr/bin/rustc"), "needs rustc-web")
    def test_rust_remarks_point_at_the_program(self):
        flags = ["-O", "-Cremark=vplan", "-Cdebuginfo=1"]
        log = self.run_command("vplan-rustc", *flags, EXAMPLES / "rust/src/main.rs")
        self.assertRegex(log, r"main\.rs:3:19.*vectorized loop")

    def test_rustc_with_another_llvm_is_refused(self):
        old = self.work / "old-rustc"
        old.write_text("#!/bin/sh\necho LLVM version: 14.0.6\n")
        old.chmod(0o755)
        self.environment["VPLAN_RUSTC"] = str(old)
        self.assertIn(
            "needs a rustc that uses LLVM 22", self.run_command("vplan-rustc", fails=True)
        )


if __name__ == "__main__":
    unittest.main()
