#include "driver/dispatch/outline.h"

#include "driver/dispatch/retarget.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace vplan {
namespace {

using llvm::Attribute;
using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

// How far back the copy repeats the arithmetic before the nest, and looks for conditions.
constexpr unsigned kMaxRepeatedDepth = 4;
constexpr unsigned kMaxConditions = 12;

// Whether it is cheap, and shows how its result relates to other values.
bool IsWorthRepeating(const Instruction& instruction) {
  auto is_word = [](const Value* value) { return value->getType()->isIntOrPtrTy(); };
  if (!is_word(&instruction) || !llvm::all_of(instruction.operand_values(), is_word)) return false;
  if (isa<llvm::BinaryOperator>(instruction)) {
    return isa<llvm::ConstantInt>(instruction.getOperand(1))
               ? !instruction.isIntDivRem()
               : instruction.getOpcode() == Instruction::Sub;
  }
  return isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::MinMaxIntrinsic>(instruction);
}

class NestExcerpt final : public Excerpt {
 public:
  NestExcerpt(llvm::Loop& nest, llvm::FunctionAnalysisManager& analyses)
      : function_(*nest.getHeader()->getParent()),
        analyses_(analyses),
        nest_(nest),
        preheader_(*nest.getLoopPreheader()),
        start_(nest.getStartLoc()) {
    nest.getUniqueExitBlocks(exits_);
    for (BasicBlock* block : nest.blocks()) {
      for (Instruction& instruction : *block) {
        if (instruction.isLifetimeStartOrEnd()) {
          marked_.insert(instruction.getOperand(0));
        } else {
          for (Value* operand : instruction.operand_values()) Need(operand, 0);
        }
      }
    }
    for (BasicBlock* exit : exits_) {
      for (llvm::PHINode& phi : exit->phis()) {
        outputs_.push_back(&phi);
        for (Value* incoming : phi.incoming_values()) Need(incoming, 0);
      }
    }
  }

  llvm::Function* Copy(const llvm::Twine& suffix) override {
    auto types = [](const auto& values) {
      return llvm::map_to_vector(values, [](const Value* value) { return value->getType(); });
    };
    llvm::LLVMContext& context = function_.getContext();
    llvm::SmallVector<llvm::Type*> results = types(outputs_);
    if (exits_.size() > 1) results.push_back(llvm::Type::getInt32Ty(context));
    auto* copy = llvm::Function::Create(
        llvm::FunctionType::get(results.empty() ? llvm::Type::getVoidTy(context)
                                                : llvm::StructType::get(context, results),
                                types(inputs_), false),
        llvm::Function::InternalLinkage, function_.getName() + ".loop" + suffix,
        function_.getParent());
    InheritAttributes(*copy, function_);

    llvm::ValueToValueMapTy copies;
    for (const auto [input, parameter] : llvm::zip(inputs_, copy->args())) {
      copies[input] = &parameter;
      parameter.setName(input->getName());
    }
    CopyBody(*copy, copies);
    DescribeVariables(*copy, copies);
    MoveDebugInfo(*copy);
    DescribeInputs(*copy, copies);
    AssumeConditions(*copy, copies);
    if (function_.hasProfileData()) {
      const auto& frequencies = analyses_.getResult<llvm::BlockFrequencyAnalysis>(function_);
      copy->setEntryCount(frequencies.getBlockProfileCount(&preheader_).value_or(0));
    }
    return copy;
  }

  // The caller also saves its registers.
  unsigned CallCost() const override { return 12 + 2 * (inputs_.size() + outputs_.size()); }

  llvm::BranchInst* AddEntrance() override {
    // A copy cannot say when a variable of its caller lives, so that must live throughout.
    for (Value* variable : marked_) {
      if (!isa<llvm::AllocaInst>(variable)) continue;
      for (llvm::User* user : llvm::make_early_inc_range(variable->users())) {
        if (cast<Instruction>(user)->isLifetimeStartOrEnd())
          cast<Instruction>(user)->eraseFromParent();
      }
    }
    BasicBlock* block = preheader_.splitBasicBlock(preheader_.getTerminator(), "vplan.dispatch");
    block->splitBasicBlock(block->getTerminator(), "vplan.fallback");
    auto* entrance = cast<llvm::BranchInst>(block->getTerminator());
    if (llvm::DISubprogram* scope = function_.getSubprogram()) {
      entrance->setDebugLoc(
          start_ ? start_
                 : llvm::DebugLoc(llvm::DILocation::get(scope->getContext(), 0, 0, scope)));
    }
    return entrance;
  }

