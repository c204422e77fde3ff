#include "vplan/ir/attributes.h"

#include <iterator>
#include <limits>

#include "llvm/IR/Intrinsics.h"

namespace vplan {
namespace {

constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();
constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
constexpr int64_t Number(auto enumerator) { return static_cast<int64_t>(enumerator); }

constexpr AttributeInfo kAttributes[] = {
#define VPLAN_ATTRIBUTE(name, spelling, least, most) {spelling, least, most},
#include "vplan/ir/attributes.def"
    {"group", kLeast, kMost},
    {"factor", kLeast, kMost},
    {"offset", kLeast, kMost},
};

}  // namespace

const AttributeInfo& InfoOf(Attr key) { return kAttributes[static_cast<size_t>(key)]; }

std::optional<Attr> ParseAttribute(llvm::StringRef spelling) {
  for (size_t i = 0; i < std::size(kAttributes); ++i) {
    if (kAttributes[i].spelling == spelling) return static_cast<Attr>(i);
  }
  return std::nullopt;
}

}  // namespace vplan
