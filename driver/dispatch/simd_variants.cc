#include "driver/dispatch/simd_variants.h"

#include "driver/dispatch/retarget.h"
#include "driver/dispatch/vector_abi.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace vplan {
namespace {

using Kind = llvm::VFParamKind;
using llvm::Attribute;
using llvm::BasicBlock;
using llvm::Value;

bool ReturnsInMemory(const VectorSignature& signature) {
  return signature.result && signature.result->pieces > 1;
}

llvm::FunctionType* TypeOf(const VectorSignature& signature, const llvm::Function& scalar) {
  llvm::LLVMContext& context = scalar.getContext();
  llvm::SmallVector<llvm::Type*> types;
  if (ReturnsInMemory(signature)) types.push_back(llvm::PointerType::getUnqual(context));
  for (const auto [index, lanes] : llvm::enumerate(signature.parameters))
    types.append(lanes ? lanes->pieces : 1, lanes ? lanes->piece : scalar.getArg(index)->getType());
  const bool returns = signature.result && !ReturnsInMemory(signature);
  return llvm::FunctionType::get(returns ? signature.result->piece : llvm::Type::getVoidTy(context),
                                 types, false);
}

// Whether its code may run inside a variant, for a richer processor.
bool MayInline(llvm::Function& scalar) {
  return !scalar.hasOptNone() && !scalar.isInterposable() &&
         llvm::isInlineViable(scalar).isSuccess() &&
         llvm::none_of(scalar, [](const BasicBlock& block) { return WhyImmovable(block); });
}

// Writes the body of one variant.
class VariantWriter {
 public:
  VariantWriter(llvm::Function& function, llvm::Function& scalar, const llvm::VFInfo& variant,
                const VectorSignature& signature)
      : function_(function),
        scalar_(scalar),
        variant_(variant),
        signature_(signature),
        builder_(BasicBlock::Create(function.getContext(), "", &function)) {}

  void Write() {
    const llvm::DISubprogram* source = scalar_.getSubprogram();
    builder_.SetCurrentDebugLocation(
        AddDebugEntry(function_, scalar_, source ? source->getLine() : 0));
    ReceiveArguments();
    Value* results = signature_.result ? NewArray(*signature_.result) : nullptr;
    Value* count = builder_.CreateElementCount(builder_.getInt64Ty(), variant_.Shape.VF);

    BasicBlock* entry = builder_.GetInsertBlock();
    BasicBlock* header = NewBlock("lane");
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    llvm::PHINode* lane = builder_.CreatePHI(count->getType(), 2, "lane");
    llvm::CallInst* call = RunLane(lane, results);
    Value* next = builder_.CreateAdd(lane, builder_.getInt64(1), "", true, true);
    lane->addIncoming(builder_.getInt64(0), entry);
    lane->addIncoming(next, builder_.GetInsertBlock());
    BasicBlock* done = NewBlock("done");
    llvm::BranchInst* latch =
        builder_.CreateCondBr(builder_.CreateICmpEQ(next, count), done, header);
    builder_.SetInsertPoint(done);
    Return(results);

    llvm::InlineFunctionInfo info;
    const bool inlined = MayInline(scalar_) && llvm::InlineFunction(*call, info).isSuccess();
    latch->setMetadata(llvm::LLVMContext::MD_loop, LoopId(inlined));
  }

 private:
  BasicBlock* NewBlock(llvm::StringRef name) {
    return BasicBlock::Create(function_.getContext(), name, &function_);
  }

  llvm::Type* ArrayType(const PassedLanes& lanes) const {
    if (lanes.bits != 0) return llvm::VectorType::get(lanes.element, variant_.Shape.VF);
    return lanes.pieces == 1 ? lanes.piece : llvm::ArrayType::get(lanes.piece, lanes.pieces);
  }
  Value* NewArray(const PassedLanes& lanes) { return builder_.CreateAlloca(ArrayType(lanes)); }

  // A mask of bits becomes a byte for each lane.
  Value* Unpack(Value* piece, const PassedLanes& lanes) {
    if (lanes.bits == 0) return piece;
    if (piece->getType()->isIntegerTy()) {
      piece = builder_.CreateBitCast(builder_.CreateTrunc(piece, builder_.getIntNTy(lanes.bits)),
                                     llvm::FixedVectorType::get(builder_.getInt1Ty(), lanes.bits));
    }
    return builder_.CreateZExt(piece, piece->getType()->getWithNewType(lanes.element));
  }

