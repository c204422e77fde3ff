#include "vplan/target/riscv/riscv.h"

namespace vplan {
namespace {

using enum Emission;
using enum Lengths;

// LLVM finds the rest of the vector extension in generic IR.
// clang-format off
constexpr MachineForm kForms[] = {
    // instruction, operation,          needs, bits, lengths, serves, price,   emission
    {"vle8",        Opcode::kLoadAhead, "v",   0, kFixed,    nullptr, nullptr, kLoadAhead, 512},
    {"vle8",        Opcode::kLoadAhead, "",    0, kScalable, nullptr, nullptr, kLoadAhead, 512},
};
// clang-format on

}  // namespace

llvm::ArrayRef<MachineForm> RiscVForms() { return kForms; }

}  // namespace vplan
