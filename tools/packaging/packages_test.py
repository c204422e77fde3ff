"""Unpacks each package somewhere else, and uses it as a new user would."""

import ctypes
import re
import unittest

from tools.packaging.installed import EXAMPLES, HERE, VECTORIZED, InstalledTest

SAXPY = EXAMPLES / "saxpy.c"


class PackagesTest(InstalledTest):
    def assert_main_job_runs(self):
        self.assertIn(VECTORIZED, self.run_command("vplan-opt", SAXPY))
        self.environment["QT_QPA_PLATFORM"] = "offscreen"
        self.run_command("vplan-inspector", SAXPY, "--export=plan.svg")
        self.assertIn("WIDEN", (self.work / "plan.svg").read_text())
        for compiler in ["vplan-clang", "vplan-clang++"]:
            self.assertIn(
                VECTORIZED, self.run_command(compiler, "-O2", "-Rpass=vplan", "-c", SAXPY)
            )

    def test_tarball(self):
        self.run_command("tar", "-xzf", HERE / "vplan.tar.gz")
        (top,) = self.work.iterdir()
        self.assertEqual(
            top.name, "vplan-" + self.run_command(top / "bin/vplan-opt", "--version").split()[1]
        )
        self.use(top)
        self.assert_main_job_runs()

    def test_deb(self):
        self.unpack_deb()
        self.assert_main_job_runs()
        depends = self.run_command("dpkg-deb", "--field", HERE / "vplan.deb", "Depends")
        names = [each.split()[0] for each in depends.split(",")]
        self.assertLessEqual({"clang-22", "libllvm22", "libc6"}, set(names))
        self.run_command("dpkg-query", "--show", *names)
        self.assertNotIn("absl", depends)
        self.assertEqual(
            self.run_command("dpkg-deb", "-f", HERE / "vplan.deb", "Maintainer"), "VPlan\n"
        )

    def test_installed_tree_can_be_moved_and_linked_to(self):
        prefix = self.install()
        self.assert_main_job_runs()
        (self.work / "cc").symlink_to(prefix / "bin/vplan-clang")
        self.assertIn(VECTORIZED, self.run_command("./cc", "-O2", "-Rpass=vplan", "-c", SAXPY))
        self.assertIn(r"force\-vf", (prefix / "share/man/man1/vplan-opt.1").read_text())

    def test_libraries_need_no_toolkit_and_export_only_their_api(self):
        prefix = self.install()
        for name, exported in [
            ("libvplan_c.so", "VPlan"),
            ("libvplan_plugin.so", "llvmGetPassPluginInfo"),
        ]:
            library = prefix / "lib" / name
            self.assertNotRegex(self.run_command("readelf", "-d", library), "libQt|libgvc")
            symbols = self.run_command("nm", "-Dj", "--defined-only", library).split()
            self.assertEqual({symbol[: len(exported)] for symbol in symbols}, {exported})
        undefined = self.run_command("nm", "-Cu", prefix / "lib/libvplan.a")
        self.assertNotIn("llvm::cl::Option::addArgument", undefined)

    def test_abseil_comes_along_and_the_plugin_takes_llvm_from_its_host(self):
        prefix = self.install()
        for name in [
            "lib/libvplan_plugin.so",
            "lib/libvplan_c.so",
            "bin/vplan-opt",
            "bin/vplan-inspector",
        ]:
            paths = re.findall(r"libabsl\S+ => (.*)", self.run_command("ldd", prefix / name))
            self.assertTrue(paths and all(path.startswith(str(prefix)) for path in paths), paths)
        self.assertNotIn("LLVM", self.run_command("ldd", prefix / "lib/libvplan_plugin.so"))

    def test_cmake_and_pkg_config_take_the_llvm_that_they_are_told_of(self):
        prefix = self.install()
        llvm = self.work / "llvm"
        (llvm / "bin").mkdir(parents=True)
        real = self.run_command("llvm-config-22", "--prefix").strip()
        for name in ["include", "lib"]:
            (llvm / name).symlink_to(f"{real}/{name}")
        config = llvm / "bin/llvm-config"
        config.write_text(f"#!/bin/sh\nprintf '%s\\n' 22.1.0 {llvm}/include {llvm}/lib\n")
        config.chmod(0o755)

        self.run_command("cmake", "-S", EXAMPLES / "cmake", "-Bbuild", f"-DLLVM_ROOT={llvm}")
        rules = self.work / "build/CMakeFiles/optimize.dir"
        self.environment["PKG_CONFIG_PATH"] = f"{prefix}/lib/pkgconfig"
        for flags in [
            (rules / "flags.make").read_text() + (rules / "link.txt").read_text(),
            self.run_command(
                "pkg-config", f"--define-variable=llvm_prefix={llvm}", "--cflags", "--libs", "vplan"
            ),
        ]:
            self.assertRegex(flags, f"(?s){llvm}/include.*{llvm}/lib")
            self.assertNotIn(real, flags)

    def test_cmake_needs_llvm_only_for_the_library(self):
        self.install()
        for components, fails in [("", False), ("COMPONENTS library", True)]:
            (self.work / "CMakeLists.txt").write_text(
                "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n"
                f"find_package(VPlan REQUIRED {components})\n"
            )
            said = self.run_command(
                "cmake", "-Bbuild", "-DVPlan_LLVM_CONFIG=/bin/false", fails=fails
            )
            self.assertIn("llvm-22-dev", said)

    def test_python_loads_the_c_api(self):
        library = ctypes.CDLL(str(self.install() / "lib/libvplan_c.so"))
        library.VPlanVectorizeModule.restype = ctypes.c_void_p
        library.VPlanGetError.restype = ctypes.c_char_p
        result = ctypes.c_void_p(library.VPlanVectorizeModule(None, None, None))
        self.assertEqual(library.VPlanGetError(result), b"the module is null")
        library.VPlanDisposeResult(result)


if __name__ == "__main__":
    unittest.main()
