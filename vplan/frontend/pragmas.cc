#include <bit>
#include <optional>

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "vplan/frontend/frontend.h"

namespace vplan {
namespace {

// clang ignores a request beyond these.
constexpr unsigned kMaxWidth = 64;
constexpr unsigned kMaxInterleave = 16;

constexpr unsigned kMaxAddedRivals = 100;

// An option with no value reads as 1. LLVM's own readers trust the shape of the node, which its
// verifier does not check.
std::optional<uint64_t> Read(const llvm::MDNode* id, llvm::StringRef name) {
  if (!id) return std::nullopt;
  for (const llvm::MDOperand& operand : llvm::drop_begin(id->operands())) {
    const auto* option = dyn_cast_or_null<llvm::MDNode>(operand.get());
    if (!option || option->getNumOperands() == 0) continue;
    const auto* key = dyn_cast_or_null<llvm::MDString>(option->getOperand(0).get());
    if (!key || key->getString() != name) continue;
    if (option->getNumOperands() == 1) return 1;
    if (auto* value =
            llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(option->getOperand(1))) {
      return value->getLimitedValue();
    }
  }
  return std::nullopt;
}

unsigned ReadFactor(const llvm::MDNode* id, llvm::StringRef name, unsigned limit) {
  const uint64_t factor = Read(id, name).value_or(0);
  return std::has_single_bit(factor) && factor <= limit ? factor : 0;
}

std::optional<bool> ReadSwitch(const llvm::MDNode* id, llvm::StringRef name) {
  const std::optional<uint64_t> value = Read(id, name);
  return value ? std::optional(*value != 0) : std::nullopt;
}

}  // namespace

LoopPragmas ReadPragmas(const llvm::Loop& loop) {
  const llvm::MDNode* id = loop.getLoopID();
  const std::optional<bool> enabled = ReadSwitch(id, "llvm.loop.vectorize.enable");

  Hints hints;
  hints.forced = enabled == true;
  hints.width = ReadFactor(id, "llvm.loop.vectorize.width", kMaxWidth);
  hints.interleave = ReadFactor(id, "llvm.loop.interleave.count", kMaxInterleave);
  if (hints.interleave == 0 && Read(id, "llvm.loop.unroll.disable")) hints.interleave = 1;
  hints.reorder = hints.forced || hints.width > 1;
  hints.scalable = ReadSwitch(id, "llvm.loop.vectorize.scalable.enable");
  if (hints.width != 0 && !hints.scalable) hints.scalable = false;
  hints.fold_tail = ReadSwitch(id, "llvm.loop.vectorize.predicate.enable");
  hints.rivals = std::min<uint64_t>(Read(id, kRivalsProperty).value_or(0), kMaxAddedRivals);

  const bool stays_scalar = hints.width == 1 && hints.scalable == false && hints.interleave <= 1;
  const bool only_forced = Read(id, "llvm.loop.disable_nonforced").has_value();
  return {.disabled = enabled == false || stays_scalar || (only_forced && !hints.forced),
          .vectorized = ReadSwitch(id, "llvm.loop.isvectorized") == true,
          .hints = hints};
}

}  // namespace vplan
