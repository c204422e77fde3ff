// Each lane makes the selection among its own iterations, and stamps the one that it chose. After
// the loop, keys and stamps tell which lane the scalar loop would have chosen.

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Intrinsics.h"
#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/ordering.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

// Leaves room in 32 bits for the lanes that a stamp adds.
constexpr int64_t kMaxNarrowTrips = (int64_t{1} << 32) - (1 << 20);

struct Member {
  VPLoopPhiRecipe* phi;
  VPSelectRecipe* next;
  VPLoopPhiRecipe* wide = nullptr;  // Null for the iteration itself, which the stamp tells.
};

class SelectionWidener {
 public:
  SelectionWidener(Widener& widener, llvm::SmallVector<Member> members)
      : widener_(widener), loop_(widener.loop()), members_(std::move(members)) {}

  void Run() {
    for (Member& member : members_) {
      if (member.phi->key_order()) {
        key_ = &member;
        ordering_ = Ordering::Of(*member.phi->key_order());
      } else if (member.next->if_true() == loop_.canonical_iv()) {
        widener_.Skip(member.next);
        continue;
      }
      member.wide = PhiLike(*member.phi, widener_.Vector(StartOf(member)));
      widener_.Define(member.phi->result(), member.wide->result());
    }
    if (!TiesLookAlike()) AddStamps();
    Conclude();
  }

  // Gives the new phis their next values, once the body is wide.
  void Connect() const {
    for (const Member& member : members_) {
      if (member.wide) member.wide->SetNext(widener_.Vector(member.next->result()));
    }
    if (!stamps_) return;
    VPValue* chosen = widener_.Vector(leader().next->condition());
    VPBuilder before = widener_.InPreheader();
    VPBuilder builder = VPBuilder::AtEnd(loop_.exiting()).From(*leader().next);
    llvm::Type* type = stamps_->result()->scalar_type();
    VPValue* bias = before.Sub(loop_.vf_times_uf(), loop_.iterate()->start());
    VPValue* now = builder.Resize(builder.Add(loop_.canonical_iv(), bias), type, false);
    // Without a key, a later choice makes up for a condition that was poison.
    stamps_->SetNext(
        builder.Select(key_ ? chosen : builder.Freeze(chosen), now, stamps_->result()));
  }

 private:
  const Member& leader() const { return key_ ? *key_ : members_.front(); }

  // LLVM 22 gets the sign of a zero wrong in `x < 0 ? x : 0` on some targets, which a loop becomes
  // once its first iteration is peeled or its only one. So it may not see that constant.
  VPValue* StartOf(const Member& member) const {
    VPValue* start = member.phi->start();
    const llvm::APFloat* real = &member == key_ ? ConstantStart() : nullptr;
    if (!real || !real->isZero() || start->bits() > kIndexBits) return start;
    VPBuilder before = widener_.InPreheader().From(*member.phi);
    llvm::Type* integer = before.plan().IntType(start->bits());
    VPValue* bits = before.Resize(before.Cast(Opcode::kBitCast, start, integer),
                                  before.plan().index_type(), false);
    bits = Hide(bits, before);
    return before.Cast(Opcode::kBitCast, before.Resize(bits, integer, false), start->scalar_type());
  }

  // Equal pointers may still belong to different objects, so the winner is taken from its lane.
  bool HasPointerKey() const { return key_->phi->result()->scalar_type()->isPointerTy(); }

  // Whether it does not matter which of several equal keys wins, though zeros have a sign.
  bool TiesLookAlike() const {
    if (!key_ || members_.size() > 1 || HasPointerKey()) return false;
    if (!ordering_->is_float()) return true;
    if (!ordering_->is_strict()) return false;
    const VPRecipe* candidate = key_->next->if_true()->def();
    if (candidate && candidate->Get(Attr::kIntrinsic) == llvm::Intrinsic::fabs) return true;
    // No zero can beat this start.
    const llvm::APFloat* start = ConstantStart();
    return start &&
           (start->isZero() || start->isNegative() == (ordering_->combiner() == Combiner::kMinNum));
  }

  // What the key is when the source loop starts. A later section starts with one at least as good.
  const llvm::APFloat* ConstantStart() const {
    const VPValue* start = key_->phi->start();
    const VPRecipe* taken_in = DefinedBy(start, Opcode::kPhi);
    while (taken_in) {
      start = taken_in->operand(0);
      const bool is_section = llvm::any_of(loop_.plan().VectorLoops(), [&](VPRegionBlock* loop) {
        const std::optional<Section> section = Section::Around(*loop);
        return section &&
               (taken_in->parent() == section->check || taken_in->parent() == section->done);
      });
      if (!is_section) return nullptr;
      taken_in = DefinedBy(start, Opcode::kPhi);
    }
    const llvm::APFloat* real = AsReal(start);
    return real && !real->isNaN() ? real : nullptr;
  }

