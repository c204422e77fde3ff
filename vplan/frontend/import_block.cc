#include <map>

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "vplan/analysis/masks.h"
#include "vplan/frontend/alias_classes.h"
#include "vplan/frontend/blocks.h"
#include "vplan/frontend/calls.h"
#include "vplan/frontend/platform.h"
#include "vplan/frontend/screen.h"
#include "vplan/frontend/values.h"
#include "vplan/ir/fold.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using Piece = SourceBlock::Piece;

// For each access to an array that nothing outside the block touches, that array.
using LocalAccesses = llvm::DenseMap<const llvm::Instruction*, const llvm::AllocaInst*>;

void AddIfPrivate(const llvm::AllocaInst& array,
                  const llvm::SmallPtrSetImpl<const llvm::Instruction*>& inside,
                  LocalAccesses& locals) {
  llvm::SmallSetVector<const llvm::Value*, 16> pointers;
  llvm::SmallVector<const llvm::Instruction*> accesses;
  pointers.insert(&array);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (const llvm::Use& use : pointers[next]->uses()) {
      const auto* user = cast<llvm::Instruction>(use.getUser());
      const bool is_address =
          isa<llvm::LoadInst>(user) || (isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
      if (is_address && inside.contains(user)) {
        accesses.push_back(user);
      } else if (isa<llvm::GetElementPtrInst, llvm::PHINode>(user)) {
        pointers.insert(user);
      } else if (!user->isLifetimeStartOrEnd() && !isa<llvm::ICmpInst>(user)) {
        return;
      }
    }
  }
  auto is_own = [&](const llvm::Value* pointer) { return pointers.contains(pointer); };
  for (const llvm::Value* pointer : pointers) {
    const auto* phi = dyn_cast<llvm::PHINode>(pointer);
    if (phi && !llvm::all_of(phi->incoming_values(), is_own)) return;
  }
  for (const llvm::Instruction* access : accesses) locals[access] = &array;
}

LocalAccesses LocalAccessesOf(const SourceBlock& source) {
  const llvm::SmallPtrSet<const llvm::Instruction*, 32> inside(llvm::from_range,
                                                               source.instructions);
  LocalAccesses locals;
  for (const llvm::Instruction& instruction : source.begin->getFunction()->getEntryBlock()) {
    if (const auto* array = dyn_cast<llvm::AllocaInst>(&instruction))
      AddIfPrivate(*array, inside, locals);
  }
  return locals;
}

// An address at a constant distance from a value of the IR.
struct Element {
  const llvm::Value* object = nullptr;  // Null if it is no such address.
  int64_t offset = 0;

  static Element At(const VPValue* address) {
    uint64_t offset = 0;
    while (const VPRecipe* gep = DefinedBy(address, Opcode::kGep)) {
      if (!AsInteger(gep->operand(1))) return {};
      offset += AsInteger(gep->operand(1))->getZExtValue() * gep->Get<uint64_t>(Attr::kScale);
      address = gep->operand(0);
    }
    const auto* live_in = dyn_cast<VPExternalDef>(address);
    if (!live_in) return {};
    return {static_cast<const llvm::Value*>(live_in->description().handle),
            static_cast<int64_t>(offset)};
  }
};

bool AreEqualWhere(const VPValue* mask, const VPValue* value, const VPValue* constant) {
  return AsInteger(constant) && !isa<VPConstant>(value) &&
         llvm::any_of(value->users(), [&](const VPRecipe* test) {
           return test->Is(Opcode::kICmp) &&
                  test->Get<Predicate>(Attr::kPredicate) == Predicate::kEq &&
                  test->operand(1) == constant && Implies(mask, test->result());
         });
}

class BlockImporter {
 public:
  BlockImporter(const SourceBlock& source, const LocalAccesses& locals, VPlan& plan,
                llvm::FunctionAnalysisManager& analyses)
      : source_(source),
        locals_(locals),
        function_(*source.begin->getFunction()),
        analyses_(analyses),
        plan_(plan),
        values_(plan, function_.getDataLayout()),
        calls_(values_, analyses.getResult<llvm::TargetLibraryAnalysis>(function_),
               /*declare_simd=*/false),
        alias_classes_(source.instructions),
        builder_(VPBuilder::AtEnd(plan.root().AddBasicBlock("block"))) {}

