#include "driver/planner/function_target.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/Module.h"
#include "vplan/target/llvm_target.h"

namespace vplan {
namespace {

constexpr unsigned kWideBits = 512;

bool MayGoWide(const llvm::Function& function, const PlanInfo& info) {
  return !function.hasFnAttribute("prefer-vector-width") && GainsFromWideVectors(info.cpu);
}

}  // namespace

FunctionTarget::FunctionTarget(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                               const PlanInfo& info)
    : analyses_(analyses) {
  llvm::Function* described = &function;
  if (MayGoWide(function, info)) {
    wide_twin_ = std::make_unique<llvm::Module>("twin", function.getContext());
    wide_twin_->setDataLayout(function.getDataLayout());
    wide_twin_->setTargetTriple(function.getParent()->getTargetTriple());
    described = llvm::Function::Create(function.getFunctionType(), llvm::Function::ExternalLinkage,
                                       "twin", *wide_twin_);
    described->setAttributes(function.getAttributes());
    described->addFnAttr("prefer-vector-width", std::to_string(kWideBits));
  }
  target_ = MakeLlvmTarget(analyses.getResult<llvm::TargetIRAnalysis>(*described), info);
}

FunctionTarget::~FunctionTarget() {
  if (wide_twin_) analyses_.clear(*wide_twin_->begin(), "twin");
}

void AllowVectorsOf(const VPlan& plan, llvm::Function& function) {
  if (!MayGoWide(function, plan.info())) return;
  auto is_wide = [](const VPValue* value) {
    return value->type().IsVector() &&
           value->type().lanes.getKnownMinValue() * value->bits() >= kWideBits;
  };
  if (llvm::any_of(RecipesIn(plan.root()), [&](const VPRecipe* recipe) {
        return llvm::any_of(recipe->results(), is_wide);
      })) {
    llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(function, kWideBits);
  }
}

}  // namespace vplan
