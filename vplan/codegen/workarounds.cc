#include "vplan/codegen/workarounds.h"

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "vplan/codegen/vectors.h"

static_assert(LLVM_VERSION_MAJOR == 22,
              "Each bug here was seen in LLVM 22.1.8. For another release, take each workaround "
              "out in turn and run testdata/integration/backend_bugs and the regressions.");

namespace vplan {
namespace {

using llvm::Instruction;
using llvm::Value;

struct Context {
  // An i64 with so many low bits set, which LLVM cannot see. It is made once, before all loops.
  Value* LowBits(unsigned count) {
    Value*& bits = low_bits[count];
    llvm::IRBuilder<> builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
    if (!bits) bits = Opaque(builder, builder.getInt64(llvm::maskTrailingOnes<uint64_t>(count)));
    return bits;
  }

  const Isa& isa;
  llvm::BasicBlock& start;
  std::map<unsigned, Value*> low_bits;
};

// LLVM 22.1.8, AVX2: the quotient of fewer than 16 bytes by a constant is lost if it is then
// shuffled and multiplied. So such a division is spelt as a product.
Value* MultiplyToDivide(Context&, Instruction& division, llvm::IRBuilderBase& builder) {
  const auto* type = dyn_cast<llvm::FixedVectorType>(division.getType());
  if (!division.isIntDivRem() || !type || type->getScalarSizeInBits() != 8 ||
      type->getNumElements() >= 16) {
    return nullptr;
  }
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  const auto* constant = dyn_cast_or_null<llvm::ConstantInt>(llvm::getSplatValue(divisor));
  if (!constant || constant->isZero()) return nullptr;
  const unsigned opcode = division.getOpcode();
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const int64_t by =
      is_signed ? constant->getSExtValue() : static_cast<int64_t>(constant->getZExtValue());
  llvm::Type* wide = type->getWithNewBitWidth(32);
  Value* value = builder.CreateIntCast(dividend, wide, is_signed);
  // Sixteen bits of the reciprocal are exact for every byte. The shift rounds down, not to zero.
  Value* reciprocal = llvm::ConstantInt::get(wide, (1 << 16) / std::abs(by) + 1);
  Value* quotient = builder.CreateAShr(builder.CreateMul(value, reciprocal), 16);
  if (is_signed) quotient = builder.CreateAdd(quotient, builder.CreateLShr(value, 31));
  if (by < 0) quotient = builder.CreateNeg(quotient);
  quotient = builder.CreateTrunc(quotient, dividend->getType());
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

// `mask` with as many false lanes after it as make `lanes`. LLVM cannot see that they are false.
Value* PadMask(Context& context, llvm::IRBuilderBase& builder, Value* mask, unsigned lanes) {
  Values keep;
  for (unsigned first = 0; first < lanes; first += 64) {
    const unsigned live = std::min(LanesOf(mask) - std::min(LanesOf(mask), first), 64U);
    const unsigned width = std::min(lanes, 64U);
    Value* bits = context.LowBits(live);
    keep.push_back(builder.CreateBitCast(builder.CreateTrunc(bits, builder.getIntNTy(width)),
                                         llvm::FixedVectorType::get(builder.getInt1Ty(), width)));
  }
  return builder.CreateLogicalAnd(Slice(builder, Concat(builder, keep), 0, lanes),
                                  Lengthen(builder, mask, lanes));
}

// LLVM 22.1.8, AVX-512: a masked access that does not fill a register is widened to one that does,
// and the instruction that clears the added lanes of its mask is dropped if the mask is spilled.
// The access then touches the bytes after its own. So it is widened here, where no lane is implied.
Value* FillRegisters(Context& context, Instruction& instruction, llvm::IRBuilderBase& builder) {
  auto* access = dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!access) return nullptr;
  const llvm::Intrinsic::ID id = access->getIntrinsicID();
  const bool is_indexed =
      id == llvm::Intrinsic::masked_gather || id == llvm::Intrinsic::masked_scatter;
  const bool is_consecutive =
      id == llvm::Intrinsic::masked_load || id == llvm::Intrinsic::masked_store ||
      id == llvm::Intrinsic::masked_expandload || id == llvm::Intrinsic::masked_compressstore;
  const bool has_narrow_forms = context.isa.Targets("avx512vl");
  if (!is_consecutive && (!is_indexed || has_narrow_forms)) return nullptr;

  const bool stores = access->getType()->isVoidTy();
  const unsigned mask_index = stores ? 2 : 1;
  const auto* type = dyn_cast<llvm::FixedVectorType>(stores ? access->getArgOperand(0)->getType()
                                                            : access->getType());
  if (!type || llvm::isa<llvm::Constant>(access->getArgOperand(mask_index))) return nullptr;
  const unsigned element_bits = BitsOf(type->getElementType());
  const unsigned bits = element_bits * type->getNumElements();
  const unsigned filled = bits <= 512 && has_narrow_forms ? llvm::bit_ceil(std::max(bits, 128U))
                                                          : llvm::alignTo(bits, 512);
  if (filled == bits || filled % element_bits != 0) return nullptr;

  const unsigned lanes = filled / element_bits;
  Values arguments;
  for (const llvm::Use& argument : access->args()) {
    arguments.push_back(argument.getOperandNo() == mask_index
                            ? PadMask(context, builder, argument, lanes)
                        : argument->getType()->isVectorTy() ? Lengthen(builder, argument, lanes)
                                                            : argument.get());
  }
  llvm::Type* result =
      stores ? access->getType() : llvm::FixedVectorType::get(type->getElementType(), lanes);
  llvm::CallInst* wide = builder.CreateIntrinsic(result, id, arguments);
  wide->setAttributes(access->getAttributes());
  wide->copyMetadata(*access);
  return stores ? wide : Slice(builder, wide, 0, type->getNumElements());
}

// Whether `value` is a masked load, or only moves the lanes of one.
bool IsMaskedLoad(const Value* value) {
  while (isa<llvm::FreezeInst, llvm::BitCastInst, llvm::ShuffleVectorInst>(value))
    value = cast<Instruction>(value)->getOperand(0);
  const auto* load = dyn_cast<llvm::IntrinsicInst>(value);
  return load && load->getIntrinsicID() == llvm::Intrinsic::masked_load;
}

// LLVM 22.1.8, AVX-512: a select of half a register or less may become a masked `vinsert`. A load
// with the same mask is folded into that, which then reads the lanes that are off too.
Value* FenceSelectedLoads(Context&, Instruction& instruction, llvm::IRBuilderBase& builder) {
  auto* select = dyn_cast<llvm::SelectInst>(&instruction);
  const auto* type = dyn_cast<llvm::FixedVectorType>(instruction.getType());
  if (!select || !type || llvm::any_of(select->operand_values(), llvm::IsaPred<llvm::Constant>))
    return nullptr;
  const unsigned element_bits = BitsOf(type->getElementType());
  if (element_bits < 32 || element_bits > 64) return nullptr;
  for (llvm::Use& arm : llvm::drop_begin(select->operands())) {
    if (!IsMaskedLoad(arm)) continue;
    auto* integers = llvm::FixedVectorType::get(builder.getIntNTy(element_bits), LanesOf(arm));
    arm = builder.CreateBitOrPointerCast(
        Fence(builder, builder.CreateBitOrPointerCast(arm, integers)), arm->getType());
  }
  return nullptr;
}

// LLVM 22.1.8, before SSE4.1: the upper half of a sign extension is unpacked into a register that
// holds a result of the last iteration, and waits for it. Behind a conversion that is a long wait.
// So each half is unpacked with itself.
Value* ConvertWithoutWaiting(Context& context, Instruction& conversion,
                             llvm::IRBuilderBase& builder) {
  if (!isa<llvm::SIToFPInst>(conversion) || context.isa.Targets("sse4.1")) return nullptr;
  Value* source = conversion.getOperand(0);
  if (const auto* extension = dyn_cast<llvm::SExtInst>(source)) source = extension->getOperand(0);
  auto* type = dyn_cast<llvm::FixedVectorType>(source->getType());
  const unsigned bits = type ? type->getScalarSizeInBits() : 0;
  if ((bits != 8 && bits != 16) || type->getNumElements() < 8) return nullptr;
  Value* wide = builder.CreateFreeze(source);
  for (unsigned width = 2 * bits; width <= 32; width *= 2) {
    Value* twice = builder.CreateShuffleVector(wide, llvm::createReplicatedMask(2, LanesOf(wide)));
    wide = Fence(builder, AsIntegers(builder, twice, width));
  }
  return builder.CreateSIToFP(builder.CreateAShr(wide, 32 - bits), conversion.getType());
}

// LLVM 22.1.8, x86: the machine combiner takes a loop's phi to be ready early, and turns
// `sum + (a + b)` into `(sum + a) + b`. Each iteration then waits for two additions.
Value* AddToSumLast(Context&, Instruction& add, llvm::IRBuilderBase& builder) {
  auto is_add = [](const Value* value) {
    return isa<Instruction>(value) && cast<Instruction>(value)->getOpcode() == Instruction::Add;
  };
  if (!is_add(&add) || !isa<llvm::FixedVectorType>(add.getType()) ||
      add.getType()->getScalarSizeInBits() < 32)
    return nullptr;
  for (const unsigned side : {0, 1}) {
    Value* sum = add.getOperand(side);
    Value* term = add.getOperand(1 - side);
    if (isa<llvm::PHINode>(sum) && llvm::is_contained(add.users(), sum) && is_add(term))
      add.setOperand(1 - side, Fence(builder, term));
  }
  return nullptr;
}

// LLVM 22.1.8, AVX-512: instruction selection never ends on a shuffle of 64 bytes that repeats a
// byte and crosses 16-byte blocks, if arithmetic stands next to it. So it is fenced on both sides.
Value* FenceRepeatedBytes(Context&, Instruction& instruction, llvm::IRBuilderBase& builder) {
  const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction);
  if (!shuffle || !shuffle->getType()->getScalarType()->isIntegerTy(8) ||
      CountOf(shuffle).isScalable() || LanesOf(shuffle) < 64) {
    return nullptr;
  }
  const llvm::ArrayRef<int> picks = shuffle->getShuffleMask();
  const unsigned source_lanes = LanesOf(shuffle->getOperand(0));
  llvm::SmallBitVector seen(2 * source_lanes);
  bool repeats = false;
  bool crosses = false;
  for (const auto [to, from] : llvm::enumerate(picks)) {
    if (from < 0 || llvm::isa<llvm::Constant>(shuffle->getOperand(from / source_lanes))) continue;
    repeats |= seen.test(from);
    seen.set(from);
    crosses |= from % source_lanes / 16 != to / 16;
  }
  const bool is_broadcast = llvm::getSplatIndex(picks) == 0;
  if (!repeats || !crosses || is_broadcast) return nullptr;
  auto fence = [&](Value* source) {
    return llvm::isa<llvm::Constant>(source) ? source : Fence(builder, source);
  };
  Value* first = fence(shuffle->getOperand(0));
  Value* second = fence(shuffle->getOperand(1));
  return Fence(builder, builder.CreateShuffleVector(first, second, picks));
}

// LLVM 22.1.8, AVX-512: the pass x86-compress-evex turns `vpmovd2m` and `kmov` into `vmovmskps`
// though a later instruction still reads the mask register, which then is never set. LLVM forms
// that pair by itself, so no choice of IR avoids it. But the pass leaves alone a register that is
// named in another block. So this adds a block that never runs, and that names them all.
void NameMaskRegisters(const Isa& isa, llvm::BasicBlock& start) {
  llvm::LLVMContext& context = start.getContext();
  llvm::BasicBlock* rest =
      start.splitBasicBlock(start.getFirstNonPHIOrDbgOrAlloca(), start.getName() + ".rest");
  llvm::BasicBlock* never = llvm::BasicBlock::Create(context, "never", start.getParent(), rest);
  llvm::IRBuilder<> builder(start.getTerminator());
  auto mark_harmless = [](llvm::CallBase* call) {
    call->setOnlyAccessesInaccessibleMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
  };
  auto* no_arguments = llvm::FunctionType::get(builder.getVoidTy(), false);
  mark_harmless(builder.CreateCallBr(
      llvm::InlineAsm::get(no_arguments, "", "!i", /*hasSideEffects=*/true), rest, never));
  start.getTerminator()->eraseFromParent();

  // Portable code may be compiled for a processor without such registers, and then takes "X".
  constexpr unsigned kRegisters = 8;
  llvm::SmallVector<std::string> constraints;
  for (unsigned number = 0; number < kRegisters; ++number) {
    const std::string name = "{k" + std::to_string(number) + "}";
    constraints.push_back(isa.portable() ? name + "|X" : name);
  }
  if (isa.portable()) constraints.insert(constraints.begin(), "k|X");
  llvm::Type* type = isa.portable() ? builder.getInt64Ty() : builder.getInt16Ty();
  const llvm::SmallVector<llvm::Type*> parameters(constraints.size(), type);
  builder.SetInsertPoint(never);
  mark_harmless(builder.CreateCall(
      llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), parameters, false), "",
                           llvm::join(constraints, ","), /*hasSideEffects=*/true),
      Values(constraints.size(), llvm::PoisonValue::get(type))));
  builder.CreateBr(rest);
}

