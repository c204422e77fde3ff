#include "vplan/frontend/nests/import_nest.h"

#include <bit>

#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "vplan/frontend/nests/arrays.h"
#include "vplan/frontend/nests/plain.h"
#include "vplan/frontend/nests/polynomial_reader.h"
#include "vplan/frontend/nests/predicates.h"
#include "vplan/frontend/nests/steady_loads.h"

namespace vplan::nest {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Loop;
using llvm::Value;

constexpr size_t kMaxPaths = 8;

class Importer {
 public:
  Importer(Loop& root, const SourceAnalyses& analyses, ImportedNest& nest)
      : root_(root),
        analyses_(analyses),
        tree_(nest.tree),
        reader_(root, analyses.evolution, nest),
        masks_(nest.tree),
        arrays_(root, analyses, nest.tree) {}

  bool Run(const std::vector<llvm::LoadInst*>& steady = {}) {
    if (!arrays_.Find() || !ImportLoop(root_, {Path()}, tree_.body)) return false;
    for (llvm::PHINode& phi : root_.getExitBlock()->phis()) tree_.results.push_back(ValueOf(&phi));
    tree_.Rewrite(tree_.body.front(),
                  [&](const Expr* expr) { return tests_.lookup_or(expr, expr); });
    // The guard reads the tables, so it must be sure that the source does.
    if (!addresses_are_plain_ || (has_tables_ && !steady.empty() && !StoresOnlyReals()))
      return false;
    for (llvm::LoadInst* load : steady) {
      if (!ValueOf(load)->Is(Expr::Kind::kLoad)) return false;
      tree_.guard.steady.push_back(ValueOf(load));
    }
    return KeepsErrno() &&
           CompleteGuard(tree_, [&](unsigned a, unsigned b) { return arrays_.MayOverlap(a, b); });
  }

 private:
  // Each call that may set `errno` must run whenever a store of its own loop needs its result, and
  // at no other time. Nothing else in the nest may touch `errno`.
  bool KeepsErrno() const {
    std::set<const Value*> kept;
    ForEachNode(tree_.body.front(), [&](const Node& loop) {
      for (const Node& node : loop.body) {
        if (!node.value || node.access.mask || !loop.source) continue;
        for (const Expr* expr : Reach({node.value})) {
          const auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(expr->source);
          if (call && analyses_.loops.getLoopFor(call->getParent()) == loop.source)
            kept.insert(call);
        }
      }
    });
    return llvm::all_of(errno_calls_, [&](const Instruction* call) {
      auto may_touch = [&](const Access* access) {
        return !access->type->isFloatingPointTy() && !access->type->isPointerTy();
      };
      return kept.contains(call) && ErrnoCodeOf(*call) == ErrnoCodeOf(*errno_calls_.front()) &&
             llvm::none_of(AccessesIn(tree_.body.front()), may_touch);
    });
  }

  // By the rules of the language, such stores change no pointer and no count.
  bool StoresOnlyReals() const {
    return llvm::all_of(AccessesIn(tree_.body.front()), [](const Access* access) {
      const auto* store = llvm::cast<Instruction>(access->source);
      return !store->mayWriteToMemory() ||
             (access->type->isFloatingPointTy() && store->hasMetadata(llvm::LLVMContext::MD_tbaa));
    });
  }

  const Expr* ValueOf(Value* value) {
    const Expr*& expr = values_[value];
    if (!expr) expr = Invariant(value);
    return expr;
  }

  const Expr* Invariant(Value* value) {
    return tree_.Add({.kind = Expr::Kind::kInvariant, .type = value->getType(), .source = value});
  }

  // An index that starts where the source's does keeps the addresses of a triangle simple.
  Polynomial FirstIndex(Loop& loop) {
    for (llvm::PHINode& phi : loop.getHeader()->phis()) {
      if (!phi.getType()->isIntegerTy()) continue;
      const auto* induction = dyn_cast<llvm::SCEVAddRecExpr>(analyses_.evolution.getSCEV(&phi));
      if (!induction || induction->getLoop() != &loop) continue;
      const llvm::SCEV* step = induction->getOperand(1);
      if (!step->isOne() && !step->isAllOnesValue()) continue;
      const std::optional<Polynomial> start = reader_.Read(induction->getStart());
      if (start && !reader_.IndexTerms(*start).IsZero() && reader_.IsPlainBound(*start))
        return reader_.IndexTerms(*start) * Polynomial(step->isOne() ? 1 : -1);
    }
    return {};
  }

