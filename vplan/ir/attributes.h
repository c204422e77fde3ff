// What a recipe carries beside its opcode and operands.

#ifndef VPLAN_IR_ATTRIBUTES_H_
#define VPLAN_IR_ATTRIBUTES_H_

#include <cstdint>
#include <optional>

#include "llvm/ADT/StringRef.h"

namespace llvm {
class MDNode;
}  // namespace llvm

namespace vplan {

using Flags = uint32_t;

enum Flag : Flags {
  // LLVM's flags, with LLVM's meaning.
  kNuw = 1 << 0,
  kNsw = 1 << 1,
  kExact = 1 << 2,
  kDisjoint = 1 << 3,
  kNonNeg = 1 << 4,
  kSameSign = 1 << 5,
  kInBounds = 1 << 6,
  kNoNaNs = 1 << 7,
  kNoInfs = 1 << 8,
  kNoSignedZeros = 1 << 9,
  kAllowReciprocal = 1 << 10,
  kContract = 1 << 11,
  kApproxFunc = 1 << 12,
  kReassoc = 1 << 13,

  kSafe = 1 << 14,      // A load, call or division that may run where the source would not.
  kExisting = 1 << 15,  // The IR computes this value before the loop; the backend may reuse it.
  kSignedA = 1 << 16,
  kSignedB = 1 << 17,
  kOpaque = 1 << 18,    // A `freeze` of an i64 that LLVM's optimizer must not see through.
  kPageTest = 1 << 19,  // An `exit-if` that only keeps each `load-ahead` of its loop within a page.
  // A load or store that was moved out of the vector loop, and still needs a guard against the
  // accesses that stay there.
  kAssumed = 1 << 20,
};

inline constexpr Flags kFastMathFlags =
    kNoNaNs | kNoInfs | kNoSignedZeros | kAllowReciprocal | kContract | kApproxFunc | kReassoc;
inline constexpr Flags kPoisonFlags =
    kNuw | kNsw | kExact | kDisjoint | kNonNeg | kSameSign | kInBounds | kNoNaNs | kNoInfs;

// Each attribute has one meaning, which attributes.def gives.
enum class Attr : uint8_t {
#define VPLAN_ATTRIBUTE(name, ...) k##name,
#include "vplan/ir/attributes.def"

  // Older names, each of which stood for several of the above. No recipe stores one: it is
  // translated on the way in, by `VPRecipe::MeaningOf`.
  kGroup,
  kFactor,
  kOffset,
};

struct AttributeInfo {
  llvm::StringRef spelling;
  int64_t least;
  int64_t most;
};

const AttributeInfo& InfoOf(Attr key);
std::optional<Attr> ParseAttribute(llvm::StringRef spelling);

// Numbered as llvm::CmpInst::Predicate is.
enum class Predicate : uint8_t {
  // clang-format off
  kFalse, kOeq, kOgt, kOge, kOlt, kOle, kOne, kOrd,
  kUno, kFUeq, kFUgt, kFUge, kFUlt, kFUle, kFUne, kTrue,
  kEq = 32, kNe, kUgt, kUge, kUlt, kUle, kSgt, kSge, kSlt, kSle,
  // clang-format on
};

// An associative and commutative operation.
enum class Combiner : uint8_t {
  // clang-format off
  kAdd, kMul, kAnd, kOr, kXor, kSMin, kSMax, kUMin, kUMax,
  kFAdd, kFMul, kMinNum, kMaxNum, kMinimum, kMaximum, kMinimumNum, kMaximumNum,
  // clang-format on
};

// The kind of recurrence that a loop phi of the vector loop carries.
enum class Role : uint8_t {
  kUnknown,
  kReduction,  // next = {combiner}(phi, x), and nothing else in the loop uses either.
  kOrdered,    // The same for a floating-point sum that must keep its order.
  kPrevious,   // `next` does not depend on the phi: the value of the previous iteration.
  kSelected,   // next = select(c, x, phi), and nothing else in the loop uses either.
  kScan,       // As a reduction, but the loop uses the running value.
  kLinear,     // next = phi * m + x, in integers.
  kCounter,    // Counts the iterations in which a mask is true, and addresses memory.
  kSerial,     // Runs lane after lane.
};

// How `widen` is to perform a load, a store or a call.
enum class Access : uint8_t {
  kReplicate,
  kUniform,      // One address for all lanes.
  kConsecutive,  // For a call: through a vector variant.
  kReverse,
  kGather,       // Or scatter.
  kInterleaved,  // With the rest of its {record-group}, as `load-group` or `store-group`.
  kTable,        // A look-up among the first {entries} of a table, as `permute`.
  kAhead,        // As `load-ahead`.
  kCompressed,   // As `compress-store` or `expand-load`.
  kDivided,      // To the next element once in {divisor} iterations, as `a[i / 8]`.
  kSerial,       // One lane after the other, since its address may repeat.
};

// Which bit of a word the first of its iterations sets.
enum class BitOrder : uint8_t { kLowFirst, kHighFirst };

// Where a recipe or a loop comes from.
struct Origin {
  // The source instruction. Only the frontend, the backend and the driver look behind it. Null in a
  // parsed plan.
  const void* handle = nullptr;
  uint32_t line = 0;  // 0 if unknown.
  uint32_t column = 0;
};

// The LLVM metadata that holds for a recipe. It is a hint to later passes, and is not printed.
struct Metadata {
  llvm::MDNode* tbaa = nullptr;
  llvm::MDNode* alias_scope = nullptr;
  llvm::MDNode* noalias = nullptr;
  llvm::MDNode* nontemporal = nullptr;
  llvm::MDNode* fpmath = nullptr;

  // What holds for a recipe that stands for both.
  Metadata Meet(const Metadata& other) const {
    auto common = [](llvm::MDNode* a, llvm::MDNode* b) { return a == b ? a : nullptr; };
    return {common(tbaa, other.tbaa), common(alias_scope, other.alias_scope),
            common(noalias, other.noalias), common(nontemporal, other.nontemporal),
            common(fpmath, other.fpmath)};
  }
};

}  // namespace vplan

#endif  // VPLAN_IR_ATTRIBUTES_H_
