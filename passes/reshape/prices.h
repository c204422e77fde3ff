#ifndef PASSES_RESHAPE_PRICES_H_
#define PASSES_RESHAPE_PRICES_H_

#include <map>
#include <tuple>

#include "vplan/nest/tree.h"
#include "vplan/target/target.h"

namespace vplan::nest {

// Asks the target what the parts of a tree would cost as recipes, so that a shape and a plan are
// priced from one table. With 1 lane, the form is scalar.
class Prices {
 public:
  explicit Prices(const Target& target) : target_(target) {}

  const Machine& machine() const { return target_.machine(); }

  // Of an expression that is no load.
  Price Of(const Expr& expr, unsigned lanes);
  // Of consecutive elements.
  Price Of(const Access& access, bool writes, unsigned lanes);

 private:
  Price Ask(Opcode opcode, unsigned intrinsic, llvm::ArrayRef<llvm::Type*> operands,
            llvm::Type* result, unsigned lanes);

  const Target& target_;
  std::map<std::tuple<Opcode, unsigned, llvm::Type*, llvm::Type*, unsigned>, Price> known_;
};

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_PRICES_H_