  void ReceiveArguments() {
    llvm::Argument* argument = function_.arg_begin() + ReturnsInMemory(signature_);
    for (const auto [index, lanes] : llvm::enumerate(signature_.parameters)) {
      if (!lanes) {
        received_.push_back(argument++);
        continue;
      }
      received_.push_back(NewArray(*lanes));
      for (unsigned piece = 0; piece < lanes->pieces; ++piece) {
        Value* value = Unpack(argument++, *lanes);
        builder_.CreateStore(value, piece == 0 ? received_.back()
                                               : builder_.CreateConstInBoundsGEP1_64(
                                                     value->getType(), received_.back(), piece));
      }
    }
  }

  Value* ElementOf(unsigned parameter, Value* lane) {
    llvm::Type* element = signature_.parameters[parameter]->element;
    return builder_.CreateLoad(element,
                               builder_.CreateInBoundsGEP(element, received_[parameter], lane));
  }

  Value* Advance(Value* start, Value* step, Value* lane) {
    Value* distance = builder_.CreateMul(lane, step);
    if (start->getType()->isPointerTy()) return builder_.CreatePtrAdd(start, distance);
    return builder_.CreateAdd(start, builder_.CreateTrunc(distance, start->getType()));
  }

  Value* ArgumentOf(const llvm::VFParameter& parameter, Value* lane) {
    const unsigned index = parameter.ParamPos;
    Value* given = received_[index];
    if (signature_.parameters[index])
      return builder_.CreateTrunc(ElementOf(index, lane), scalar_.getArg(index)->getType());
    if (parameter.ParamKind == Kind::OMP_Uniform) return given;
    if (parameter.ParamKind == Kind::OMP_LinearPos) {
      const unsigned step = parameter.LinearStepOrPos;
      const bool is_signed = !scalar_.getArg(step)->hasZExtAttr();
      return Advance(given, builder_.CreateIntCast(received_[step], lane->getType(), is_signed),
                     lane);
    }
    Value* step = llvm::ConstantInt::getSigned(lane->getType(), parameter.LinearStepOrPos);
    if (parameter.ParamKind != Kind::OMP_LinearUVal) return Advance(given, step, lane);

    // Each lane gets a variable of its own, which starts from the caller's.
    llvm::Type* type = builder_.getIntNTy(8 * scalar_.getParamDereferenceableBytes(index));
    Value* own = llvm::IRBuilder<>(&function_.getEntryBlock().front()).CreateAlloca(type);
    builder_.CreateStore(Advance(builder_.CreateLoad(type, given), step, lane), own);
    return own;
  }

  llvm::CallInst* RunLane(Value* lane, Value* results) {
    BasicBlock* skipped = builder_.GetInsertBlock();
    BasicBlock* after = nullptr;
    if (variant_.isMasked()) {
      BasicBlock* active = NewBlock("active");
      after = NewBlock("next");
      builder_.CreateCondBr(builder_.CreateIsNotNull(ElementOf(scalar_.arg_size(), lane)), active,
                            after);
      builder_.SetInsertPoint(active);
    }
    llvm::SmallVector<Value*> arguments;
    for (unsigned index = 0; index < scalar_.arg_size(); ++index)
      arguments.push_back(ArgumentOf(variant_.Shape.Parameters[index], lane));
    llvm::CallInst* call = builder_.CreateCall(&scalar_, arguments);
    call->setCallingConv(scalar_.getCallingConv());
    call->setAttributes(scalar_.getAttributes().removeFnAttributes(scalar_.getContext()));
    Value* result = results ? builder_.CreateZExt(call, signature_.result->element) : nullptr;
    if (after) {
      BasicBlock* active = builder_.CreateBr(after)->getParent();
      builder_.SetInsertPoint(after);
      if (result) {
        llvm::PHINode* either = builder_.CreatePHI(result->getType(), 2);
        either->addIncoming(llvm::Constant::getNullValue(result->getType()), skipped);
        either->addIncoming(result, active);
        result = either;
      }
    }
    if (result)
      builder_.CreateStore(result, builder_.CreateInBoundsGEP(result->getType(), results, lane));
    return call;
  }

  void Return(Value* results) {
    if (results && !ReturnsInMemory(signature_)) {
      builder_.CreateRet(builder_.CreateLoad(signature_.result->piece, results));
      return;
    }
    if (results) {
      llvm::Type* array = ArrayType(*signature_.result);
      function_.addParamAttr(0, Attribute::getWithStructRetType(function_.getContext(), array));
      builder_.CreateAlignedStore(builder_.CreateLoad(array, results), function_.getArg(0),
                                  llvm::Align(1));
    }
    builder_.CreateRetVoid();
  }

