#ifndef VPLAN_FRONTEND_NESTS_POLYNOMIAL_READER_H_
#define VPLAN_FRONTEND_NESTS_POLYNOMIAL_READER_H_

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"
#include "vplan/frontend/nests/import_nest.h"
#include "vplan/nest/guard.h"

namespace vplan::nest {

// Turns scalar evolution's expressions into polynomials, and has the guard see to it that narrow
// arithmetic does not wrap.
class PolynomialReader {
 public:
  PolynomialReader(const llvm::Loop& root, llvm::ScalarEvolution& evolution, ImportedNest& nest)
      : root_(root), evolution_(evolution), nest_(nest) {}

  void Enter(const llvm::Loop& loop, Span span);
  void Leave();
  // Has the guard test `inequality` for all iterations of the loops that have been entered.
  void Require(const Polynomial& inequality);

  // What `value` is within the loop that was entered last.
  const llvm::SCEV* EvolutionOf(llvm::Value* value) const;
  // Linear in the indices, and equal to `expression` modulo its width.
  std::optional<Polynomial> Read(const llvm::SCEV* expression);
  // The same, but equal outright.
  std::optional<Polynomial> ReadExactly(const llvm::SCEV* expression, bool is_signed);
  // How far `pointer` is from `base`.
  std::optional<Polynomial> ReadOffset(llvm::Value* pointer, const llvm::Value* base);
  // Whether `pointer` is `base` plus something, if not a polynomial.
  bool IsBasedOn(llvm::Value* pointer, const llvm::Value* base) const;
  // The difference of the operands of a comparison of integers.
  std::optional<Polynomial> ReadDifference(const llvm::CmpInst& comparison);

  // Reads `phi` as `general` from now on, if that is `special` where the operands of `test` are
  // equal.
  void Unify(llvm::Value& phi, const llvm::CmpInst& test, llvm::Value* special,
             llvm::Value* general);

  // Scalar evolution misses a counter or a pointer that inner loops move on, as with `*out++`. If
  // `phi`, of the loop that was entered last, is one, it can be read from now on.
  void Follow(llvm::PHINode& phi, const llvm::Value* base);

  // Whether each index has the factor 1 or -1, and all numbers are modest.
  bool IsPlainBound(const Polynomial& bound) const;
  Polynomial IndexTerms(const Polynomial& polynomial) const;

 private:
  std::optional<Polynomial> Attempt(llvm::function_ref<std::optional<Polynomial>()> read);
  std::optional<Polynomial> Visit(const llvm::SCEV* expression);
  std::optional<Polynomial> Decompose(const llvm::SCEV* expression);
  std::optional<Polynomial> Extend(const llvm::SCEV* expression, bool is_signed);
  std::optional<Polynomial> IterationOf(const llvm::Loop& loop);
  std::optional<Polynomial> Parameter(const llvm::SCEV* expression);
  const Polynomial* Known(const llvm::SCEV* expression) const;
  bool IsTame(const Polynomial& polynomial) const;
  bool IsIndex(Symbol symbol) const;

  const llvm::Loop& root_;
  llvm::ScalarEvolution& evolution_;
  ImportedNest& nest_;
  std::vector<const llvm::Loop*> loops_;
  std::vector<Span> spans_;
  llvm::DenseMap<const llvm::SCEV*, Symbol> parameters_;
  llvm::DenseMap<const llvm::Value*, std::pair<Polynomial, const llvm::Loop*>> unified_;
  Inequalities pending_;  // What the expression that is being read relies on.
};

}  // namespace vplan::nest

#endif  // VPLAN_FRONTEND_NESTS_POLYNOMIAL_READER_H_