  // Whether a loop under `predicate` runs just if it has `back_edges` of 0 or more.
  bool SkipsEmptyLoop(const Predicate& predicate, const Polynomial& back_edges) {
    if (predicate.size() != 1 || predicate.front().size() != 1) return false;
    const auto [condition, holds] = predicate.front().front();
    const auto* test = llvm::dyn_cast_or_null<llvm::ICmpInst>(condition->source);
    const std::optional<Polynomial> excess = test ? reader_.ReadDifference(*test) : std::nullopt;
    if (!excess) return false;
    const auto relation = holds ? test->getPredicate() : test->getInversePredicate();
    const Polynomial lack = Polynomial() - *excess;
    const Polynomial count = back_edges + Polynomial(1);
    if (llvm::ICmpInst::isGT(relation)) return *excess == count;
    if (llvm::ICmpInst::isGE(relation)) return *excess == back_edges;
    if (llvm::ICmpInst::isLT(relation)) return lack == count;
    if (llvm::ICmpInst::isLE(relation)) return lack == back_edges;
    reader_.Require(count);
    return relation == llvm::ICmpInst::ICMP_NE && (*excess == count || lack == count);
  }

  // Notes that a branch goes its way just if `inequality` holds, which a pass may come to know.
  void AddTest(std::pair<const Expr*, bool> branch, const Polynomial& inequality) {
    const auto [condition, holds] = branch;
    const Expr* index = tree_.Add({.kind = Expr::Kind::kIndex,
                                   .type = llvm::Type::getInt64Ty(condition->type->getContext()),
                                   .polynomial = holds ? inequality : Negation(inequality)});
    tests_[condition] =
        tree_.Add({.kind = Expr::Kind::kTest, .type = condition->type, .operands = {index}});
  }

  bool ImportLoop(Loop& loop, const Predicate& predicate, Nodes& nodes) {
    const llvm::SCEV* taken = analyses_.evolution.getBackedgeTakenCount(&loop);
    const std::optional<Polynomial> back_edges = reader_.Read(taken);
    if (!back_edges || !reader_.IsPlainBound(*back_edges)) return false;
    const Expr* mask = masks_.Of(predicate);
    if (mask && !SkipsEmptyLoop(predicate, *back_edges)) return false;
    if (mask) AddTest(predicate.front().front(), *back_edges);
    if (!mask) reader_.Require(*back_edges);
    if (const unsigned bits = taken->getType()->getIntegerBitWidth(); bits < 59)
      reader_.Require(Below(*back_edges, Polynomial(int64_t{1} << bits)));
    const Polynomial first = FirstIndex(loop);
    const Polynomial last = first + *back_edges;
    if (!reader_.IsPlainBound(last)) return false;

    Node node = LoopNode(tree_.NewSymbol(), {first}, {last + Polynomial(1)}, {});
    node.source = &loop;
    reader_.Enter(loop, {node.symbol, first, last});
    std::vector<llvm::PHINode*> phis;
    for (llvm::PHINode& phi : loop.getHeader()->phis()) {
      reader_.Follow(phi, phi.getType()->isPointerTy() ? arrays_.BaseOf(&phi) : nullptr);
      if (auto value = phi.getType()->isIntegerTy() ? reader_.Read(reader_.EvolutionOf(&phi))
                                                    : std::nullopt) {
        values_[&phi] =
            tree_.Add({.kind = Expr::Kind::kIndex, .type = phi.getType(), .polynomial = *value});
        continue;
      }
      phis.push_back(&phi);
      node.carried.push_back({tree_.NewSymbol(), tree_.NewSymbol(),
                              ValueOf(phi.getIncomingValueForBlock(loop.getLoopPreheader()))});
      values_[&phi] = tree_.Variable(node.carried.back().inside, phi.getType());
    }
    skippable_loops_ += mask != nullptr;
    if (!ImportBody(loop, node.body)) return false;
    skippable_loops_ -= mask != nullptr;
    reader_.Leave();
    for (auto [phi, carried] : llvm::zip(phis, node.carried))
      carried.next = ValueOf(phi->getIncomingValueForBlock(loop.getLoopLatch()));
    if (!ImportLiveOuts(loop, node)) return false;
    if (mask) Unmask(node, mask);
    nodes.push_back(std::move(node));
    return true;
  }

