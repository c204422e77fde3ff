#include "passes/memory/guard_assumptions.h"

#include "passes/memory/overlap_tests.h"
#include "passes/support/open_blocks.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

// The fields of one object are tested together.
constexpr int64_t kMaxObjectBytes = 64;

class AssumptionGuard {
 public:
  AssumptionGuard(const Skeleton& skeleton, llvm::ArrayRef<VPMemoryRecipe*> assumed)
      : skeleton_(skeleton),
        graph_(*skeleton.loop),
        tests_(skeleton, graph_.affine()),
        expander_(graph_.affine(), skeleton) {
    for (VPMemoryRecipe* access : assumed) Add(*access);
  }

  std::optional<Refusal> Run() {
    const bool has_limit = skeleton_.HasLimit();
    for (const Stream& variable : variables_) {
      for (const Stream& stream : graph_.streams()) {
        if (auto refusal = Separate(variable, stream, has_limit)) return refusal;
      }
      for (const Stream& other : variables_) {
        if (&other == &variable) break;
        if (auto refusal = Separate(variable, other, true)) return refusal;
      }
    }
    return std::nullopt;
  }

 private:
  void Add(VPMemoryRecipe& access) {
    const Polynomial whole = graph_.affine().Of(access.address());
    const int64_t offset = IsSmallOffset(whole.ConstantTerm()) ? whole.ConstantTerm() : 0;
    const Polynomial address = whole - Polynomial(offset);
    const int64_t end = offset + access.element_bytes();
    // An array may lie between the fields of an object, but not in a gap smaller than a vector.
    auto is_near = [&](const Stream& stream) {
      return stream.address == address && stream.writes == access.MayWrite() &&
             std::max(end, stream.high) - std::min(offset, stream.low) <= kMaxObjectBytes &&
             std::max(offset - stream.high, stream.low - end) <= kIndexBits / 8;
    };
    auto stream = llvm::find_if(variables_, is_near);
    if (stream == variables_.end()) {
      stream = variables_.insert(stream, {.address = address,
                                          .affine = AffineForm{address},
                                          .low = offset,
                                          .high = end,
                                          .writes = access.MayWrite(),
                                          .simple = true});
    }
    stream->accesses.push_back(
        {.recipe = &access, .offset = offset, .bytes = access.element_bytes()});
    stream->low = std::min(stream->low, offset);
    stream->high = std::max(stream->high, end);
  }

  std::optional<Refusal> Separate(const Stream& variable, const Stream& stream, bool has_limit) {
    const std::optional<Dependence> conflict =
        graph_.FindConflict(stream, variable, Separation::kDisjoint);
    if (!conflict) return std::nullopt;
    const std::string why = "the accesses at " + PositionOf(*conflict->source) + " and " +
                            PositionOf(*conflict->sink) + " do not overlap";
    const bool is_guarded = variable.address == stream.address ? AreOtherFields(variable, stream)
                            : !has_limit && stream.ConstantStride().value_or(0) != 0
                                ? StopBefore(variable, stream, why)
                                : tests_.Extents(variable, stream, why);
    if (is_guarded) return std::nullopt;
    const bool stream_writes = conflict->source->MayWrite();
    return Refusal{"{0} may change what {1} reads, and no test before the loop can rule that out",
                   {Subject::Of(stream_writes ? *conflict->source : *conflict->sink),
                    Subject::Of(stream_writes ? *conflict->sink : *conflict->source)},
                   Cure::kRestrict};
  }

  // The store after the loop runs only if the value differs from what the load gave.
  static bool IsOneVariable(const VPRecipe& a, const VPRecipe& b) {
    const auto [store, load] = a.MayWrite() ? std::pair(&a, &b) : std::pair(&b, &a);
    const Pattern loaded = Exactly(load->MayRead() ? load->result() : nullptr);
    return store->mask() &&
           Match(store->mask(), AnyOrder(ICmp(Predicate::kNe, Any(), Freeze(loaded))));
  }

  static bool AreOtherFields(const Stream& variable, const Stream& stream) {
    return llvm::all_of(variable.accesses, [&](const MemoryAccess& a) {
      return llvm::all_of(stream.accesses, [&](const MemoryAccess& b) {
        const bool is_own = a.offset == b.offset && a.recipe->address() == b.recipe->address() &&
                            IsOneVariable(*a.recipe, *b.recipe);
        return is_own || a.offset + a.bytes <= b.offset || b.offset + b.bytes <= a.offset ||
               (!a.recipe->MayWrite() && !b.recipe->MayWrite());
      });
    });
  }

  bool StopBefore(const Stream& variable, const Stream& walk, const std::string& why) {
    const int64_t stride = *walk.ConstantStride();
    const int64_t widths = walk.high - walk.low + variable.high - variable.low;
    // From the leading edge of the first iteration to the variable. Behind it, that wraps around.
    VPValue* room = expander_.Invariant(
        stride > 0 ? variable.address + Polynomial(variable.low - walk.high) - walk.affine->base
                   : walk.affine->base + Polynomial(walk.low - variable.high) - variable.address);
    if (!skeleton_.MoveToEntry(room)) return false;
    VPBuilder entry = VPBuilder::AtEnd(skeleton_.plan().entry());
    room = entry.Freeze(room);
    skeleton_.Require(entry.Compare(Predicate::kUle, room, entry.Index(-widths)), why);
    skeleton_.LowerLimit(entry.Combine(
        Combiner::kUMin, entry.Binary(Opcode::kUDiv, room, entry.Index(std::abs(stride))),
        entry.Index(kMaxOffset)));
    return true;
  }

  const Skeleton& skeleton_;
  DependenceGraph graph_;
  OverlapTests tests_;
  PolynomialExpander expander_;
  std::vector<Stream> variables_;
};

}  // namespace

PassResult GuardAssumptions(const Skeleton& skeleton, const PassContext& context) {
  llvm::SmallVector<VPMemoryRecipe*> assumed;
  for (VPRecipe* recipe : OpenRecipes(skeleton.plan())) {
    if (recipe->HasFlags(kAssumed)) assumed.push_back(cast<VPMemoryRecipe>(recipe));
  }
  if (assumed.empty()) return PassResult::Unchanged();
  if (std::optional<Refusal> refusal = AssumptionGuard(skeleton, assumed).Run()) return *refusal;
  for (VPRecipe* access : assumed) access->DropFlags(kAssumed);
  return PassResult::Changed();
}

}  // namespace vplan
