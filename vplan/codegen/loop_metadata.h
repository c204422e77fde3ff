#ifndef VPLAN_CODEGEN_LOOP_METADATA_H_
#define VPLAN_CODEGEN_LOOP_METADATA_H_

#include <cstdint>

namespace llvm {
class Instruction;
class MDNode;
}  // namespace llvm

namespace vplan {

enum class Product : uint8_t {
  kVectorLoop,
  kRemainderLoop,
  kFallbackLoop,  // A remainder that runs all iterations when a guard fails.
  kFirstBurst,    // Its count is a constant, but it seldom runs to that.
};

// Gives the loop that `latch` ends what `source_id`, which may be null, says of a loop after
// vectorization. No vectorizer then takes it again or warns of it, and only a fallback is unrolled
// at run time, unless a pragma asks for that.
void MarkVectorized(llvm::Instruction& latch, llvm::MDNode* source_id, Product product);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_LOOP_METADATA_H_
