#include "vplan/frontend/nests/polynomial_reader.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace vplan::nest {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using llvm::SCEV;

// With these limits no coefficient overflows when bounds are put in place of indices.
constexpr int64_t kMaxFactor = int64_t{1} << 26;
constexpr int64_t kMaxConstant = int64_t{1} << 36;
constexpr size_t kMaxTerms = 24;
constexpr size_t kMaxDegree = 4;
constexpr unsigned kMaxExpressionSize = 128;

}  // namespace

void PolynomialReader::Enter(const llvm::Loop& loop, Span span) {
  loops_.push_back(&loop);
  spans_.push_back(std::move(span));
}

void PolynomialReader::Leave() {
  loops_.pop_back();
  spans_.pop_back();
}

void PolynomialReader::Require(const Polynomial& inequality) {
  nest::Require(nest_.tree.guard, inequality, spans_);
}

const SCEV* PolynomialReader::EvolutionOf(llvm::Value* value) const {
  return evolution_.getSCEVAtScope(value, loops_.empty() ? root_.getParentLoop() : loops_.back());
}

std::optional<Polynomial> PolynomialReader::Read(const SCEV* expression) {
  return Attempt([&] { return Visit(expression); });
}

std::optional<Polynomial> PolynomialReader::ReadExactly(const SCEV* expression, bool is_signed) {
  return Attempt([&] { return Extend(expression, is_signed); });
}

std::optional<Polynomial> PolynomialReader::ReadOffset(llvm::Value* pointer,
                                                       const llvm::Value* base) {
  const SCEV* address = EvolutionOf(pointer);
  const SCEV* origin = evolution_.getPointerBase(address);
  if (!IsBasedOn(pointer, base) || origin != evolution_.getPointerBase(evolution_.getSCEV(pointer)))
    return std::nullopt;
  const std::optional<Polynomial> offset = Read(evolution_.removePointerBase(address));
  const Polynomial* walked = Known(origin);
  if (!offset || !walked) return offset;
  return IsTame(*offset + *walked) ? std::optional(*offset + *walked) : std::nullopt;
}

bool PolynomialReader::IsBasedOn(llvm::Value* pointer, const llvm::Value* base) const {
  const SCEV* origin = evolution_.getPointerBase(evolution_.getSCEV(pointer));
  const auto* unknown = dyn_cast<llvm::SCEVUnknown>(origin);
  return unknown && (unknown->getValue() == base || Known(origin));
}

void PolynomialReader::Follow(llvm::PHINode& phi, const llvm::Value* base) {
  const llvm::Loop& loop = *loops_.back();
  if (loop.isInnermost() || !evolution_.isSCEVable(phi.getType())) return;
  const SCEV* now = evolution_.getSCEV(&phi);
  if (!isa<llvm::SCEVUnknown>(now)) return;
  const SCEV* moves =
      evolution_.getMinusSCEV(EvolutionOf(phi.getIncomingValueForBlock(loop.getLoopLatch())), now);
  if (isa<llvm::SCEVCouldNotCompute>(moves) || !evolution_.isLoopInvariant(moves, &root_)) return;
  llvm::Value* first = phi.getIncomingValueForBlock(loop.getLoopPreheader());
  const std::optional<Polynomial> step = Read(moves);
  if (!step) return;
  const std::optional<Polynomial> start =
      phi.getType()->isPointerTy() ? ReadOffset(first, base) : Read(EvolutionOf(first));
  if (!start) return;
  const Polynomial value = *start + *step * *IterationOf(loop);
  if (IsTame(value)) unified_[&phi] = {value, &loop};
}

std::optional<Polynomial> PolynomialReader::ReadDifference(const llvm::CmpInst& comparison) {
  if (!comparison.getOperand(0)->getType()->isIntegerTy()) return std::nullopt;
  return Attempt([&]() -> std::optional<Polynomial> {
    const auto a = Extend(EvolutionOf(comparison.getOperand(0)), !comparison.isUnsigned());
    const auto b = Extend(EvolutionOf(comparison.getOperand(1)), !comparison.isUnsigned());
    return a && b ? std::optional(*a - *b) : std::nullopt;
  });
}

void PolynomialReader::Unify(llvm::Value& phi, const llvm::CmpInst& test, llvm::Value* special,
                             llvm::Value* general) {
  const std::optional<Polynomial> a = Read(EvolutionOf(special));
  const std::optional<Polynomial> b = a ? Read(EvolutionOf(general)) : std::nullopt;
  const std::optional<Polynomial> zero = b ? ReadDifference(test) : std::nullopt;
  if (!zero) return;
  for (const Span& span : spans_) {
    const Polynomial sign = zero->CoefficientOf(span.index);
    if ((sign == Polynomial(1) || sign == Polynomial(-1)) &&
        Substitute(*a - *b, span.index, Of(span.index) - *zero * sign).IsZero())
      unified_[&phi] = {*b, loops_.back()};
  }
}

bool PolynomialReader::IsPlainBound(const Polynomial& bound) const {
  return llvm::all_of(bound.terms(), [&](const auto& term) {
    const auto& [monomial, coefficient] = term;
    if (llvm::none_of(monomial, [&](Symbol symbol) { return IsIndex(symbol); }))
      return std::abs(coefficient) <= kMaxFactor;
    return monomial.size() == 1 && std::abs(coefficient) == 1;
  });
}

Polynomial PolynomialReader::IndexTerms(const Polynomial& polynomial) const {
  return polynomial.TermsWith([&](Symbol symbol) { return IsIndex(symbol); });
}

