#include "vplan/target/tuning.h"

#include <tuple>

#include "gtest/gtest.h"
#include "llvm/TargetParser/X86TargetParser.h"

namespace vplan {
namespace {

CpuTuning X86(llvm::StringRef cpu) { return TuningFor("x86_64-linux-gnu", cpu); }

// Enough to tell the tables apart.
auto FiguresOf(const CpuTuning& tuning) {
  return std::tuple(tuning.issue_width, tuning.store, tuning.masked_store, tuning.gather,
                    tuning.scatter, tuning.float_division);
}

TEST(TuningTest, EachX86ProcessorHasUsableFigures) {
  llvm::SmallVector<llvm::StringRef> cpus;
  llvm::X86::fillValidCPUArchList(cpus, /*Only64Bit=*/true);
  ASSERT_FALSE(cpus.empty());
  for (const llvm::StringRef cpu : cpus) {
    SCOPED_TRACE(cpu.str());
    const CpuTuning tuning = X86(cpu);
    EXPECT_GE(tuning.issue_width, tuning.vector_ports);
    EXPECT_GE(tuning.vector_ports, tuning.wide_vector_ports);
    EXPECT_GE(tuning.wide_vector_ports, tuning.shuffle_ports);
    EXPECT_GE(tuning.shuffle_ports, 1);
    EXPECT_GT(tuning.load, 0);
    EXPECT_GE(tuning.store, tuning.load);
    EXPECT_GE(tuning.masked_store, tuning.store);
    EXPECT_GT(tuning.gather, tuning.load);
    EXPECT_GT(tuning.scatter, tuning.store);
  }
}

TEST(TuningTest, LevelsAndUnknownNamesShareTheGenericFigures) {
  for (const char* cpu : {"x86-64-v2", "x86-64-v3", "x86-64-v4", "", "abacus"}) {
    EXPECT_EQ(FiguresOf(X86(cpu)), FiguresOf(X86("x86-64"))) << cpu;
  }
  EXPECT_NE(FiguresOf(X86("haswell")), FiguresOf(X86("x86-64")));
}

TEST(TuningTest, GathersAreSlowFromSkylakeToTigerLake) {
  for (const char* slow : {"skylake", "skylake-avx512", "cascadelake", "icelake-client",
                           "icelake-server", "tigerlake", "rocketlake"}) {
    for (const char* fast : {"broadwell", "alderlake", "sapphirerapids"}) {
      EXPECT_GT(X86(slow).gather, X86(fast).gather) << slow << " against " << fast;
    }
  }
}

TEST(TuningTest, GenericCodeExpectsTheSlowestGathers) {
  for (const char* cpu : {"haswell", "icelake-server", "sapphirerapids", "znver3", "znver5"}) {
    EXPECT_GE(X86("x86-64-v3").gather, X86(cpu).gather) << cpu;
  }
}

TEST(TuningTest, MaskedStoresAreSlowBeforeZen5) {
  for (const char* cpu : {"znver1", "znver2", "znver3", "znver4"}) {
    EXPECT_GT(X86(cpu).masked_store, 4 * X86("znver5").masked_store) << cpu;
  }
}

TEST(TuningTest, OtherArchitecturesLeaveGathersAndDivisionsToLlvm) {
  for (const char* triple : {"aarch64-linux-gnu", "riscv64-linux-gnu"}) {
    // The name must not be taken for that of an Intel processor.
    const CpuTuning tuning = TuningFor(triple, "skylake");
    EXPECT_EQ(tuning.gather, 0) << triple;
    EXPECT_EQ(tuning.scatter, 0) << triple;
    EXPECT_EQ(tuning.float_division, 0) << triple;
    EXPECT_EQ(tuning.integer_division, 0) << triple;
  }
}

}  // namespace
}  // namespace vplan
