// Interleaved accesses, in the shapes that LLVM's backends turn into their own instructions: a wide
// access next to strided shuffles, or next to the interleaving intrinsics if it is scalable. Long
// records may be transposed in tiles.

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "vplan/codegen/aarch64/aarch64.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

using llvm::Value;

// The largest factor of `llvm.vector.interleave`.
constexpr unsigned kMaxScalableFields = 8;

class Group {
 public:
  Group(Emitter& emitter, const VPMemoryRecipe& recipe, Emission emission)
      : emitter_(emitter),
        emission_(emission),
        builder_(emitter.builder()),
        recipe_(recipe),
        fields_(recipe.fields()),
        records_(recipe.data()->type().lanes),
        element_(ElementOf(recipe)),
        address_(emitter.Get(recipe.address())),
        mask_(emitter.MaskOf(recipe)) {}

  Values LoadFields() {
    Values fields = LoadElements();
    for (auto [field, result] : llvm::zip(fields, recipe_.results())) {
      field = Convert(field, result->scalar_type());
    }
    return fields;
  }

  void StoreFields() {
    Values fields(fields_, llvm::PoisonValue::get(llvm::VectorType::get(element_, records_)));
    for (const auto [field, value] : llvm::zip(recipe_.list(), recipe_.stored_values())) {
      fields[field] = Convert(emitter_.Get(value), element_);
    }
    if (emission_ == Emission::kStructures) {
      Annotate(aarch64::StoreStructures(builder_, fields, address_, RecordMask()));
      return;
    }
    if (emission_ == Emission::kTransposeTiles) return StoreTiles(fields);
    if (!CanInterleave()) {
      for (const int field : recipe_.list()) {
        Annotate(builder_.CreateMaskedScatter(fields[field], AddressesOf(field), AlignOf(recipe_),
                                              mask_));
      }
      return;
    }
    Value* mask = mask_ || recipe_.list().size() < fields_ ? ExactMask() : nullptr;
    Annotate(Store(builder_, Interleave(fields), address_, AlignOf(recipe_), mask));
  }

 private:
  // Fields of different types meet as integers.
  static llvm::Type* ElementOf(const VPMemoryRecipe& recipe) {
    llvm::Type* first = recipe.data()->scalar_type();
    auto agrees = [&](const VPValue* field) { return field->scalar_type() == first; };
    return llvm::all_of(recipe.results(), agrees) && llvm::all_of(recipe.stored_values(), agrees)
               ? first
               : recipe.plan().IntType(BitsOf(first));
  }

  Value* Convert(Value* field, llvm::Type* to) {
    return builder_.CreateBitOrPointerCast(field, llvm::VectorType::get(to, records_));
  }
  Value* Annotate(Value* access) { return emitter_.Annotate(access, recipe_); }
  Value* RecordMask() { return mask_ ? mask_ : builder_.getAllOnesMask(records_); }

  // A scalable vector whose length is not a power of two crashes LLVM's backends, unless it becomes
  // one of RISC-V's segment accesses, which fill up to eight registers of 64 x vscale bits.
  bool CanInterleave() const {
    if (records_.isFixed()) return true;
    if (fields_ > kMaxScalableFields) return false;
    const unsigned registers = llvm::divideCeil(BitsOf(element_) * records_.getKnownMinValue(), 64);
    return llvm::isPowerOf2_32(fields_) || (emitter_.isa().IsRiscV() && fields_ * registers <= 8);
  }

  Values LoadStructures() {
    Value* all = Annotate(aarch64::LoadStructures(
        builder_, llvm::VectorType::get(element_, records_), fields_, address_, RecordMask()));
    Values fields;
    for (const int field : recipe_.list())
      fields.push_back(builder_.CreateExtractValue(all, field));
    return fields;
  }

  // A tile is a square of fields and records, whose rows fill 128 bits.
  unsigned TileSide() const { return 128 / recipe_.data()->bits(); }