std::optional<Polynomial> PolynomialReader::Attempt(
    llvm::function_ref<std::optional<Polynomial>()> read) {
  pending_.clear();
  std::optional<Polynomial> result = read();
  if (result) {
    for (const Polynomial& inequality : pending_) Require(inequality);
  }
  return result;
}

std::optional<Polynomial> PolynomialReader::Visit(const SCEV* expression) {
  if (isa<llvm::SCEVCouldNotCompute>(expression) || !expression->getType()->isIntegerTy() ||
      expression->getType()->getIntegerBitWidth() > 64 ||
      expression->getExpressionSize() > kMaxExpressionSize)
    return std::nullopt;
  const size_t before = pending_.size();
  if (std::optional<Polynomial> result = Decompose(expression); result && IsTame(*result))
    return result;
  pending_.resize(before);
  // These would be parameters that are always out of range.
  if (isa<llvm::SCEVConstant, llvm::SCEVPtrToIntExpr>(expression)) return std::nullopt;
  return Parameter(expression);
}

std::optional<Polynomial> PolynomialReader::Decompose(const SCEV* expression) {
  if (const Polynomial* known = Known(expression)) return *known;
  if (const auto* constant = dyn_cast<llvm::SCEVConstant>(expression))
    return Polynomial(constant->getAPInt().getSExtValue());
  if (isa<llvm::SCEVTruncateExpr>(expression)) return Visit(expression->operands().front());
  if (isa<llvm::SCEVSignExtendExpr, llvm::SCEVZeroExtendExpr>(expression))
    return Extend(expression->operands().front(), isa<llvm::SCEVSignExtendExpr>(expression));
  if (const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(expression)) {
    if (!recurrence->isAffine()) return std::nullopt;
    const auto start = Visit(recurrence->getStart());
    const auto step = Visit(recurrence->getOperand(1));
    const auto iteration = IterationOf(*recurrence->getLoop());
    if (!start || !step || !iteration) return std::nullopt;
    return *start + *step * *iteration;
  }
  if (!isa<llvm::SCEVAddExpr, llvm::SCEVMulExpr>(expression)) return std::nullopt;
  const bool adds = isa<llvm::SCEVAddExpr>(expression);
  Polynomial result(adds ? 0 : 1);
  for (const SCEV* operand : expression->operands()) {
    const std::optional<Polynomial> part = Visit(operand);
    if (!part || !IsTame(result)) return std::nullopt;
    result = adds ? result + *part : result * *part;
  }
  return result;
}

std::optional<Polynomial> PolynomialReader::Extend(const SCEV* expression, bool is_signed) {
  const std::optional<Polynomial> value = Visit(expression);
  if (!value) return std::nullopt;
  // The guard keeps what it tests far from the limits of 64 bits.
  const unsigned bits = std::min(expression->getType()->getIntegerBitWidth(), 59U);
  const Polynomial limit(int64_t{1} << (bits - is_signed));
  pending_.push_back(is_signed ? *value + limit : *value);
  pending_.push_back(Below(*value, limit));
  return value;
}

std::optional<Polynomial> PolynomialReader::IterationOf(const llvm::Loop& loop) {
  for (const auto [entered, span] : llvm::zip(loops_, spans_)) {
    if (entered == &loop) return Of(span.index) - span.first;
  }
  if (&loop == &root_ || !loop.contains(&root_)) return std::nullopt;
  llvm::Type* type = llvm::Type::getInt64Ty(root_.getHeader()->getContext());
  return Parameter(evolution_.getAddRecExpr(evolution_.getZero(type), evolution_.getOne(type),
                                            &loop, SCEV::FlagAnyWrap));
}

std::optional<Polynomial> PolynomialReader::Parameter(const SCEV* expression) {
  expression =
      evolution_.getNoopOrZeroExtend(expression, llvm::Type::getInt64Ty(evolution_.getContext()));
  if (auto found = parameters_.find(expression); found != parameters_.end())
    return Of(found->second);
  auto is_of_another_loop = [&](const SCEV* part) {
    const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(part);
    return recurrence && !recurrence->getLoop()->contains(&root_);
  };
  if (!evolution_.isLoopInvariant(expression, &root_) ||
      llvm::SCEVExprContains(expression, is_of_another_loop) ||
      !llvm::SCEVExpander(evolution_, "")
           .isSafeToExpandAt(expression, root_.getLoopPreheader()->getTerminator()))
    return std::nullopt;
  const Symbol symbol = nest_.tree.NewSymbol();
  parameters_[expression] = symbol;
  nest_.parameters[symbol] = expression;
  return Of(symbol);
}

// For a pointer, its offset.
const Polynomial* PolynomialReader::Known(const SCEV* expression) const {
  const auto* unknown = dyn_cast<llvm::SCEVUnknown>(expression);
  const auto found = unified_.find(unknown ? unknown->getValue() : nullptr);
  // After its loop, a value is that of the last iteration.
  if (found == unified_.end() || !llvm::is_contained(loops_, found->second.second)) return nullptr;
  return &found->second.first;
}

bool PolynomialReader::IsTame(const Polynomial& polynomial) const {
  return polynomial.terms().size() <= kMaxTerms &&
         llvm::all_of(polynomial.terms(), [&](const auto& term) {
           const auto& [monomial, coefficient] = term;
           const int64_t most = monomial.empty() ? kMaxConstant : kMaxFactor;
           return -most <= coefficient && coefficient <= most && monomial.size() <= kMaxDegree &&
                  llvm::count_if(monomial, [&](Symbol symbol) { return IsIndex(symbol); }) <= 1;
         });
}

bool PolynomialReader::IsIndex(Symbol symbol) const {
  return llvm::any_of(spans_, [&](const Span& span) { return span.index == symbol; });
}

}  // namespace vplan::nest
