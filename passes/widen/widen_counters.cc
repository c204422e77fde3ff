// A counter stays scalar, and gains the number of lanes that are on. The accesses that it addresses
// become `compress-store` and `expand-load`.

#include "llvm/ADT/Sequence.h"
#include "passes/support/counters.h"
#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/roles.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

VPValue* Query(Opcode opcode, VPValue* mask, VPBuilder& builder) {
  return builder.Value(opcode, mask, VPType::Scalar(builder.plan().index_type()));
}

// The lanes of a store that no later lane overwrites: those that advance, and the last.
VPValue* Survivors(VPValue* advances, VPValue* stores, Widener& widener, VPBuilder& builder) {
  VPlan& plan = builder.plan();
  VPValue* last = stores ? Query(Opcode::kLastActiveLane, stores, builder)
                         : builder.Sub(builder.Count(widener.lanes()), builder.Index(1));
  llvm::Type* narrow = plan.IntType(widener.lanes().isScalable() ? 32 : 16);
  VPValue* numbers =
      builder.Value(Opcode::kStepVector, {}, VPType::Vector(narrow, widener.lanes()));
  return builder.Binary(
      Opcode::kOr, advances,
      builder.Compare(Predicate::kEq, numbers, builder.Resize(last, narrow, true)));
}

// The bits of `record` from `offset` on, as a vector of `word`s. It looks through the joining of
// fields, so that no vector has whole records for elements. Null stands for zero.
VPValue* WordOf(VPValue* record, int64_t offset, llvm::Type* word, Widener& widener,
                VPBuilder& builder, int depth = 0) {
  constexpr int kMaxDepth = 40;
  if (offset >= record->bits() || -offset >= BitsOf(word)) return nullptr;
  auto of = [&](VPValue* part, int64_t from) {
    return WordOf(part, from, word, widener, builder, depth + 1);
  };
  VPValue* a = nullptr;
  VPValue* b = nullptr;
  if (depth < kMaxDepth && offset + BitsOf(word) <= record->bits()) {
    if (Match(record, Shl(Bind(a), Bind(b))) && AsInteger(b) && AsInteger(b)->ult(a->bits()))
      return of(a, offset - static_cast<int64_t>(AsInteger(b)->getZExtValue()));
    // Joined fields form a chain, each with one use.
    if (record->HasOneUse() && Match(record, Or(Bind(a), Bind(b)))) {
      a = of(a, offset);
      b = of(b, offset);
      return a && b ? builder.Binary(Opcode::kOr, a, b) : a ? a : b;
    }
  }
  if (Match(record, ZExt(Bind(a)))) return of(a, offset);
  VPValue* bits = widener.loop().Defines(record) ? widener.Vector(record) : record;
  bits = builder.Binary(Opcode::kLShr, bits, builder.Int(bits, std::max<int64_t>(offset, 0)));
  bits = builder.Resize(bits, word, false);
  return builder.Binary(Opcode::kShl, bits, builder.Int(bits, std::max<int64_t>(-offset, 0)));
}

// A record of several words takes a lane for each, and the mask has each of its bits that often.
void CompressRecords(const VPMemoryRecipe& store, VPValue* address, VPValue* history, VPValue* mask,
                     bool is_backward, Widener& widener, VPBuilder& builder) {
  // Words of the fields' own size need no joining, and the alignment hints at that size.
  int bytes = WordBytesOf(store.element_bytes());
  while (bytes > store.Get(Attr::kAlign) && bytes > 1 &&
         2 * store.element_bytes() <= kMaxRecordWords * bytes)
    bytes /= 2;
  const int count = store.element_bytes() / bytes;
  const int lanes = widener.lanes().getFixedValue();
  llvm::Type* type = builder.plan().IntType(8 * bytes);
  llvm::SmallVector<VPValue*> words;
  for (const int number : llvm::seq(count)) {
    VPValue* word = WordOf(store.data(), 8 * bytes * number, type, widener, builder);
    if (!word) word = builder.plan().GetInt(type, 0);
    words.push_back(word->type().IsVector() ? word : builder.Broadcast(word, widener.lanes()));
  }
  // Targets compress a power of two of lanes. Those that fill it up are off.
  words.resize(llvm::PowerOf2Ceil(count),
               builder.Broadcast(builder.plan().GetInt(type, 0), widener.lanes()));
  auto order = llvm::to_vector(llvm::seq<int>(words.size() * lanes));
  llvm::SmallVector<int> owners(order.size(), lanes);
  for (const int place : llvm::seq(count * lanes)) {
    owners[place] = is_backward ? lanes - 1 - place / count : place / count;
    order[place] = place % count * lanes + owners[place];
  }
  const VPType all = VPType::Vector(type, llvm::ElementCount::getFixed(order.size()));
  llvm::SmallVector<VPValue*, 3> operands = {
      builder.Shuffle(builder.Value(Opcode::kConcat, words, all), order)};
  if (history) operands.push_back(builder.Mul(history, builder.Index(count)));
  operands.push_back(address);
  mask = builder.Shuffle({mask, builder.Broadcast(builder.plan().GetBool(false), widener.lanes())},
                         owners);
  LimitAlignment(*CreateLike(store, Opcode::kCompressStore, operands, {}, mask, builder), bytes);
}

