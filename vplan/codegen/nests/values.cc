// The values of polynomials and expressions.

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "vplan/codegen/nests/tree_emitter.h"

namespace vplan::nest {

using llvm::Value;

Value* TreeEmitter::Evaluate(const Polynomial& polynomial, unsigned row) {
  if (const std::optional<int64_t> constant = polynomial.AsConstant())
    return builder_.getInt64(*constant);
  if (polynomial.TermsWith([&](Symbol symbol) { return scope_.by_row.contains(symbol); }).IsZero())
    row = 0;
  Value*& sum = scope_.sums[{polynomial, row}];
  if (sum) return sum;
  // What changes most often is added last, so that the rest can leave the loop.
  std::optional<Symbol> latest;
  auto depth_of = [&](Symbol symbol) {
    const auto* step = llvm::dyn_cast<llvm::Instruction>(SymbolAt(symbol, {}));
    return step ? step->getParent()->getNumber() : 0;
  };
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    for (const Symbol symbol : monomial) {
      if (!latest || depth_of(symbol) > depth_of(*latest)) latest = symbol;
    }
  }
  const Polynomial factor = polynomial.CoefficientOf(*latest);
  const Polynomial rest = polynomial - factor * Of(*latest);
  Value* term = SymbolAt(*latest, {row, 0});
  if (factor != Polynomial(1)) {
    Value*& product = scope_.sums[{factor * Of(*latest), row}];
    if (!product) product = builder_.CreateMul(term, Evaluate(factor, row));
    term = product;
  }
  return sum = rest.IsZero() ? term : builder_.CreateAdd(Evaluate(rest, row), term);
}

Value* TreeEmitter::Least(const std::vector<Polynomial>& values, unsigned row) {
  Value* least = Evaluate(values.front(), row);
  for (const Polynomial& value : values) least = Min(least, Evaluate(value, row));
  return least;
}

Value* TreeEmitter::Greatest(const std::vector<Polynomial>& values, unsigned row) {
  Value* greatest = Evaluate(values.front(), row);
  for (const Polynomial& value : values) greatest = Max(greatest, Evaluate(value, row));
  return greatest;
}

std::vector<TreeEmitter::Cell> TreeEmitter::Cells(bool by_row, bool by_lane) const {
  if (!scope_.lanes) return {Cell()};
  std::vector<Cell> cells;
  for (unsigned row = 0; row < (by_row ? scope_.rows : 1); ++row) {
    for (unsigned part = 0; part < (by_lane ? scope_.lanes->parts : 1); ++part)
      cells.push_back({row, part});
  }
  return cells;
}

Value* TreeEmitter::SymbolAt(Symbol symbol, Cell cell) const {
  const Values& values = scope_.symbols.at(symbol);
  if (values.size() == 1) return values.front();
  if (values.size() == scope_.rows) return values[cell.row];
  return values[cell.row * scope_.lanes->parts + cell.part];
}

// Each update of an accumulator is done for all cells before the next one, and all else just before
// its first use. That keeps few registers busy.
TreeEmitter::Values TreeEmitter::GetAll(const Expr* expr) {
  for (const Expr* step : Reach({expr})) {
    auto is_variable = [&](Symbol symbol) {
      return scope_.by_row.contains(symbol) && scope_.by_lane.contains(symbol);
    };
    if (llvm::none_of(step->symbols, is_variable)) continue;
    for (const Cell cell : Cells()) Get(step, cell);
  }
  Values values;
  for (const Cell cell : Cells()) values.push_back(GetWide(expr, cell));
  return values;
}

Value* TreeEmitter::Get(const Expr* expr, Cell cell) {
  if (!expr->UsesAny(scope_.by_row)) cell.row = 0;
  if (!expr->UsesAny(scope_.by_lane)) cell.part = 0;
  if (auto found = scope_.values.find({expr, cell}); found != scope_.values.end())
    return found->second;
  Value* value = Compute(*expr, cell);
  return scope_.values[{expr, cell}] = value;
}

Value* TreeEmitter::GetWide(const Expr* expr, Cell cell) { return Splat(Get(expr, cell)); }

