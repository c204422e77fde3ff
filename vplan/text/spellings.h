// The words of the plan text. The printer and the parser both work from these
// tables.

#ifndef VPLAN_TEXT_SPELLINGS_H_
#define VPLAN_TEXT_SPELLINGS_H_

#include <optional>
#include <string>
#include <utility>

#include "vplan/ir/plan.h"

namespace vplan::text {

template <typename T>
using Spelling = std::pair<T, llvm::StringLiteral>;

// An entry that stands for several flags comes before them.
inline constexpr Spelling<Flags> kFlags[] = {
    {kNuw, "nuw"},
    {kNsw, "nsw"},
    {kExact, "exact"},
    {kDisjoint, "disjoint"},
    {kNonNeg, "nneg"},
    {kSameSign, "samesign"},
    {kInBounds, "inbounds"},
    {kFastMathFlags, "fast"},
    {kReassoc, "reassoc"},
    {kNoNaNs, "nnan"},
    {kNoInfs, "ninf"},
    {kNoSignedZeros, "nsz"},
    {kAllowReciprocal, "arcp"},
    {kContract, "contract"},
    {kApproxFunc, "afn"},
    {kSafe, "safe"},
    {kExisting, "existing"},
    {kSignedA, "signed-a"},
    {kSignedB, "signed-b"},
    {kOpaque, "opaque"},
    {kPageTest, "page-test"},
    {kAssumed, "assumed"},
};

inline constexpr Spelling<Role> kRoles[] = {
    {Role::kUnknown, "unknown"},   {Role::kReduction, "reduction"}, {Role::kOrdered, "ordered"},
    {Role::kPrevious, "previous"}, {Role::kSelected, "selected"},   {Role::kScan, "scan"},
    {Role::kLinear, "linear"},     {Role::kCounter, "counter"},     {Role::kSerial, "serial"},
};

inline constexpr Spelling<Access> kAccesses[] = {
    {Access::kReplicate, "replicate"},
    {Access::kUniform, "uniform"},
    {Access::kConsecutive, "consecutive"},
    {Access::kReverse, "reverse"},
    {Access::kGather, "gather"},
    {Access::kInterleaved, "interleaved"},
    {Access::kTable, "table"},
    {Access::kAhead, "ahead"},
    {Access::kCompressed, "compressed"},
    {Access::kDivided, "divided"},
    {Access::kSerial, "serial"},
};

inline constexpr Spelling<BitOrder> kBitOrders[] = {
    {BitOrder::kLowFirst, "low-first"},
    {BitOrder::kHighFirst, "high-first"},
};

inline constexpr Spelling<Properties> kProperties[] = {
    {property::kSkeleton, "skeleton"},
    {property::kMasks, "masks"},
    {property::kSelects, "selects"},
    {property::kSplitExits, "split-exits"},
    {property::kInductions, "inductions"},
    {property::kUniformChildren, "uniform-children"},
    {property::kLinearAddresses, "linear-addresses"},
    {property::kNoAssumptions, "no-assumptions"},
    {property::kGuards, "guards"},
    {property::kRoles, "roles"},
    {property::kOrder, "order"},
    {property::kSafeExits, "safe-exits"},
    {property::kWidth, "width"},
    {property::kTailMask, "tail-mask"},
    {property::kAccessForms, "access-forms"},
};

inline constexpr Spelling<Duty> kDuties[] = {
    {Duty::kMain, "main"}, {Duty::kPeel, "peel"}, {Duty::kEpilogue, "epilogue"},
    {Duty::kLast, "last"}, {Duty::kRow, "row"},   {Duty::kChannels, "channels"},
};

inline constexpr Spelling<Phase> kPhases[] = {
    {Phase::kScalar, "scalar"},
    {Phase::kPredicated, "predicated"},
    {Phase::kVector, "vector"},
    {Phase::kLowered, "lowered"},
};

inline constexpr Spelling<Separation> kSeparations[] = {
    {Separation::kNone, "unseparated"},
    {Separation::kApart, "apart"},
    {Separation::kGuarded, "guarded"},
    {Separation::kDisjoint, "disjoint"},
};

inline constexpr Spelling<LoopKind> kLoopKinds[] = {
    {LoopKind::kSource, "source"},
    {LoopKind::kVector, "vector"},
    {LoopKind::kRemainder, "remainder"},
};

inline constexpr Spelling<std::string PlanInfo::*> kInfoStrings[] = {
    {&PlanInfo::file, "file"},
    {&PlanInfo::triple, "triple"},
    {&PlanInfo::cpu, "cpu"},
    {&PlanInfo::features, "features"},
};

// In the order of VPRegionBlock::loop_values.
inline constexpr llvm::StringLiteral kLoopValues[] = {"iv", "vf", "vfxuf", "vtc"};

inline constexpr llvm::StringLiteral kPrefixes[] = {"EMIT", "WIDEN", "CLONE", "REPLICATE", "BLEND"};

// Call `visit` with the spelling and the member pointer of each field.
void ForEachField(const Hints&, auto visit) {
  visit("forced", &Hints::forced);
  visit("reorder", &Hints::reorder);
  visit("width", &Hints::width);
  visit("interleave", &Hints::interleave);
  visit("scalable", &Hints::scalable);
  visit("fold-tail", &Hints::fold_tail);
  visit("optimize-size", &Hints::optimize_size);
  visit("exact-accesses", &Hints::exact_accesses);
  visit("rivals", &Hints::rivals);
  visit("measured-guards", &Hints::measured_guards);
  visit("guard-failures", &Hints::guard_failures);
}

void ForEachField(const LoopAttributes&, auto visit) {
  visit("kind", &LoopAttributes::kind);
  visit("duty", &LoopAttributes::duty);
  visit("vf", &LoopAttributes::vf);
  visit("uf", &LoopAttributes::uf);
  visit("widened", &LoopAttributes::widened);
  visit("folded", &LoopAttributes::folded);
  visit("parallel", &LoopAttributes::parallel);
  visit("ragged", &LoopAttributes::ragged);
  visit("nested", &LoopAttributes::nested);
  visit("block-row", &LoopAttributes::block_row);
  visit("resumes", &LoopAttributes::resumes);
  visit("scalar-start", &LoopAttributes::scalar_start);
  visit("exit-chance", &LoopAttributes::exit_chance);
  visit("max-lanes", &LoopAttributes::max_lanes);
  visit("max-trips", &LoopAttributes::max_trips);
  visit("expected-trips", &LoopAttributes::expected_trips);
  visit("usual-trips", &LoopAttributes::usual_trips);
  visit("usual-stretch", &LoopAttributes::usual_stretch);
}

void ForEachField(const VectorVariant&, auto visit) {
  visit("lanes", &VectorVariant::lanes);
  visit("masked", &VectorVariant::masked);
}

template <typename T, size_t N>
std::string Spell(const Spelling<T> (&table)[N], T value) {
  for (const auto& [known, word] : table) {
    if (known == value) return word.str();
  }
  return "<unknown>";
}

template <typename T, size_t N>
std::optional<T> Lookup(const Spelling<T> (&table)[N], llvm::StringRef word) {
  for (const auto& [value, known] : table) {
    if (known == word) return value;
  }
  return std::nullopt;
}

// The attribute whose value follows the opcode without a key, as in `icmp ult`.
std::optional<Attr> HeadAttribute(Opcode opcode);

std::string SpellAttribute(Attr key, int64_t value);
std::optional<int64_t> LookupAttribute(Opcode opcode, Attr key, llvm::StringRef word);

bool IsWordCharacter(char c);
// In double quotes, with `\"`, `\\` and `\XX` escapes.
std::string Quote(llvm::StringRef text);
// As it is if it is one word, else quoted.
std::string SpellName(llvm::StringRef name);

}  // namespace vplan::text

#endif  // VPLAN_TEXT_SPELLINGS_H_