  // The first field of each tile. The last one steps back to end with the last field.
  llvm::SmallVector<unsigned> TileStarts() const {
    llvm::SmallVector<unsigned> starts;
    const unsigned end = recipe_.list().back() + 1;
    for (unsigned field = 0; field < end; field += TileSide())
      starts.push_back(std::min(field, end - TileSide()));
    return starts;
  }

  Value* AddressOf(unsigned record, unsigned field) {
    return builder_.CreateConstGEP1_64(element_, address_, uint64_t{record} * fields_ + field);
  }

  Values LoadTiles() {
    const unsigned side = TileSide();
    llvm::Type* type = llvm::FixedVectorType::get(element_, side);
    Values fields(fields_);
    for (const unsigned first : TileStarts()) {
      Values rows;
      for (unsigned row = 0; row < side; ++row) {
        Values pieces;
        for (unsigned record = row; record < records_.getFixedValue(); record += side) {
          pieces.push_back(
              Annotate(Load(builder_, type, AddressOf(record, first), AlignOf(recipe_), nullptr)));
        }
        rows.push_back(Concat(builder_, pieces));
      }
      llvm::copy(TransposePieces(builder_, rows), &fields[first]);
    }
    return llvm::map_to_vector<4>(recipe_.list(), [&](int field) { return fields[field]; });
  }

  void StoreTiles(llvm::ArrayRef<Value*> fields) {
    const unsigned side = TileSide();
    for (const unsigned first : TileStarts()) {
      const Values rows = TransposePieces(builder_, fields.slice(first, side));
      for (unsigned record = 0; record < records_.getFixedValue(); ++record) {
        Value* piece = Slice(builder_, rows[record % side], record - record % side, side);
        Annotate(Store(builder_, piece, AddressOf(record, first), AlignOf(recipe_), nullptr));
      }
    }
  }

  Value* AddressesOf(unsigned field) {
    return builder_.CreateGEP(
        llvm::ArrayType::get(element_, fields_), address_,
        {Steps(builder_, builder_.getInt64Ty(), records_), builder_.getInt64(field)});
  }

  Value* Interleave(const Values& fields) {
    if (fields_ == 1) return fields.front();
    if (records_.isScalable()) return builder_.CreateVectorInterleave(fields);
    return builder_.CreateShuffleVector(
        Concat(builder_, fields), llvm::createInterleaveMask(records_.getFixedValue(), fields_));
  }

  // The listed fields, in the records that the mask selects.
  Value* ExactMask() {
    Value* all = builder_.getAllOnesMask(records_);
    Values masks(fields_, llvm::Constant::getNullValue(all->getType()));
    for (const int field : recipe_.list()) {
      masks[field] = mask_ && records_.isScalable() ? mask_ : all;
    }
    Value* fields = Interleave(masks);
    if (!mask_ || records_.isScalable()) return fields;
    return builder_.CreateAnd(
        builder_.CreateShuffleVector(mask_, llvm::createReplicatedMask(fields_, LanesOf(mask_))),
        fields);
  }

  Values ShiftOut(Value* wide) {
    const unsigned bits = BitsOf(element_);
    // Poison in a gap must not spread to the fields.
    Value* whole =
        builder_.CreateBitCast(builder_.CreateFreeze(wide),
                               llvm::VectorType::get(builder_.getIntNTy(fields_ * bits), records_));
    Values fields;
    for (const int field : recipe_.list()) {
      fields.push_back(builder_.CreateTrunc(builder_.CreateLShr(whole, uint64_t{bits} * field),
                                            llvm::VectorType::get(element_, records_)));
    }
    return fields;
  }

