#include "llvm/ADT/StringExtras.h"
#include "vplan/target/x86/x86.h"

namespace vplan {
namespace {

struct Row {
  llvm::StringRef cpus;  // Parts of the names that LLVM gives them, with commas between.
  CpuFamily family;
};

// `//tools/bench:operations` prints a row for the processor that it runs on. The first row that
// names a processor is taken.
constexpr Row kRows[] = {
    // Measured on an Ice Lake Xeon, with the microcode that makes gathers safe and slow. The issue
    // width and the store are estimates, since a shared core hides them, and `unpck` is
    // llvm-mca's.
    {"skylake,cascadelake,cooperlake,cannonlake,icelake,tigerlake,rocketlake",
     {.issue_width = 4.5,
      .vector_ports = 3,
      .store = 0.5,
      .gather = 3,
      .scatter = 1,
      .float_division = 2.5,
      .integer_division = 6,
      .split_store = 2.1,
      .forms = {{{"psadbw", 1},     {"vpdpbusd", 0.5}, {"pmaddubsw", 0.5},  {"(maddw|dpwss)d", 0.5},
                 {"compress", 2},   {"vpcompress", 2}, {"expand", 2},       {"vpexpand", 2},
                 {"shuf|perm", 1},  {"bsf|tzcnt", 1},  {"vmovdqu64", 0.91}, {"vmovdqu", 0.5},
                 {"mov[dqz]", 0.5}, {"psrl|and", 0.5}, {"pack", 1},         {"kmov", 1},
                 {"popcnt", 1},     {"pshufb", 0.5},   {"vpshufb", 0.5},    {"vperm(d|ps)", 1},
                 {"vpermw", 1},     {"vpermb", 1},     {"vperm(q|pd)", 1},  {"unpck|shufp", 1}}}}},
    // Estimated from those, with gathers that no microcode slows.
    {"lake,rapids,well,tremont",
     {.issue_width = 4.5,
      .vector_ports = 3,
      .store = 0.5,
      .gather = 1,
      .scatter = 1,
      .float_division = 2.5,
      .integer_division = 6,
      .split_store = 2.1}},
    // Estimated, but for the masked store, which is that of a virtual EPYC with Zen 3.
    {"znver1,znver2,znver3,znver4",
     {.issue_width = 4.5,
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
      .float_latency = 3}},
    // Measured on a virtual EPYC with Zen 5, but for split stores and the forms.
    {"znver",
     {.issue_width = 7,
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
      .float_latency = 3}},
};

// Estimated. Code for no processor in particular must do well on all, so this leans to the worse.
constexpr CpuFamily kGenericX86 = {.vector_ports = 3,
                                   .store = 0.8,
                                   .masked_store = 8,
                                   .gather = 3,
                                   .scatter = 2.5,
                                   .float_division = 3,
                                   .integer_division = 6};

}  // namespace

void DescribeX86(const Isa& isa, Machine& machine) {
  if (isa.Has("avx512vl")) machine.mask_registers = 7;  // The eighth cannot mask anything.
  machine.masking_operations = 1;
  machine.masked_store_wait = 1.5;
  // It takes hundreds of cycles, and a large array starts a page.
  machine.masked_page_fault = 100;
}

CpuFamily X86FamilyOf(llvm::StringRef cpu) {
  for (const auto& [cpus, family] : kRows) {
    if (llvm::any_of(llvm::split(cpus, ','),
                     [&](llvm::StringRef part) { return cpu.contains(part); }))
      return family;
  }
  return kGenericX86;
}

}  // namespace vplan
