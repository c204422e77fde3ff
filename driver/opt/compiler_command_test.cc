#include "driver/opt/compiler_command.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/ADT/StringExtras.h"

namespace vplan {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Compilation Read(llvm::StringRef command) {
  std::vector<std::string> words;
  for (const llvm::StringRef word : llvm::split(command, ' ')) words.push_back(word.str());
  return ReadCommand(words, "/src", "/src/a.c");
}

std::string FlagsOf(llvm::StringRef command) { return llvm::join(Read(command).flags, " "); }

TEST(CompilerCommandTest, SkipsLaunchers) {
  for (const std::string start :
       {"env X=1 gcc", "X=1 CC=gcc cc", "icecc gcc", "ccache distcc gcc-12", "nice -n 5 clang-22",
        "/usr/bin/env -u LANG sccache /opt/bin/clang", "cmake -E env A=b gcc", "ccache icx",
        "libtool --mode=compile gcc", "mpicc", "vplan-clang"}) {
    EXPECT_EQ(FlagsOf(start + " -O2 -c a.c"), "-O2") << start;
  }
  EXPECT_EQ(FlagsOf("icecc g++ -c a.c"), "--driver-mode=g++");
}

TEST(CompilerCommandTest, TakesTheTargetFromTheName) {
  EXPECT_EQ(FlagsOf("aarch64-linux-gnu-gcc -c a.c"), "--target=aarch64-linux-gnu");
  EXPECT_EQ(FlagsOf("ccache /opt/x-tools/riscv64-unknown-elf-g++-13.2 -c a.c"),
            "--driver-mode=g++ --target=riscv64-unknown-elf");
  EXPECT_EQ(FlagsOf("aarch64-linux-android21-clang -c a.c"), "--target=aarch64-linux-android21");
  EXPECT_EQ(FlagsOf("x86_64-w64-mingw32-gcc-posix -c a.c"), "--target=x86_64-w64-mingw32");
  EXPECT_EQ(FlagsOf("musl-gcc -c a.c"), "");
}

TEST(CompilerCommandTest, KnowsWhenTheBuildMayLackVPlan) {
  const std::string plugin = "clang -fpass-plugin=/lib/libvplan_plugin.so";
  EXPECT_THAT(Read(plugin + " -flto=thin -c a.c").caveat, HasSubstr("the linker loads it too"));
  EXPECT_THAT(Read("ccache vplan-clang -fno-tree-vectorize -c a.c").caveat,
              HasSubstr("has -fno-tree-vectorize"));
  for (const std::string& sound :
       {plugin, plugin + " -flto -fno-lto", plugin + " -fno-tree-vectorize",
        plugin + " -flto -mllvm -view-bfi-func-name=vplan-build-0"}) {
    EXPECT_THAT(Read(sound + " -c a.c").caveat, IsEmpty()) << sound;
  }
  for (const std::string sound : {"vplan-clang -flto", "gcc -flto -fno-tree-vectorize",
                                  "vplan-clang -fvectorize -fno-tree-vectorize"}) {
    EXPECT_THAT(Read(sound + " -c a.c").caveat, IsEmpty()) << sound;
  }
}

TEST(CompilerCommandTest, DropsEachInput) {
  EXPECT_EQ(FlagsOf("gcc b.c -O2 a.c ../c.cpp d.S e.o libf.a libg.so.1 -o all"), "-O2");
  EXPECT_EQ(FlagsOf("gcc -include b.c -c a.c"), "-include b.c");
  EXPECT_EQ(FlagsOf("gcc -x c++ a.c -x c b.c"), "-x c++");
  EXPECT_EQ(FlagsOf("gcc -c a.c -O1 && strip -g a.o"), "-O1");
}

TEST(CompilerCommandTest, DropsFlagsThatNameAFileToWrite) {
  for (const std::string flags :
       {"-oa.o", "--output a.o", "-MJ a.json", "-Wp,-MD,a.d", "-ftime-trace=here", "-save-stats",
        "--serialize-diagnostics a.dia", "-foptimization-record-file=a.yaml", "-Wa,-a=a.lst",
        "-Xclang -dependency-file -Xclang a.d"}) {
    EXPECT_EQ(FlagsOf("clang " + flags + " -O2 -c a.c"), "-O2") << flags;
  }
}

TEST(CompilerCommandTest, ReadsTheTextOfAPrecompiledHeader) {
  EXPECT_EQ(FlagsOf("clang -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h -c a.c"),
            "-Xclang -include -Xclang p.h");
  EXPECT_EQ(FlagsOf("clang -Xclang -emit-pch -x c-header -c a.c"), "");
}

TEST(CompilerCommandTest, ReadsVariablesAndOptions) {
  const Compilation compilation =
      Read("env CPATH=x:y VPLAN_OPTIONS=force clang -mllvm -vplan-options=force-vf=2 -c a.c");
  EXPECT_THAT(compilation.flags, ElementsAre("-Ix", "-Iy"));
  EXPECT_EQ(compilation.options, "force,force-vf=2,");
}

TEST(CompilerCommandTest, TakesOnlyTheFlagsThatClangRejects) {
  std::vector<std::string> flags = {"-O2", "-fipa-pta", "-march=abacus", "-fprofile-use=a.gcda"};
  EXPECT_THAT(TakeRejectedFlags(flags, "a.c:1:2: error: '-O2' is wrong"), IsEmpty());
  EXPECT_THAT(TakeRejectedFlags(flags, "error: unknown target CPU 'abacus'"), IsEmpty());
  EXPECT_THAT(TakeRejectedFlags(flags,
                                "clang: error: unknown argument: '-fipa-pta'\n"
                                "error: Error in reading profile a.gcda: bad magic"),
              ElementsAre("-fipa-pta", "-fprofile-use=a.gcda"));
  EXPECT_THAT(flags, ElementsAre("-O2", "-march=abacus"));
}

}  // namespace
}  // namespace vplan
