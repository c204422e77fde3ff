#include "vplan/frontend/loop_profile.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"

namespace vplan {
namespace {

constexpr llvm::StringLiteral kPrefix = "vplan.profile.";
constexpr llvm::StringLiteral kTrips = "vplan.profile.trips";
constexpr llvm::StringLiteral kStretch = "vplan.profile.stretch";
constexpr llvm::StringLiteral kGuardFailures = "vplan.profile.guard_failures";
constexpr llvm::StringLiteral kHot = "vplan.profile.hot";

llvm::SmallVector<uint64_t> Read(const llvm::Loop& loop, llvm::StringRef key) {
  llvm::SmallVector<uint64_t> numbers;
  const llvm::MDNode* id = loop.getLoopID();
  if (!id) return numbers;
  // LLVM's own reader trusts the shape of the node.
  for (const llvm::MDOperand& operand : llvm::drop_begin(id->operands())) {
    const auto* option = dyn_cast_or_null<llvm::MDNode>(operand.get());
    if (!option || option->getNumOperands() == 0) continue;
    const auto* name = dyn_cast_or_null<llvm::MDString>(option->getOperand(0).get());
    if (!name || name->getString() != key) continue;
    for (const llvm::MDOperand& value : llvm::drop_begin(option->operands())) {
      if (auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(value))
        numbers.push_back(number->getLimitedValue());
    }
  }
  return numbers;
}

}  // namespace

void WriteLoopProfile(llvm::Loop& loop, const LoopProfile& profile) {
  llvm::LLVMContext& context = loop.getHeader()->getContext();
  llvm::SmallVector<llvm::MDNode*> options;
  auto add = [&](llvm::StringRef key, llvm::ArrayRef<uint64_t> numbers) {
    llvm::SmallVector<llvm::Metadata*> operands = {llvm::MDString::get(context, key)};
    for (const uint64_t number : numbers) {
      operands.push_back(llvm::ConstantAsMetadata::get(
          llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), number)));
    }
    options.push_back(llvm::MDNode::get(context, operands));
  };
  llvm::SmallVector<uint64_t> pairs;
  for (const auto [trips, runs] : profile.trips) pairs.append({trips, runs});
  if (!pairs.empty()) add(kTrips, pairs);
  if (profile.stretch != 0) add(kStretch, profile.stretch);
  if (profile.guard_failures) add(kGuardFailures, *profile.guard_failures);
  if (profile.heat != Heat::kUnknown) add(kHot, uint64_t{profile.heat == Heat::kHot});
  loop.setLoopID(llvm::makePostTransformationMetadata(context, loop.getLoopID(), kPrefix, options));
}

LoopProfile ReadLoopProfile(const llvm::Loop& loop) {
  LoopProfile profile;
  const llvm::SmallVector<uint64_t> pairs = Read(loop, kTrips);
  for (size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (pairs[i] != 0 && pairs[i + 1] != 0)
      profile.trips.push_back({std::min<uint64_t>(pairs[i], UINT32_MAX), pairs[i + 1]});
  }
  for (const uint64_t stretch : Read(loop, kStretch)) profile.stretch = stretch;
  for (const uint64_t failures : Read(loop, kGuardFailures))
    profile.guard_failures = std::min<uint64_t>(failures, 1000);
  for (const uint64_t hot : Read(loop, kHot)) profile.heat = hot ? Heat::kHot : Heat::kCold;
  return profile;
}

}  // namespace vplan