  llvm::Type* StampType() const {
    VPlan& plan = widener_.plan();
    const uint64_t trips = loop_.loop().max_trips;
    // A mask selects most cheaply among lanes of its own width.
    if (key_ && key_->phi->result()->bits() == kIndexBits) return plan.index_type();
    if (trips != 0 && trips <= kMaxNarrowTrips) return plan.IntType(32);
    const std::optional<Section> section = Section::Around(loop_);
    if (!section || !section->HasLimit()) return plan.index_type();
    VPBuilder check = section->InCheck();
    VPValue* left = check.Sub(section->limit(), loop_.iterate()->start());
    section->RequireOfSection(check.Compare(Predicate::kUle, left, check.Index(kMaxNarrowTrips)),
                              "the iterations can be counted in 32 bits");
    return plan.IntType(32);
  }

  // A stamp counts the iterations up to the end of the vector in which the lane last chose; else 0.
  void AddStamps() {
    stamps_ = PhiLike(*leader().phi, widener_.Vector(widener_.plan().GetInt(StampType(), 0)));
    stamps_->result()->set_name("when");
  }

  // The best of all keys. With a NaN at the start nothing is ever chosen, and all lanes are equal.
  VPValue* Best(VPValue*& keys, VPBuilder& after) const {
    if (!ordering_->is_float()) return after.Reduce(ordering_->combiner(), keys);
    if (!ConstantStart()) {
      VPValue* zero = after.plan().GetConstant(llvm::Constant::getNullValue(keys->scalar_type()));
      keys = after.Select(StartsWithNan(after), zero, keys);
    }
    return after.Reduce(ordering_->combiner(), keys, kNoNaNs);
  }

  VPValue* StartsWithNan(VPBuilder& after) const {
    return after.Compare(Predicate::kUno, key_->phi->start(), key_->phi->start());
  }

  // The stamp of the winning lane, plus that lane's number.
  VPValue* Winner(VPValue* keys, VPValue* best, VPBuilder& after) const {
    VPValue* stamps = ResumeOf(stamps_->result(), after);
    VPValue* positions = after.Add(stamps, after.Value(Opcode::kStepVector, {}, stamps->type()));
    const bool first_wins = key_ && ordering_->is_strict();
    if (key_) {
      VPValue* ties =
          after.Compare(ordering_->is_float() ? Predicate::kOeq : Predicate::kEq, keys, best);
      positions = after.Select(ties, positions, after.Int(positions, first_wins ? -1 : 0));
    }
    return after.Resize(after.Reduce(first_wins ? Combiner::kUMin : Combiner::kUMax, positions),
                        after.plan().index_type(), false);
  }

  void Conclude() const {
    VPBuilder after = VPBuilder::AtStart(loop_.exit_block()).From(*leader().phi);
    VPValue* keys = key_ ? ResumeOf(key_->wide->result(), after) : nullptr;
    if (key_ && HasPointerKey())
      keys = after.Cast(Opcode::kPtrToInt, keys, after.plan().index_type());
    VPValue* best = key_ ? Best(keys, after) : nullptr;
    VPValue* winner = stamps_ ? Winner(keys, best, after) : nullptr;
    VPValue* lanes = after.Count(widener_.lanes());
    llvm::SmallVector<VPValue*> values;
    for (const Member& member : members_) {
      VPValue* start = member.phi->start();
      VPValue* value = nullptr;
      if (&member == key_ && !ordering_->is_float() && !HasPointerKey()) {
        value = best;
      } else if (!stamps_) {
        value = after.Select(after.Compare(ordering_->predicate(), best, start), best, start);
      } else if (member.wide) {
        value = after.Extract(ResumeOf(member.wide->result(), after),
                              after.Binary(Opcode::kURem, winner, lanes));
      } else {
        VPValue* index = after.Add(winner, after.Sub(loop_.iterate()->start(), lanes));
        value = after.Select(after.Compare(Predicate::kUge, winner, lanes), index, start);
      }
      values.push_back(value);
    }
    for (const size_t i : llvm::seq(members_.size())) {
      ReplaceResumes(*members_[i].phi, [&](VPBuilder&) { return values[i]; });
    }
  }

  Widener& widener_;
  VPRegionBlock& loop_;
  llvm::SmallVector<Member> members_;
  const Member* key_ = nullptr;
  std::optional<Ordering> ordering_;
  VPLoopPhiRecipe* stamps_ = nullptr;
};

}  // namespace

void WidenSelection(VPLoopPhiRecipe& phi, Widener& widener) {
  llvm::SmallVector<Member> members;
  for (VPLoopPhiRecipe* other : widener.loop().LoopPhis()) {
    const bool is_grouped = phi.selection() && other->selection() == phi.selection();
    if (other != &phi && !is_grouped) continue;
    members.push_back({other, cast<VPSelectRecipe>(other->next()->def())});
  }
  for (const Member& member : members) widener.Skip(member.phi);
  auto selection = std::make_shared<SelectionWidener>(widener, std::move(members));
  selection->Run();
  widener.Finally([selection] { selection->Connect(); });
}

}  // namespace vplan
