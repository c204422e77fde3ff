#include "vplan/frontend/nests/arrays.h"

#include <numeric>

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "vplan/frontend/nests/plain.h"

namespace vplan::nest {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

bool Arrays::Find() {
  for (BasicBlock* block : root_.blocks()) {
    for (Instruction& access : *block) {
      Value* pointer = llvm::getLoadStorePointerOperand(&access);
      if (auto* bulk = dyn_cast<llvm::MemIntrinsic>(&access)) pointer = bulk->getRawDest();
      if (pointer && !Add(pointer, access, !isa<llvm::LoadInst>(access))) return false;
      auto* copy = dyn_cast<llvm::MemCpyInst>(&access);
      if (copy && !Add(copy->getRawSource(), access, false)) return false;
    }
  }
  return true;
}

Value* Arrays::BaseOf(Value* pointer) const {
  llvm::ScalarEvolution& evolution = analyses_.evolution;
  const auto* base =
      dyn_cast<llvm::SCEVUnknown>(evolution.getPointerBase(evolution.getSCEV(pointer)));
  if (!base) return nullptr;
  auto* phi = dyn_cast<llvm::PHINode>(base->getValue());
  if (!phi || !root_.contains(phi) || !analyses_.loops.isLoopHeader(phi->getParent()))
    return base->getValue();
  const llvm::Loop& loop = *analyses_.loops.getLoopFor(phi->getParent());
  return BaseOf(phi->getIncomingValueForBlock(loop.getLoopPreheader()));
}

bool Arrays::MayOverlap(unsigned a, unsigned b) const {
  auto location = [&](unsigned array, llvm::MDNode* tag) {
    llvm::AAMDNodes tags;
    tags.TBAA = tag;
    return llvm::MemoryLocation::getBeforeOrAfter(tree_.arrays[array].base, tags);
  };
  return llvm::any_of(tags_[a], [&](llvm::MDNode* x) {
    return llvm::any_of(tags_[b], [&](llvm::MDNode* y) {
      return !analyses_.aliases.isNoAlias(location(a, x), location(b, y));
    });
  });
}

bool Arrays::AddRow(const Expr& entry, Access& access) {
  if (!entry.Is(Expr::Kind::kLoad) || entry.access.pointer ||
      tree_.arrays[entry.access.array].table)
    return false;
  std::optional<RowTable>& table = tree_.arrays[access.array].table;
  int64_t step = table ? table->entry_bytes : 0;
  for (const auto& [monomial, bytes] : entry.access.offset.terms()) step = std::gcd(step, bytes);
  if (!table) table = {entry.access.array, step, tree_.NewSymbol()};
  if (step != table->entry_bytes || step < entry.access.bytes) return false;
  for (const auto& [monomial, bytes] : entry.access.offset.terms())
    access.offset = access.offset + Polynomial(bytes / step, monomial) * Of(table->pitch);
  return true;
}

std::optional<Arrays::Key> Arrays::KeyOf(Value* pointer) const {
  Value* base = BaseOf(pointer);
  auto* row = llvm::dyn_cast_or_null<llvm::LoadInst>(base);
  const bool has_table = row && root_.contains(row);
  const Value* key = has_table ? BaseOf(row->getPointerOperand()) : base;
  if (!key || !root_.isLoopInvariant(key) || !IsPlainType(base->getType())) return std::nullopt;
  return Key(key, has_table);
}

bool Arrays::Add(Value* pointer, const Instruction& access, bool writes) {
  const std::optional<Key> key = KeyOf(pointer);
  if (!key) return false;
  const auto [entry, is_new] = numbers_.try_emplace(*key, tree_.arrays.size());
  if (is_new) {
    tree_.arrays.push_back({.base = BaseOf(pointer)});
    tags_.emplace_back();
  }
  tree_.arrays[entry->second].written |= writes;
  llvm::MDNode* tag = access.getMetadata(llvm::LLVMContext::MD_tbaa);
  if (!llvm::is_contained(tags_[entry->second], tag)) tags_[entry->second].push_back(tag);
  return true;
}

}  // namespace vplan::nest