Value* TreeEmitter::Compute(const Expr& expr, Cell cell) {
  const bool is_wide = expr.UsesAny(scope_.by_lane);
  switch (expr.kind) {
    case Expr::Kind::kInvariant:
      return expr.source;
    case Expr::Kind::kIndex: {
      Value* first = builder_.CreateTrunc(Evaluate(expr.polynomial, cell.row), expr.type);
      if (!is_wide) return first;
      Value* step = Evaluate(expr.polynomial.CoefficientOf(scope_.lanes->index));
      Value* steps = builder_.CreateMul(Splat(builder_.CreateTrunc(step, expr.type)),
                                        Offsets(expr.type, cell.part));
      return builder_.CreateAdd(Splat(first), steps);
    }
    case Expr::Kind::kVariable:
      return SymbolAt(expr.variable, cell);
    case Expr::Kind::kLoad:
      return Load(expr.access, cell);
    case Expr::Kind::kOperation:
      return Imitate(expr, cell);
    case Expr::Kind::kSelect: {
      Values operands;
      for (const Expr* operand : expr.operands)
        operands.push_back(is_wide ? GetWide(operand, cell) : Get(operand, cell));
      return builder_.CreateSelect(operands[0], operands[1], operands[2]);
    }
    case Expr::Kind::kTest:
      return builder_.CreateIsNotNeg(Get(expr.operands.front(), cell));
    case Expr::Kind::kNot:
      return builder_.CreateNot(Get(expr.operands.front(), cell));
  }
  llvm_unreachable("not an expression");
}

Value* TreeEmitter::Imitate(const Expr& expr, Cell cell) {
  const bool is_wide = expr.UsesAny(scope_.by_lane);
  const auto* source = llvm::cast<llvm::Instruction>(expr.source);
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(source);
  if (is_wide && !call && llvm::isa<llvm::CallInst>(source)) return CallInLanes(expr, cell);
  Values operands;
  for (const auto [number, operand] : llvm::enumerate(expr.operands)) {
    const bool stays_scalar =
        call && llvm::isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), number, nullptr);
    operands.push_back(is_wide && !stays_scalar ? GetWide(operand, cell) : Get(operand, cell));
  }
  llvm::Type* type = is_wide ? Wide(expr.type) : expr.type;
  llvm::Instruction* copy = nullptr;
  if (call && is_wide) {
    copy = builder_.CreateIntrinsic(type, call->getIntrinsicID(), operands);
    copy->copyIRFlags(source);
  } else {
    copy = source->clone();
    for (const auto [number, operand] : llvm::enumerate(operands))
      copy->setOperand(number, operand);
    copy->mutateType(type);
    copy->dropUBImplyingAttrsAndMetadata();
    builder_.Insert(copy);
  }
  copy->setDebugLoc(source->getDebugLoc());
  return copy;
}

Value* TreeEmitter::CallInLanes(const Expr& expr, Cell cell) {
  Value* arguments = Get(expr.operands.front(), cell);
  // An idle lane must not set `errno`.
  if (scope_.lanes->fill == Lanes::Fill::kPartial) {
    Value* mask = Edge(cell, RangeOf(expr.UsesAny(scope_.by_row), cell));
    arguments =
        builder_.CreateSelect(mask, arguments, llvm::ConstantFP::get(arguments->getType(), 1));
  }
  Value* results = llvm::PoisonValue::get(arguments->getType());
  for (unsigned lane = 0; lane < scope_.lanes->vf; ++lane) {
    llvm::Instruction* call = llvm::cast<llvm::Instruction>(expr.source)->clone();
    call->setOperand(0, builder_.CreateExtractElement(arguments, lane));
    results = builder_.CreateInsertElement(results, builder_.Insert(call), lane);
  }
  return results;
}

Value* TreeEmitter::Splat(Value* value) {
  if (!scope_.lanes || value->getType()->isVectorTy()) return value;
  Value*& splat = scope_.splats[value];
  if (!splat) splat = builder_.CreateVectorSplat(scope_.lanes->vf, value);
  return splat;
}

Value* TreeEmitter::Offsets(llvm::Type* type, unsigned part) {
  llvm::SmallVector<llvm::Constant*> offsets;
  for (unsigned lane = 0; lane < scope_.lanes->vf; ++lane)
    offsets.push_back(builder_.getInt64(part * scope_.lanes->vf + lane));
  return builder_.CreateTrunc(llvm::ConstantVector::get(offsets), Wide(type));
}

llvm::Type* TreeEmitter::Wide(llvm::Type* type) const {
  return llvm::FixedVectorType::get(type, scope_.lanes->vf);
}

Value* TreeEmitter::Min(Value* a, Value* b) {
  return a == b ? a : builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b);
}

Value* TreeEmitter::Max(Value* a, Value* b) {
  return a == b ? a : builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, a, b);
}

}  // namespace vplan::nest
