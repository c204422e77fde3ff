#include "vplan/codegen/loop_metadata.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Metadata.h"

namespace vplan {
namespace {

using llvm::MDNode;

llvm::StringRef KeyOf(const llvm::Metadata* property) {
  const auto* node = llvm::dyn_cast_or_null<MDNode>(property);
  const auto* key = node && node->getNumOperands() > 0
                        ? llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0))
                        : nullptr;
  return key ? key->getString() : "";
}

bool IsSpent(llvm::StringRef key) {
  return key.starts_with("llvm.loop.vectorize.") || key.starts_with("llvm.loop.interleave.") ||
         key == "llvm.loop.isvectorized" || key == "llvm.loop.estimated_trip_count";
}

}  // namespace

void MarkVectorized(llvm::Instruction& latch, MDNode* source_id, Product product) {
  llvm::LLVMContext& context = latch.getContext();
  const llvm::StringRef own_followup = product == Product::kVectorLoop
                                           ? "llvm.loop.vectorize.followup_vectorized"
                                           : "llvm.loop.vectorize.followup_epilogue";
  llvm::SmallVector<llvm::Metadata*> properties = {nullptr};
  bool unrolling_decided = false;
  auto keep = [&](llvm::Metadata* property) {
    const llvm::StringRef key = KeyOf(property);
    if (!property || IsSpent(key) || llvm::is_contained(properties, property)) return;
    unrolling_decided |= key.starts_with("llvm.loop.unroll.");
    properties.push_back(property);
  };
  if (source_id && source_id->getNumOperands() > 0) {
    for (llvm::Metadata* property : llvm::drop_begin(source_id->operands())) {
      keep(property);
      if (KeyOf(property) == own_followup ||
          KeyOf(property) == "llvm.loop.vectorize.followup_all") {
        llvm::for_each(llvm::drop_begin(llvm::cast<MDNode>(property)->operands()), keep);
      }
    }
  }

  llvm::Constant* one = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), 1);
  properties.push_back(MDNode::get(context, {llvm::MDString::get(context, "llvm.loop.isvectorized"),
                                             llvm::ConstantAsMetadata::get(one)}));
  if (!unrolling_decided && product != Product::kFallbackLoop) {
    const llvm::StringRef key = product == Product::kFirstBurst
                                    ? "llvm.loop.unroll.disable"
                                    : "llvm.loop.unroll.runtime.disable";
    properties.push_back(MDNode::get(context, llvm::MDString::get(context, key)));
  }
  MDNode* id = MDNode::getDistinct(context, properties);
  id->replaceOperandWith(0, id);
  latch.setMetadata(llvm::LLVMContext::MD_loop, id);
}

}  // namespace vplan
