// Types and constants, to and from text.

#ifndef VPLAN_TEXT_LITERALS_H_
#define VPLAN_TEXT_LITERALS_H_

#include <string>

#include "vplan/ir/recipe.h"
#include "vplan/text/scanner.h"

namespace vplan::text {

std::string SpellScalarType(const llvm::Type* type);
std::string SpellCount(llvm::ElementCount count);
// Without its type. It reads back to the same bits.
std::string SpellLiteral(const llvm::Constant* constant);

bool IsLiteral(llvm::StringRef word);
// The type that `literal` has as an operand of `recipe` when it names none, or
// null if it must. Null entries of `inputs`, and constants, play no part.
llvm::Type* ImpliedType(llvm::StringRef literal, const VPRecipe& recipe,
                        llvm::ArrayRef<VPValue*> inputs, llvm::LLVMContext& context);
// Null if `literal` is no value of `type`.
llvm::Constant* MakeConstant(llvm::StringRef literal, llvm::Type* type);

// Null, with nothing read, if no scalar type comes next.
llvm::Type* AcceptScalarType(Scanner& scanner, llvm::LLVMContext& context);
llvm::Type* ParseScalarType(Scanner& scanner, llvm::LLVMContext& context);
llvm::ElementCount ParseCount(Scanner& scanner);
VPType ParseType(Scanner& scanner, llvm::LLVMContext& context);

}  // namespace vplan::text

#endif  // VPLAN_TEXT_LITERALS_H_
