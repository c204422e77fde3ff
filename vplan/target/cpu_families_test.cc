#include "vplan/target/cpu_families.h"

#include <tuple>

#include "gtest/gtest.h"
#include "llvm/TargetParser/X86TargetParser.h"
#include "vplan/target/forms.h"

namespace vplan {
namespace {

CpuFamily X86(llvm::StringRef cpu) { return FamilyOf("x86_64-linux-gnu", cpu); }

// Enough to tell the tables apart.
auto FiguresOf(const CpuFamily& family) {
  return std::tuple(family.issue_width, family.store, family.masked_store, family.gather,
                    family.scatter, family.float_division);
}

TEST(CpuFamilyTest, EachX86ProcessorHasUsableFigures) {
  llvm::SmallVector<llvm::StringRef> cpus;
  llvm::X86::fillValidCPUArchList(cpus, /*Only64Bit=*/true);
  ASSERT_FALSE(cpus.empty());
  for (const llvm::StringRef cpu : cpus) {
    SCOPED_TRACE(cpu.str());
    const CpuFamily family = X86(cpu);
    EXPECT_GE(family.issue_width, family.vector_ports);
    EXPECT_GE(family.vector_ports, family.wide_vector_ports);
    EXPECT_GE(family.wide_vector_ports, family.shuffle_ports);
    EXPECT_GE(family.shuffle_ports, 1);
    EXPECT_GT(family.load, 0);
    EXPECT_GE(family.store, family.load);
    EXPECT_GE(family.masked_store, family.store);
    EXPECT_GT(family.gather, family.load);
    EXPECT_GT(family.scatter, family.store);
  }
}

// If this fails, add a probe to tools/bench/operations.py and measure again.
TEST(CpuFamilyTest, EachFormHasBeenMeasured) {
  for (const MachineForm& form : FormsOf(Isa({.triple = "x86_64-linux-gnu"}))) {
    EXPECT_GT(X86("icelake-server").CyclesOf(form.instruction), 0) << form.instruction.str();
  }
  EXPECT_EQ(X86("icelake-server").CyclesOf("abacus"), 0);
}

TEST(CpuFamilyTest, LevelsAndUnknownNamesShareTheGenericFigures) {
  for (const char* cpu : {"x86-64-v2", "x86-64-v3", "x86-64-v4", "", "abacus"}) {
    EXPECT_EQ(FiguresOf(X86(cpu)), FiguresOf(X86("x86-64"))) << cpu;
  }
  EXPECT_NE(FiguresOf(X86("haswell")), FiguresOf(X86("x86-64")));
}

TEST(CpuFamilyTest, GathersAreSlowFromSkylakeToTigerLake) {
  for (const char* slow : {"skylake", "skylake-avx512", "cascadelake", "icelake-client",
                           "icelake-server", "tigerlake", "rocketlake"}) {
    for (const char* fast : {"broadwell", "alderlake", "sapphirerapids"}) {
      EXPECT_GT(X86(slow).gather, X86(fast).gather) << slow << " against " << fast;
    }
  }
}

TEST(CpuFamilyTest, GenericCodeExpectsTheSlowestGathers) {
  for (const char* cpu : {"haswell", "icelake-server", "sapphirerapids", "znver3", "znver5"}) {
    EXPECT_GE(X86("x86-64-v3").gather, X86(cpu).gather) << cpu;
  }
}

TEST(CpuFamilyTest, MaskedStoresAreSlowBeforeZen5) {
  for (const char* cpu : {"znver1", "znver2", "znver3", "znver4"}) {
    EXPECT_GT(X86(cpu).masked_store, 4 * X86("znver5").masked_store) << cpu;
  }
}

TEST(CpuFamilyTest, OtherArchitecturesLeaveGathersAndDivisionsToLlvm) {
  for (const char* triple : {"aarch64-linux-gnu", "riscv64-linux-gnu"}) {
    // The name must not be taken for that of an Intel processor.
    const CpuFamily family = FamilyOf(triple, "skylake");
    EXPECT_EQ(family.gather, 0) << triple;
    EXPECT_EQ(family.scatter, 0) << triple;
    EXPECT_EQ(family.float_division, 0) << triple;
    EXPECT_EQ(family.integer_division, 0) << triple;
  }
}

}  // namespace
}  // namespace vplan
