#include "llvm/IR/IntrinsicsAArch64.h"
#include "vplan/target/aarch64/aarch64.h"
#include "vplan/target/common_forms.h"
#include "vplan/target/pricer.h"

namespace vplan {
namespace {

// Whether four bytes go into each lane of the sums, or eight into a lane twice as wide. LLVM finds
// that in one or two registers of bytes.
bool SumsInFours(const VPRecipe& sum) {
  const unsigned ratio = sum.result()->bits() / 8;
  return (ratio == 4 || ratio == 8) && SubjectOf(sum).lanes == sum.result()->type().lanes * ratio &&
         llvm::is_contained({16U, 32U}, SubjectOf(sum).lanes.getKnownMinValue());
}

bool HasEqualSigns(const VPRecipe& dot) {
  return SumsInFours(dot) && dot.HasFlags(kSignedA) == dot.HasFlags(kSignedB);
}

// LLVM does not see that a constant factor is an extended byte.
bool HasMixedSigns(const VPRecipe& dot) {
  auto is_constant = [](const VPValue* factor) {
    return AsInteger(factor) || DefinedBy(factor, Opcode::kBuild);
  };
  return SumsInFours(dot) && dot.HasFlags(kSignedA) != dot.HasFlags(kSignedB) &&
         llvm::none_of(dot.operands().drop_front(), is_constant);
}

// For a longer fixed mask, LLVM compares lane numbers of 64 bits.
bool FitsAPredicate(const VPRecipe& mask) {
  return SubjectOf(mask).lanes.isScalable() || SubjectOf(mask).lanes.getFixedValue() <= 16;
}

Price ByTable(const Pricer& pricer, const MachineForm&, const VPRecipe& access) {
  return PriceByTable(pricer, access, 128, 9);
}

// Whether it is one of SVE's structure loads and stores, which LLVM does not find under a mask.
bool FitsStructure(const VPRecipe& recipe) {
  const auto& group = cast<VPMemoryRecipe>(recipe);
  const VPType& type = SubjectOf(group);
  const int64_t fields = group.fields();
  const bool reads_gaps = group.MayRead() && !group.mask() && group.list().back() + 1 == fields;
  return fields >= 2 && fields <= 4 && (std::ssize(group.list()) == fields || reads_gaps) &&
         (type.scalar->isIntegerTy() || type.scalar->isFloatTy() || type.scalar->isDoubleTy()) &&
         BitsOf(type.scalar) <= 64 && BitsOf(type.scalar) * type.lanes.getKnownMinValue() == 128;
}

using enum Emission;
using enum Lengths;
namespace id = llvm::Intrinsic;

// Where several rows serve a recipe, the first is taken.
// clang-format off
constexpr MachineForm kForms[] = {
    // instruction, operation,               needs,          bits, lengths, serves,           price,             emission
    {"[su]dot",     Opcode::kDot,            "dotprod",      8, kFixed,    HasEqualSigns,     PriceOfDot,        kGeneric},
    {"[su]dot",     Opcode::kDot,            "sve",          8, kScalable, HasEqualSigns,     PriceOfDot,        kGeneric},
    {"usdot",       Opcode::kDot,            "dotprod,i8mm", 8, kAny,      HasMixedSigns,     PriceOfDot,        kGeneric},
    {"uabd",        Opcode::kSumAbsDiff,     "dotprod",      8, kFixed,    nullptr,           PriceOfSumAbsDiff, kGeneric},
    {"uabd",        Opcode::kSumAbsDiff,     "sve",          8, kScalable, nullptr,           PriceOfSumAbsDiff, kGeneric},

    {"tbl",         Opcode::kCompressStore,  "neon",         0, kFixed,    HasHistory,        ByTable,           kCompressByTable},
    {"c[lt]z",       Opcode::kCompressStore,  "neon",         0, kFixed,    IsMaskedAndPacked, PriceByLanes,      kCompressByLanes},
    {"tbl",         Opcode::kExpandLoad,     "neon",         0, kFixed,    HasHistory,        ByTable,           kCompressByTable},
    {"c[lt]z",       Opcode::kExpandLoad,     "neon",         0, kFixed,    IsMaskedAndPacked, PriceByLanes,      kCompressByLanes},

    {"ld(r|1b)",    Opcode::kLoadAhead,      "",             0, kAny,      nullptr,           nullptr,           kLoadAhead, 128},
    {"ld[234]",     Opcode::kLoadGroup,      "sve",          0, kScalable, FitsStructure,     nullptr,           kStructures},
    {"st[234]",     Opcode::kStoreGroup,     "sve",          0, kScalable, FitsStructure,     nullptr,           kStructures},
    {"whilelo",     Opcode::kActiveLaneMask, "sve",          0, kAny,      FitsAPredicate,    nullptr,           kWhileLess},

    //     instruction, needs, element, register and table bits
    LookUp("tbl",       "neon", 8, 128, 128, id::aarch64_neon_tbl1),
    LookUp("tbl",       "neon", 8, 128, 256, id::aarch64_neon_tbl2),
    LookUp("tbl",       "neon", 8, 128, 512, id::aarch64_neon_tbl4),
};
// clang-format on

}  // namespace

llvm::ArrayRef<MachineForm> AArch64Forms() { return kForms; }

}  // namespace vplan
