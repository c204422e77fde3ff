// What the families of recipes share while a plan is emitted.

#ifndef VPLAN_CODEGEN_EMITTER_H_
#define VPLAN_CODEGEN_EMITTER_H_

#include <array>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/IRBuilder.h"
#include "vplan/ir/plan.h"
#include "vplan/target/isa.h"

namespace vplan {

class Tally;

using Values = llvm::SmallVector<llvm::Value*, 4>;

// What surrounds the emitted code: the function that held the source loop, or a new one.
class Host {
 public:
  virtual ~Host() = default;

  // Null for a vector variant that is yet to be declared.
  virtual llvm::Value* Resolve(const LiveIn& live_in) = 0;
  // Null if there is no IR behind the plan.
  virtual const llvm::Instruction* SourceOf(const Origin& origin) const = 0;
  // Ends the builder's block.
  virtual void Leave(int64_t exit, llvm::ArrayRef<llvm::Value*> live_outs,
                     llvm::IRBuilderBase& builder) = 0;
  // Null unless the loop is to count what it does.
  virtual Tally* tally() { return nullptr; }
  virtual void AfterGuard(const VPRecipe& guard, llvm::Value* holds, llvm::IRBuilderBase& builder) {
  }

  // Whether it has the code of the remainder loop and of all that follows it.
  virtual bool HasRemainder() const = 0;
  // Ends the builder's block with a jump to that code. There is a start value per loop phi.
  virtual void EnterRemainder(const VPRegionBlock& loop, llvm::ArrayRef<llvm::Value*> starts,
                              llvm::IRBuilderBase& builder) = 0;
};

class Emitter {
 public:
  // Code goes at the end of `start`, and new blocks follow it.
  Emitter(const VPlan& plan, Host& host, llvm::BasicBlock* start, bool portable);

  const VPlan& plan() const { return plan_; }
  Host& host() const { return host_; }
  const Isa& isa() const { return isa_; }
  llvm::IRBuilderBase& builder() { return builder_; }

  // For lanes, the type of each.
  static llvm::Type* TypeOf(const VPValue* value);

  // A scalar or a vector whole, and one of the lanes of a value in that form.
  llvm::Value* Get(const VPValue* value, unsigned lane = 0);
  Values Get(llvm::ArrayRef<VPValue*> values, unsigned lane = 0);
  void Set(const VPValue* value, llvm::Value* to, unsigned lane = 0);
  // `Get` then extracts each lane where it is used, so that the lanes do not all need registers.
  void Unpack(const VPRecipe& unpack);
  // Null if the recipe has none.
  llvm::Value* MaskOf(const VPRecipe& recipe);

  // Whether some store of the plan may touch what `load` reads.
  bool MayBeOverwritten(const VPRecipe& load) const;

  // Where `MaskBits` keeps what it made of a mask in a block.
  llvm::Value*& KnownBits(const VPValue* mask, const VPBlock* block) {
    return bits_[{mask, block}];
  }

  // Where diverted accesses go. Loads have a word of their own, so that they wait for no store.
  llvm::Value* SpareWord(bool for_stores);

  // The blocks that have been entered, from `start` on.
  auto blocks() const {
    return llvm::make_range(first_block_->getIterator(), std::next(last_block_->getIterator()));
  }
  // A block is in no function until it is entered.
  llvm::BasicBlock* NewBlock(const llvm::Twine& name);
  void Enter(llvm::BasicBlock* block);

  // Gives the code that follows the source position of `origin`, if it has one.
  void MoveTo(const Origin& origin);
  // Puts the recipe's flags and metadata on `value`, unless that was folded to a constant.
  llvm::Value* Annotate(llvm::Value* value, const VPRecipe& recipe);
  // Keeps x86's backend from splitting registers of this width, which only LLVM's own operations
  // survive.
  void RequireRegisters(unsigned bits);

 private:
  struct Scopes {
    llvm::MDNode* own = nullptr;
    llvm::MDNode* others = nullptr;
  };

  llvm::Value* ExtractLane(const VPRecipe& unpack, unsigned lane);
  void DeclareScopes();
  void AnnotateAccess(llvm::Instruction& access, const VPRecipe& recipe);

  const VPlan& plan_;
  Host& host_;
  Isa isa_;
  llvm::IRBuilder<> builder_;
  llvm::BasicBlock* first_block_;
  llvm::BasicBlock* last_block_;
  llvm::DenseMap<const VPValue*, llvm::SmallVector<llvm::Value*, 1>> values_;
  llvm::DenseMap<std::pair<const VPValue*, const VPBlock*>, llvm::Value*> bits_;
  std::array<llvm::Value*, 2> spare_words_ = {};
  std::map<int64_t, Scopes> scopes_;           // By alias class.
  std::map<int64_t, const VPRecipe*> stores_;  // One per alias class, and -1 for none.
};

}  // namespace vplan

#endif  // VPLAN_CODEGEN_EMITTER_H_
