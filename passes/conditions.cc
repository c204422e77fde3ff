#include "passes/conditions.h"

namespace vplan {

Condition Condition::Of(VPValue* value, bool holds_if) {
  while (const VPRecipe* def = value->def()) {
    const bool moves_lanes = def->Is(Opcode::kReverse) || def->Is(Opcode::kBroadcast) ||
                             (def->Is(Opcode::kUnpack) && def->num_operands() == 1) ||
                             (def->Is(Opcode::kAny) && holds_if);
    if (!moves_lanes && !def->Is(Opcode::kNot)) break;
    holds_if ^= !moves_lanes;
    value = def->operand(0);
  }
  return {value, holds_if};
}

void Condition::CollectImplied(llvm::SmallVectorImpl<Condition>& implied, int depth) const {
  constexpr int kMaxDepth = 6;
  if (!llvm::is_contained(implied, *this)) implied.push_back(*this);
  const VPRecipe* both = DefinedBy(value, holds_if ? Opcode::kLogicalAnd : Opcode::kLogicalOr);
  if (!both || depth == kMaxDepth) return;
  for (VPValue* operand : both->operands())
    Of(operand, holds_if).CollectImplied(implied, depth + 1);
}

bool Condition::Implies(Condition wider) const {
  llvm::SmallVector<Condition> implied;
  CollectImplied(implied);
  return llvm::is_contained(implied, wider);
}

}  // namespace vplan