// LLVM 22.1.8, any target: the SLP vectorizer takes a long conjunction of guards for a reduction,
// and may use one of its vectors before it is made. At best that is slower than the scalar tests.
// It leaves conjunctions of three alone.
void CutConjunctions(llvm::BasicBlock& block) {
  constexpr unsigned kLong = 5;
  auto* branch = dyn_cast_or_null<llvm::BranchInst>(block.getTerminator());
  if (!branch || !branch->isConditional()) return;
  llvm::SmallVector<Instruction*> links;
  for (auto* link = dyn_cast<Instruction>(branch->getCondition());
       link && link->getOpcode() == Instruction::And;
       link = dyn_cast<Instruction>(link->getOperand(0)))
    links.push_back(link);
  for (size_t i = 1; links.size() >= kLong && i < links.size(); i += 2) {
    llvm::IRBuilder<> builder(links[i]);
    Value* so_far =
        Opaque(builder, builder.CreateZExt(links[i]->getOperand(0), builder.getInt64Ty()));
    links[i]->setOperand(0, builder.CreateIsNotNull(so_far));
  }
}

// LLVM 22.1.8, any target: the SLP vectorizer takes seconds over a hundred phis that start from
// lanes of vectors, as those of a long delay line do. So it is not shown where they come from.
void HideResumedLanes(llvm::BasicBlock& block) {
  constexpr size_t kMany = 24;
  llvm::SmallVector<Instruction*> lanes;
  for (Instruction& lane : block) {
    if (isa<llvm::ExtractElementInst>(lane) && llvm::isPowerOf2_32(BitsOf(lane.getType())) &&
        BitsOf(lane.getType()) >= 8 && BitsOf(lane.getType()) <= kIndexBits &&
        llvm::any_of(lane.users(), llvm::IsaPred<llvm::PHINode>))
      lanes.push_back(&lane);
  }
  if (lanes.size() < kMany) return;
  for (Instruction* lane : lanes) {
    llvm::IRBuilder<> builder(lane->getNextNode());
    Value* hidden = lane->getType()->isFloatingPointTy()
                        ? builder.CreateArithmeticFence(lane, lane->getType())
                        : Opaque(builder, lane);
    lane->replaceUsesWithIf(hidden,
                            [](const llvm::Use& use) { return isa<llvm::PHINode>(use.getUser()); });
  }
}

