#include <algorithm>

#include "llvm/ADT/Twine.h"
#include "llvm/Support/ErrorHandling.h"
#include "vplan/interp/step.h"

namespace vplan::interp {
namespace {

using llvm::APInt;

bool HasPoison(const Lanes& value) { return std::ranges::any_of(value, &Lane::poison); }

// Lane `index` of all operands laid end to end, or poison if there is none.
Lane Pick(const Step& step, uint64_t index) {
  const size_t each = step.operands[0]->size();
  if (index / each >= step.operands.size()) return Lane::Poison(step.operation.width);
  return (*step.operands[index / each])[index % each];
}

Lane LookUp(const Lanes& table, const Lane& index) {
  if (index.poison || index.AsUnsigned() >= table.size()) return {table[0].bits, true};
  return table[index.AsUnsigned()];
}

// Fills all results, laid end to end.
void Fill(const Step& step, llvm::function_ref<Lane(size_t)> lane_at) {
  size_t index = 0;
  for (Lanes* result : step.results) {
    for (Lane& lane : *result) lane = lane_at(index++);
  }
}

void Reinterpret(const Lanes& from, Lanes& to) {
  const unsigned from_width = from[0].bits.getBitWidth();
  const unsigned to_width = to[0].bits.getBitWidth();
  APInt bits(from_width * from.size(), 0);
  APInt poison = bits;
  for (unsigned l = 0; l < from.size(); ++l) {
    bits.insertBits(from[l].bits, l * from_width);
    if (from[l].poison) poison.setBits(l * from_width, (l + 1) * from_width);
  }
  for (unsigned l = 0; l < to.size(); ++l) {
    to[l] = {bits.extractBits(to_width, l * to_width),
             !poison.extractBits(to_width, l * to_width).isZero()};
  }
}

// From the last lane to the first, so that a plan that counts on the order is found out.
Lane Reduce(const Step& step) {
  const Operation combine = Operation::Of(step.recipe->Get<Combiner>(Attr::kCombiner),
                                          step.operation.type, step.operation.flags);
  const Lanes& vector = *step.operands[0];
  Lane total = vector.back();
  for (size_t l = vector.size() - 1; l-- > 0;) total = Apply(combine, {&total, &vector[l]});
  return total;
}

Lane ReduceInOrder(const Step& step) {
  const Operation add = Operation::Of(Combiner::kFAdd, step.operation.type, step.operation.flags);
  Lane total = step.operands[0]->front();
  for (const Lane& lane : *step.operands[1]) total = Apply(add, {&total, &lane});
  return total;
}

// Poison in any lane spoils the answer, as it does once the mask has become an integer.
Lane QueryMask(const Operation& operation, const Lanes& mask) {
  if (HasPoison(mask)) return Lane::Poison(operation.width);
  int64_t count = 0;
  int64_t first = static_cast<int64_t>(mask.size());
  int64_t last = -1;
  for (size_t l = 0; l < mask.size(); ++l) {
    if (!mask[l].IsTrue()) continue;
    last = static_cast<int64_t>(l);
    if (count++ == 0) first = last;
  }
  if (operation.opcode == Opcode::kAny) return Lane::Bool(count > 0);
  if (operation.opcode == Opcode::kCountActive) return Lane::Int(operation.width, count);
  return Lane::Int(operation.width, operation.opcode == Opcode::kFirstActiveLane ? first : last);
}

void AddPartialSums(const Step& step) {
  const Operation& operation = step.operation;
  auto extend = [&](const Lane& lane, Flag is_signed) {
    return operation.flags & is_signed ? lane.bits.sext(operation.width)
                                       : lane.bits.zext(operation.width);
  };
  Lanes& sums = *step.results[0] = *step.operands[0];
  for (size_t l = 0; l < step.operands[1]->size(); ++l) {
    const Lane& a = (*step.operands[1])[l];
    const Lane& b = (*step.operands[2])[l];
    Lane& sum = sums[sums.size() - 1 - l % sums.size()];
    sum.bits += operation.opcode == Opcode::kDot
                    ? extend(a, kSignedA) * extend(b, kSignedB)
                    : llvm::APIntOps::abdu(a.bits, b.bits).zext(operation.width);
    sum.poison |= a.poison || b.poison;
  }
}

Lane SequenceAt(const Step& step, uint64_t lane) {
  const Operation& operation = step.operation;
  if (operation.opcode == Opcode::kStepVector) {
    return Lane::Int(operation.width, static_cast<int64_t>(lane));
  }
  const Lane& first = step.operands.front()->front();
  const Lane& last = step.operands.back()->front();
  if (first.poison || last.poison) return Lane::Poison(operation.width);
  switch (operation.opcode) {
    case Opcode::kWidenCanonicalIV:
      return {first.bits.zextOrTrunc(operation.width) + lane};
    case Opcode::kActiveLaneMask:
      return Lane::Bool(first.bits.ult(last.bits) && (last.bits - first.bits).ugt(lane));
    default:
      return InductionAt(operation, first, step.operands[1]->front(), last.AsUnsigned() + lane);
  }
}

}  // namespace

void RunSequence(const Step& step, LaneRange lanes) {
  for (size_t l = lanes.begin; l < lanes.end; ++l) (*step.results[0])[l] = SequenceAt(step, l);
}

void RunCrossLane(const Step& step) {
  const VPRecipe& recipe = *step.recipe;
  const Lanes& first = *step.operands.front();
  const Lanes& last = *step.operands.back();
  Lanes& result = *step.results[0];
  switch (step.operation.opcode) {
    case Opcode::kBroadcast:
      return Fill(step, [&](size_t) { return first[0]; });
    case Opcode::kBuild:
    case Opcode::kPack:
    case Opcode::kUnpack:
    case Opcode::kConcat:
      return Fill(step, [&](size_t l) { return Pick(step, l); });
    case Opcode::kExtract:
    case Opcode::kPermute:
      return Fill(step, [&](size_t l) { return LookUp(first, last[l]); });
    case Opcode::kExtractLast:
    case Opcode::kReverse:
      return Fill(step, [&](size_t l) { return first[first.size() - 1 - l]; });
    case Opcode::kInsert:
      return Fill(step, [&](size_t l) {
        if (last[0].poison || last[0].bits.uge(first.size())) return Lane{first[l].bits, true};
        return last[0].bits == l ? step.operands[1]->front() : first[l];
      });
    case Opcode::kSlide: {
      const Lane& distance = step.operands[1]->front();
      return Fill(step, [&](size_t l) {
        return LookUp(*step.operands[0], {distance.bits + l, distance.poison});
      });
    }
    case Opcode::kSplice: {
      const size_t from = first.size() - recipe.Get(Attr::kCarried);
      return Fill(step, [&](size_t l) { return Pick(step, from + l); });
    }
    case Opcode::kShuffle:
      return Fill(step, [&](size_t l) { return Pick(step, int64_t{recipe.list()[l]}); });
    case Opcode::kSlice: {
      const size_t from = result.size() * recipe.Get(Attr::kPart);
      return Fill(step, [&](size_t l) { return Pick(step, from + l); });
    }
    case Opcode::kReinterpret:
      return Reinterpret(first, result);
    case Opcode::kReduce:
      return Fill(step, [&](size_t) { return Reduce(step); });
    case Opcode::kReduceOrdered:
      return Fill(step, [&](size_t) { return ReduceInOrder(step); });
    case Opcode::kAny:
    case Opcode::kCountActive:
    case Opcode::kFirstActiveLane:
    case Opcode::kLastActiveLane:
      return Fill(step, [&](size_t) { return QueryMask(step.operation, first); });
    case Opcode::kDot:
    case Opcode::kSumAbsDiff:
      return AddPartialSums(step);
    case Opcode::kMulAddPairs:
      return Fill(step, [&](size_t l) {
        Lane sum = Lane::Int(step.operation.width, 0);
        for (const size_t half : {2 * l, 2 * l + 1}) {
          sum.bits += first[half].bits.sext(step.operation.width) *
                      last[half].bits.sext(step.operation.width);
          sum.poison |= first[half].poison || last[half].poison;
        }
        return sum;
      });
    default:
      llvm::reportFatalInternalError("vplan: the interpreter lacks the opcode " +
                                     InfoOf(recipe.opcode()).spelling);
  }
}

}  // namespace vplan::interp
