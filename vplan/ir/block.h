// The hierarchical CFG. Each region holds an acyclic graph of blocks, kept in an order in which
// every edge points forward. A loop's back edge is implied: from its last block to its first.

#ifndef VPLAN_IR_BLOCK_H_
#define VPLAN_IR_BLOCK_H_

#include <array>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "llvm/ADT/iterator.h"
#include "llvm/ADT/simple_ilist.h"
#include "vplan/ir/overlays.h"
#include "vplan/ir/recipe.h"

namespace vplan {

class VPBlock {
 public:
  enum class Kind : uint8_t {
    kBasic,
    kRoot,       // The plan's top level. Its blocks without successors end in `leave`.
    kLoop,       // Stands between a preheader and an exit block that have no other neighbour there.
    kReplicate,  // Three blocks: `branch-on-mask`, the work, `pred-phi`s.
  };

  VPBlock(const VPBlock&) = delete;
  VPBlock& operator=(const VPBlock&) = delete;
  virtual ~VPBlock() = default;

  Kind kind() const { return kind_; }
  // Unique in the plan.
  const std::string& name() const { return name_; }
  void Rename(llvm::StringRef name);
  VPlan& plan() const { return plan_; }
  VPRegionBlock* parent() const { return parent_; }
  // The innermost loop around this block, itself excluded, or null.
  VPRegionBlock* EnclosingLoop() const;

  // An edge joins two blocks of one region, and may be there twice.
  llvm::ArrayRef<VPBlock*> predecessors() const { return predecessors_; }
  llvm::ArrayRef<VPBlock*> successors() const { return successors_; }
  // The caller keeps phis and terminators in step with these three.
  void AddSuccessor(VPBlock* to);
  void RemoveSuccessor(VPBlock* to);
  void SetPredecessorOrder(llvm::ArrayRef<VPBlock*> predecessors);
  // Makes `to`, which has no successors, the source of all edges that leave this block.
  void TransferSuccessors(VPBlock* to);

 protected:
  VPBlock(Kind kind, std::string name, VPlan& plan)
      : kind_(kind), name_(std::move(name)), plan_(plan) {}

 private:
  friend class VPRegionBlock;

  Kind kind_;
  std::string name_;
  VPlan& plan_;
  VPRegionBlock* parent_ = nullptr;
  std::list<std::unique_ptr<VPBlock>>::iterator position_;
  llvm::SmallVector<VPBlock*, 2> predecessors_;
  llvm::SmallVector<VPBlock*, 2> successors_;
};

class VPBasicBlock final : public VPBlock {
 public:
  using iterator = llvm::simple_ilist<VPRecipe>::iterator;

  VPBasicBlock(std::string name, VPlan& plan) : VPBlock(Kind::kBasic, std::move(name), plan) {}
  ~VPBasicBlock() override;
  static bool classof(const VPBlock* block) { return block->kind() == Kind::kBasic; }

  iterator begin() const { return recipes_.begin(); }
  iterator end() const { return recipes_.end(); }
  bool empty() const { return recipes_.empty(); }

  VPRecipe* terminator() const;
  iterator AfterPhis() const;
  iterator BeforeTerminator() const;
  llvm::iterator_range<iterator> phis() const { return {begin(), AfterPhis()}; }

  // Gives the recipe an id if it has none.
  VPRecipe* Insert(iterator before, std::unique_ptr<VPRecipe> recipe);
  std::unique_ptr<VPRecipe> Remove(VPRecipe* recipe);
  // Moves the recipes from `first` on, and the successors, to a new block that comes next in the
  // region. The two are left unconnected.
  VPBasicBlock* SplitAt(iterator first, llvm::StringRef name);

 private:
  mutable llvm::simple_ilist<VPRecipe> recipes_;
};

enum class LoopKind : uint8_t {
  kSource,  // As imported, or inside another loop.
  kVector,  // The loop that is being vectorized, or an epilogue.
  // The scalar remainder. No pass changes it, its child loops or the blocks after it, but for the
  // start values of its phis, so the backend can reuse the source's blocks.
  kRemainder,
};

// Which of the source's iterations a vector loop runs. skeleton.h shows their order.
enum class Duty : uint8_t {
  kMain,
  kPeel,      // Those before an aligned address.
  kEpilogue,  // Those that do not fill the main loop.
  kLast,      // One vector that steps back to end with the last iteration.
  kRow,       // All of them, if they are exactly as many as its lanes.
  kChannels,  // All whole vectors, if each loads just what the one before it stored.
};

// So many runs of a loop had about so many iterations.
struct TripShare {
  uint64_t trips;
  uint64_t runs;

  bool operator==(const TripShare&) const = default;
};

struct LoopAttributes {
  LoopKind kind = LoopKind::kSource;
  llvm::ElementCount vf = llvm::ElementCount::getFixed(1);
  unsigned uf = 1;
  bool widened = false;   // The canonical induction variable steps by VF x UF, not by 1.
  bool folded = false;    // A mask covers the last, partial iteration.
  bool parallel = false;  // The source promises that no memory dependence joins two iterations.
  bool ragged = false;    // Each iteration of the loop around it gets its trip count from the data.

