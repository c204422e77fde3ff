#include "vplan/target/x86/x86.h"

namespace vplan {
namespace {

// docs/performance.md says where these figures come from.

// Code for no processor in particular must do well on all, so its figures lean to the worse one.
constexpr CpuFamily kGenericX86 = {.vector_ports = 3,
                                   .store = 0.8,
                                   .masked_store = 3,
                                   .gather = 3,
                                   .scatter = 2.5,
                                   .float_division = 3,
                                   .integer_division = 6};

// From Skylake to Tiger Lake, with the microcode that makes gathers safe and slow.
constexpr CpuFamily kIceLake = {.issue_width = 4.5,
                                .vector_ports = 3,
                                .store = 0.5,
                                .gather = 3,
                                .scatter = 1,
                                .float_division = 2.5,
                                .integer_division = 6};

constexpr CpuFamily kOtherIntel = [] {
  CpuFamily family = kIceLake;
  family.gather = 1;
  return family;
}();

constexpr CpuFamily kZen = {.issue_width = 5,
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

constexpr CpuFamily kZen5 = {.issue_width = 7,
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

void DescribeX86(const Isa& isa, Machine& machine) {
  if (isa.Has("avx512vl")) machine.mask_registers = 7;  // The eighth cannot mask anything.
  machine.masking_operations = 1;
  machine.masked_store_wait = 1.5;
  // It takes hundreds of cycles, and a large array starts a page.
  machine.masked_page_fault = 100;
}

CpuFamily X86FamilyOf(llvm::StringRef cpu) {
  if (cpu.starts_with("znver")) return cpu < "znver5" ? kZen : kZen5;
  for (const char* name : {"skylake", "cascadelake", "cooperlake", "cannonlake", "icelake",
                           "tigerlake", "rocketlake"}) {
    if (cpu.starts_with(name)) return kIceLake;
  }
  for (const char* name : {"lake", "rapids", "well", "tremont"}) {
    if (cpu.contains(name)) return kOtherIntel;
  }
  return kGenericX86;
}

}  // namespace vplan