bool IsRecord(const VPMemoryRecipe& access) {
  return access.MayWrite() && access.data()->scalar_type()->isIntegerTy() &&
         access.element_bytes() != WordBytesOf(access.element_bytes());
}

void WidenPacked(VPMemoryRecipe& access, VPValue* count, VPValue* advances, bool is_exact,
                 Widener& widener) {
  VPValue* data = access.MayWrite() && !IsRecord(access) ? widener.Vector(access.data()) : nullptr;
  VPValue* mask = widener.VectorMask(access);
  VPBuilder builder = VPBuilder::Before(&access);
  if (!is_exact) mask = Survivors(advances, mask, widener, builder);
  const VPRecipe& gep = *access.address()->def();
  const int64_t scale = gep.Get(Attr::kScale);
  auto in_order = [&](VPValue* vector) { return scale < 0 ? builder.Reverse(vector) : vector; };

  VPValue* history = scale > 0 ? count : nullptr;
  if (!history) {
    count = builder.Add(count,
                        builder.Sub(Query(Opcode::kCountActive, mask, builder), builder.Index(1)));
  }
  VPValue* address = builder.Gep(gep.operand(0), count, scale);
  if (IsRecord(access))
    return CompressRecords(access, address, history, mask, scale < 0, widener, builder);
  llvm::SmallVector<VPValue*, 3> operands;
  if (data) operands.push_back(in_order(data));
  if (history) operands.push_back(history);
  operands.push_back(address);
  mask = in_order(mask);
  VPRecipe* wide = data ? CreateLike(access, Opcode::kCompressStore, operands, {}, mask, builder)
                        : CreateLike(access, Opcode::kExpandLoad, operands,
                                     widener.VectorType(access.data()), mask, builder);
  LimitAlignment(*wide, access.element_bytes());
  if (!data) widener.Define(access.result(), in_order(wide->result()));
}

}  // namespace

std::optional<Refusal> WidenCounter(VPLoopPhiRecipe& phi, Widener& widener) {
  VPValue* counted = CountedMask(phi);
  VPRecipe* next = phi.next()->def();
  llvm::SmallVector<VPMemoryRecipe*> accesses;
  for (VPRecipe* user : phi.result()->users()) {
    if (user == next || user->Is(Opcode::kResume)) continue;
    widener.Skip(user);
    for (VPRecipe* access : user->result()->users()) {
      accesses.push_back(cast<VPMemoryRecipe>(access));
    }
  }

  for (const VPMemoryRecipe* access : accesses) {
    if (IsRecord(*access) && widener.lanes().isScalable())
      return Refusal{"{0} keeps records, which needs vectors of a fixed length",
                     {Subject::Of(*access)}};
  }

  VPLoopPhiRecipe* count = PhiLike(phi, phi.start());
  auto is_exact = [counted](const VPMemoryRecipe* access) {
    return access->mask() && (access->MayRead() || AreIdentical(access->mask(), counted));
  };
  // Only an access shows that the mask is not poison.
  const bool freezes = !llvm::all_of(accesses, is_exact);
  auto advances = std::make_shared<VPValue*>();
  widener.Instead(next, [=, &widener] {
    VPValue* mask = widener.Vector(counted);
    VPBuilder builder = VPBuilder::Before(next);
    *advances = freezes ? builder.Freeze(mask) : mask;
    count->SetNext(builder.Add(count->result(), Query(Opcode::kCountActive, *advances, builder)));
  });
  for (VPMemoryRecipe* access : accesses) {
    widener.Instead(access, [=, &widener, exact = is_exact(access)] {
      WidenPacked(*access, count->result(), *advances ? *advances : widener.Vector(counted), exact,
                  widener);
    });
  }
  ReplaceResumes(phi, [&](VPBuilder& after) { return ResumeOf(count->result(), after); });
  return std::nullopt;
}

}  // namespace vplan
