#include "driver/llvm/slp_rival.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Vectorize/SLPVectorizer.h"
#include "vplan/codegen/codegen.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// Roughly: an instruction for each register of a result.
double InstructionsIn(const llvm::Function& function, unsigned vector_bits) {
  double count = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction);
    if (isa<llvm::GetElementPtrInst, llvm::BitCastInst, llvm::FreezeInst>(instruction) ||
        (shuffle && (shuffle->isIdentityWithPadding() || shuffle->isIdentityWithExtract())))
      continue;
    const uint64_t bits = instruction.getType()->getPrimitiveSizeInBits().getKnownMinValue();
    const uint64_t registers = std::max<uint64_t>(1, llvm::divideCeil(bits, vector_bits));
    // Each register of a shuffle may pick from all the others.
    count +=
        static_cast<double>(shuffle && !shuffle->isSelect() ? registers * registers : registers);
  }
  return count;
}

}  // namespace

bool SlpDoesAsWell(const VPlan& imported, const VPlan& chosen, llvm::Function& function,
                   llvm::FunctionAnalysisManager& analyses, unsigned vector_bits) {
  llvm::Module module("trial", function.getContext());
  module.setDataLayout(function.getDataLayout());
  module.setTargetTriple(function.getParent()->getTargetTriple());
  auto size_of = [&](const VPlan& plan) {
    llvm::Function& trial = *EmitFunction(plan, module, "vplan.trial");
    for (const llvm::Attribute& attribute : function.getAttributes().getFnAttrs()) {
      if (attribute.isStringAttribute()) trial.addFnAttr(attribute);
    }
    // The plan needs no guard, so LLVM needs none either.
    for (llvm::Argument& argument : trial.args()) {
      if (argument.getType()->isPointerTy()) argument.addAttr(llvm::Attribute::NoAlias);
    }
    llvm::FunctionPassManager passes;
    if (&plan == &imported) passes.addPass(llvm::SLPVectorizerPass());
    passes.addPass(llvm::InstCombinePass());
    passes.run(trial, analyses);
    analyses.clear(trial, trial.getName());
    return InstructionsIn(trial, vector_bits);
  };
  const double rival = size_of(imported);
  return rival < tuning::kMinGain * size_of(chosen);
}

}  // namespace vplan
