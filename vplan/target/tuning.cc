#include "vplan/target/tuning.h"

#include "llvm/TargetParser/Triple.h"

namespace vplan {
namespace {

// docs/performance.md says where these figures come from.

// Code for no processor in particular must do well on all, so its figures lean to the worse one.
constexpr CpuTuning kGenericX86 = {.vector_ports = 3,
                                   .store = 0.8,
                                   .masked_store = 3,
                                   .gather = 3,
                                   .scatter = 2.5,
                                   .float_division = 3,
                                   .integer_division = 6};

// From Skylake to Tiger Lake, with the microcode that makes gathers safe and slow.
constexpr CpuTuning kIceLake = {.issue_width = 4.5,
                                .vector_ports = 3,
                                .store = 0.5,
                                .gather = 3,
                                .scatter = 1,
                                .float_division = 2.5,
                                .integer_division = 6};

constexpr CpuTuning kOtherIntel = [] {
  CpuTuning tuning = kIceLake;
  tuning.gather = 1;
  return tuning;
}();

constexpr CpuTuning kZen = {.issue_width = 5,
                            .vector_ports = 3.5,
                            .shuffle_ports = 1.5,
                            .load = 0.45,
                            .store = 0.8,
                            .masked_store = 12,
                            .gather = 1.1,
                            .scatter = 3,
                            .float_division = 2,
                            .divider_bits = 256,
                            .integer_division = 6,
                            .float_latency = 3};

constexpr CpuTuning kZen5 = {.issue_width = 7,
                             .vector_ports = 4,
                             .wide_vector_ports = 4,
                             .shuffle_ports = 2,
                             .store = 0.5,
                             .masked_store = 0.7,
                             .gather = 0.8,
                             .scatter = 1,
                             .float_division = 1.25,
                             .divider_bits = 256,
                             .integer_division = 6,
                             .float_latency = 3};

}  // namespace

CpuTuning TuningFor(llvm::StringRef triple, llvm::StringRef cpu) {
  if (!llvm::Triple(triple).isX86()) return {.shuffle_ports = 2, .float_latency = 3};
  if (cpu.starts_with("znver")) return cpu < "znver5" ? kZen : kZen5;
  for (const char* family : {"skylake", "cascadelake", "cooperlake", "cannonlake", "icelake",
                             "tigerlake", "rocketlake"}) {
    if (cpu.starts_with(family)) return kIceLake;
  }
  for (const char* family : {"lake", "rapids", "well", "tremont"}) {
    if (cpu.contains(family)) return kOtherIntel;
  }
  return kGenericX86;
}

}  // namespace vplan