  bool ImportLiveOuts(Loop& loop, Node& node) {
    for (llvm::PHINode& phi : loop.getExitBlock()->phis()) {
      if (!IsPlainType(phi.getType())) return false;
      const Expr* value = ValueOf(phi.getIncomingValue(0));
      if (loop.isLoopInvariant(phi.getIncomingValue(0))) {
        values_[&phi] = value;
        continue;
      }
      auto carries = [&](const Carried& carried) { return carried.next == value; };
      if (llvm::none_of(node.carried, carries)) {
        node.carried.push_back(
            {tree_.NewSymbol(), tree_.NewSymbol(), tree_.Poison(phi.getType()), value});
      }
      const Carried& carried = *llvm::find_if(node.carried, carries);
      values_[&phi] = tree_.Variable(carried.after, phi.getType());
      if (loop.getExitBlock()->getSingleSuccessor())
        starts_[values_[&phi]] = {carried.start, loop.getExitBlock()};
    }
    return true;
  }

  // `mask` holds in each iteration of `loop`. The start of a variable is computed even if none
  // runs.
  void Unmask(Node& loop, const Expr* mask) {
    const std::vector<Carried> before = loop.carried;
    tree_.Rewrite(loop, [&](const Expr* expr) {
      if (expr->access.mask != mask) return expr;
      Access access = expr->access;
      access.mask = nullptr;
      return tree_.Load(std::move(access));
    });
    for (auto [carried, old] : llvm::zip(loop.carried, before)) carried.start = old.start;
  }

  // The guard can see to it that a branch which never changes leads to the loops behind it.
  std::optional<unsigned> AssumedWay(const Loop& loop, const llvm::BranchInst& branch) const {
    if (!root_.isLoopInvariant(branch.getCondition())) return std::nullopt;
    auto leads_to_loop = [&](unsigned way) {
      const llvm::BasicBlockEdge edge(branch.getParent(), branch.getSuccessor(way));
      return llvm::any_of(loop, [&](const Loop* child) {
        return analyses_.dominators.dominates(edge, child->getHeader());
      });
    };
    if (leads_to_loop(0) == leads_to_loop(1)) return std::nullopt;
    return leads_to_loop(0) ? 0 : 1;
  }

  bool ImportBody(Loop& loop, Nodes& nodes) {
    llvm::LoopBlocksRPO order(&loop);
    order.perform(&analyses_.loops);
    llvm::SmallPtrSet<const BasicBlock*, 16> done;
    for (BasicBlock* block : order) {
      Loop* home = analyses_.loops.getLoopFor(block);
      const bool enters = home->getParentLoop() == &loop && home->getHeader() == block;
      done.insert(block);
      if (home != &loop && !enters) continue;
      Predicate predicate;
      if (block == loop.getHeader()) predicate = {Path()};
      for (BasicBlock* from : llvm::predecessors(block)) {
        if (block == home->getHeader() && (!enters || home->contains(from))) continue;
        if (!done.contains(from)) return false;  // A cycle that is no loop.
        llvm::append_range(predicate, edges_[{from, block}]);
      }
      Simplify(predicate);
      if (predicate.empty()) continue;
      if (predicate.size() > kMaxPaths) return false;
      if (enters) {
        if (!ImportLoop(*home, predicate, nodes)) return false;
        edges_[{home->getLoopLatch(), home->getExitBlock()}] = predicate;
        continue;
      }
      if (block == loop.getLoopLatch()) predicate = {Path()};
      for (Instruction& instruction : *block) {
        if (!ImportInstruction(instruction, masks_.Of(predicate), nodes)) return false;
      }
      if (block != loop.getLoopLatch() && !ImportBranch(loop, *block, predicate)) return false;
    }
    return true;
  }

  bool ImportBranch(const Loop& loop, BasicBlock& block, const Predicate& predicate) {
    const auto& branch = *llvm::cast<llvm::BranchInst>(block.getTerminator());
    if (branch.isUnconditional()) {
      edges_[{&block, branch.getSuccessor(0)}] = predicate;
      return true;
    }
    if (branch.getSuccessor(0) == branch.getSuccessor(1)) return false;
    const Expr* condition = ValueOf(branch.getCondition());
    if (const std::optional<unsigned> way = AssumedWay(loop, branch)) {
      tree_.guard.conditions.push_back(masks_.Of(Predicate{{{condition, *way == 0}}}));
      edges_[{&block, branch.getSuccessor(*way)}] = predicate;
      return true;
    }
    for (const unsigned way : {0, 1}) {
      Predicate& edge = edges_[{&block, branch.getSuccessor(way)}] = predicate;
      for (Path& path : edge) path.emplace_back(condition, way == 0);
    }
    return true;
  }

