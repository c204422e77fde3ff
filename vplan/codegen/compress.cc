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
        piece_lanes_(std::min({kMaxPieceLanes, lanes_, (unit_bytes_ == 4 ? 32 : 16) / bytes_})),
        register_lanes_(std::min<unsigned>(lanes_ / PartsOfMask(recipe).size(), 64)),
        registers_(MaskRegisters()) {}

  // The loaded vector, or null.
  Value* Emit(Emission emission) {
    Value* loaded = emission == Emission::kCompressNatively  ? Natively()
                    : emission == Emission::kCompressByLanes ? LaneByLane()
                    : stored_                                ? StorePieces()
                                                             : LoadPieces();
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
  Value* Population(Value* bits) { return builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, bits); }

  // The instruction that compresses straight to memory is microcoded on some processors.
  Value* Natively() {
    if (!stored_) {
      return emitter_.Annotate(
          builder_.CreateMaskedExpandLoad(type_, address_, AlignOf(recipe_), mask_), recipe_);
    }
    const unsigned each = std::min(lanes_, 64 / bytes_);
    emitter_.RequireRegisters(8 * bytes_ * each);
    const Values rows = Rows(each);
    Value* to = address_;
    for (unsigned first = 0; first < lanes_; first += each) {
      // LLVM crashes on some vectors that are shorter than a register.
      Value* part = Pad(builder_, Slice(builder_, stored_, first, each), 16 / bytes_);
      Value* mask = Pad(builder_, Slice(builder_, mask_, first, each), 16 / bytes_);
      Value* count = Population(rows[first / each]);
      Value* ones = builder_.getInt64(~uint64_t{0});
      Value* low = builder_.CreateNot(builder_.CreateShl(ones, count));
      if (each == 64) {
        low =
            builder_.CreateSelect(builder_.CreateICmpULT(count, builder_.getInt64(64)), low, ones);
      }
      Write(builder_.CreateIntrinsic(part->getType(), Intrinsic::experimental_vector_compress,
                                     {part, mask, llvm::PoisonValue::get(part->getType())}),
            to,
            builder_.CreateBitCast(builder_.CreateTrunc(low, builder_.getIntNTy(LanesOf(mask))),
                                   mask->getType()));
      to = At(to, count);
    }
    return nullptr;
  }

  Value* HasHistory() {
    return builder_.CreateICmpUGE(emitter_.Get(recipe_.history()), builder_.getInt64(piece_lanes_));
  }

  void BranchUsually(Value* condition, llvm::BasicBlock* usual, llvm::BasicBlock* rare) {
    builder_.CreateCondBr(condition, usual, rare,
                          llvm::MDBuilder(builder_.getContext()).createBranchWeights(15, 1));
  }

  // Until there is enough history, the pieces go to the stack and are copied from there.
  Value* StorePieces() {
    Value* buffer = At(StackBuffer(builder_, (piece_lanes_ + lanes_) * bytes_),
                       builder_.getInt64(piece_lanes_));
    Value* has_history = HasHistory();
    Value* history = At(builder_.CreateSelect(has_history, address_, buffer),
                        builder_.getInt64(-int64_t{piece_lanes_}));
    Value* count = Population(registers_.front());
    for (Value* bits : llvm::drop_begin(registers_)) {
      count = builder_.CreateAdd(count, Population(bits));
    }
    Value* saved = Read(PieceType(), history);
    Value* place = At(history, count);
    const Values rows = Rows(piece_lanes_);
    for (size_t piece = rows.size(); piece-- > 0;) {
      Write(Shuffle(Slice(builder_, stored_, piece * piece_lanes_, piece_lanes_), rows[piece]),
            place);
      place = At(place, builder_.CreateNeg(Population(rows[piece])));
    }
    Write(saved, history);

    llvm::BasicBlock* start = emitter_.NewBlock("packed.start");
    llvm::BasicBlock* done = emitter_.NewBlock("packed.done");
    BranchUsually(has_history, done, start);
    emitter_.Enter(start);
    if (lanes_ > piece_lanes_) Copy(PieceType(), piece_lanes_, buffer, count, done);
    Copy(element_, 1, buffer, count, done);
    builder_.CreateBr(done);
    emitter_.Enter(done);
    return nullptr;
  }

  // If there are at least `step` elements, copies all `count` of them in units of that many, the
  // last overlapping, and goes to `done`.
  void Copy(llvm::Type* unit, unsigned step, Value* from, Value* count, llvm::BasicBlock* done) {
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* loop = emitter_.NewBlock("packed.copy");
    llvm::BasicBlock* fewer = emitter_.NewBlock("packed.fewer");
    Value* size = builder_.getInt64(step);
    builder_.CreateCondBr(builder_.CreateICmpUGE(count, size), loop, fewer);
    emitter_.Enter(loop);
    llvm::PHINode* left = builder_.CreatePHI(count->getType(), 2);
    Value* index = builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, left, size);
    // Opaque, or LLVM would call memcpy.
    index = Opaque(builder_, index);
    Write(Read(unit, At(from, index)), At(address_, index));
    left->addIncoming(count, before);
    left->addIncoming(index, loop);
    MarkVectorized(*builder_.CreateCondBr(builder_.CreateIsNotNull(index), loop, done), nullptr,
                   Product::kVectorLoop);
    emitter_.Enter(fewer);
  }

  Value* LoadPieces() {
    llvm::BasicBlock* usual = emitter_.NewBlock("packed.pieces");
    llvm::BasicBlock* start = emitter_.NewBlock("packed.start");
    llvm::BasicBlock* done = emitter_.NewBlock("packed.done");
    BranchUsually(HasHistory(), usual, start);
    emitter_.Enter(usual);
    Value* usually = ReadPieces(/*masked=*/false);
    usual = builder_.CreateBr(done)->getParent();
    emitter_.Enter(start);
    Value* at_start = unit_bytes_ == 4 ? ReadPieces(/*masked=*/true) : LaneByLane();
    start = builder_.CreateBr(done)->getParent();
    emitter_.Enter(done);
    llvm::PHINode* loaded = builder_.CreatePHI(type_, 2);
    loaded->addIncoming(usually, usual);
    loaded->addIncoming(at_start, start);
    return loaded;
  }

  // Each piece ends where its elements end. If `masked`, it reads no others.
  Value* ReadPieces(bool masked) {
    const llvm::ElementCount lanes = PieceType()->getElementCount();
    Value* place = At(address_, builder_.getInt64(-int64_t{piece_lanes_}));
    Values pieces;
    for (Value* row : Rows(piece_lanes_)) {
      Value* count = Population(row);
      place = At(place, count);
      Value* wanted =
          masked ? builder_.CreateICmpSGT(
                       builder_.CreateVectorSplat(lanes, builder_.CreateTrunc(count, element_)),
                       builder_.CreateVectorReverse(Steps(builder_, element_, lanes)))
                 : nullptr;
      pieces.push_back(Shuffle(builder_.CreateFreeze(Read(PieceType(), place, wanted)), row));
    }
    return Concat(builder_, pieces);
  }

  llvm::FixedVectorType* PieceType() const {
    return llvm::FixedVectorType::get(element_, piece_lanes_);
  }

  // The parts of an unrolled mask each come out of their registers by themselves.
  static llvm::ArrayRef<VPValue*> PartsOfMask(const VPRecipe& recipe) {
    const VPRecipe* concat = DefinedBy(recipe.mask(), Opcode::kConcat);
    return concat ? concat->operands() : recipe.operands().take_back();
  }

  Values MaskRegisters() {
    Values registers;
    if (PartsOfMask(recipe_).size() * register_lanes_ == lanes_) {
      for (const VPValue* part : PartsOfMask(recipe_)) {
        registers.push_back(MaskBits(emitter_, part, recipe_));
      }
      return registers;
    }
    for (Value* part : Split(builder_, mask_, register_lanes_)) {
      registers.push_back(Opaque(builder_, builder_.CreateBitCast(part, builder_.getInt64Ty())));
    }
    return registers;
  }

  // The bits of the mask, `count` at a time.
  Values Rows(unsigned count) {
    Values rows;
    for (unsigned first = 0; first < lanes_; first += std::min(count, register_lanes_)) {
      Value* bits = registers_[first / register_lanes_];
      if (count < register_lanes_) {
        rows.push_back(builder_.CreateAnd(builder_.CreateLShr(bits, first % register_lanes_),
                                          llvm::maxUIntN(count)));
      } else if (first % count == 0) {
        rows.push_back(bits);
      } else {
        rows.back() = builder_.CreateOr(rows.back(), builder_.CreateShl(bits, first % count));
      }
    }
    return rows;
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

  // A loop over the set bits, with the vector on the stack.
  Value* LaneByLane() {
    const Values words = Rows(64);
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
  Value* const stored_;        // Null for a load.
  const unsigned unit_bytes_;  // Of what a shuffle moves.
  const unsigned piece_lanes_;
  const unsigned register_lanes_;
  const Values registers_;  // The bits of the mask.
};

}  // namespace

Value* EmitPackedAccess(Emitter& emitter, const VPMemoryRecipe& recipe, Emission emission) {
  return PackedAccess(emitter, recipe).Emit(emission);
}

}  // namespace vplan
