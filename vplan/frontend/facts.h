#ifndef VPLAN_FRONTEND_FACTS_H_
#define VPLAN_FRONTEND_FACTS_H_

#include "llvm/ADT/SmallPtrSet.h"
#include "vplan/frontend/main_path.h"
#include "vplan/frontend/scev_expander.h"

namespace llvm {
class BranchInst;
class LoadInst;
class PHINode;
}  // namespace llvm

namespace vplan {

// Brings into the plan what scalar evolution can prove of a nest.
class Facts {
 public:
  Facts(llvm::Loop& nest, const MainPath& path, const Analyses& analyses, ValueMap& values);

  LoopAttributes AttributesOf(llvm::Loop& loop) const;

  // What a header phi is in the iteration at which the plan enters `loop`.
  VPValue* StartOf(llvm::PHINode& phi, const llvm::Loop& loop);

  // The condition under which `branch` leaves `loop`, with `counted` around each part of it that
  // can be counted.
  VPValue* ExitCondition(const llvm::Loop& loop, const llvm::BranchInst& branch,
                         VPBuilder& builder);

  // The no-wrap flags that the increment of a header phi may be given.
  Flags IncrementFlags(const llvm::Loop& loop, llvm::PHINode& phi) const;

  // Whether `load` could run in every iteration that the counted exits allow. Ask this after all
  // exit conditions.
  bool IsSafe(llvm::LoadInst& load) const;

 private:
  struct Exit {
    const llvm::Loop& loop;
    const llvm::BasicBlock* block;
    VPBuilder& builder;
  };

  VPValue* CountedCondition(const Exit& exit, llvm::Value* condition, bool if_true, unsigned depth);
  VPValue* PlainCondition(const Exit& exit, llvm::Value* condition, bool if_true);
  VPValue* ResumedStartOf(llvm::PHINode& phi);

  bool Resumes(const llvm::Loop& loop) const { return path_.resumes && &loop == &nest_; }
  bool IsSureToRun(llvm::LoadInst& load) const;

  llvm::Loop& nest_;
  const MainPath& path_;
  const Analyses& analyses_;
  ValueMap& values_;
  ScevExpander plain_;
  ScevExpander frozen_;
  // The nest's own exits whose bound LLVM knows better than the plan does.
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> uncounted_bounds_;
  bool latch_is_counted_ = false;
  llvm::DenseMap<const llvm::PHINode*, VPValue*> starts_;
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_FACTS_H_
