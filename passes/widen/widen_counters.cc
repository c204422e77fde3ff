// A counter stays scalar, and gains the number of lanes that are on. The accesses that it addresses
// become `compress-store` and `expand-load`.

#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/roles.h"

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

void WidenPacked(VPMemoryRecipe& access, VPValue* count, VPValue* advances, bool is_exact,
                 Widener& widener) {
  VPValue* data = access.MayWrite() ? widener.Vector(access.data()) : nullptr;
  VPValue* mask = widener.VectorMask(access);
  VPBuilder builder = VPBuilder::Before(&access);
  if (!is_exact) mask = Survivors(advances, mask, widener, builder);
  const VPRecipe& gep = *access.address()->def();
  const int64_t scale = gep.Get(Attr::kScale);
  auto in_order = [&](VPValue* vector) { return scale < 0 ? builder.Reverse(vector) : vector; };

  llvm::SmallVector<VPValue*, 3> operands;
  if (data) operands.push_back(in_order(data));
  if (scale > 0) {
    operands.push_back(count);
  } else {
    count = builder.Add(count,
                        builder.Sub(Query(Opcode::kCountActive, mask, builder), builder.Index(1)));
  }
  operands.push_back(builder.Gep(gep.operand(0), count, scale));
  mask = in_order(mask);
  VPRecipe* wide = data ? CreateLike(access, Opcode::kCompressStore, operands, {}, mask, builder)
                        : CreateLike(access, Opcode::kExpandLoad, operands,
                                     widener.VectorType(access.data()), mask, builder);
  LimitAlignment(*wide, access.element_bytes());
  if (!data) widener.Define(access.result(), in_order(wide->result()));
}

}  // namespace

void WidenCounter(VPLoopPhiRecipe& phi, Widener& widener) {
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
}

}  // namespace vplan