  // Returns an array that must stay in memory after all, in which case the plan is of no use.
  const llvm::AllocaInst* Run() {
    plan_.entry()->AddSuccessor(builder_.block());
    ImportPieces(source_.pieces, /*are_phis_set=*/true);
    llvm::SmallVector<VPValue*> live_outs;
    for (const llvm::Instruction* value : source_.live_outs)
      live_outs.push_back(values_.Get(value));
    builder_.Create(Opcode::kLeave, live_outs)->Set(Attr::kExit, 0);
    alias_classes_.Separate(analyses_.getResult<llvm::AAManager>(function_), plan_);
    return stays_in_memory_;
  }

 private:
  // What a private array holds at some offset, in the lanes where `mask` is null or true.
  struct Content {
    VPValue* value;
    VPValue* mask;
  };

  void ImportPieces(llvm::ArrayRef<Piece> pieces, bool are_phis_set) {
    for (const Piece& piece : pieces) {
      if (piece.trips) {
        ImportLoop(piece);
        continue;
      }
      mask_ = piece.is_conditional ? MaskOf(*piece.block) : nullptr;
      if (!std::exchange(are_phis_set, false)) ImportPhis(*piece.block);
      ImportInstructions(*piece.block);
    }
  }

  void ImportLoop(const Piece& loop) {
    const BasicBlock* latch = loop.body.back().block;
    for (unsigned trip = 0; trip < loop.trips; ++trip) {
      llvm::SmallVector<VPValue*> incoming;
      for (const llvm::PHINode& phi : loop.block->phis()) {
        const bool takes_first = (phi.getIncomingBlock(0) == latch) == (trip > 0);
        incoming.push_back(values_.Get(phi.getIncomingValue(takes_first ? 0 : 1)));
      }
      for (auto [phi, value] : llvm::zip(loop.block->phis(), incoming)) values_.Set(&phi, value);
      ImportPieces(loop.body, /*are_phis_set=*/true);
    }
  }

  VPValue* Either(VPValue* a, VPValue* b) {
    VPValue* either = a && b ? builder_.Or(a, b) : nullptr;
    return Implies(nullptr, either) ? nullptr : either;
  }

  VPValue* MaskOf(const BasicBlock& from, const BasicBlock& to) {
    const auto* branch = cast<llvm::BranchInst>(from.getTerminator());
    VPValue* mask = masks_.lookup(&from);
    if (from.getUniqueSuccessor()) return mask;
    VPValue* condition = values_.Get(branch->getCondition());
    return builder_.And(mask, branch->getSuccessor(0) == &to ? condition : builder_.Not(condition));
  }

  VPValue* MaskOf(const BasicBlock& block) {
    VPValue* mask = plan_.GetBool(false);
    for (const BasicBlock* from : llvm::predecessors(&block))
      mask = Either(mask, MaskOf(*from, block));
    return masks_[&block] = mask;
  }

  void ImportPhis(const BasicBlock& block) {
    for (const llvm::PHINode& phi : block.phis()) {
      builder_.set_origin(OriginOf(phi));
      // The constants come last, since some are only what the others are known to be.
      VPValue* value = nullptr;
      for (const bool constants : {false, true}) {
        for (const auto [incoming, from] : llvm::zip(phi.incoming_values(), phi.blocks())) {
          VPValue* other = values_.Get(incoming);
          if (isa<VPConstant>(other) != constants || other == value) continue;
          VPValue* edge = value ? MaskOf(*from, block) : nullptr;
          if (!edge || !AreEqualWhere(edge, value, other))
            value = edge ? builder_.Select(edge, other, value) : other;
        }
      }
      values_.Set(&phi, value);
    }
  }

  void ImportInstructions(const BasicBlock& block) {
    const llvm::Instruction* instruction =
        &block == source_.begin->getParent() ? source_.begin : &*block.getFirstNonPHIIt();
    for (; instruction != source_.end && !instruction->isTerminator();
         instruction = instruction->getNextNode()) {
      if (IsMarker(*instruction)) continue;
      builder_.set_origin(OriginOf(*instruction));
      if (const auto* store = dyn_cast<llvm::StoreInst>(instruction)) {
        Store(*store);
      } else {
        const auto* load = dyn_cast<llvm::LoadInst>(instruction);
        values_.Set(instruction, load ? Load(*load) : Compute(*instruction));
      }
    }
  }

