#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

using llvm::Instruction;
using llvm::Value;

// The plan spells its binary operations and casts as LLVM does.
unsigned LlvmOpcode(Opcode opcode, unsigned begin, unsigned end) {
  return *llvm::find_if(llvm::seq(begin, end), [&](unsigned candidate) {
    return InfoOf(opcode).spelling == Instruction::getOpcodeName(candidate);
  });
}

Value* EmitGep(llvm::IRBuilderBase& builder, Value* base, Value* index, int64_t scale) {
  llvm::Type* element = builder.getInt8Ty();
  if (scale > 1 && llvm::isInt<32>(scale)) {
    element = llvm::ArrayType::get(element, scale);
  } else if (scale != 1) {
    index = builder.CreateMul(index, llvm::ConstantInt::getSigned(index->getType(), scale));
  }
  return builder.CreateGEP(element, base, index);
}

const VectorVariant* VariantOf(const VPRecipe& call) {
  const auto* callee = dyn_cast<VPExternalDef>(call.operand(0));
  for (const VectorVariant& variant : call.plan().info().variants) {
    if (callee && variant.vector == &callee->description()) return &variant;
  }
  return nullptr;
}

llvm::Function* DeclareVariant(Emitter& emitter, const VPRecipe& recipe, llvm::FunctionType* type) {
  const std::string name = cast<VPExternalDef>(recipe.operand(0))->description().name.substr(1);
  llvm::Module& module = *emitter.builder().GetInsertBlock()->getModule();
  if (llvm::Function* declared = module.getFunction(name)) return declared;
  llvm::Function* variant =
      llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name, module);
  if (emitter.isa().IsArm() && !type->getReturnType()->isScalableTy()) {
    variant->setCallingConv(llvm::CallingConv::AArch64_VectorCall);
  }
  return variant;
}

Value* EmitOneCall(Emitter& emitter, const VPRecipe& recipe, llvm::Type* result,
                   const Values& arguments) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::SmallVector<llvm::Type*> parameters;
  for (const Value* argument : arguments) parameters.push_back(argument->getType());
  auto* type = llvm::FunctionType::get(result, parameters, false);
  for (const llvm::Type* passed : type->subtypes()) {
    if (isa<llvm::FixedVectorType>(passed))
      emitter.RequireRegisters(passed->getPrimitiveSizeInBits());
  }

  Value* callee = emitter.Get(recipe.operand(0));
  if (!callee) callee = DeclareVariant(emitter, recipe, type);
  llvm::CallInst* call = builder.CreateCall(type, callee, arguments);
  if (const auto* function = dyn_cast<llvm::Function>(callee)) {
    call->setCallingConv(function->getCallingConv());
  }
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  const auto* source = dyn_cast_or_null<llvm::CallInst>(emitter.host().SourceOf(recipe.origin()));
  if (source && source->isNoBuiltin()) call->addFnAttr(llvm::Attribute::NoBuiltin);
  return emitter.Annotate(call, recipe);
}

Value* EmitCall(Emitter& emitter, const VPRecipe& recipe, Values arguments) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const VPType& result = recipe.result()->type();
  if (!result.IsVector()) return EmitOneCall(emitter, recipe, result.scalar, arguments);

  const VectorVariant* variant = VariantOf(recipe);
  if (Value* mask = emitter.MaskOf(recipe)) {
    arguments.push_back(mask);
  } else if (variant && variant->masked) {
    arguments.push_back(builder.getAllOnesMask(result.lanes));
  }
  const llvm::ElementCount each =
      variant && result.lanes.hasKnownScalarFactor(variant->lanes) ? variant->lanes : result.lanes;
  const unsigned lanes = each.getKnownMinValue();
  Values parts;
  for (unsigned first = 0; first < result.lanes.getKnownMinValue(); first += lanes) {
    Values slices;
    for (Value* argument : arguments) slices.push_back(Slice(builder, argument, first, lanes));
    parts.push_back(
        EmitOneCall(emitter, recipe, llvm::VectorType::get(result.scalar, each), slices));
  }
  return Concat(builder, parts);
}

Value* EmitOperation(Emitter& emitter, const VPRecipe& recipe, const Values& in) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = Emitter::TypeOf(recipe.result());
  switch (recipe.opcode()) {
    case Opcode::kFNeg:
      return builder.CreateFNeg(in[0]);
    case Opcode::kICmp:
    case Opcode::kFCmp:
      return builder.CreateCmp(recipe.Get<llvm::CmpInst::Predicate>(Attr::kPredicate), in[0],
                               in[1]);
    case Opcode::kSelect:
      return builder.CreateSelect(in[0], in[1], in[2]);
    case Opcode::kFreeze:
      if (recipe.HasFlags(kOpaque) && in[0]->getType()->isIntegerTy(kIndexBits)) {
        return Opaque(builder, in[0]);
      }
      return builder.CreateFreeze(in[0]);
    case Opcode::kGep:
      return EmitGep(builder, in[0], in[1], recipe.Get(Attr::kScale));
    case Opcode::kIntrinsic:
      return builder.CreateIntrinsic(type, recipe.Get(Attr::kIntrinsic), in);
    case Opcode::kCall:
      return EmitCall(emitter, recipe, Values(llvm::drop_begin(in)));
    case Opcode::kNot:
      return builder.CreateNot(in[0]);
    case Opcode::kLogicalAnd:
      return builder.CreateLogicalAnd(in[0], in[1]);
    case Opcode::kLogicalOr:
      return builder.CreateLogicalOr(in[0], in[1]);
    case Opcode::kBlend: {
      Value* value = in[0];
      for (size_t mask = 1; mask < in.size(); mask += 2) {
        value = builder.CreateSelect(in[mask], in[mask + 1], value);
      }
      return value;
    }
    default:
      break;
  }
  if (recipe.Has(kCast)) {
    const unsigned opcode =
        LlvmOpcode(recipe.opcode(), Instruction::CastOpsBegin, Instruction::CastOpsEnd);
    return builder.CreateCast(static_cast<Instruction::CastOps>(opcode), in[0], type);
  }
  const unsigned opcode =
      LlvmOpcode(recipe.opcode(), Instruction::BinaryOpsBegin, Instruction::BinaryOpsEnd);
  return builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), in[0], in[1]);
}

