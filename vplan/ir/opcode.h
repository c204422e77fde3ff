#ifndef VPLAN_IR_OPCODE_H_
#define VPLAN_IR_OPCODE_H_

#include <cstdint>
#include <optional>

#include "llvm/ADT/StringRef.h"
#include "vplan/ir/attributes.h"

namespace vplan {

// No target has a smaller page.
inline constexpr int64_t kPageBytes = 4096;

enum class Opcode : uint8_t {
#define VPLAN_OPCODE(name, ...) k##name,
#include "vplan/ir/opcodes.def"
};

// What passes ask about an opcode, in place of listing opcodes.
enum Trait : uint16_t {
  kNone = 0,
  kElementwise = 1 << 0,  // Lane l of the result depends on lane l of the operands alone.
  kCommutative = 1 << 1,
  kCast = 1 << 2,
  kReads = 1 << 3,
  kWrites = 1 << 4,
  kMayTrap = 1 << 5,
  kMaskable = 1 << 6,
  kPhi = 1 << 7,
  kPinned = 1 << 8,  // Its meaning depends on the block that holds it.
  kControl = 1 << 9,
  kTerminator = 1 << 10,
};

// How the types of operands and results relate. The verifier has a case per `kOwn` opcode.
enum class TypeRule : uint8_t {
  kIntBinary,  // All have one integer type.
  kFloat,      // All have one floating-point type.
  kMask,       // All are i1.
  kSame,       // All have one type.
  kCompare,
  kSelect,
  kCast,
  kInduction,
  kPartialSum,
  kOwn,
};

struct OpcodeInfo {
  static constexpr unsigned kMany = ~0U;

  llvm::StringRef spelling;
  unsigned min_operands;
  unsigned max_operands;
  TypeRule type_rule;
  unsigned traits;
  uint32_t attributes;  // A bit for each that it may have.

  bool Takes(Attr key) const { return attributes >> static_cast<unsigned>(key) & 1; }
};

const OpcodeInfo& InfoOf(Opcode opcode);
std::optional<Opcode> ParseOpcode(llvm::StringRef spelling);

}  // namespace vplan

#endif  // VPLAN_IR_OPCODE_H_