  VPValue* Compute(const llvm::Instruction& instruction) {
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    VPValue* value = call ? calls_.Import(*call, builder_) : values_.Copy(instruction, builder_);
    VPRecipe* recipe = value->def();
    if (!recipe || recipe->origin().handle != &instruction || value->HasUses()) return value;
    if (VPValue* folded = Fold(*recipe)) {
      recipe->Erase();
      return folded;
    }
    if (recipe->MayTrap() && mask_) recipe->SetMask(mask_);
    recipe->result()->set_name(instruction.getName().str());
    return value;
  }

  // Null if the array cannot be kept in values.
  std::map<int64_t, Content>* ContentsAround(const llvm::Instruction& access, Element element) {
    const llvm::AllocaInst* array = locals_.lookup(&access);
    llvm::Type* type = llvm::getLoadStoreType(&access);
    std::map<int64_t, Content>& contents = contents_[array];
    if (element.object == array && element.offset % BytesOf(type) == 0 &&
        (contents.empty() || contents.begin()->second.value->scalar_type() == type))
      return &contents;
    stays_in_memory_ = array;
    return nullptr;
  }

  VPValue* Load(const llvm::LoadInst& load) {
    VPValue* address = values_.Get(load.getPointerOperand());
    const Element element = Element::At(address);
    if (locals_.contains(&load)) {
      const auto* contents = ContentsAround(load, element);
      if (contents && contents->contains(element.offset) &&
          Implies(mask_, contents->at(element.offset).mask))
        return contents->at(element.offset).value;
      stays_in_memory_ = locals_.lookup(&load);
    }
    if (const auto* table = dyn_cast_or_null<llvm::GlobalVariable>(element.object)) {
      const llvm::Constant* entry = llvm::ConstantFoldLoadFromConstPtr(
          const_cast<llvm::GlobalVariable*>(table), load.getType(),
          llvm::APInt(kIndexBits, element.offset), function_.getDataLayout());
      if (llvm::isa_and_present<llvm::ConstantInt, llvm::ConstantFP>(entry))
        return values_.Get(entry);
    }
    VPValue* value = builder_.Value(Opcode::kLoad, address, VPType::Scalar(load.getType()));
    value->def()->result()->set_name(load.getName().str());
    Describe(*value->def(), load);
    return value;
  }

  void Store(const llvm::StoreInst& store) {
    VPValue* address = values_.Get(store.getPointerOperand());
    VPValue* value = values_.Get(store.getValueOperand());
    if (!locals_.contains(&store))
      return Describe(*builder_.Create(Opcode::kStore, {value, address}), store);
    const Element element = Element::At(address);
    auto* contents = ContentsAround(store, element);
    if (!contents) return;
    const auto [entry, is_new] = contents->try_emplace(element.offset, Content{value, mask_});
    Content& old = entry->second;
    if (!is_new)
      old = {mask_ ? builder_.Select(mask_, value, old.value) : value, Either(old.mask, mask_)};
  }

  void Describe(VPRecipe& recipe, const llvm::Instruction& access) {
    if (mask_) recipe.SetMask(mask_);
    recipe.Set(Attr::kAlign, llvm::getLoadStoreAlignment(&access).value());
    alias_classes_.Classify(access, llvm::getLoadStorePointerOperand(&access), recipe);
  }

  const SourceBlock& source_;
  const LocalAccesses& locals_;
  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  VPlan& plan_;
  ValueMap values_;
  CallImporter calls_;
  AliasClasses alias_classes_;
  VPBuilder builder_;
  VPValue* mask_ = nullptr;
  llvm::DenseMap<const BasicBlock*, VPValue*> masks_;
  std::map<const llvm::AllocaInst*, std::map<int64_t, Content>> contents_;
  const llvm::AllocaInst* stays_in_memory_ = nullptr;
};

}  // namespace

std::unique_ptr<VPlan> ImportBlock(const SourceBlock& block,
                                   llvm::FunctionAnalysisManager& analyses) {
  const llvm::Function& function = *block.begin->getFunction();
  LocalAccesses locals = LocalAccessesOf(block);
  for (;;) {
    auto plan = std::make_unique<VPlan>(function.getContext());
    plan->info() = PlanInfoOf(function);
    if (const llvm::DISubprogram* source = function.getSubprogram())
      plan->info().file = source->getFilename();
    plan->root().AddBasicBlock("entry");
    const llvm::AllocaInst* array = BlockImporter(block, locals, *plan, analyses).Run();
    if (!array) {
      LocateInOwnFile(*plan);
      return plan;
    }
    for (const llvm::Instruction* instruction : block.instructions) {
      if (locals.lookup(instruction) == array) locals.erase(instruction);
    }
  }
}

}  // namespace vplan