  // It names a width but does not insist, so a loop that stays scalar gets no warning. One that
  // still calls the scalar function must stay scalar, or the variant would come to call itself.
  llvm::MDNode* LoopId(bool inlined) {
    llvm::LLVMContext& context = function_.getContext();
    auto property = [&](llvm::StringRef name, llvm::Constant* value) {
      return llvm::MDNode::get(
          context, {llvm::MDString::get(context, name), llvm::ConstantAsMetadata::get(value)});
    };
    llvm::SmallVector<llvm::MDNode*> properties = {
        llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))};
    if (inlined) {
      properties.push_back(property("llvm.loop.vectorize.width",
                                    builder_.getInt32(variant_.Shape.VF.getKnownMinValue())));
      properties.push_back(property("llvm.loop.vectorize.scalable.enable",
                                    builder_.getInt1(variant_.Shape.VF.isScalable())));
    } else {
      properties.push_back(property("llvm.loop.isvectorized", builder_.getInt32(1)));
    }
    return llvm::makePostTransformationMetadata(context, nullptr, {}, properties);
  }

  llvm::Function& function_;
  llvm::Function& scalar_;
  const llvm::VFInfo& variant_;
  const VectorSignature& signature_;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<Value*> received_;  // For each parameter, the scalar or the array of lanes.
};

llvm::Function* Define(const llvm::VFInfo& variant, const VectorSignature& signature,
                       llvm::Function& scalar) {
  llvm::Module& module = *scalar.getParent();
  // It is weak, so that a variant that someone has written by hand wins.
  auto* function = llvm::Function::Create(
      TypeOf(signature, scalar),
      scalar.hasLocalLinkage() ? llvm::Function::InternalLinkage : llvm::Function::WeakAnyLinkage,
      variant.VectorName, module);
  function->setVisibility(scalar.getVisibility());
  function->setDSOLocal(scalar.isDSOLocal());
  if (scalar.hasComdat()) function->setComdat(module.getOrInsertComdat(variant.VectorName));
  function->setCallingConv(signature.convention);
  InheritAttributes(*function, scalar);
  function->removeFnAttr(Attribute::NoRecurse);
  llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(*function, signature.register_bits);
  if (signature.register_bits > 128)
    function->addFnAttr("prefer-vector-width", std::to_string(signature.register_bits));
  VariantWriter(*function, scalar, variant, signature).Write();
  Retarget(*function, signature.features);
  return function;
}

void DefineAll(llvm::Function& scalar, std::vector<llvm::GlobalValue*>& defined) {
  for (const llvm::VFInfo& variant : PromisedVariants(scalar)) {
    llvm::GlobalValue* known = scalar.getParent()->getNamedValue(variant.VectorName);
    if (known && !known->isDeclaration()) continue;
    const std::variant<VectorSignature, Refusal> signature = SignatureOf(variant, scalar);
    if (const auto* refusal = std::get_if<Refusal>(&signature)) {
      llvm::OptimizationRemarkEmitter(&scalar).emit(
          llvm::OptimizationRemarkMissed("vplan", "NoVariant", &scalar)
          << "variant '" << variant.VectorName << "' not defined: " << refusal->text);
      continue;
    }
    defined.push_back(Define(variant, std::get<VectorSignature>(signature), scalar));
    if (!known) continue;
    defined.back()->takeName(known);
    known->replaceAllUsesWith(defined.back());
    known->eraseFromParent();
  }
}

struct DefineSimdVariants : llvm::PassInfoMixin<DefineSimdVariants> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    auto needs_variants = [&](const llvm::Function* scalar) {
      if (scalar->isDeclarationForLinker()) return false;
      // Only our own calls can reach those of a local function.
      const Options& options = options_of(*scalar);
      return !options.off && (options.declare_simd || !scalar->hasLocalLinkage());
    };
    std::vector<llvm::GlobalValue*> defined;
    for (llvm::Function* scalar :
         llvm::filter_to_vector(llvm::make_pointer_range(module), needs_variants))
      DefineAll(*scalar, defined);
    if (defined.empty()) return llvm::PreservedAnalyses::all();
    // The calls to them appear only later, and with link-time optimization only after the linker
    // has chosen what to keep.
    llvm::appendToCompilerUsed(module, defined);
    return llvm::PreservedAnalyses::none();
  }
  static llvm::StringRef name() { return "vplan-define-simd-variants"; }
  static bool isRequired() { return true; }

  OptionsOfFunction options_of;
};

}  // namespace

// By this hook the scalar functions are optimized. It fires at -O0 too, and before any link.
void AddSimdVariants(llvm::PassBuilder& builder, OptionsOfFunction options_of) {
  builder.registerOptimizerEarlyEPCallback(
      [options_of = std::move(options_of)](llvm::ModulePassManager& passes, llvm::OptimizationLevel,
                                           llvm::ThinOrFullLTOPhase phase) {
        if (phase != llvm::ThinOrFullLTOPhase::ThinLTOPostLink)
          passes.addPass(DefineSimdVariants{.options_of = options_of});
      });
}

}  // namespace vplan
