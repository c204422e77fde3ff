#include "vplan/interp/difference.h"

#include <algorithm>

#include "llvm/Support/FormatVariadic.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

bool MayStandFor(const Lane& actual, const Lane& expected, const llvm::Type* type,
                 bool open_zeros) {
  if (expected.poison) return true;
  if (actual.poison) return false;
  if (actual.bits == expected.bits) return true;
  if (!type->isFloatingPointTy()) return false;
  const llvm::APFloat a = actual.AsFloat(type);
  const llvm::APFloat b = expected.AsFloat(type);
  return (a.isNaN() && b.isNaN()) || (open_zeros && a.isZero() && b.isZero());
}

std::optional<std::string> CompareExits(const Outcome& expected, const Outcome& actual,
                                        bool open_zeros) {
  const int64_t exit = expected.last->Get(Attr::kExit);
  if (actual.last->Get(Attr::kExit) != exit) {
    return llvm::formatv("it leaves by exit {0}, not {1}", actual.last->Get(Attr::kExit), exit);
  }
  if (actual.live_outs.size() != expected.live_outs.size()) {
    return llvm::formatv("it has {0} live-outs, not {1}", actual.live_outs.size(),
                         expected.live_outs.size());
  }
  for (unsigned i = 0; i < expected.live_outs.size(); ++i) {
    const llvm::Type* type = expected.last->operand(i)->scalar_type();
    if (actual.last->operand(i)->scalar_type() != type) {
      return llvm::formatv("live-out {0} has another type", i);
    }
    if (!MayStandFor(actual.live_outs[i], expected.live_outs[i], type, open_zeros)) {
      return llvm::formatv("live-out {0} is {1}, not {2}", i, FormatLane(actual.live_outs[i], type),
                           FormatLane(expected.live_outs[i], type));
    }
  }
  return std::nullopt;
}

std::optional<std::string> CompareMemory(const Memory& expected, const Memory& actual,
                                         bool open_zeros) {
  const uint8_t interchangeable = Memory::kOfNaN | (open_zeros ? Memory::kOfZero : 0);
  uint64_t first = UINT64_MAX;
  std::optional<std::string> difference;
  auto compare = [&](uint64_t address, Memory::Byte wanted, Memory::Byte got) {
    if (address >= first) return;
    const bool invented = !(wanted.marks & Memory::kWritten);
    const bool poison = got.marks & Memory::kPoison;
    if (!invented &&
        (wanted.marks & Memory::kPoison ||
         (!poison && (got.value == wanted.value || wanted.marks & got.marks & interchangeable)))) {
      return;
    }
    first = address;
    difference = llvm::formatv("the byte at {0:x} ", address);
    if (invented) {
      *difference += "is stored to, but the source leaves it alone";
    } else if (poison) {
      *difference += llvm::formatv("is poison, not {0:x2}", wanted.value);
    } else {
      *difference += llvm::formatv("is {0:x2}, not {1:x2}", got.value, wanted.value);
    }
  };
  if (expected.HasSameBytes(actual)) return std::nullopt;
  expected.ForEach(Memory::kWritten, [&](uint64_t address, Memory::Byte wanted) {
    compare(address, wanted, actual.Get(address));
  });
  actual.ForEach(Memory::kWritten, [&](uint64_t address, Memory::Byte got) {
    compare(address, expected.Get(address), got);
  });
  return difference;
}

}  // namespace

std::optional<std::string> FindDifference(const Outcome& expected, const Outcome& actual,
                                          bool open_zeros) {
  if (auto difference = CompareMemory(expected.memory, actual.memory, open_zeros)) {
    return difference;
  }
  if (auto difference = CompareExits(expected, actual, open_zeros)) return difference;
  if (!std::ranges::includes(expected.risky_calls, actual.risky_calls)) {
    return "it makes a call that may trap, and that the source does not make";
  }
  return std::nullopt;
}

bool HasOpenZeros(const VPlan& plan) {
  return llvm::any_of(RecipesIn(plan.root()), [](const VPRecipe* recipe) {
    const std::optional<Combiner> combiner = recipe->HasAttr(Attr::kCombiner)
                                                 ? recipe->Get<Combiner>(Attr::kCombiner)
                                                 : CombinerOf(*recipe);
    return recipe->HasFlags(kNoSignedZeros) || combiner == Combiner::kMinNum ||
           combiner == Combiner::kMaxNum;
  });
}

}  // namespace vplan
