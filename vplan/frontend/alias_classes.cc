#include "vplan/frontend/alias_classes.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

namespace vplan {
namespace {

// Separating takes a query per pair. Further accesses share one class, of which nothing is known.
constexpr size_t kMaxClasses = 128;
constexpr size_t kMaxObjects = 8;
constexpr unsigned kMaxLookup = 32;

}  // namespace

AliasClasses::AliasClasses(const llvm::Loop& nest) {
  for (const llvm::BasicBlock* block : nest.blocks()) {
    for (const llvm::Instruction& instruction : *block) NoteScopes(instruction);
  }
}

AliasClasses::AliasClasses(llvm::ArrayRef<llvm::Instruction*> block) {
  for (const llvm::Instruction* instruction : block) NoteScopes(*instruction);
}

void AliasClasses::NoteScopes(const llvm::Instruction& instruction) {
  const auto* declaration = dyn_cast<llvm::NoAliasScopeDeclInst>(&instruction);
  if (!declaration) return;
  for (const llvm::MDOperand& scope : declaration->getScopeList()->operands())
    local_scopes_.insert(scope.get());
}

// A scope that is declared in the loop speaks of one iteration only.
llvm::AAMDNodes AliasClasses::LastingTags(const llvm::Instruction& access) const {
  auto lasting = [&](llvm::MDNode* scopes) -> llvm::MDNode* {
    auto is_local = [&](const llvm::MDOperand& scope) { return local_scopes_.contains(scope); };
    return scopes && llvm::none_of(scopes->operands(), is_local) ? scopes : nullptr;
  };
  const llvm::AAMDNodes all = access.getAAMetadata();
  llvm::AAMDNodes tags;
  tags.TBAA = all.TBAA;
  tags.Scope = lasting(all.Scope);
  tags.NoAlias = lasting(all.NoAlias);
  return tags;
}

void AliasClasses::Classify(const llvm::Instruction& access, const llvm::Value* address,
                            VPRecipe& recipe) {
  Class wanted{.tags = LastingTags(access)};
  llvm::getUnderlyingObjects(address, wanted.objects, nullptr, kMaxLookup);
  if (wanted.objects.size() > kMaxObjects) wanted.objects = {address};
  recipe.set_metadata({.tbaa = wanted.tags.TBAA,
                       .alias_scope = wanted.tags.Scope,
                       .noalias = wanted.tags.NoAlias,
                       .nontemporal = access.getMetadata(llvm::LLVMContext::MD_nontemporal)});

  const size_t number =
      llvm::find_if(classes_,
                    [&](const Class& known) {
                      return known.objects == wanted.objects && known.tags == wanted.tags;
                    }) -
      classes_.begin();
  recipe.Set(Attr::kAliasClass, number);
  if (number == kMaxClasses) return;
  if (number == classes_.size()) classes_.push_back(std::move(wanted));
  classes_[number].written |= recipe.MayWrite();
}

void AliasClasses::Separate(llvm::AAResults& aliases, VPlan& plan) const {
  llvm::BatchAAResults batch(aliases);
  batch.enableCrossIterationMode();
  auto disjoint = [&](const Class& a, const Class& b) {
    return llvm::all_of(a.objects, [&](const llvm::Value* object_a) {
      return llvm::all_of(b.objects, [&](const llvm::Value* object_b) {
        return batch.isNoAlias(llvm::MemoryLocation::getBeforeOrAfter(object_a, a.tags),
                               llvm::MemoryLocation::getBeforeOrAfter(object_b, b.tags));
      });
    });
  };
  auto is_constant = [&](const Class& read) {
    return !read.written && llvm::all_of(read.objects, [&](const llvm::Value* object) {
      return llvm::isNoModRef(
          batch.getModRefInfoMask(llvm::MemoryLocation::getBeforeOrAfter(object, read.tags)));
    });
  };
  for (const auto [number_a, a] : llvm::enumerate(classes_)) {
    for (const auto [number_b, b] :
         llvm::enumerate(llvm::ArrayRef(classes_).take_front(number_a))) {
      if ((a.written || b.written) && (is_constant(a) || is_constant(b) || disjoint(a, b))) {
        plan.Separate(number_a, number_b, Separation::kDisjoint);
      }
    }
  }
}

}  // namespace vplan