  void EmitCall(llvm::Function& copy, llvm::IRBuilderBase& builder) override {
    Value* results = builder.CreateCall(&copy, inputs_.getArrayRef());
    for (const auto [index, phi] : llvm::enumerate(outputs_))
      phi->addIncoming(builder.CreateExtractValue(results, index), builder.GetInsertBlock());
    if (exits_.size() == 1) {
      builder.CreateBr(exits_.front());
      return;
    }
    llvm::SwitchInst* choice =
        builder.CreateSwitch(builder.CreateExtractValue(results, outputs_.size()), exits_.front());
    for (unsigned exit = 1; exit < exits_.size(); ++exit)
      choice->addCase(builder.getInt32(exit), exits_[exit]);
  }

 private:
  void Need(Value* value, unsigned depth) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction ? nest_.contains(instruction) : !isa<llvm::Argument>(value)) return;
    if (inputs_.contains(value) || repeated_.contains(instruction)) return;
    if (!instruction || depth == kMaxRepeatedDepth || !IsWorthRepeating(*instruction)) {
      inputs_.insert(value);
      return;
    }
    for (Value* operand : instruction->operand_values()) Need(operand, depth + 1);
    repeated_.insert(instruction);
  }

  void CopyBody(llvm::Function& copy, llvm::ValueToValueMapTy& copies) const {
    llvm::IRBuilder<> builder(BasicBlock::Create(copy.getContext(), "", &copy));
    copies[&preheader_] = builder.GetInsertBlock();
    for (Instruction* instruction : repeated_)
      copies[instruction] = builder.Insert(instruction->clone(), instruction->getName());
    builder.CreateBr(nest_.getHeader());
    for (BasicBlock* block : nest_.blocks()) {
      BasicBlock* twin = llvm::CloneBasicBlock(block, copies, "", &copy);
      copies[block] = twin;
      for (Instruction& instruction : llvm::make_early_inc_range(*twin)) {
        if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
      }
    }
    for (unsigned exit = 0; exit < exits_.size(); ++exit) {
      builder.SetInsertPoint(BasicBlock::Create(copy.getContext(), exits_[exit]->getName(), &copy));
      copies[exits_[exit]] = builder.GetInsertBlock();
      EmitReturn(exit, builder);
    }

    const auto flags = llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals;
    auto is_left_behind = [&](const Value* value) {
      return isa<Instruction, llvm::Argument>(value) && !copies.count(value);
    };
    for (Instruction& instruction : llvm::instructions(copy)) {
      llvm::RemapInstruction(&instruction, copies, flags);
      instruction.setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
      for (llvm::DbgRecord& record : llvm::make_early_inc_range(instruction.getDbgRecordRange())) {
        auto* variable = dyn_cast<llvm::DbgVariableRecord>(&record);
        if (!variable || !variable->isDbgValue()) {
          record.eraseFromParent();
        } else if (llvm::any_of(variable->location_ops(), is_left_behind)) {
          variable->setKillLocation();
        }
      }
      llvm::RemapDbgRecordRange(copy.getParent(), instruction.getDbgRecordRange(), copies, flags);
    }
  }

  void EmitReturn(unsigned exit, llvm::IRBuilderBase& builder) const {
    llvm::Type* type = builder.getCurrentFunctionReturnType();
    if (type->isVoidTy()) {
      builder.CreateRetVoid();
      return;
    }
    llvm::SmallVector<std::pair<unsigned, Value*>> fields;
    for (const auto [index, phi] : llvm::enumerate(outputs_)) {
      if (phi->getParent() == exits_[exit])
        fields.emplace_back(index, builder.Insert(phi->clone()));
    }
    if (exits_.size() > 1) fields.emplace_back(outputs_.size(), builder.getInt32(exit));
    Value* results = llvm::PoisonValue::get(type);
    for (const auto [index, value] : fields)
      results = builder.CreateInsertValue(results, value, index);
    builder.CreateRet(results);
  }

  // Lets a debugger show the variables that the copy was handed, and that never have another value.
  void DescribeVariables(llvm::Function& copy, llvm::ValueToValueMapTy& copies) const {
    if (!function_.getSubprogram()) return;
    llvm::MapVector<llvm::DebugVariable, llvm::DbgVariableRecord*> only;
    for (Instruction& instruction : llvm::instructions(function_)) {
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        const auto [entry, is_first] =
            only.try_emplace(llvm::DebugVariableAggregate(&record), &record);
        if (!is_first || nest_.contains(&instruction)) entry->second = nullptr;
      }
    }
    for (llvm::DbgVariableRecord* record : llvm::make_second_range(only)) {
      if (!record || !record->isDbgValue() || record->hasArgList()) continue;
      Value* value = record->getValue();
      if (!inputs_.contains(value)) continue;
      llvm::DbgVariableRecord* twin = record->clone();
      twin->replaceVariableLocationOp(value, copies[value]);
      copy.getEntryBlock().insertDbgRecordBefore(twin, copy.getEntryBlock().begin());
    }
  }

  // To a debugger the copy is a function into which the nest's own has been inlined.
  void MoveDebugInfo(llvm::Function& copy) const {
    const llvm::DISubprogram* source = function_.getSubprogram();
    const llvm::DILocation* start = start_;
    while (start && start->getInlinedAt()) start = start->getInlinedAt();
    llvm::DILocation* call =
        AddDebugEntry(copy, function_, start ? start->getLine() : (source ? source->getLine() : 0));
    if (!call) return;
    llvm::DenseMap<const llvm::MDNode*, llvm::MDNode*> known;
    auto move = [&](const llvm::DILocation* place) -> llvm::DILocation* {
      if (!place) return nullptr;
      return llvm::DILocation::get(
          copy.getContext(), place->getLine(), place->getColumn(), place->getScope(),
          llvm::DebugLoc::appendInlinedAt(place, call, copy.getContext(), known));
    };
    for (Instruction& instruction : llvm::instructions(copy)) {
      instruction.setDebugLoc(move(instruction.getDebugLoc()));
      for (llvm::DbgRecord& record : instruction.getDbgRecordRange())
        record.setDebugLoc(move(record.getDebugLoc()));
      llvm::updateLoopMetadataDebugLocations(instruction, [&](llvm::Metadata* property) {
        const auto* place = llvm::dyn_cast_or_null<llvm::DILocation>(property);
        return place ? move(place) : property;
      });
    }
  }

  void DescribeInputs(llvm::Function& copy, llvm::ValueToValueMapTy& copies) const {
    auto& evolution = analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_);
    const llvm::DataLayout& layout = function_.getDataLayout();
    for (const auto [input, parameter] : llvm::zip(inputs_, copy.args())) {
      llvm::AttrBuilder facts(copy.getContext());
      if (input->getType()->isIntegerTy()) {
        const llvm::SCEV* value = evolution.getSCEV(input);
        const llvm::ConstantRange range =
            evolution.getUnsignedRange(value).intersectWith(evolution.getSignedRange(value));
        if (!range.isFullSet() && !range.isEmptySet()) facts.addRangeAttr(range);
      } else if (input->getType()->isPointerTy()) {
        facts.addAlignmentAttr(input->getPointerAlignment(layout));
        bool may_be_null = false;
        bool may_be_freed = false;
        const uint64_t bytes =
            input->getPointerDereferenceableBytes(layout, may_be_null, may_be_freed);
        if (!may_be_null && !may_be_freed) facts.addDereferenceableAttr(bytes);
        if (IsOnlyWay(*input, copies)) facts.addAttribute(Attribute::NoAlias);
      }
      parameter.addAttrs(facts);
    }
  }

  // Whether the copy keeps the promise of `restrict` for `pointer`: memory that it reaches through
  // that parameter it either reaches in no other way, or does not write.
  bool IsOnlyWay(const Value& pointer, llvm::ValueToValueMapTy& copies) const {
    llvm::BatchAAResults aliases(analyses_.getResult<llvm::AAManager>(function_));
    aliases.enableCrossIterationMode();
    const auto object = llvm::MemoryLocation::getBeforeOrAfter(&pointer);
    bool writes = false;
    bool others_read = false;
    for (const BasicBlock* block : nest_.blocks()) {
      for (const Instruction& access : *block) {
        if (!access.mayReadOrWriteMemory() || access.isLifetimeStartOrEnd()) continue;
        llvm::SmallVector<const Value*> bases;
        if (const Value* address = llvm::getLoadStorePointerOperand(copies[&access]))
          llvm::getUnderlyingObjects(address, bases);
        if (bases.size() == 1 && bases.front() == copies[&pointer]) {
          writes |= access.mayWriteToMemory();
          continue;
        }
        const llvm::ModRefInfo effect = aliases.getModRefInfo(&access, object);
        if (llvm::isModSet(effect)) return false;
        others_read |= llvm::isRefSet(effect);
      }
    }
    return !(writes && others_read);
  }

  // Trip counts rest on the tests that lead to the nest, such as `n > 0`.
  void AssumeConditions(llvm::Function& copy, llvm::ValueToValueMapTy& copies) const {
    const auto& dominators = analyses_.getResult<llvm::DominatorTreeAnalysis>(function_);
    llvm::IRBuilder<> builder(copy.getEntryBlock().getTerminator());
    auto in_copy = [&](Value* value) -> Value* {
      return isa<llvm::Constant>(value) ? value : static_cast<Value*>(copies.lookup(value));
    };
    const llvm::DomTreeNode* node = dominators.getNode(&preheader_)->getIDom();
    for (unsigned seen = 0; node && seen < kMaxConditions; node = node->getIDom(), ++seen) {
      const auto* branch = dyn_cast<llvm::BranchInst>(node->getBlock()->getTerminator());
      const auto* test = branch && branch->isConditional()
                             ? dyn_cast<llvm::ICmpInst>(branch->getCondition())
                             : nullptr;
      if (!test || !in_copy(test->getOperand(0)) || !in_copy(test->getOperand(1))) continue;
      for (const bool holds : {true, false}) {
        if (!dominators.dominates({node->getBlock(), branch->getSuccessor(!holds)}, &preheader_))
          continue;
        builder.CreateAssumption(
            builder.CreateICmp(holds ? test->getPredicate() : test->getInversePredicate(),
                               in_copy(test->getOperand(0)), in_copy(test->getOperand(1))));
      }
    }
  }

  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  const llvm::Loop& nest_;
  BasicBlock& preheader_;
  const llvm::DebugLoc start_;
  llvm::SmallVector<BasicBlock*> exits_;
  llvm::SetVector<Value*> inputs_;
  llvm::SetVector<Instruction*> repeated_;  // Each after its operands.
  llvm::SmallVector<llvm::PHINode*> outputs_;
  llvm::SetVector<Value*> marked_;  // The variables whose lifetime starts or ends in the nest.
};

}  // namespace

