#include "driver/common/function_names.h"

#include <cstdlib>
#include <memory>

#include "llvm/Demangle/Demangle.h"

namespace vplan {

std::string SourceName(llvm::StringRef symbol) {
  // The demangler recurses on its input.
  constexpr size_t kLongestSymbol = 2048;
  const llvm::StringRef stem = symbol.split('.').first;
  const std::string name = stem.str();
  llvm::ItaniumPartialDemangler demangler;
  if (name.size() > kLongestSymbol || demangler.partialDemangle(name.c_str())) return symbol.str();
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      demangler.getFunctionName(nullptr, nullptr), &std::free);
  return (demangled ? demangled.get() : name) + symbol.drop_front(stem.size()).str();
}

bool NamesFunction(llvm::StringRef wanted, llvm::StringRef symbol) {
  if (wanted.empty() || wanted == symbol) return true;
  const std::string full = SourceName(symbol);
  auto matches = [&](llvm::StringRef name) {
    return name.consume_back(wanted) && (name.empty() || name.ends_with("::"));
  };
  return matches(full) || matches(llvm::StringRef(full).split('<').first);
}

}  // namespace vplan