  // `shift` says how many elements before the first record `wide` starts.
  Values Deinterleave(Value* wide, unsigned shift = 0) {
    if (fields_ == 1) return {wide};
    if (emission_ == Emission::kShiftFields) return ShiftOut(wide);
    Value* all = records_.isFixed() ? nullptr
                                    : builder_.CreateIntrinsic(
                                          llvm::Intrinsic::getDeinterleaveIntrinsicID(fields_),
                                          wide->getType(), wide);
    Values fields;
    for (const int field : recipe_.list()) {
      fields.push_back(
          all ? builder_.CreateExtractValue(all, field)
              : builder_.CreateShuffleVector(
                    wide, llvm::createStrideMask(field + shift, fields_, LanesOf(wide) / fields_)));
    }
    return fields;
  }

  // The second half is read early by the width of the gap, so that it ends with the last field.
  Values LoadHalves(unsigned gap) {
    const unsigned records = records_.getFixedValue();
    const unsigned half = records * fields_ / 2;
    auto* type = llvm::FixedVectorType::get(element_, half);
    Value* low = Annotate(Load(builder_, type, address_, AlignOf(recipe_), nullptr));
    Value* later = builder_.CreateConstGEP1_64(element_, address_, half - gap);
    Value* high = Annotate(Load(builder_, type, later, AlignOf(recipe_), nullptr));

    // Records that are integers are shifted into place, which leaves the shuffles of a full group.
    const unsigned record_bits = fields_ * BitsOf(element_);
    if (emitter_.isa().IsX86() && element_->isIntegerTy() &&
        (record_bits == 32 || record_bits == 64)) {
      Value* whole = builder_.CreateBitCast(
          builder_.CreateFreeze(high),
          llvm::FixedVectorType::get(builder_.getIntNTy(record_bits), records / 2));
      high = builder_.CreateBitCast(builder_.CreateLShr(whole, gap * BitsOf(element_)), type);
      return Deinterleave(Concat(builder_, {low, high}));
    }
    Values fields;
    if (!emitter_.isa().IsX86()) {
      const Values lows = Deinterleave(low);
      const Values highs = Deinterleave(high, gap);
      for (const auto [a, b] : llvm::zip(lows, highs)) fields.push_back(Concat(builder_, {a, b}));
      return fields;
    }
    for (const int field : recipe_.list()) {
      llvm::SmallVector<int, 16> picks = llvm::createStrideMask(field, fields_, records);
      for (int& pick : llvm::drop_begin(picks, records / 2)) pick += static_cast<int>(gap);
      fields.push_back(builder_.CreateShuffleVector(low, high, picks));
    }
    return fields;
  }

  Values LoadElements() {
    if (emission_ == Emission::kStructures) return LoadStructures();
    if (emission_ == Emission::kTransposeTiles) return LoadTiles();
    if (!CanInterleave()) {
      Values fields;
      for (const int field : recipe_.list()) {
        fields.push_back(
            Annotate(builder_.CreateMaskedGather(llvm::VectorType::get(element_, records_),
                                                 AddressesOf(field), AlignOf(recipe_), mask_)));
      }
      return fields;
    }
    const unsigned gap = fields_ - 1 - recipe_.list().back();
    if (!mask_ && gap > 0 && records_.isFixed() && records_.isKnownEven()) return LoadHalves(gap);
    Value* mask = mask_ || gap > 0 ? ExactMask() : nullptr;
    return Deinterleave(Annotate(Load(builder_, llvm::VectorType::get(element_, records_ * fields_),
                                      address_, AlignOf(recipe_), mask)));
  }

  Emitter& emitter_;
  Emission emission_;
  llvm::IRBuilderBase& builder_;
  const VPMemoryRecipe& recipe_;
  unsigned fields_;
  llvm::ElementCount records_;
  llvm::Type* element_;
  Value* address_;
  Value* mask_;
};

}  // namespace

Values EmitGroup(Emitter& emitter, const VPMemoryRecipe& recipe, Emission emission) {
  Group group(emitter, recipe, emission);
  if (recipe.MayRead()) return group.LoadFields();
  group.StoreFields();
  return {};
}

}  // namespace vplan