// LLVM 22.1.8, any target: InstCombine compares or subtracts vectors of pointers by their offsets
// from a common base, and turns the scalar steps on the way there into vectors. So that way is cut.
void HideScalarBases(llvm::BasicBlock& block) {
  for (Instruction& user : block) {
    if (!isa<llvm::ICmpInst, llvm::PtrToIntInst>(user) || !user.getType()->isVectorTy()) continue;
    for (Value* pointers : user.operand_values()) {
      auto* step = dyn_cast<llvm::GetElementPtrInst>(pointers);
      while (step && step->getPointerOperandType()->isVectorTy())
        step = dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand());
      if (!step || !isa<llvm::GetElementPtrInst>(step->getPointerOperand())) continue;
      llvm::IRBuilder<> builder(step);
      step->setOperand(0, Opaque(builder, step->getPointerOperand()));
    }
  }
}

bool IsFixedMask(const Value* value) {
  return llvm::isa<llvm::FixedVectorType>(value->getType()) &&
         value->getType()->isIntOrIntVectorTy(1);
}

// LLVM 22.1.8, AVX-512: a mask whose lanes are repeated for the fields of a record is mostly put
// together bit by bit. So it is spread as integers, unless LLVM does that itself: for wide elements
// in an odd number of registers.
Value* SpreadAsIntegers(Context&, Instruction& instruction, llvm::IRBuilderBase& builder) {
  const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction);
  int fields = 0;
  int records = 0;
  if (!shuffle || !IsFixedMask(shuffle) || !shuffle->isReplicationMask(fields, records) ||
      fields == 1 || records == 1)
    return nullptr;
  auto masks_wide_elements = [](const llvm::User* user) {
    const llvm::Type* data =
        user->getType()->isVoidTy() ? user->getOperand(0)->getType() : user->getType();
    return data->getScalarSizeInBits() >= 32;
  };
  const unsigned lanes = llvm::bit_ceil(LanesOf(shuffle));
  if (lanes > 16 && lanes != LanesOf(shuffle) &&
      llvm::any_of(shuffle->users(), masks_wide_elements))
    return nullptr;
  Value* mask = builder.CreateFreeze(shuffle->getOperand(0));
  Value* wide = Resize(builder, mask, std::clamp(256 / lanes, 8U, 32U), /*is_signed=*/true);
  llvm::SmallVector<int, 16> picks = llvm::createReplicatedMask(fields, records);
  picks.resize(lanes, picks.back());
  Value* spread = Fence(builder, builder.CreateShuffleVector(Fence(builder, wide), picks));
  return Slice(builder, builder.CreateIsNeg(spread), 0, LanesOf(shuffle));
}

