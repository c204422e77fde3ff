// What a pass may need of a plan, and what it may establish. The pipeline's table states both for
// each pass. Until it is widened, a plan lists what has been established, and the verifier holds it
// to that. docs/architecture.md says which of them it checks.

#ifndef VPLAN_IR_PROPERTIES_H_
#define VPLAN_IR_PROPERTIES_H_

#include <cstdint>

namespace vplan {

using Properties = uint32_t;

// In the order in which the pipeline establishes them.
namespace property {
inline constexpr Properties kSkeleton = 1 << 0;  // The blocks are laid out as skeleton.h shows.
inline constexpr Properties kMasks = 1 << 1;     // Masks have replaced the vector loop's branches.
inline constexpr Properties kSelects = 1 << 2;   // Selects have replaced its blends.
inline constexpr Properties kSplitExits = 1 << 3;       // Each `exit-if` tests one reason to leave.
inline constexpr Properties kInductions = 1 << 4;       // No phi is left that merely counts.
inline constexpr Properties kUniformChildren = 1 << 5;  // All lanes go through a child together.
inline constexpr Properties kLinearAddresses = 1 << 6;  // A strided address is an `induction`.
inline constexpr Properties kGuards = 1 << 7;  // Accesses that may overlap are tested at run time.
inline constexpr Properties kRoles = 1 << 8;   // Each loop phi has a {role}.
inline constexpr Properties kOrder = 1 << 9;   // Lanes can run the body in lockstep.
inline constexpr Properties kSafeExits = 1 << 10;  // What decides an exit may run past that exit.
inline constexpr Properties kWidth = 1 << 11;      // The vector loops have their VF, UF and duty.
inline constexpr Properties kTailMask = 1 << 12;   // In a folded loop, lanes past the end are off.
inline constexpr Properties kAccessForms = 1 << 13;   // Each load, store and call has an {access}.
inline constexpr Properties kVectors = 1 << 14;       // Values are vectors of VF x UF lanes.
inline constexpr Properties kParts = 1 << 15;         // Values are vectors of VF lanes.
inline constexpr Properties kMaterialized = 1 << 16;  // No symbolic value is left.
// This one comes before `kGuards`: no access is flagged `assumed`.
inline constexpr Properties kNoAssumptions = 1 << 17;
}  // namespace property

}  // namespace vplan

#endif  // VPLAN_IR_PROPERTIES_H_
