#include "vplan/frontend/math_calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"
#include "vplan/frontend/values.h"

namespace vplan {
namespace {

namespace intrinsic = llvm::Intrinsic;

// `sqrt`, `lrint`, `lround`, or none.
intrinsic::ID KindOf(const llvm::CallInst& call) {
  switch (call.getIntrinsicID()) {
    case intrinsic::lrint:
    case intrinsic::llrint:
      return intrinsic::lrint;
    case intrinsic::lround:
    case intrinsic::llround:
      return intrinsic::lround;
    default:
      break;
  }

  const llvm::Function* callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || call.arg_size() != 1 || call.isNoBuiltin() ||
      call.getFunction()->hasFnAttribute("no-builtins") ||
      call.getFunction()->hasFnAttribute(("no-builtin-" + callee->getName()).str())) {
    return intrinsic::not_intrinsic;
  }
  return llvm::StringSwitch<intrinsic::ID>(callee->getName())
      .Cases({"sqrt", "sqrtf"},
             call.mayWriteToMemory() ? intrinsic::sqrt : intrinsic::not_intrinsic)
      .Cases({"lrint", "lrintf", "llrint", "llrintf"}, intrinsic::lrint)
      .Cases({"lround", "lroundf", "llround", "llroundf"}, intrinsic::lround)
      .Default(intrinsic::not_intrinsic);
}

// Whether no value below zero can come of `root`, as none does of a sum of squares.
bool IsNeverNegative(const llvm::Value* root, const llvm::DataLayout& layout) {
  namespace pm = llvm::PatternMatch;
  constexpr size_t kMaxTerms = 64;
  llvm::SmallSetVector<const llvm::Value*, 8> terms;
  terms.insert(root);
  for (size_t i = 0; i < terms.size() && i < kMaxTerms; ++i) {
    const llvm::Value* a = nullptr;
    const llvm::Value* b = nullptr;
    if (const auto* phi = dyn_cast<llvm::PHINode>(terms[i])) {
      terms.insert_range(phi->incoming_values());
    } else if (pm::match(terms[i], pm::m_CombineOr(pm::m_FAdd(pm::m_Value(a), pm::m_Value(b)),
                                                   pm::m_Select(pm::m_Value(), pm::m_Value(a),
                                                                pm::m_Value(b))))) {
      terms.insert(a);
      terms.insert(b);
    } else if (pm::match(terms[i], pm::m_Intrinsic<intrinsic::fmuladd>(
                                       pm::m_Value(b), pm::m_Deferred(b), pm::m_Value(a))) ||
               pm::match(terms[i], pm::m_CombineOr(pm::m_FPExt(pm::m_Value(a)),
                                                   pm::m_FPTrunc(pm::m_Value(a))))) {
      terms.insert(a);
    } else if (!pm::match(terms[i], pm::m_FMul(pm::m_Value(a), pm::m_Deferred(a))) &&
               !llvm::cannotBeOrderedLessThanZero(terms[i], llvm::SimplifyQuery(layout))) {
      return false;
    }
  }
  return terms.size() <= kMaxTerms;
}

}  // namespace

bool HasUsualForm(const llvm::Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  if (!call || call->isStrictFP() || KindOf(*call) == intrinsic::not_intrinsic) return false;
  const llvm::Type* argument = call->getArgOperand(0)->getType();
  return (argument->isFloatTy() || argument->isDoubleTy()) &&
         (KindOf(*call) == intrinsic::sqrt ? call->getType() == argument
                                           : call->getType()->isIntegerTy(kIndexBits));
}

bool IsSafeRoot(const llvm::Instruction& instruction) {
  return HasUsualForm(instruction) &&
         KindOf(cast<llvm::CallInst>(instruction)) == intrinsic::sqrt &&
         IsNeverNegative(instruction.getOperand(0), instruction.getDataLayout());
}

UsualForm BuildUsualForm(const llvm::CallInst& call, VPValue* argument, VPBuilder& builder) {
  VPlan& plan = builder.plan();
  auto number = [&](double value) {
    return plan.GetConstant(llvm::ConstantFP::get(argument->scalar_type(), value));
  };
  // The source need not branch on it.
  argument = builder.Freeze(argument);
  const intrinsic::ID kind = KindOf(call);
  if (kind == intrinsic::sqrt) {
    return {builder.Compare(Predicate::kOlt, argument, number(0)),
            builder.Intrinsic(kind, argument, FlagsOf(call))};
  }
  VPValue* is_large = builder.Compare(
      Predicate::kFUge, builder.Intrinsic(intrinsic::fabs, argument), number(1 << 30));
  llvm::Type* word = plan.IntType(32);
  VPValue* rounded =
      kind == intrinsic::lrint
          ? builder.Value(Opcode::kIntrinsic, argument, VPType::Scalar(word),
                          {{Attr::kIntrinsic, kind}})
          : builder.Cast(Opcode::kFPToSI, builder.Intrinsic(intrinsic::round, argument), word);
  return {is_large, builder.Resize(rounded, call.getType(), /*is_signed=*/true)};
}

}  // namespace vplan