// Gives what takes the place of an instruction, or null to keep it, perhaps with new operands.
struct Rewrite {
  llvm::StringRef feature;  // Only x86 code for a processor with this feature meets the bug.
  Value* (*apply)(Context&, Instruction&, llvm::IRBuilderBase&);
};

constexpr Rewrite kRewrites[] = {
    {"sse2", MultiplyToDivide},       {"sse2", ConvertWithoutWaiting},
    {"avx512f", FillRegisters},       {"avx512f", FenceSelectedLoads},
    {"avx512bw", FenceRepeatedBytes}, {"avx512bw", SpreadAsIntegers},
    {"sse2", AddToSumLast},
};

}  // namespace

void AvoidBackendBugs(const Isa& isa, llvm::iterator_range<llvm::Function::iterator> blocks) {
  for (llvm::BasicBlock& block : blocks) {
    CutConjunctions(block);
    HideResumedLanes(block);
    HideScalarBases(block);
  }
  if (!isa.IsX86()) return;
  llvm::SmallVector<Instruction*, 0> instructions;
  for (llvm::BasicBlock& block : blocks) {
    llvm::append_range(instructions, llvm::make_pointer_range(block));
  }
  const bool has_masks = llvm::any_of(instructions, IsFixedMask);
  const auto rewrites = llvm::to_vector(llvm::make_filter_range(
      kRewrites, [&](const Rewrite& rewrite) { return isa.Targets(rewrite.feature); }));
  llvm::IRBuilder<> builder(blocks.begin()->getContext());
  Context context{isa, *blocks.begin()};
  for (Instruction* instruction : instructions) {
    builder.SetInsertPoint(instruction);
    for (const Rewrite& rewrite : rewrites) {
      Value* replacement = rewrite.apply(context, *instruction, builder);
      if (!replacement) continue;
      if (llvm::isa<Instruction>(replacement)) replacement->takeName(instruction);
      instruction->replaceAllUsesWith(replacement);
      instruction->eraseFromParent();
      break;
    }
  }
  if (has_masks && (isa.Targets("avx512dq") || isa.Targets("avx512bw"))) {
    NameMaskRegisters(isa, *blocks.begin());
  }
}

// LLVM 22.1.8, any target: a select of a masked load is folded into the load's pass-through, with
// two mistakes. The load moves to the select, past any store; and on SVE the pass-through may not
// be sign-extended with the loaded lanes. A `freeze` in between prevents the fold, at no cost.
bool MustHideFromSelects(const Emitter& emitter, const VPMemoryRecipe& recipe) {
  if (!recipe.Is(Opcode::kLoad) || !recipe.mask() || recipe.form() != Form::kVector) return false;
  auto selects = [](const VPRecipe* user) {
    return user->Is(Opcode::kSelect) || user->Is(Opcode::kBlend);
  };
  return emitter.MayBeOverwritten(recipe) ||
         (emitter.isa().IsArm() && llvm::any_of(recipe.result()->users(), selects));
}

}  // namespace vplan
