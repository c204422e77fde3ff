#include "passes/reshape/prices.h"

#include <cmath>

#include "llvm/IR/DerivedTypes.h"
#include "vplan/target/probe.h"

namespace vplan::nest {

Price Prices::Of(const Expr& expr, unsigned lanes) {
  llvm::Type* type = expr.type;
  auto like = [&](Opcode opcode) { return Ask(opcode, 0, {type, type}, type, lanes); };
  // An index has 64 bits here, but nearly always is narrowed or becomes part of an address.
  if (expr.Is(Expr::Kind::kIndex) || expr.Is(Expr::Kind::kTest) || type->isPointerTy()) {
    type = llvm::Type::getInt32Ty(type->getContext());
    return like(Opcode::kAdd);
  }
  if (expr.Is(Expr::Kind::kNot)) return like(Opcode::kXor);
  const Opcode opcode = expr.Is(Expr::Kind::kSelect) ? Opcode::kSelect : expr.opcode;
  llvm::SmallVector<llvm::Type*, 3> operands;
  for (const Expr* operand : expr.operands) operands.push_back(operand->type);
  switch (opcode) {
    case Opcode::kCall:
      return Ask(opcode, 0, operands, type, 1) * lanes;
    // A probe cannot say that its operand is a constant.
    case Opcode::kShl:
    case Opcode::kLShr:
    case Opcode::kAShr:
      if (expr.operands.back()->Is(Expr::Kind::kInvariant)) return like(Opcode::kAdd);
      break;
    case Opcode::kUDiv:
    case Opcode::kSDiv:
    case Opcode::kURem:
    case Opcode::kSRem:
      return like(Opcode::kMul) * 2 + like(Opcode::kAdd) * 2;
    default:
      break;
  }
  return Ask(opcode, expr.intrinsic, operands, type, lanes);
}

Price Prices::Of(const Access& access, bool writes, unsigned lanes) {
  return writes ? Ask(Opcode::kStore, 0, access.type, nullptr, lanes)
                : Ask(Opcode::kLoad, 0, {}, access.type, lanes);
}

Price Prices::Ask(Opcode opcode, unsigned intrinsic, llvm::ArrayRef<llvm::Type*> operands,
                  llvm::Type* result, unsigned lanes) {
  llvm::Type* first = operands.empty() ? result : operands.front();
  const auto key = std::tuple(opcode, intrinsic, first, result, lanes);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  auto widen = [&](llvm::Type* type) {
    return lanes == 1 ? VPType::Scalar(type)
                      : VPType::Vector(type, llvm::ElementCount::getFixed(lanes));
  };
  auto types = llvm::to_vector(llvm::map_range(operands, widen));
  if (opcode == Opcode::kLoad || opcode == Opcode::kStore)
    types.push_back(VPType::Scalar(llvm::PointerType::getUnqual(first->getContext())));
  Probe probe(opcode, types, result ? llvm::SmallVector{widen(result)} : decltype(types)());
  if (opcode == Opcode::kIntrinsic) probe.recipe().Set(Attr::kIntrinsic, intrinsic);
  if (opcode == Opcode::kICmp) probe.recipe().Set(Attr::kPredicate, Predicate::kSgt);
  if (opcode == Opcode::kFCmp) probe.recipe().Set(Attr::kPredicate, Predicate::kOgt);
  Price price = probe.On(target_);
  // The backend takes apart what the target has no vectors for.
  if (lanes > 1 && !std::isfinite(price.Throughput()))
    price = Ask(opcode, intrinsic, operands, result, 1) * (2 * lanes);
  return known_[key] = price;
}

}  // namespace vplan::nest