std::optional<Refusal> WhyNoExcerpt(const llvm::Loop& nest) {
  if (!nest.isLoopSimplifyForm() ||
      !isa<llvm::BranchInst>(nest.getLoopPreheader()->getTerminator()))
    return Refusal{"it is entered or left by a jump that cannot be redirected"};
  if (nest.hasNoExitBlocks()) return Refusal{"it never ends"};
  auto is_outside = [&](const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction ? !nest.contains(instruction) : isa<llvm::Argument>(value);
  };
  auto cannot_pass = [&](const Value* value) {
    return is_outside(value) && !IsPassedAlike(value->getType());
  };
  const Refusal vector = {"it passes a vector that other processors keep in other registers"};
  for (const BasicBlock* block : nest.blocks()) {
    if (!isa<llvm::BranchInst, llvm::SwitchInst>(block->getTerminator()))
      return Refusal{"it holds a call after whose exception its function must clean up"};
    for (const Instruction& instruction : *block) {
      if (isa<llvm::AllocaInst>(instruction)) return Refusal{"it allocates on the stack"};
      if (llvm::any_of(instruction.operand_values(), cannot_pass)) return vector;
    }
    for (const BasicBlock* successor : llvm::successors(block)) {
      if (llvm::any_of(llvm::make_pointer_range(successor->phis()), cannot_pass)) return vector;
    }
  }
  return std::nullopt;
}

std::unique_ptr<Excerpt> Outline(llvm::Loop& nest, llvm::FunctionAnalysisManager& analyses) {
  return std::make_unique<NestExcerpt>(nest, analyses);
}

}  // namespace vplan
