#ifndef PASSES_CLEANUP_SIMPLIFICATION_RULES_H_
#define PASSES_CLEANUP_SIMPLIFICATION_RULES_H_

#include "vplan/ir/pattern.h"

namespace vplan {

// The rules of `simplify` that build new recipes. Those that need none are the `Identities`.
llvm::ArrayRef<Rule> SimplificationRules();

}  // namespace vplan

#endif  // PASSES_CLEANUP_SIMPLIFICATION_RULES_H_
