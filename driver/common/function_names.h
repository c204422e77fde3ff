#ifndef DRIVER_COMMON_FUNCTION_NAMES_H_
#define DRIVER_COMMON_FUNCTION_NAMES_H_

#include <string>

#include "llvm/ADT/StringRef.h"

namespace vplan {

// "image::blur" for the symbol of `image::blur(float*, int)`. A suffix such as
// ".x86_64_v3" stays, and so does any other name.
std::string SourceName(llvm::StringRef symbol);

// Whether `wanted` is empty, the symbol, or its source name with or without
// scopes.
bool NamesFunction(llvm::StringRef wanted, llvm::StringRef symbol);

}  // namespace vplan

#endif  // DRIVER_COMMON_FUNCTION_NAMES_H_
