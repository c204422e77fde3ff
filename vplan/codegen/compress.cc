// Stores and loads of the lanes that a mask selects, on fixed vectors.
//
// Most targets have no instruction for them, and no fast masked store. There a table turns each few
// bits of the mask into a shuffle that gathers the selected lanes at the high end of a piece. The
// pieces are stored whole, last first, each ending where its elements end. So what a piece spills
// lands on elements that an earlier piece is yet to write or, at worst, on the access's history,
// which is put back afterwards.

#include <bit>

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/loop_metadata.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

// A table has a row for each value of this many bits.
constexpr unsigned kMaxPieceLanes = 8;

class PackedAccess {
 public:
  PackedAccess(Emitter& emitter, const VPMemoryRecipe& recipe)
      : emitter_(emitter),
        builder_(emitter.builder()),
        recipe_(recipe),
        bytes_(recipe.element_bytes()),
        element_(builder_.getIntNTy(8 * bytes_)),
        lanes_(recipe.data()->type().lanes.getFixedValue()),
        type_(llvm::FixedVectorType::get(element_, lanes_)),
        address_(emitter.Get(recipe.address())),
        mask_(emitter.MaskOf(recipe)),
        stored_(recipe.MayWrite()
                    ? builder_.CreateBitOrPointerCast(emitter.Get(recipe.data()), type_)
                    : nullptr),
        unit_bytes_(bytes_ >= 4 && emitter.isa().Has("avx2") ? 4 : 1),
        piece_lanes_(std::min({kMaxPieceLanes, lanes_, (unit_bytes_ == 4 ? 32 : 16) / bytes_})) {}

  // The loaded vector, or null.
  Value* Emit() {
    const Isa& isa = emitter_.isa();
    const bool is_native = isa.Has("avx512vl") && (bytes_ >= 4 || isa.Has("avx512vbmi2"));
    const bool has_tables = (isa.Has("ssse3") || isa.Has("neon")) && recipe_.history();
    Value* loaded = is_native ? Natively() : has_tables ? WithHistory() : LaneByLane();
    return loaded ? builder_.CreateBitOrPointerCast(loaded, Emitter::TypeOf(recipe_.data()))
                  : nullptr;
  }

