#include "vplan/codegen/vectors.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InlineAsm.h"

namespace vplan {

using llvm::Value;

llvm::ElementCount CountOf(const Value* vector) {
  return cast<llvm::VectorType>(vector->getType())->getElementCount();
}

Value* Slice(llvm::IRBuilderBase& builder, Value* vector, unsigned first, unsigned lanes) {
  if (lanes == LanesOf(vector)) return vector;
  if (CountOf(vector).isFixed()) {
    return builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, lanes, 0));
  }
  return builder.CreateExtractVector(
      llvm::ScalableVectorType::get(vector->getType()->getScalarType(), lanes), vector, first);
}

Values Split(llvm::IRBuilderBase& builder, Value* vector, unsigned lanes) {
  Values parts;
  for (unsigned first = 0; first < LanesOf(vector); first += lanes) {
    parts.push_back(Slice(builder, vector, first, lanes));
  }
  return parts;
}

Value* Concat(llvm::IRBuilderBase& builder, llvm::ArrayRef<Value*> parts) {
  if (parts.size() == 1) return parts.front();
  const llvm::ElementCount count = CountOf(parts.front());
  if (count.isFixed()) return llvm::concatenateVectors(builder, parts);
  llvm::Type* type =
      llvm::VectorType::get(parts.front()->getType()->getScalarType(), count * parts.size());
  Value* whole = llvm::PoisonValue::get(type);
  for (const auto [index, part] : llvm::enumerate(parts)) {
    whole = builder.CreateInsertVector(type, whole, part, index * count.getKnownMinValue());
  }
  return whole;
}

Value* Pad(llvm::IRBuilderBase& builder, Value* vector, unsigned lanes) {
  const unsigned present = LanesOf(vector);
  if (present % lanes == 0) return vector;
  llvm::SmallVector<int, 16> picks = llvm::createSequentialMask(0, present, 0);
  picks.resize(llvm::alignTo(present, lanes), present);
  return builder.CreateShuffleVector(vector, llvm::Constant::getNullValue(vector->getType()),
                                     picks);
}

Value* Lengthen(llvm::IRBuilderBase& builder, Value* vector, unsigned lanes) {
  return builder.CreateShuffleVector(
      vector, llvm::createSequentialMask(0, LanesOf(vector), lanes - LanesOf(vector)));
}

Value* AsIntegers(llvm::IRBuilderBase& builder, Value* vector, unsigned bits) {
  return builder.CreateBitCast(
      vector, llvm::VectorType::get(builder.getIntNTy(bits), SizeInBits(vector) / bits,
                                    CountOf(vector).isScalable()));
}

Value* Resize(llvm::IRBuilderBase& builder, Value* vector, unsigned bits, bool is_signed) {
  return builder.CreateIntCast(vector, vector->getType()->getWithNewBitWidth(bits), is_signed);
}

Value* Steps(llvm::IRBuilderBase& builder, llvm::Type* element, llvm::ElementCount count) {
  llvm::Type* type = llvm::VectorType::get(element, count);
  if (count.isScalable()) return builder.CreateStepVector(type);
  return builder.CreateZExtOrTrunc(
      builder.CreateStepVector(llvm::VectorType::get(builder.getInt64Ty(), count)), type);
}

Value* MaskAsInteger(llvm::IRBuilderBase& builder, Value* mask) {
  return builder.CreateBitCast(mask, builder.getIntNTy(LanesOf(mask)));
}

Values TransposePieces(llvm::IRBuilderBase& builder, llvm::ArrayRef<Value*> rows) {
  Values vectors(rows);
  const unsigned side = vectors.size();
  const unsigned lanes = LanesOf(vectors.front());
  for (unsigned round = 1; round < side; round *= 2) {
    Values zipped;
    for (unsigned result = 0; result < side; ++result) {
      llvm::SmallVector<int> picks;
      for (unsigned lane = 0; lane < lanes; ++lane) {
        picks.push_back(static_cast<int>(lane % 2 * lanes + lane / side * side +
                                         result % 2 * side / 2 + lane % side / 2));
      }
      zipped.push_back(
          builder.CreateShuffleVector(vectors[result / 2], vectors[(result + side) / 2], picks));
    }
    vectors = std::move(zipped);
  }
  return vectors;
}

Value* Opaque(llvm::IRBuilderBase& builder, Value* scalar) {
  llvm::Type* type = scalar->getType();
  llvm::CallInst* call = builder.CreateCall(
      llvm::InlineAsm::get(llvm::FunctionType::get(type, type, false), "", "=r,0", false), scalar);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

Value* Fence(llvm::IRBuilderBase& builder, Value* vector) {
  Value* bytes = AsIntegers(builder, vector, 8);
  Value* padded = Pad(builder, bytes, 4);
  auto* floats = llvm::FixedVectorType::get(builder.getFloatTy(), LanesOf(padded) / 4);
  Value* fenced = builder.CreateArithmeticFence(builder.CreateBitCast(padded, floats), floats);
  return builder.CreateBitCast(
      Slice(builder, builder.CreateBitCast(fenced, padded->getType()), 0, LanesOf(bytes)),
      vector->getType());
}

Value* AssembleLoad(llvm::IRBuilderBase& builder, llvm::Type* result, llvm::StringRef text,
                    llvm::StringRef constraints, llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const Value* argument : arguments) parameters.push_back(argument->getType());
  llvm::CallInst* call = builder.CreateCall(
      llvm::InlineAsm::get(llvm::FunctionType::get(result, parameters, false), text, constraints,
                           /*hasSideEffects=*/false),
      arguments);
  call->addParamAttr(0, llvm::Attribute::get(builder.getContext(), llvm::Attribute::ElementType,
                                             builder.getInt8Ty()));
  call->setOnlyReadsMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  call->addFnAttr(llvm::Attribute::NoSync);
  call->addFnAttr(llvm::Attribute::NoFree);
  return call;
}

llvm::VectorType* BytesType(llvm::IRBuilderBase& builder, llvm::ElementCount bytes) {
  return llvm::VectorType::get(builder.getInt8Ty(), bytes);
}

Value* StackBuffer(llvm::IRBuilderBase& builder, unsigned bytes) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::AllocaInst* buffer = llvm::IRBuilder<>(&entry, entry.begin())
                                 .CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), bytes));
  buffer->setAlignment(llvm::Align(16));
  return buffer;
}

Value* FoldLanes(Emitter& emitter, llvm::ElementCount count, Value* start,
                 llvm::function_ref<Value*(Value*, Value*)> step) {
  llvm::IRBuilderBase& builder = emitter.builder();
  Value* lanes = builder.CreateElementCount(builder.getInt64Ty(), count);
  llvm::BasicBlock* loop = emitter.NewBlock("lanes.loop");
  llvm::BasicBlock* done = emitter.NewBlock("lanes.done");
  llvm::BasicBlock* before = builder.CreateBr(loop)->getParent();

  emitter.Enter(loop);
  llvm::PHINode* lane = builder.CreatePHI(lanes->getType(), 2);
  llvm::PHINode* so_far = builder.CreatePHI(start->getType(), 2);
  Value* result = step(lane, so_far);
  Value* next = builder.CreateAdd(lane, builder.getInt64(1));
  lane->addIncoming(builder.getInt64(0), before);
  lane->addIncoming(next, builder.GetInsertBlock());
  so_far->addIncoming(start, before);
  so_far->addIncoming(result, builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateICmpEQ(next, lanes), done, loop);
  emitter.Enter(done);
  return result;
}

}  // namespace vplan
