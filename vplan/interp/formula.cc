#include "vplan/interp/formula.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "vplan/interp/operation.h"
#include "vplan/interp/program.h"

namespace vplan::interp {
namespace {

constexpr unsigned kMaxDepth = 512;

// The operand that `def` only passes on: it is a fact, or a phi with one value beside poison.
const VPValue* PassedOnBy(const VPRecipe& def) {
  if (def.Is(Opcode::kCounted) || def.Is(Opcode::kGuard)) return def.operand(0);
  if (!def.Is(Opcode::kPhi)) return nullptr;
  const auto real = llvm::filter_to_vector(def.operands(), std::not_fn(IsPoison));
  return !real.empty() && llvm::all_equal(real) ? real.front() : nullptr;
}

const VPValue* Plain(const VPValue* value) {
  while (const VPValue* source = value->def() ? PassedOnBy(*value->def()) : nullptr) value = source;
  return value;
}

}  // namespace

std::optional<Lane> Formula::Evaluate(const VPValue* value) {
  auto [found, added] = known_.try_emplace(value);
  if (!added || depth_ == kMaxDepth) return found->second;
  ++depth_;
  std::optional<Lane> result = Compute(Plain(value));
  --depth_;
  return known_[value] = result;
}

std::optional<Lane> Formula::Compute(const VPValue* value) {
  if (const auto* constant = dyn_cast<VPConstant>(value)) return LaneOf(*constant);
  if (const auto* live_in = dyn_cast<VPExternalDef>(value)) {
    auto given = inputs_.live_ins.find(live_in->description().name);
    return given == inputs_.live_ins.end() ? std::nullopt : std::optional(given->second);
  }
  const VPRegionBlock* loop = value->DefiningLoop();
  if (!value->type().IsScalar() || (loop && loop->EnclosingLoop())) return std::nullopt;
  if (isa<VPRegionValue>(value)) return Lane{llvm::APInt(kIndexBits, iteration_)};
  const VPRecipe* def = value->def();
  if (!def) return std::nullopt;
  if (const auto* phi = dyn_cast<VPLoopPhiRecipe>(def)) return Advance(*phi);
  if (!def->Has(kElementwise) && !isa<VPInductionRecipe>(def)) return std::nullopt;

  llvm::SmallVector<Lane> operands;
  for (const VPValue* operand : def->inputs()) {
    std::optional<Lane> lane = Evaluate(operand);
    if (!lane) return std::nullopt;
    operands.push_back(*lane);
  }
  const Operation operation = Operation::Of(*def);
  if (isa<VPInductionRecipe>(def)) {
    return InductionAt(operation, operands[0], operands[1], operands[2].AsUnsigned());
  }
  return Apply(operation, llvm::to_vector_of<const Lane*>(llvm::make_pointer_range(operands)));
}

std::optional<Lane> Formula::Advance(const VPLoopPhiRecipe& phi) {
  const VPRecipe* next = Plain(phi.next())->def();
  if (!next || !(next->Is(Opcode::kAdd) || next->Is(Opcode::kSub) || next->Is(Opcode::kGep)) ||
      next->operand(0) != phi.result() || !next->operand(1)->IsDefinedOutsideLoops()) {
    return std::nullopt;
  }
  const std::optional<Lane> start = Evaluate(phi.start());
  const std::optional<Lane> step = Evaluate(next->operand(1));
  if (!start || !step) return std::nullopt;
  const int64_t scale = next->Is(Opcode::kGep)   ? next->Get(Attr::kScale)
                        : next->Is(Opcode::kSub) ? -1
                                                 : 1;
  return Lane{start->bits + step->bits * (iteration_ * scale), start->poison || step->poison};
}

}  // namespace vplan::interp