 private:
  Value* At(Value* base, Value* index) { return builder_.CreateGEP(element_, base, index); }
  Value* Read(llvm::Type* type, Value* from, Value* mask = nullptr) {
    return emitter_.Annotate(Load(builder_, type, from, AlignOf(recipe_), mask), recipe_);
  }
  void Write(Value* value, Value* to, Value* mask = nullptr) {
    emitter_.Annotate(Store(builder_, value, to, AlignOf(recipe_), mask), recipe_);
  }
  Value* Bits(unsigned first, unsigned count) {
    return builder_.CreateBitCast(Slice(builder_, mask_, first, count), builder_.getIntNTy(count));
  }
  Value* Population(Value* bits) {
    return builder_.CreateZExtOrTrunc(builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, bits),
                                      builder_.getInt64Ty());
  }

  // The instruction that compresses straight to memory is microcoded on some processors.
  Value* Natively() {
    if (!stored_) {
      return emitter_.Annotate(
          builder_.CreateMaskedExpandLoad(type_, address_, AlignOf(recipe_), mask_), recipe_);
    }
    const unsigned each = std::min(lanes_, 64 / bytes_);
    Value* to = address_;
    for (unsigned first = 0; first < lanes_; first += each) {
      Value* part = Slice(builder_, stored_, first, each);
      Value* mask = Slice(builder_, mask_, first, each);
      Value* count = Population(builder_.CreateZExt(Bits(first, each), builder_.getInt64Ty()));
      Value* ones = builder_.getInt64(~uint64_t{0});
      Value* low = builder_.CreateNot(builder_.CreateShl(ones, count));
      if (each == 64) {
        low = builder_.CreateSelect(builder_.CreateICmpULT(count, builder_.getInt64(64)), low, ones);
      }
      Write(builder_.CreateIntrinsic(part->getType(), Intrinsic::experimental_vector_compress,
                                     {part, mask, llvm::PoisonValue::get(part->getType())}),
            to,
            builder_.CreateBitCast(builder_.CreateTrunc(low, builder_.getIntNTy(each)),
                                   mask->getType()));
      to = At(to, count);
    }
    return nullptr;
  }

  Value* WithHistory() {
    llvm::BasicBlock* pieces = emitter_.NewBlock("packed.pieces");
    llvm::BasicBlock* start = emitter_.NewBlock("packed.start");
    llvm::BasicBlock* done = emitter_.NewBlock("packed.done");
    // Masks are cheaper to hand to another block as integers.
    const Values rows = RowNumbers();
    const Values words = Words();
    builder_.CreateCondBr(
        builder_.CreateICmpUGE(emitter_.Get(recipe_.history()), builder_.getInt64(piece_lanes_)),
        pieces, start, llvm::MDBuilder(builder_.getContext()).createBranchWeights(15, 1));
    emitter_.Enter(pieces);
    Value* by_pieces = ByPieces(rows);
    pieces = builder_.CreateBr(done)->getParent();
    emitter_.Enter(start);
    Value* by_lanes = LaneByLane(words);
    start = builder_.CreateBr(done)->getParent();
    emitter_.Enter(done);
    if (stored_) return nullptr;
    llvm::PHINode* loaded = builder_.CreatePHI(type_, 2);
    loaded->addIncoming(by_pieces, pieces);
    loaded->addIncoming(by_lanes, start);
    return loaded;
  }

  // The lanes whose bits one instruction takes out of the mask.
  unsigned RegisterLanes() const {
    return std::min(lanes_, (emitter_.isa().Has("avx2") ? 32 : 16) / bytes_);
  }

  Values Registers() {
    for (unsigned first = registers_.size() * RegisterLanes(); first < lanes_;
         first += RegisterLanes()) {
      registers_.push_back(builder_.CreateZExt(Bits(first, RegisterLanes()), builder_.getInt64Ty()));
    }
    return registers_;
  }

  // The bits of the mask for each piece.
  Values RowNumbers() {
    Values rows;
    for (Value* bits : Registers()) {
      for (unsigned first = 0; first < RegisterLanes(); first += piece_lanes_) {
        rows.push_back(
            builder_.CreateAnd(builder_.CreateLShr(bits, first), (1U << piece_lanes_) - 1));
      }
    }
    return rows;
  }

  // The bits of the mask, 64 at a time.
  Values Words() {
    Values words(llvm::divideCeil(lanes_, 64), builder_.getInt64(0));
    for (const auto [number, bits] : llvm::enumerate(Registers())) {
      const unsigned first = number * RegisterLanes();
      words[first / 64] = builder_.CreateOr(builder_.CreateShl(bits, first % 64), words[first / 64]);
    }
    return words;
  }

  llvm::GlobalVariable* Table() {
    llvm::Module& module = *builder_.GetInsertBlock()->getModule();
    const unsigned units = bytes_ / unit_bytes_;
    const std::string name =
        llvm::formatv("vplan.{0}.{1}x{2}", stored_ ? "compress" : "expand", piece_lanes_, units);
    if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) return known;
    std::vector<uint8_t> table(piece_lanes_ * units << piece_lanes_);
    for (unsigned row = 0; row < 1U << piece_lanes_; ++row) {
      unsigned packed = piece_lanes_ - std::popcount(row);
      for (unsigned lane = 0; lane < piece_lanes_; ++lane) {
        if (!(row >> lane & 1)) continue;
        const auto [to, from] = stored_ ? std::pair(packed, lane) : std::pair(lane, packed);
        for (unsigned unit = 0; unit < units; ++unit) {
          table[(row * piece_lanes_ + to) * units + unit] = from * units + unit;
        }
        ++packed;
      }
    }
    llvm::Constant* contents = llvm::ConstantDataArray::get(module.getContext(), table);
    auto* global = new llvm::GlobalVariable(module, contents->getType(), /*isConstant=*/true,
                                            llvm::GlobalValue::PrivateLinkage, contents, name);
    global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    global->setAlignment(llvm::Align(16));
    return global;
  }

  Value* Shuffle(Value* piece, Value* row) {
    Value* units = AsIntegers(builder_, piece, 8 * unit_bytes_);
    auto* type = llvm::FixedVectorType::get(builder_.getInt8Ty(), LanesOf(units));
    Value* order =
        builder_.CreateAlignedLoad(type, builder_.CreateGEP(type, Table(), row), llvm::Align(1));
    return builder_.CreateBitCast(Permute(emitter_, units, order), piece->getType());
  }

  Value* ByPieces(const Values& rows) {
    auto* type = llvm::FixedVectorType::get(element_, piece_lanes_);
    Value* history = At(address_, builder_.getInt64(-int64_t{piece_lanes_}));
    Values places;
    for (Value* row : rows) {
      places.push_back(At(places.empty() ? history : places.back(), Population(row)));
    }
    if (!stored_) {
      Values pieces;
      for (const auto [place, row] : llvm::zip(places, rows)) {
        pieces.push_back(Shuffle(Read(type, place), row));
      }
      return Concat(builder_, pieces);
    }
    Value* saved = Read(type, history);
    for (size_t piece = rows.size(); piece-- > 0;) {
      Write(Shuffle(Slice(builder_, stored_, piece * piece_lanes_, piece_lanes_), rows[piece]),
            places[piece]);
    }
    Write(saved, history);
    return nullptr;
  }

  Value* LaneByLane() { return LaneByLane(Words()); }

  // A loop over the set bits, with the vector on the stack.
  Value* LaneByLane(const Values& words) {
    Value* buffer = StackBuffer(builder_, lanes_ * bytes_);
    const llvm::Align align(bytes_);
    if (stored_) builder_.CreateAlignedStore(stored_, buffer, align);
    Value* first_place = address_;
    for (const auto [number, word] : llvm::enumerate(words)) {
      llvm::BasicBlock* before = builder_.GetInsertBlock();
      llvm::BasicBlock* loop = emitter_.NewBlock("packed.lane");
      llvm::BasicBlock* done = emitter_.NewBlock("packed.next");
      builder_.CreateCondBr(builder_.CreateIsNotNull(word), loop, done);
      emitter_.Enter(loop);
      llvm::PHINode* left = builder_.CreatePHI(word->getType(), 2);
      llvm::PHINode* place = builder_.CreatePHI(address_->getType(), 2);
      Value* slot = At(At(buffer, builder_.getInt64(64 * number)),
                       builder_.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder_.getTrue()));
      if (stored_) {
        Write(builder_.CreateAlignedLoad(element_, slot, align), place);
      } else {
        builder_.CreateAlignedStore(Read(element_, place), slot, align);
      }
      Value* rest = builder_.CreateAnd(left, builder_.CreateSub(left, builder_.getInt64(1)));
      left->addIncoming(word, before);
      left->addIncoming(rest, loop);
      place->addIncoming(first_place, before);
      place->addIncoming(At(place, builder_.getInt64(1)), loop);
      MarkVectorized(*builder_.CreateCondBr(builder_.CreateIsNotNull(rest), loop, done), nullptr,
                     Product::kVectorLoop);
      emitter_.Enter(done);
      first_place = At(first_place, Population(word));
    }
    return stored_ ? nullptr : builder_.CreateAlignedLoad(type_, buffer, align);
  }

  Emitter& emitter_;
  llvm::IRBuilderBase& builder_;
  const VPMemoryRecipe& recipe_;
  const unsigned bytes_;
  llvm::Type* const element_;
  const unsigned lanes_;
  llvm::Type* const type_;
  Value* const address_;
  Value* const mask_;
  Value* const stored_;  // Null for a load.
  const unsigned unit_bytes_;  // Of what a shuffle moves.
  const unsigned piece_lanes_;
  Values registers_;
};

}  // namespace

bool IsPackedAccess(const Isa& isa, const VPMemoryRecipe& recipe) {
  const VPType& type = recipe.data()->type();
  const unsigned bits = BitsOf(type.scalar);
  return (recipe.Is(Opcode::kCompressStore) || recipe.Is(Opcode::kExpandLoad)) && recipe.mask() &&
         (isa.Has("sse2") || isa.Has("neon")) && type.lanes.isFixed() &&
         llvm::isPowerOf2_32(type.lanes.getFixedValue()) && llvm::isPowerOf2_32(bits) &&
         bits >= 8 && bits <= 64;
}

Value* EmitPackedAccess(Emitter& emitter, const VPMemoryRecipe& recipe) {
  return PackedAccess(emitter, recipe).Emit();
}

}  // namespace vplan