  // LLVM makes `i == 0 ? 0 : i * n` of `i * n`, where a branch tells it so.
  void Generalize(llvm::PHINode& phi, const Predicate& when, BasicBlock* special,
                  BasicBlock* general) {
    if (!phi.getType()->isIntegerTy(64) || when.size() != 1 || when.front().empty()) return;
    const auto [condition, holds] = when.front().back();
    const auto* test = llvm::dyn_cast_or_null<llvm::ICmpInst>(condition->source);
    if (test && (holds ? test->getPredicate() : test->getInversePredicate()) == test->ICMP_EQ)
      reader_.Unify(phi, *test, phi.getIncomingValueForBlock(special),
                    phi.getIncomingValueForBlock(general));
  }

  const Expr* Merge(llvm::PHINode& phi) {
    std::vector<std::pair<const Predicate*, BasicBlock*>> ways;
    for (BasicBlock* from : phi.blocks()) {
      const Predicate& edge = edges_[{from, phi.getParent()}];
      if (!edge.empty()) ways.emplace_back(&edge, from);
    }
    auto value_of = [&](size_t way) {
      return ValueOf(phi.getIncomingValueForBlock(ways[way].second));
    };
    for (size_t way = 0; way < 2 && ways.size() == 2; ++way)
      Generalize(phi, *ways[way].first, ways[way].second, ways[1 - way].second);
    // A loop that is skipped leaves its variables as they start.
    for (size_t way = 0; way < 2 && ways.size() == 2; ++way) {
      if (starts_.lookup(value_of(way)) == std::pair(value_of(1 - way), ways[way].second))
        return value_of(way);
    }
    const Expr* merged = value_of(0);
    for (size_t way = 1; way < ways.size(); ++way)
      merged = masks_.Select(masks_.Of(*ways[way].first), value_of(way), merged);
    return merged;
  }

  Access AccessTo(Value* pointer, Instruction& source, llvm::Type* type, const Expr* mask) {
    Access access = {.array = arrays_.NumberOf(pointer),
                     .mask = mask,
                     .type = type,
                     .bytes = static_cast<int64_t>(source.getDataLayout().getTypeStoreSize(type)),
                     .source = &source};
    Value* base = arrays_.BaseOf(pointer);
    if (std::optional<Polynomial> offset = reader_.ReadOffset(pointer, base)) {
      access.offset = std::move(*offset);
    } else {
      access.pointer = ValueOf(pointer);
      addresses_are_plain_ &= reader_.IsBasedOn(pointer, base);
    }
    if (!root_.isLoopInvariant(base)) {
      has_tables_ = true;
      addresses_are_plain_ &=
          !access.pointer && sure_loads_.contains(base) && arrays_.AddRow(*ValueOf(base), access);
    }
    return access;
  }

  const Expr* Load(Access access, Nodes& nodes) {
    if (!tree_.arrays[access.array].written) return tree_.Load(std::move(access));
    nodes.push_back(LoadNode(tree_.NewSymbol(), std::move(access)));
    return tree_.Variable(nodes.back().symbol, nodes.back().access.type);
  }

