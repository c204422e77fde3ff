// The control flow of a tree: loops, tiles and conditions.

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/SaveAndRestore.h"
#include "vplan/codegen/loop_metadata.h"
#include "vplan/codegen/nests/tree_emitter.h"

namespace vplan::nest {
namespace {

using llvm::BasicBlock;
using Values = TreeEmitter::Values;

// Shuffles within pieces of this size are cheap everywhere.
constexpr int64_t kPieceBytes = 16;

}  // namespace

void TreeEmitter::Emit(const Nodes& nodes) {
  for (const Node& node : nodes) Emit(node);
}

void TreeEmitter::Emit(const Node& node) {
  const Access& access = node.access;
  switch (node.kind) {
    case Node::Kind::kLoop:
      if (node.source) builder_.SetCurrentDebugLocation(node.source->getStartLoc());
      if (node.schedule.kind == Schedule::Kind::kRows) return EmitRows(node);
      return node.schedule.kind == Schedule::Kind::kLanes ? EmitLanes(node) : EmitLoop(node);
    case Node::Kind::kIf:
      return Branch(builder_.CreateICmpSGE(Least(node.condition), builder_.getInt64(0)),
                    [&] { EmitFullOrPartial(node.body); });
    case Node::Kind::kLoad: {
      const bool by_row = access.VariesWith(scope_.by_row);
      const bool by_lane = access.VariesWith(scope_.by_lane);
      std::map<Cell, Value*> loaded;
      for (const Cell cell : Cells(by_row, by_lane)) loaded[cell] = Load(access, cell);
      Values& values = scope_.symbols[node.symbol] = {};
      for (const Cell cell : Cells())
        values.push_back(loaded[{by_row ? cell.row : 0, by_lane ? cell.part : 0}]);
      if (by_row) scope_.by_row.insert(node.symbol);
      if (by_lane) scope_.by_lane.insert(node.symbol);
      return;
    }
    case Node::Kind::kStore:
      for (const auto [cell, value] : llvm::zip(Cells(), GetAll(node.value))) {
        if (auto held = held_.find({&access, cell}); held != held_.end()) {
          held->second.push_back(value);
        } else {
          Store(access, value, cell);
        }
      }
  }
}

void TreeEmitter::EmitLoop(const Node& loop) {
  Value* from = Greatest(loop.lower);
  Value* to = Least(loop.upper);
  Values carried;
  for (const Carried& variable : loop.carried) llvm::append_range(carried, GetAll(variable.start));
  if (scope_.lanes && loop.IsInnermost()) carried = EmitTransposing(loop, from, to, carried);
  carried = Loop(loop, from, to, loop.schedule.step, carried,
                 [&](Value* index, const Values& in) { return EmitIteration(loop, index, in); });
  BindVariables(loop, &Carried::after, carried);
}

Values TreeEmitter::EmitIteration(const Node& loop, Value* index, const Values& carried) {
  Bind(loop.symbol, index);
  BindVariables(loop, &Carried::inside, carried);
  Emit(loop.body);
  Values next;
  for (const Carried& variable : loop.carried) llvm::append_range(next, GetAll(variable.next));
  return next;
}

// Where each lane walks along a row of its own, a few iterations load and store a piece of each row
// at once. Moves `from` past the iterations that it emits.
Values TreeEmitter::EmitTransposing(const Node& loop, Value*& from, Value* to,
                                    const Values& carried) {
  const Lanes lanes = *scope_.lanes;
  std::vector<const Access*> loads;
  std::vector<const Access*> stores;
  int64_t count = lanes.vf;
  auto offer = [&](const Access& access, std::vector<const Access*>& list) {
    if (access.mask || !access.WalksRow(loop.symbol) || !Mentions(access.offset, lanes.index) ||
        access.IsConsecutive(lanes.index))
      return;
    list.push_back(&access);
    count = std::min(count, kPieceBytes / access.bytes);
  };
  for (const Expr* expr : ExprsIn(loop)) {
    if (expr->Is(Expr::Kind::kLoad)) offer(expr->access, loads);
  }
  for (const Node& node : loop.body) {
    if (!node.access.movable) continue;
    if (node.Is(Node::Kind::kLoad)) offer(node.access, loads);
    if (node.Is(Node::Kind::kStore) && !IsPartial(node.access)) offer(node.access, stores);
  }
  if (loads.empty() && stores.empty()) return carried;

  Value* length = Max(builder_.CreateSub(to, from), builder_.getInt64(0));
  Value* start = std::exchange(from, builder_.CreateAdd(from, builder_.CreateAnd(length, -count)));
  return Loop(loop, start, from, count, carried, [&](Value* index, Values values) {
    const Scope outside = scope_;
    Bind(loop.symbol, index);
    std::map<std::pair<const Access*, Cell>, Values> loaded;
    for (const Access* load : loads) {
      for (const Cell cell : Cells(load->VariesWith(scope_.by_row)))
        loaded[{load, cell}] = LoadTransposed(*load, cell, loop.symbol, count);
    }
    for (const Access* store : stores) {
      for (const Cell cell : Cells()) held_[{store, cell}] = {};
    }
    for (int64_t step = 0; step < count; ++step) {
      const llvm::SaveAndRestore iteration(scope_, outside);
      for (const auto& [place, vectors] : loaded) scope_.loaded[place] = vectors[step];
      values = EmitIteration(loop, builder_.CreateAdd(index, builder_.getInt64(step)), values);
    }
    for (const Access* store : stores) {
      for (const Cell cell : Cells())
        StoreTransposed(*store, cell, loop.symbol, held_[{store, cell}]);
    }
    held_.clear();
    return values;
  });
}

// The rows past the end repeat the last one. In lockstep they store just what that does.
void TreeEmitter::EmitRows(const Node& loop) {
  Value* from = Greatest(loop.lower);
  Value* to = Least(loop.upper);
  Loop(loop, from, to, loop.schedule.step, {}, [&](Value* first, const Values&) {
    Value* last = builder_.CreateSub(to, builder_.getInt64(1));
    Values& indices = scope_.symbols[loop.symbol] = {first};
    scope_.rows = loop.schedule.step;
    for (unsigned row = 1; row < scope_.rows; ++row)
      indices.push_back(Min(builder_.CreateAdd(first, builder_.getInt64(row)), last));
    scope_.by_row = {loop.symbol};
    Emit(loop.body);
    return Values();
  });
}

void TreeEmitter::EmitLanes(const Node& loop) {
  const Schedule& schedule = loop.schedule;
  Lanes lanes = {loop.symbol, schedule.vf, static_cast<unsigned>(schedule.step) / schedule.vf};
  const bool is_ragged = llvm::any_of(scope_.by_row, [&](Symbol row) {
    return llvm::any_of(loop.Domain(), [&](const auto& bound) { return Mentions(bound, row); });
  });
  for (unsigned row = 0; row < (is_ragged ? scope_.rows : 1); ++row) {
    lanes.low.push_back(Greatest(loop.lower, row));
    lanes.high.push_back(Least(loop.upper, row));
  }
  Value* from = lanes.low.front();
  Value* to = lanes.high.front();
  Value* full_from = from;
  Value* full_to = to;
  for (const auto [low, high] : llvm::zip(lanes.low, lanes.high)) {
    from = Min(from, low);
    to = Max(to, high);
    full_from = Max(full_from, low);
    full_to = Min(full_to, high);
  }
  if (is_ragged) {
    lanes.low.push_back(from);
    lanes.high.push_back(to);
  }
  Branch(builder_.CreateICmpSLT(from, to), [&] {
    if (schedule.origin) {
      Value* origin = Evaluate(*schedule.origin);
      auto round_down = [&](Value* index) {
        return builder_.CreateAdd(
            origin, builder_.CreateAnd(builder_.CreateSub(index, origin), -schedule.padding));
      };
      from = round_down(from);
      to = round_down(builder_.CreateAdd(to, builder_.getInt64(schedule.padding - 1)));
    }
    Loop(loop, from, to, schedule.step, {}, [&](Value* first, const Values&) {
      lanes.first = first;
      Value* end = builder_.CreateAdd(first, builder_.getInt64(schedule.step));
      Value* starts_inside = builder_.CreateICmpSGE(first, full_from);
      lanes.is_full = builder_.CreateAnd(starts_inside, builder_.CreateICmpSLE(end, full_to));
      Bind(loop.symbol, first);
      scope_.lanes = lanes;
      scope_.by_lane = {loop.symbol};
      EmitFullOrPartial(loop.body);
      return Values();
    });
  });
}

// Code that needs masks at the edge of a range gets a second version for that.
void TreeEmitter::EmitFullOrPartial(const Nodes& nodes) {
  if (!scope_.lanes || scope_.lanes->fill != Lanes::Fill::kUnknown ||
      llvm::none_of(nodes, [&](const Node& node) { return HasEdges(node); }))
    return Emit(nodes);
  auto emit = [&](Lanes::Fill fill) {
    scope_.lanes->fill = fill;
    Emit(nodes);
  };
  Branch(
      scope_.lanes->is_full, [&] { emit(Lanes::Fill::kFull); },
      [&] { emit(Lanes::Fill::kPartial); });
}

bool TreeEmitter::HasEdges(const Node& node) const {
  if (node.Is(Node::Kind::kIf)) return false;  // It sees to its own.
  const bool stores = node.Is(Node::Kind::kStore) && !IsScratch(node.access);
  auto has_edges = [&](const Access& access) {
    return !IsScratch(access) && (access.mask || Mentions(access.offset, scope_.lanes->index));
  };
  return stores || (node.IsAccess() && has_edges(node.access)) ||
         llvm::any_of(Reach(node.Roots()),
                      [&](const Expr* expr) {
                        return expr->opcode == Opcode::kCall ||
                               (expr->Is(Expr::Kind::kLoad) && has_edges(expr->access));
                      }) ||
         llvm::any_of(node.body, [&](const Node& child) { return HasEdges(child); });
}

void TreeEmitter::BindVariables(const Node& loop, Symbol Carried::* which, const Values& values) {
  const size_t cells = Cells().size();
  for (const auto [number, variable] : llvm::enumerate(loop.carried)) {
    scope_.symbols[variable.*which] = llvm::ArrayRef(values).slice(number * cells, cells).vec();
    if (!scope_.lanes) continue;
    scope_.by_row.insert(variable.*which);
    scope_.by_lane.insert(variable.*which);
  }
}

Values TreeEmitter::Loop(const Node& loop, Value* from, Value* to, int64_t step,
                         const Values& starts, LoopBody body) {
  const llvm::SaveAndRestore outside(scope_);
  const llvm::DebugLoc where = builder_.getCurrentDebugLocation();
  Value* runs = loop.schedule.kind == Schedule::Kind::kBlocks ? builder_.getTrue()
                                                              : builder_.CreateICmpSLT(from, to);
  BasicBlock* before = builder_.GetInsertBlock();
  BasicBlock* header = NewBlock("nest.loop");
  builder_.SetInsertPoint(header);
  auto add_phi = [&](Value* start) {
    llvm::PHINode* phi = builder_.CreatePHI(start->getType(), 2);
    phi->addIncoming(start, before);
    return phi;
  };
  llvm::PHINode* index = add_phi(from);
  Values phis;
  for (Value* start : starts) phis.push_back(add_phi(start));

  const Values nexts = body(index, phis);
  builder_.SetCurrentDebugLocation(where);
  BasicBlock* latch = builder_.GetInsertBlock();
  Value* next = builder_.CreateNSWAdd(index, builder_.getInt64(step));
  index->addIncoming(next, latch);
  BasicBlock* after = NewBlock("nest.after");
  Value* goes_on = step == 1 ? builder_.CreateICmpNE(next, to) : builder_.CreateICmpSLT(next, to);
  MarkLoop(loop, *builder_.CreateCondBr(goes_on, header, after), *header);
  builder_.SetInsertPoint(before);
  builder_.CreateCondBr(runs, header, after);

  builder_.SetInsertPoint(after);
  Values results;
  for (const auto [phi, start, value] : llvm::zip_equal(phis, starts, nexts)) {
    llvm::cast<llvm::PHINode>(phi)->addIncoming(value, latch);
    llvm::PHINode* result = add_phi(start);
    result->addIncoming(value, latch);
    results.push_back(result);
  }
  return results;
}

void TreeEmitter::MarkLoop(const Node& loop, llvm::Instruction& latch, BasicBlock& header) {
  llvm::LLVMContext& context = latch.getContext();
  llvm::SmallVector<llvm::Metadata*> properties = {nullptr};
  if (llvm::DILocation* start = latch.getDebugLoc().get()) {
    properties.push_back(start);
    // A profile knows a loop by its text, and must take this one for its source.
    for (const llvm::Loop* source : root_.getLoopsInPreorder()) {
      const llvm::Loop::LocRange range = source->getLocRange();
      if (range.getStart().get() != start || !range.getEnd()) continue;
      properties.push_back(range.getEnd().get());
      break;
    }
  }
  const bool is_tiled = scope_.lanes || loop.schedule.kind != Schedule::Kind::kInOrder;
  if (is_tiled) {
    properties.push_back(
        llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable")));
  } else if (loop.independent && loop.IsInnermost()) {
    llvm::MDNode* group = llvm::MDNode::getDistinct(context, {});
    for (BasicBlock& block :
         llvm::make_range(header.getIterator(), std::next(latch.getParent()->getIterator()))) {
      for (llvm::Instruction& access : block) {
        if (access.mayReadOrWriteMemory())
          access.setMetadata(llvm::LLVMContext::MD_access_group, group);
      }
    }
    properties.push_back(llvm::MDNode::get(
        context, {llvm::MDString::get(context, "llvm.loop.parallel_accesses"), group}));
  }
  llvm::MDNode* id = llvm::MDNode::getDistinct(context, properties);
  id->replaceOperandWith(0, id);
  latch.setMetadata(llvm::LLVMContext::MD_loop, id);
  if (is_tiled) MarkVectorized(latch, id, Product::kVectorLoop);
}

void TreeEmitter::Branch(Value* condition, llvm::function_ref<void()> then,
                         llvm::function_ref<void()> otherwise) {
  BasicBlock* before = builder_.GetInsertBlock();
  llvm::SmallVector<BasicBlock*, 2> starts;
  llvm::SmallVector<BasicBlock*, 2> ends;
  for (const llvm::function_ref<void()> emit : {then, otherwise}) {
    if (!emit) continue;
    const llvm::SaveAndRestore outside(scope_);
    builder_.SetInsertPoint(starts.emplace_back(NewBlock("nest.if")));
    emit();
    ends.push_back(builder_.GetInsertBlock());
  }
  BasicBlock* after = NewBlock("nest.join");
  for (BasicBlock* end : ends) {
    builder_.SetInsertPoint(end);
    builder_.CreateBr(after);
  }
  builder_.SetInsertPoint(before);
  builder_.CreateCondBr(condition, starts.front(), otherwise ? starts.back() : after);
  builder_.SetInsertPoint(after);
}

BasicBlock* TreeEmitter::NewBlock(const llvm::Twine& name) {
  return BasicBlock::Create(end_.getContext(), name, end_.getParent(), &end_);
}

}  // namespace vplan::nest
