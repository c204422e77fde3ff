// Accesses to `base[iteration / divisor]`. The lanes are a power of two and a vector starts at a
// multiple of them, so it covers whole elements or lies within one.

#include "passes/widen/widener.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/affine.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

// The address of element `number` of those that the vector covers.
VPValue* ElementAddress(const VPMemoryRecipe& access, int64_t number, Widener& widener,
                        VPBuilder& builder) {
  VPValue* first = builder.Binary(Opcode::kLShr, widener.loop().canonical_iv(),
                                  builder.Index(llvm::Log2_64(access.divisor())));
  return builder.Gep(access.address()->def()->operand(0), builder.Add(first, builder.Index(number)),
                     access.element_bytes());
}

VPRecipe* AccessLike(const VPMemoryRecipe& model, llvm::ArrayRef<VPValue*> inputs,
                     llvm::ArrayRef<VPType> results, VPValue* mask, VPBuilder& builder) {
  VPRecipe* access = CreateLike(model, model.opcode(), inputs, results, mask, builder);
  LimitAlignment(*access, model.element_bytes());
  return access;
}

void RepeatElements(VPMemoryRecipe& load, Widener& widener) {
  const int lanes = widener.lanes().getFixedValue();
  const int divisor = load.divisor();
  VPValue* mask = widener.VectorMask(load);
  VPBuilder builder = VPBuilder::Before(&load);
  VPValue* address = ElementAddress(load, 0, widener, builder);
  if (lanes <= divisor) {
    const VPRecipe* element = AccessLike(load, address, load.result()->type(),
                                         mask ? builder.Any(mask) : nullptr, builder);
    return widener.Define(load.result(), builder.Broadcast(element->result(), widener.lanes()));
  }
  const VPType type =
      VPType::Vector(load.result()->scalar_type(), llvm::ElementCount::getFixed(lanes / divisor));
  llvm::SmallVector<int> order;
  for (int lane = 0; lane < lanes; ++lane) order.push_back(lane / divisor);
  widener.Define(
      load.result(),
      builder.Shuffle(AccessLike(load, address, type, nullptr, builder)->result(), order));
}

// The lanes whose `term` has its bit set.
VPValue* FlagsOf(VPValue* term, Widener& widener, VPRecipe& before) {
  VPValue* flag = nullptr;
  if (Match(term, Shl(ZExt(Bind(flag)), Any())) && flag->bits() == 1) return widener.Vector(flag);
  if (Match(term, Shl(kOne, Any()))) return nullptr;
  VPValue* terms = widener.Vector(term);
  VPBuilder builder = VPBuilder::Before(&before);
  return builder.Compare(Predicate::kNe, terms, builder.Int(term, 0));
}