  // LLVM has made these of loops, and here they are loops again.
  bool ImportBulk(llvm::MemIntrinsic& bulk, Nodes& nodes) {
    const auto length = reader_.ReadExactly(reader_.EvolutionOf(bulk.getLength()), false);
    if (!length) return false;
    uint64_t bits = 8;
    for (const auto& [monomial, coefficient] : length->terms()) bits |= coefficient;
    const int64_t bytes = int64_t{1} << std::countr_zero(bits);
    Polynomial count;
    for (const auto& [monomial, coefficient] : length->terms())
      count = count + Polynomial(coefficient / bytes, monomial);
    llvm::Type* type = llvm::IntegerType::get(bulk.getContext(), 8 * bytes);
    Node loop = LoopNode(tree_.NewSymbol(), {Polynomial()}, {count}, {});
    bool regular = reader_.IsPlainBound(count);
    auto element_of = [&](Value* pointer) {
      Access access = AccessTo(pointer, bulk, type, nullptr);
      access.offset = access.offset + Polynomial(bytes, {loop.symbol});
      regular &= !access.pointer;
      return access;
    };
    const Expr* value = nullptr;
    if (auto* copy = dyn_cast<llvm::MemCpyInst>(&bulk)) {
      value = Load(element_of(copy->getRawSource()), loop.body);
    } else if (auto* byte = dyn_cast<llvm::ConstantInt>(bulk.getArgOperand(1))) {
      value = Invariant(
          llvm::ConstantInt::get(type, llvm::APInt::getSplat(8 * bytes, byte->getValue())));
    }
    loop.body.push_back(StoreNode(element_of(bulk.getRawDest()), value));
    nodes.push_back(std::move(loop));
    return value && regular;
  }

  bool ImportInstruction(Instruction& instruction, const Expr* mask, Nodes& nodes) {
    if (instruction.isTerminator() || IsHint(instruction) || values_.contains(&instruction))
      return true;
    if (auto* bulk = dyn_cast<llvm::MemIntrinsic>(&instruction))
      return !mask && ImportBulk(*bulk, nodes);
    if (ErrnoCodeOf(instruction) != ErrnoCode::kNone) {
      if (mask) return false;
      errno_calls_.push_back(&instruction);
    }
    const Expr* value = nullptr;
    if (auto* phi = dyn_cast<llvm::PHINode>(&instruction)) {
      value = Merge(*phi);
    } else if (auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
      value = Load(AccessTo(load->getPointerOperand(), *load, load->getType(), mask), nodes);
      if (!mask && skippable_loops_ == 0) sure_loads_.insert(load);
    } else if (auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
      value = ValueOf(store->getValueOperand());
      nodes.push_back(
          StoreNode(AccessTo(store->getPointerOperand(), *store, value->type, mask), value));
    } else {
      Expr operation = {
          .kind = Expr::Kind::kOperation,
          .type = instruction.getType(),
          .source = &instruction,
          .opcode = OpcodeOf(instruction),
          .intrinsic = isa<llvm::CallInst>(instruction)
                           ? llvm::cast<llvm::CallInst>(instruction).getIntrinsicID()
                           : 0,
          .associative = !isa<llvm::FPMathOperator>(instruction) || instruction.hasAllowReassoc()};
      for (Value* operand :
           llvm::drop_end(instruction.operand_values(), isa<llvm::CallInst>(instruction) ? 1 : 0))
        operation.operands.push_back(ValueOf(operand));
      value = tree_.Add(std::move(operation));
    }
    values_[&instruction] = value;
    return true;
  }

  Loop& root_;
  const SourceAnalyses& analyses_;
  Tree& tree_;
  PolynomialReader reader_;
  Masks masks_;
  Arrays arrays_;
  std::map<const Value*, const Expr*> values_;
  std::map<std::pair<const BasicBlock*, const BasicBlock*>, Predicate> edges_;
  llvm::DenseMap<const Expr*, const Expr*> tests_;
  std::vector<const Instruction*> errno_calls_;
  unsigned skippable_loops_ = 0;       // Around the current block.
  std::set<const Value*> sure_loads_;  // They run in all iterations of loops that all run.
  bool has_tables_ = false;
  bool addresses_are_plain_ = true;
  // For the result of a loop: its start, and the loop's exit block.
  llvm::DenseMap<const Expr*, std::pair<const Expr*, BasicBlock*>> starts_;
};

}  // namespace

std::unique_ptr<ImportedNest> ImportNest(Loop& root, const SourceAnalyses& analyses) {
  auto nest = std::make_unique<ImportedNest>();
  if (Importer(root, analyses, *nest).Run()) return nest;
  if (root.isInnermost()) return nullptr;
  nest = std::make_unique<ImportedNest>();
  bool imported = false;
  {
    const SteadyLoads steady(root, analyses);
    nest->borrowed = steady.copies();
    imported = !steady.loads().empty() && Importer(root, analyses, *nest).Run(steady.loads());
  }
  return imported ? std::move(nest) : nullptr;
}

ImportedNest::~ImportedNest() {
  for (Instruction* copy : llvm::reverse(borrowed)) copy->eraseFromParent();
}

}  // namespace vplan::nest
