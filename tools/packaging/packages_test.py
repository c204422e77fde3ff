"""Unpacks each package somewhere else, and uses it as a new user would."""

import ctypes
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path("tools/packaging").absolute()
SAXPY = Path("examples/saxpy.c").absolute()
VECTORIZED = "vectorized loop (VF"


class PackagesTest(unittest.TestCase):
    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = dict(os.environ)

    def run_command(self, *command):
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.work,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def install(self):
        """Installs into one directory, moves that to another and puts it on PATH."""
        self.environment["BUILD_WORKING_DIRECTORY"] = str(self.work)
        self.run_command(HERE / "install.sh", HERE / "vplan.tar.gz", "first")
        return self.use((self.work / "first").rename(self.work / "moved here"))

    def use(self, prefix):
        self.environment["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
        return prefix

    def assert_main_job_runs(self):
        self.assertIn(VECTORIZED, self.run_command("vplan-opt", SAXPY))
        self.environment["QT_QPA_PLATFORM"] = "offscreen"
        self.run_command("vplan-inspector", SAXPY, "--export=plan.svg")
        self.assertIn("WIDEN", (self.work / "plan.svg").read_text())
        for compiler in ["vplan-clang", "vplan-clang++"]:
            self.assertIn(VECTORIZED, self.run_command(compiler, "-O2", "-Rpass=vplan", "-c", SAXPY))

    def write_project(self):
        shutil.copy(SAXPY, self.work)
        (self.work / "main.c").write_text(
            "void saxpy(int n, float a, const float* x, float* y);\n"
            "float x[99] = {[97] = 3}, y[99];\n"
            "int main(int argc, char** argv) { saxpy(97 + argc, 2, x, y); return y[97] != 6; }\n"
        )

    def test_tarball(self):
        self.run_command("tar", "-xzf", HERE / "vplan.tar.gz")
        (top,) = self.work.iterdir()
        self.assertEqual(top.name, "vplan-" + self.run_command(top / "bin/vplan-opt", "--version").split()[1])
        self.use(top)
        self.assert_main_job_runs()

    def test_deb(self):
        self.run_command("dpkg-deb", "--extract", HERE / "vplan.deb", "root")
        self.use(self.work / "root/usr")
        self.assert_main_job_runs()
        depends = self.run_command("dpkg-deb", "--field", HERE / "vplan.deb", "Depends")
        names = [each.split()[0] for each in depends.split(",")]
        self.assertLessEqual({"clang-22", "libllvm22", "libc6"}, set(names))
        self.run_command("dpkg-query", "--show", *names)

    def test_installed_tree_can_be_moved_and_linked_to(self):
        prefix = self.install()
        self.assert_main_job_runs()
        (self.work / "cc").symlink_to(prefix / "bin/vplan-clang")
        self.assertIn(VECTORIZED, self.run_command("./cc", "-O2", "-Rpass=vplan", "-c", SAXPY))
        self.assertIn(r"force\-vf", (prefix / "share/man/man1/vplan-opt.1").read_text())

    def test_libraries_need_no_toolkit_and_export_only_their_api(self):
        prefix = self.install()
        for name, exported in [("libvplan_c.so", "VPlan"), ("libvplan_plugin.so", "llvmGet")]:
            library = prefix / "lib" / name
            self.assertNotRegex(self.run_command("readelf", "-d", library), "libQt|libgvc")
            symbols = self.run_command("nm", "-DC", "--defined-only", library)
            self.assertRegex(symbols, " [TW] " + exported)
            self.assertNotRegex(symbols, " [TW] vplan::")
        undefined = self.run_command("nm", "-Cu", prefix / "lib/libvplan.a")
        self.assertNotIn("llvm::cl::Option::addArgument", undefined)

    def test_python_loads_the_c_api(self):
        library = ctypes.CDLL(str(self.install() / "lib/libvplan_c.so"))
        library.VPlanVectorizeModule.restype = ctypes.c_void_p
        library.VPlanGetError.restype = ctypes.c_char_p
        result = ctypes.c_void_p(library.VPlanVectorizeModule(None, None, None))
        self.assertEqual(library.VPlanGetError(result), b"the module is null")
        library.VPlanDisposeResult(result)

    def test_make(self):
        self.install()
        self.write_project()
        (self.work / "Makefile").write_text("LDLIBS = -lm\nmain: main.o saxpy.o\n")
        said = self.run_command("make", "CC=vplan-clang", "CFLAGS=-O2 -Werror -Rpass=vplan")
        self.assertIn(VECTORIZED, said)
        self.run_command("./main")

    def test_cmake_with_link_time_optimization(self):
        self.install()
        self.write_project()
        (self.work / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.20)\n"
            "project(main C)\n"
            "add_library(saxpy STATIC saxpy.c)\n"
            "add_executable(main main.c)\n"
            "target_link_libraries(main saxpy m)\n"
        )
        self.environment |= {"CC": "vplan-clang", "CFLAGS": "-Rpass=vplan"}
        self.run_command(
            "cmake",
            "-Bbuild",
            "-DCMAKE_BUILD_TYPE=Release",
            "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        )
        self.assertIn(VECTORIZED, self.run_command("cmake", "--build", "build"))
        self.run_command("build/main")
        self.assertIn("2 loops in 2 files: 1 vectorized", self.run_command("vplan-opt", "-p", "build"))

    def test_autoconf(self):
        self.install()
        self.write_project()
        (self.work / "configure.ac").write_text(
            "AC_INIT([main], [1])\nAC_PROG_CC\nAC_PROG_CPP\nAC_CHECK_LIB([m], [cos])\n"
            "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
        )
        (self.work / "Makefile.in").write_text(
            "CC = @CC@\nCFLAGS = @CFLAGS@ -Rpass=vplan\nLDLIBS = @LIBS@\nmain: main.o saxpy.o\n"
        )
        self.run_command("autoconf")
        self.assertIn("cos in -lm... yes", self.run_command("./configure", "CC=vplan-clang"))
        self.assertIn(VECTORIZED, self.run_command("make"))
        self.run_command("./main")


if __name__ == "__main__":
    unittest.main()