// Each word gets its lanes' bits at once. One that no lane updates is left alone.
void PackBits(const BitUpdate& update, Widener& widener) {
  VPMemoryRecipe& store = *update.store;
  VPlan& plan = widener.plan();
  const int lanes = widener.lanes().getFixedValue();
  const int divisor = store.divisor();
  const int each = std::min(lanes, divisor);
  const bool is_descending = store.bit_order() == BitOrder::kHighFirst;
  VPValue* mask = widener.VectorMask(store);
  VPBuilder builder = VPBuilder::Before(&store);
  auto bits_of = [&](VPValue* lanes_on) {
    llvm::SmallVector<int> order;
    for (int lane = 0; lane < lanes; ++lane) order.push_back(lane ^ (each - 1));
    return builder.Value(Opcode::kReinterpret,
                         is_descending ? builder.Shuffle(lanes_on, order) : lanes_on,
                         VPType::Scalar(plan.IntType(lanes)));
  };
  VPValue* touched = mask ? bits_of(mask) : nullptr;
  auto bits_in = [&](VPValue* term) {
    VPValue* flags = FlagsOf(term, widener, store);
    if (!flags && !mask) flags = widener.Vector(plan.GetBool(true));
    return flags ? bits_of(builder.Freeze(builder.And(mask, flags))) : touched;
  };
  VPValue* bits = bits_in(update.term);
  VPValue* cleared = update.cleared ? bits_in(update.cleared) : nullptr;

  llvm::Type* word = store.data()->scalar_type();
  // Where a vector that is shorter than a word lies within it.
  VPValue* place =
      builder.Binary(Opcode::kAnd, widener.loop().canonical_iv(), builder.Index(divisor - each));
  if (is_descending) place = builder.Binary(Opcode::kXor, place, builder.Index(divisor - each));
  place = builder.Resize(place, word, false);
  for (int number = 0; number < lanes / each; ++number) {
    auto part_of = [&](VPValue* all) {
      return builder.Resize(builder.Binary(Opcode::kLShr, all, builder.Int(all, number * each)),
                            word, false);
    };
    VPValue* runs =
        touched ? builder.Compare(Predicate::kNe, part_of(touched), plan.GetInt(word, 0)) : nullptr;
    VPValue* address = ElementAddress(store, number, widener, builder);
    VPValue* old = AccessLike(*update.load, address, store.data()->type(), runs, builder)->result();
    if (cleared) {
      VPValue* gone = builder.Binary(Opcode::kShl, part_of(cleared), place);
      old = builder.Binary(Opcode::kAnd, old,
                           builder.Binary(Opcode::kXor, gone, builder.Int(gone, -1)));
    }
    VPValue* term = builder.Binary(Opcode::kShl, part_of(bits), place);
    AccessLike(store, {builder.Combine(update.combiner, old, term), address}, {}, runs, builder);
  }
}

// The low bits of the iteration's number are the same in every vector.
void FixResidues(Widener& widener) {
  AffineAnalysis affine(widener.loop());
  for (VPRecipe* cut : RecipesIn(widener.loop())) {
    const llvm::APInt* kept = cut->Is(Opcode::kAnd) ? AsInteger(cut->operand(1)) : nullptr;
    if (!kept || kept->uge(widener.lanes().getFixedValue()) || kept->getBitWidth() > kIndexBits) {
      continue;
    }
    const std::optional<AffineForm> form = affine.AsAffine(affine.Of(cut->operand(0)));
    if (!form || !form->base.AsConstant() || form->stride.AsConstant().value_or(0) == 0) continue;
    widener.Instead(cut, [cut, form, &widener] {
      VPBuilder builder = widener.InPreheader().From(*cut);
      VPValue* like = cut->result();
      VPValue* numbers = builder.Value(Opcode::kStepVector, {}, widener.VectorType(like));
      numbers = builder.Add(builder.Mul(numbers, builder.Int(like, *form->stride.AsConstant())),
                            builder.Int(like, *form->base.AsConstant()));
      widener.Define(like, builder.Binary(Opcode::kAnd, numbers, cut->operand(1)));
    });
  }
}

}  // namespace

std::optional<Refusal> WidenDivided(Widener& widener) {
  llvm::SmallVector<VPMemoryRecipe*> accesses;
  for (VPRecipe* recipe : RecipesIn(widener.loop())) {
    if (recipe->Get<Access>(Attr::kAccess) == Access::kDivided) {
      accesses.push_back(cast<VPMemoryRecipe>(recipe));
    }
  }
  if (accesses.empty()) return std::nullopt;
  if (widener.lanes().isScalable() || !llvm::isPowerOf2_32(widener.lanes().getFixedValue())) {
    return Refusal{"{0} needs a fixed number of lanes that is a power of two",
                   {Subject::Of(*accesses.back())}};
  }
  FixResidues(widener);
  for (VPMemoryRecipe* access : accesses) {
    if (const std::optional<BitUpdate> update = BitUpdate::Of(*access)) {
      if (update->clearing) widener.Skip(update->clearing);
      widener.Skip(update->step);
      widener.Instead(access, [update, &widener] { PackBits(*update, widener); });
    } else if (access->bit_order()) {
      widener.Skip(access);
    } else {
      widener.Instead(access, [access, &widener] { RepeatElements(*access, widener); });
    }
  }
  return std::nullopt;
}

}  // namespace vplan
