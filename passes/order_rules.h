#ifndef PASSES_ORDER_RULES_H_
#define PASSES_ORDER_RULES_H_

#include <string>
#include <vector>

#include "passes/pipeline.h"

namespace vplan {

// Neither pass needs the other, but where both run, they must run in this order.
struct OrderRule {
  llvm::StringLiteral first;
  llvm::StringLiteral second;
  llvm::StringLiteral reason;
};

llvm::ArrayRef<OrderRule> OrderRules();

// A sentence for each way in which `pipeline` is out of order: a pass that comes before what it
// needs, a stage that comes back, or a broken rule. Passes may be left out.
std::vector<std::string> FindOrderViolations(const Pipeline& pipeline);

}  // namespace vplan

#endif  // PASSES_ORDER_RULES_H_