// Passes may have changed an `existing` recipe since it was imported.
bool Repeats(const Instruction& copy, const Instruction& source) {
  const auto* gep = dyn_cast<llvm::GetElementPtrInst>(&copy);
  const auto* source_gep = dyn_cast<llvm::GetElementPtrInst>(&source);
  if (!gep || !source_gep) return copy.isIdenticalTo(&source);
  const llvm::DataLayout& layout = source.getDataLayout();
  return llvm::equal(gep->operand_values(), source_gep->operand_values()) &&
         (gep->isInBounds() || !source_gep->hasPoisonGeneratingFlags()) &&
         layout.getTypeAllocSize(gep->getSourceElementType()) ==
             layout.getTypeAllocSize(source_gep->getSourceElementType());
}

// start + index * step. Only `index` may be a vector.
Value* Advance(Emitter& emitter, const VPRecipe& recipe, Value* start, Value* step, Value* index) {
  llvm::IRBuilderBase& builder = emitter.builder();
  auto spread = [&](Value* scalar) {
    return index->getType()->isVectorTy() ? builder.CreateVectorSplat(CountOf(index), scalar)
                                          : scalar;
  };
  step = spread(step);
  if (step->getType()->isFPOrFPVectorTy()) {
    Value* offset = builder.CreateFMul(builder.CreateSIToFP(index, step->getType()), step);
    return emitter.Annotate(builder.CreateFAdd(spread(start), emitter.Annotate(offset, recipe)),
                            recipe);
  }
  Value* offset = builder.CreateMul(builder.CreateZExtOrTrunc(index, step->getType()), step);
  return start->getType()->isPointerTy() ? builder.CreatePtrAdd(start, offset)
                                         : builder.CreateAdd(spread(start), offset);
}

}  // namespace

Value* EmitElementwise(Emitter& emitter, const VPRecipe& recipe, unsigned lane) {
  const Values operands = emitter.Get(recipe.inputs(), lane);
  Value* value = EmitOperation(emitter, recipe, operands);
  if (llvm::is_contained(operands, value)) return value;
  emitter.Annotate(value, recipe);

  auto* copy = dyn_cast<Instruction>(value);
  const Instruction* source = emitter.host().SourceOf(recipe.origin());
  if (recipe.HasFlags(kExisting) && copy && source && Repeats(*copy, *source)) {
    copy->eraseFromParent();
    return const_cast<Instruction*>(source);
  }
  const VPType& type = recipe.result()->type();
  return type.IsVector() && !value->getType()->isVectorTy()
             ? emitter.builder().CreateVectorSplat(type.lanes, value)
             : value;
}

Value* EmitInduction(Emitter& emitter, const VPRecipe& recipe, unsigned lane) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const VPType& type = recipe.result()->type();
  if (recipe.Is(Opcode::kVScale)) return builder.CreateVScale(type.scalar);
  if (recipe.Is(Opcode::kStepVector)) return Steps(builder, type.scalar, type.lanes);

  Value* index = emitter.Get(recipe.operands().back());
  auto indices = [&]() -> Value* {
    if (type.IsVector()) {
      Value* first = builder.CreateVectorSplat(type.lanes, index);
      return builder.CreateAdd(first, Steps(builder, index->getType(), type.lanes));
    }
    return lane == 0 ? index
                     : builder.CreateAdd(index, llvm::ConstantInt::get(index->getType(), lane));
  };
  const auto* induction = dyn_cast<VPInductionRecipe>(&recipe);
  if (!induction) return indices();
  Value* start = emitter.Get(induction->start());
  Value* step = emitter.Get(induction->step());
  if (type.scalar->isFloatingPointTy()) return Advance(emitter, recipe, start, step, indices());

  // Poison in the step spares index 0.
  if (!llvm::isGuaranteedNotToBePoison(step)) step = builder.CreateFreeze(step);
  // Integers wrap, so the lanes can be constant distances from the first.
  Value* first = Advance(emitter, recipe, start, step, index);
  if (type.IsVector()) {
    return Advance(emitter, recipe, first, step, Steps(builder, step->getType(), type.lanes));
  }
  return lane == 0 ? first : Advance(emitter, recipe, first, step, builder.getInt64(lane));
}

}  // namespace vplan