  uint64_t max_lanes = 0;       // The most iterations that may run in lockstep; 0 for any number.
  uint64_t max_trips = 0;       // A proven bound on the source loop's iterations, or 0.
  uint64_t expected_trips = 0;  // From a constant or a close guess, or 0.
  Origin origin;
  Duty duty = Duty::kMain;
  // The scalar loop hands control back to the plan after a few iterations. So the plan may start at
  // any iteration, and may give up for a reason that soon passes.
  bool resumes = false;
  uint64_t scalar_start = 0;  // Where it resumes: the scalar loop runs so many iterations first.
  bool nested = false;        // The source has another loop around it.
  bool block_row = false;     // It runs along the rows of a block, which are all equally long.
  uint64_t exit_chance = 0;   // Of a search that tends to end soon, in thousandths per iteration.
  // From a profile or a hint, the shortest first. Any other count may still occur.
  std::vector<TripShare> usual_trips;
  uint64_t usual_stretch = 0;  // From a profile: the iterations between two side exits, or 0.

  // `expected_trips`, or else the mean of `usual_trips`, or else 0.
  uint64_t MeanTrips() const;
  // The share of the usual runs that have from `least` to `most` iterations, or 0.
  double ShareOfRuns(uint64_t least, uint64_t most = UINT64_MAX) const;

  llvm::ElementCount lanes() const { return vf.multiplyCoefficientBy(uf); }
  void CapLanes(uint64_t cap) { max_lanes = max_lanes == 0 ? cap : std::min(max_lanes, cap); }
};

class VPRegionBlock final : public VPBlock {
 public:
  VPRegionBlock(Kind kind, std::string name, VPlan& plan);
  static bool classof(const VPBlock* block) { return block->kind() != Kind::kBasic; }

  bool IsLoop() const { return kind() == Kind::kLoop; }
  bool IsReplicate() const { return kind() == Kind::kReplicate; }

  // A shallow traversal.
  auto blocks() const {
    return llvm::map_range(blocks_, [](const auto& block) { return block.get(); });
  }
  size_t num_blocks() const { return blocks_.size(); }
  // The first and the last block are basic.
  VPBasicBlock* entry() const { return cast<VPBasicBlock>(blocks_.front().get()); }
  VPBasicBlock* exiting() const { return cast<VPBasicBlock>(blocks_.back().get()); }
  // Whether `block` is this region or lies in it, at any depth.
  bool Contains(const VPBlock* block) const;
  bool Contains(const VPRecipe* recipe) const { return Contains(recipe->parent()); }
  // Whether `value` is defined in this region, at any depth.
  bool Defines(const VPValue* value) const;

  // A new, unconnected block after `after`, or at the end. The name is made unique.
  VPBasicBlock* AddBasicBlock(llvm::StringRef name, VPBlock* after = nullptr);
  VPRegionBlock* AddRegion(Kind kind, llvm::StringRef name, VPBlock* after = nullptr);
  void MoveBlockAfter(VPBlock* block, VPBlock* after);
  // Removes its edges too. Nothing outside it may use its values.
  void EraseBlock(VPBlock* block);

  // The rest is for loops.
  LoopAttributes& loop() { return loop_; }
  const LoopAttributes& loop() const { return loop_; }
  VPBasicBlock* preheader() const { return cast<VPBasicBlock>(predecessors().front()); }
  VPBasicBlock* exit_block() const { return cast<VPBasicBlock>(successors().front()); }
  llvm::SmallVector<VPLoopPhiRecipe*> LoopPhis() const;
  VPIterateRecipe* iterate() const;  // Or null.
  VPRegionValue* canonical_iv() const { return &canonical_iv_; }
  VPSymbolicValue* vf() const { return &vf_; }
  VPSymbolicValue* vf_times_uf() const { return &vf_times_uf_; }
  VPSymbolicValue* vector_trip_count() const { return &vector_trip_count_; }
  std::array<VPLoopValue*, 4> loop_values() const {
    return {canonical_iv(), vf(), vf_times_uf(), vector_trip_count()};
  }

 private:
  VPBlock* Adopt(std::unique_ptr<VPBlock> block, VPBlock* after);

  LoopAttributes loop_;
  mutable VPRegionValue canonical_iv_;
  mutable VPSymbolicValue vf_;
  mutable VPSymbolicValue vf_times_uf_;
  mutable VPSymbolicValue vector_trip_count_;
  std::list<std::unique_ptr<VPBlock>> blocks_;
};

// Deep traversals of `block` and all that it holds, in order. They return snapshots, so the caller
// may change the plan on the way.
llvm::SmallVector<VPBlock*> BlocksIn(const VPBlock& block);
llvm::SmallVector<VPBasicBlock*> BasicBlocksIn(const VPBlock& block);
llvm::SmallVector<VPRegionBlock*> LoopsIn(const VPBlock& block);
llvm::SmallVector<VPRecipe*, 0> RecipesIn(const VPBlock& block);

}  // namespace vplan

#endif  // VPLAN_IR_BLOCK_H_
