#ifndef VPLAN_TARGET_CPU_FAMILIES_H_
#define VPLAN_TARGET_CPU_FAMILIES_H_

#include <array>

#include "llvm/ADT/StringRef.h"

namespace vplan {

// What LLVM's cost tables leave out or get wrong about a family of processors. Figures are cycles
// of throughput, or operations per cycle.
struct CpuFamily {
  double issue_width = 4;
  double vector_ports = 2;
  double wide_vector_ports = 2;  // For vectors of more than 256 bits.
  double shuffle_ports = 1;
  double load = 0.5;
  double store = 1;
  double masked_store = 1;      // Per register, with the mask in a vector.
  double gather = 0;            // Per lane. 0 leaves it to LLVM.
  double scatter = 0;           // Likewise.
  double float_division = 0;    // Per 128 bits of floats. Doubles take half as long again.
  double divider_bits = 128;    // A narrower division of floats takes as long as one of this width.
  double integer_division = 0;  // Of one scalar.
  double float_latency = 4;
  double split_store = 0;  // Of 64 bytes that straddle two cache lines. 0 if that does no harm.

  // The instruction of a row in the table of forms, as that spells it, on one register.
  struct Form {
    llvm::StringRef instruction;
    double cycles = 0;
  };
  std::array<Form, 24> forms = {};

  // 0 if it was not measured.
  double CyclesOf(llvm::StringRef instruction) const;
};

CpuFamily FamilyOf(llvm::StringRef triple, llvm::StringRef cpu);

}  // namespace vplan

#endif  // VPLAN_TARGET_CPU_FAMILIES_H_
