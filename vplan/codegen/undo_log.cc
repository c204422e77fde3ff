#include "vplan/codegen/undo_log.h"

namespace vplan {
namespace {

using llvm::Value;

// The fields of an entry. The bytes that the store overwrote follow it.
enum Field : uint8_t { kOlder, kAddress, kSize };

}  // namespace

bool UndoLog::IsNeeded(const VPRegionBlock& loop) {
  if (loop.plan().info().phase >= Phase::kVector) return false;
  bool stored = false;
  for (const VPRecipe* recipe : RecipesIn(loop)) {
    stored |= recipe->MayWrite();
    if (stored && recipe->Is(Opcode::kExitIf) && recipe->parent()->EnclosingLoop() == &loop) {
      return true;
    }
  }
  return false;
}

UndoLog::UndoLog(Emitter& emitter) : emitter_(emitter) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::PointerType* pointer = builder.getPtrTy();
  entry_type_ = llvm::StructType::get(pointer, pointer, builder.getInt64Ty());
  stack_ = builder.CreateStackSave();
  newest_ = builder.CreateAlloca(pointer);
  builder.CreateStore(llvm::ConstantPointerNull::get(pointer), newest_);
}

void UndoLog::Record(const VPMemoryRecipe& store) {
  llvm::IRBuilderBase& builder = emitter_.builder();
  Value* size = builder.getInt64(store.element_bytes());
  llvm::Type* header_and_bytes = llvm::StructType::get(
      entry_type_, llvm::ArrayType::get(builder.getInt8Ty(), store.element_bytes()));
  Value* entry = builder.CreateAlloca(header_and_bytes);
  Value* address = emitter_.Get(store.address());
  if (Value* mask = emitter_.MaskOf(store)) {
    address = builder.CreateSelect(mask, address, newest_);
    size = builder.CreateSelect(mask, size, builder.getInt64(0));
  }

  Value* older = builder.CreateLoad(builder.getPtrTy(), newest_);
  for (const auto& [field, value] :
       {std::pair(kOlder, older), {kAddress, address}, {kSize, size}}) {
    builder.CreateStore(value, builder.CreateStructGEP(entry_type_, entry, field));
  }
  builder.CreateMemCpy(builder.CreateConstGEP1_64(entry_type_, entry, 1), {}, address, {}, size);
  builder.CreateStore(entry, newest_);
}

void UndoLog::Keep() { emitter_.builder().CreateStackRestore(stack_); }

void UndoLog::Undo() {
  llvm::IRBuilderBase& builder = emitter_.builder();
  llvm::BasicBlock* test = emitter_.NewBlock("undo.test");
  llvm::BasicBlock* restore = emitter_.NewBlock("undo.restore");
  llvm::BasicBlock* done = emitter_.NewBlock("undo.done");
  builder.CreateBr(test);

  emitter_.Enter(test);
  Value* entry = builder.CreateLoad(builder.getPtrTy(), newest_);
  builder.CreateCondBr(builder.CreateIsNull(entry), done, restore);

  emitter_.Enter(restore);
  auto read = [&](Field field) {
    return builder.CreateLoad(entry_type_->getElementType(field),
                              builder.CreateStructGEP(entry_type_, entry, field));
  };
  Value* address = read(kAddress);
  Value* size = read(kSize);
  builder.CreateMemCpy(address, {}, builder.CreateConstGEP1_64(entry_type_, entry, 1), {}, size);
  builder.CreateStore(read(kOlder), newest_);
  builder.CreateBr(test);

  emitter_.Enter(done);
  Keep();
}

}  // namespace vplan
