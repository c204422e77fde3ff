#include "passes/normalize/find_bit_cursors.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/masks.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

constexpr uint64_t kMaxPlaces = 64;
constexpr int64_t kMaxWords = int64_t{1} << 40;

struct BitCursor {
  VPLoopPhiRecipe* place;
  VPValue* wraps = nullptr;  // Whether this iteration has the last place of its word.
  uint64_t places = 0;
  VPLoopPhiRecipe* word = nullptr;
  int64_t word_bytes = 0;
};

bool MatchPlace(BitCursor& cursor) {
  const Pattern place = Exactly(cursor.place->result());
  VPValue* raised = nullptr;
  const llvm::APInt* bound = nullptr;
  if (!Match(cursor.place->next(),
             Select(Bind(cursor.wraps), kZero, As(Bind(raised), Add(place, kOne)))) ||
      !Match(cursor.wraps, ICmp(Predicate::kEq, Either(place, Exactly(raised)), Bind(bound))))
    return false;
  cursor.places =
      bound->getLimitedValue(kMaxPlaces + 1) + (cursor.wraps->def()->operand(0) != raised);
  return cursor.places >= 2 && cursor.places <= kMaxPlaces && llvm::isPowerOf2_64(cursor.places);
}

bool MatchWord(VPLoopPhiRecipe& phi, BitCursor& cursor) {
  const Pattern word = Exactly(phi.result());
  const Pattern wraps = Exactly(cursor.wraps);
  const llvm::APInt* count = nullptr;
  VPValue* step = phi.next();
  if (!Match(step, Gep(word, Either(Select(wraps, Bind(count), kZero), ZExt(wraps)))) &&
      !Match(step, Select(wraps, As(Bind(step), Gep(word, Bind(count))), word)))
    return false;
  const int64_t scale = step->def()->Get(Attr::kScale);
  if (!llvm::isUInt<8>(scale) || (count && !count->isIntN(8))) return false;
  cursor.word = &phi;
  cursor.word_bytes = scale * (count ? count->getSExtValue() : 1);
  return cursor.word_bytes > 0;
}

std::optional<BitCursor> FindCursor(const VPRegionBlock& loop) {
  for (VPLoopPhiRecipe* place : loop.LoopPhis()) {
    BitCursor cursor = {place};
    if (MatchPlace(cursor) && llvm::any_of(loop.LoopPhis(), [&](VPLoopPhiRecipe* phi) {
          return MatchWord(*phi, cursor);
        }))
      return cursor;
  }
  return std::nullopt;
}

// The word that the cursor must have reached if `exit` is taken, or null.
VPValue* WordAwaitedBy(const VPRecipe& exit, const BitCursor& cursor) {
  VPValue* leaves = exit.operand(0);
  Match(leaves, Freeze(Bind(leaves)));
  llvm::SmallVector<Condition> conditions;
  Condition::Of(leaves).CollectImplied(conditions);
  const Pattern word = Either(Exactly(cursor.word->result()), Exactly(cursor.word->next()));
  for (const auto& [value, holds] : conditions) {
    VPValue* end = nullptr;
    if (Match(value, AnyOrder(ICmp(holds ? Predicate::kEq : Predicate::kNe, word, Bind(end)))))
      return end;
  }
  return nullptr;
}

// The vector loop stops before the iteration that steps to the awaited word.
void CountExits(const BitCursor& cursor, const Skeleton& skeleton) {
  VPValue* first = skeleton.InitialValue(*cursor.word);
  for (VPRecipe* exit : RecipesIn(*skeleton.loop)) {
    VPValue* end = exit->Is(Opcode::kExitIf) ? WordAwaitedBy(*exit, cursor) : nullptr;
    if (!end || !skeleton.MoveToEntry(end) || !skeleton.MoveToEntry(first)) continue;
    VPBuilder entry = VPBuilder::AtEnd(skeleton.plan().entry()).From(*exit);
    auto number_of = [&](VPValue* pointer) {
      return entry.Cast(Opcode::kPtrToInt, pointer, entry.plan().index_type());
    };
    VPValue* bytes = entry.Freeze(entry.Sub(number_of(end), number_of(first)));
    VPValue* words = entry.Combine(
        Combiner::kUMin, entry.Binary(Opcode::kUDiv, bytes, entry.Index(cursor.word_bytes)),
        entry.Index(kMaxWords));
    VPValue* places = entry.Mul(words, entry.Index(cursor.places));
    skeleton.LowerLimit(
        entry.Sub(entry.Combine(Combiner::kUMax, places, entry.Index(1)), entry.Index(1)));
    exit->Erase();
  }
}

void ReplaceByIndex(VPLoopPhiRecipe& phi, llvm::function_ref<VPValue*(VPValue*, VPBuilder&)> at) {
  const VPRegionBlock& loop = phi.loop();
  ReplaceResumes(phi,
                 [&](VPBuilder& after) { return at(ResumeOf(loop.canonical_iv(), after), after); });
  VPBuilder header = VPBuilder::AtStart(loop.entry()).From(phi);
  phi.ReplaceWith(at(loop.canonical_iv(), header));
}

}  // namespace

PassResult FindBitCursors(const Skeleton& skeleton, const PassContext& context) {
  bool changed = false;
  while (const std::optional<BitCursor> cursor = FindCursor(*skeleton.loop)) {
    VPValue* first_place = skeleton.InitialValue(*cursor->place);
    VPValue* first_word = skeleton.InitialValue(*cursor->word);
    if (AsInteger(first_place) && !IsZero(first_place)) break;
    VPBuilder guards = skeleton.InGuards();
    skeleton.Require(guards.Compare(Predicate::kEq, first_place, guards.Int(first_place, 0)),
                     "the cursor over bits starts with a word");
    CountExits(*cursor, skeleton);
    ReplaceByIndex(*cursor->place, [&](VPValue* index, VPBuilder& builder) {
      return builder.Resize(builder.Binary(Opcode::kAnd, index, builder.Index(cursor->places - 1)),
                            first_place->scalar_type(), false);
    });
    ReplaceByIndex(*cursor->word, [&](VPValue* index, VPBuilder& builder) {
      VPValue* words =
          builder.Binary(Opcode::kLShr, index, builder.Index(llvm::Log2_64(cursor->places)));
      return builder.Gep(first_word, words, cursor->word_bytes);
    });
    (void)RemoveDeadRecipes(skeleton.plan(), context);
    changed = true;
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
