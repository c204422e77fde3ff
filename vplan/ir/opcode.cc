#include "vplan/ir/opcode.h"

#include <iterator>

namespace vplan {
namespace {

constexpr unsigned kMany = OpcodeInfo::kMany;

using enum Attr;
constexpr uint32_t SetOf(auto... keys) { return (0U | ... | (1U << static_cast<unsigned>(keys))); }

constexpr OpcodeInfo kOpcodes[] = {
#define VPLAN_OPCODE(name, spelling, fewest, most, rule, traits, ...) \
  {spelling, fewest, most, TypeRule::k##rule, traits, SetOf(__VA_ARGS__)},
#include "vplan/ir/opcodes.def"
};

}  // namespace

const OpcodeInfo& InfoOf(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)]; }

std::optional<Opcode> ParseOpcode(llvm::StringRef spelling) {
  for (size_t i = 0; i < std::size(kOpcodes); ++i) {
    if (kOpcodes[i].spelling == spelling) return static_cast<Opcode>(i);
  }
  return std::nullopt;
}

}  // namespace vplan
