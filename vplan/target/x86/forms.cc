#include "llvm/IR/IntrinsicsX86.h"
#include "vplan/target/common_forms.h"
#include "vplan/target/pricer.h"
#include "vplan/target/x86/x86.h"

namespace vplan {
namespace {

unsigned SubjectBits(const VPRecipe& recipe) {
  return BitsOf(SubjectOf(recipe).scalar) * SubjectOf(recipe).lanes.getFixedValue();
}

// Partial sums.

bool SumsInWords(const VPRecipe& sum) {
  return llvm::is_contained({16U, 32U, 64U}, sum.result()->bits());
}

bool SumsUnsignedBytes(const VPRecipe& dot) {
  return SumsInWords(dot) && !dot.HasFlags(kSignedA) && IsOne(dot.operand(2));
}

// Whether the pairs of products that `pmaddwd` adds up are exact in the sums. Two products of words
// overflow 32 bits, which only wider sums would notice.
bool IsExactInPairs(const VPRecipe& dot) {
  const unsigned sum_bits = dot.result()->bits();
  const bool is_exact = dot.operand(1)->bits() == 8
                            ? sum_bits >= 32
                            : dot.HasFlags(kSignedA | kSignedB) && sum_bits == 32;
  return is_exact && SubjectOf(dot).lanes.isKnownMultipleOf(8) &&
         (SubjectBits(dot) < 128 || SubjectBits(dot) % 128 == 0);
}

bool HasMixedSigns(const VPRecipe& dot) {
  return IsExactInPairs(dot) && dot.HasFlags(kSignedA) != dot.HasFlags(kSignedB) &&
         SubjectBits(dot) >= 128;
}

// Whether the signed factors are constants so small that two products add up in a word.
bool HasSmallWeights(const VPRecipe& dot) {
  const VPRecipe* weights = dot.operand(dot.HasFlags(kSignedA) ? 1 : 2)->def();
  auto is_small = [](const VPValue* weight) {
    return AsInteger(weight) && AsInteger(weight)->abs().ule(64);
  };
  return HasMixedSigns(dot) && weights &&
         (weights->Is(Opcode::kBuild) || weights->Is(Opcode::kBroadcast)) &&
         llvm::all_of(weights->operands(), is_small);
}

template <int kOperations>
Price PerRegister(const Pricer& pricer, const MachineForm&, const VPRecipe& dot) {
  return pricer.Vector(kOperations, dot.operand(1), 3) * pricer.Registers(dot.operand(1));
}

Price OfPairs(const Pricer& pricer, const MachineForm&, const VPRecipe& pairs) {
  return pricer.Vector(1.2, pairs.result(), 5) * pricer.Registers(pairs.result());
}

// Compression.

bool HasWideElements(const VPRecipe& access) {
  return IsMaskedAndPacked(access) && BitsOf(SubjectOf(access).scalar) >= 32;
}

Price ByTable(const Pricer& pricer, const MachineForm&, const VPRecipe& access) {
  const bool by_words = HasWideElements(access) && pricer.isa().Has("avx2");
  return PriceByTable(pricer, access, by_words ? 256 : 128, 4);
}

Price Natively(const Pricer& pricer, const MachineForm&, const VPRecipe& access) {
  return pricer.Compression(cast<VPMemoryRecipe>(access));
}

// Records.

// Whether each field is only extended to the size of its record, which needs no shuffle.
bool FillsRecords(const VPRecipe& group) {
  const int64_t record_bits = cast<VPMemoryRecipe>(group).fields() * group.result()->bits();
  auto fills_record = [&](const VPRecipe* user) {
    return user->Is(Opcode::kZExt) && user->result()->bits() == record_bits;
  };
  return llvm::all_of(group.results(), [&](const VPValue* field) {
    return llvm::all_of(field->users(), fills_record);
  });
}

// The extensions carry the price of the shifts, if a field stays within one register.
Price OfWholeRecords(const Pricer& pricer, const MachineForm&, const VPRecipe& group) {
  const auto& load = cast<VPMemoryRecipe>(group);
  auto is_in_place = [&](const VPValue* field) {
    return field->HasUses() && IsFieldInPlace(pricer, field->uses().front().recipe()->result());
  };
  if (!llvm::all_of(group.results(), is_in_place)) return X86Price(pricer, group);
  return pricer.WideAccesses(load, pricer.BitsIn(load.data()) * load.fields(), load.mask());
}

// Without `pshufb`, narrow fields come out of their records by shifts and packs.
bool HasNarrowRecords(const VPRecipe& group) {
  const auto& load = cast<VPMemoryRecipe>(group);
  const int64_t record_bits = load.fields() * group.result()->bits();
  return group.result()->scalar_type()->isIntegerTy() && !load.mask() &&
         std::ssize(group.list()) == load.fields() && (record_bits == 16 || record_bits == 32);
}

Price OfShiftedRecords(const Pricer& pricer, const MachineForm&, const VPRecipe& group) {
  const auto& load = cast<VPMemoryRecipe>(group);
  const VPValue* field = load.data();
  const double registers = pricer.RecordRegisters(load);
  return pricer.WideAccesses(load, pricer.BitsIn(field) * load.fields(), /*masked=*/false) +
         (pricer.Vector(2 * registers, field) +
          pricer.Shuffles(std::max(1.0, registers - pricer.Registers(field)), field)) *
             static_cast<double>(load.fields());
}

// LLVM picks each field of a long record from all its registers, and shares no step.
bool HasLongRecords(const VPRecipe& group) {
  const auto& access = cast<VPMemoryRecipe>(group);
  const int64_t span = group.list().back() + 1;
  const int64_t present = std::ssize(group.list());
  const bool is_dense = access.MayRead() ? 2 * present > span : present == access.fields();
  return is_dense && !access.mask() && span >= 4 && access.data()->bits() <= 64 &&
         span * access.data()->bits() >= 128 && SubjectBits(group) % 128 == 0;
}

// Each record moves in pieces of 128 bits, and each square of those is transposed.
Price ByTiles(const Pricer& pricer, const MachineForm&, const VPRecipe& group) {
  const auto& access = cast<VPMemoryRecipe>(group);
  const VPValue* field = access.data();
  const unsigned side = 128 / field->bits();
  const auto vectors = static_cast<double>(llvm::alignTo(group.list().back() + 1, side));
  const double pieces = vectors * pricer.BitsIn(field) / 128;
  const double registers = vectors * pricer.Registers(field);
  return pricer.Accesses(access, pieces) + pricer.Vector(pieces - registers, field) +
         pricer.Shuffles(registers * llvm::Log2_32(side), field);
}

template <unsigned kBits>
bool FillsRegisters(const VPRecipe& load) {
  return SubjectBits(load) % kBits == 0 && !load.HasAttr(Attr::kFields);
}

bool FitsAWord(const VPRecipe& recipe) { return SubjectOf(recipe).lanes.getFixedValue() <= 64; }

using enum Emission;
using enum Lengths;
namespace id = llvm::Intrinsic;

// Where several rows serve a recipe, the first is taken.
// clang-format off
constexpr MachineForm kForms[] = {
    // instruction, operation,            needs,                  bits, lengths, serves,        price,             emission
    {"psadbw",      Opcode::kSumAbsDiff,  "sse2",                 8,  kFixed, SumsInWords,       PriceOfSumAbsDiff, kSumBytes},
    {"psadbw",      Opcode::kDot,         "sse2",                 8,  kFixed, SumsUnsignedBytes, PriceOfSumAbsDiff, kSumBytes},
    {"vpdpbusd",    Opcode::kDot,         "avx512vnni,avx512vl",  8,  kFixed, HasMixedSigns,     PriceOfDot,        kDotBytes, 512},
    {"vpdpbusd",    Opcode::kDot,         "avxvnni",              8,  kFixed, HasMixedSigns,     PriceOfDot,        kDotBytes, 256},
    {"pmaddubsw",   Opcode::kDot,         "ssse3",                8,  kFixed, HasSmallWeights,   PerRegister<3>,    kMultiplyAddBytes},
    {"(maddw|dpwss)d", Opcode::kDot,      "sse2",                 8,  kFixed, IsExactInPairs,    PerRegister<7>,    kMultiplyAddWords},
    {"(maddw|dpwss)d", Opcode::kDot,      "sse2",                 16, kFixed, IsExactInPairs,    PriceOfDot,        kMultiplyAddWords},
    {"(maddw|dpwss)d", Opcode::kMulAddPairs, "sse2",              32, kFixed, FillsRegisters<128>, OfPairs,         kMultiplyAddPairs},

    {"compress",    Opcode::kCompressStore, "avx512vl",             0, kFixed, HasWideElements,   Natively,     kCompressNatively},
    {"vpcompress",  Opcode::kCompressStore, "avx512vl,avx512vbmi2", 0, kFixed, IsMaskedAndPacked, Natively,     kCompressNatively},
    {"shuf|perm",   Opcode::kCompressStore, "ssse3",                0, kFixed, HasHistory,        ByTable,      kCompressByTable},
    {"bsf|tzcnt",   Opcode::kCompressStore, "sse2",                 0, kFixed, IsMaskedAndPacked, PriceByLanes, kCompressByLanes},
    {"expand",      Opcode::kExpandLoad,    "avx512vl",             0, kFixed, HasWideElements,   Natively,     kCompressNatively},
    {"vpexpand",    Opcode::kExpandLoad,    "avx512vl,avx512vbmi2", 0, kFixed, IsMaskedAndPacked, Natively,     kCompressNatively},
    {"shuf|perm",   Opcode::kExpandLoad,    "ssse3",                0, kFixed, HasHistory,        ByTable,      kCompressByTable},
    {"bsf|tzcnt",   Opcode::kExpandLoad,    "sse2",                 0, kFixed, IsMaskedAndPacked, PriceByLanes, kCompressByLanes},

    {"vmovdqu64",   Opcode::kLoadAhead,      "avx512f", 0, kFixed, FillsRegisters<512>, nullptr,        kLoadAhead, 512},
    {"vmovdqu",     Opcode::kLoadAhead,      "avx",     0, kFixed, FillsRegisters<256>, nullptr,        kLoadAhead, 256},
    {"mov[dqz]",    Opcode::kLoadAhead,      "sse2",    0, kFixed, nullptr,             nullptr,        kLoadAhead, 128, 0, 0, /*is_portable=*/true},
    {"psrl|and",    Opcode::kLoadGroup,      "",        0, kFixed, FillsRecords,        OfWholeRecords, kShiftFields},
    {"pack",        Opcode::kLoadGroup,      "-ssse3",  0, kFixed, HasNarrowRecords,    OfShiftedRecords, kShiftFields},
    {"unpck|shufp", Opcode::kLoadGroup,      "sse2,-avx512f", 0, kFixed, HasLongRecords, ByTiles,       kTransposeTiles},
    {"unpck|shufp", Opcode::kStoreGroup,     "sse2,-avx512f", 0, kFixed, HasLongRecords, ByTiles,       kTransposeTiles},
    {"kmov",        Opcode::kActiveLaneMask, "avx512f", 0, kFixed, FitsAWord,           nullptr,        kMaskFromBits},
    {"popcnt",      Opcode::kCountActive,    "popcnt",  0, kFixed, FitsAWord,           nullptr,        kPopulationCount},

    // Narrow first, since of equally short look-ups the first is taken.
    //     instruction, needs,                  element, register and table bits
    LookUp("pshufb",    "ssse3",                8,  128, 128, id::x86_ssse3_pshuf_b_128),
    LookUp("vpshufb",   "avx2",                 8,  256, 128, id::x86_avx2_pshuf_b),
    LookUp("vperm(d|ps)", "avx2",               32, 256, 256, id::x86_avx2_permd),
    LookUp("vpermw",    "avx512bw,avx512vl",    16, 256, 256, id::x86_avx512_permvar_hi_256),
    LookUp("vpermb",    "avx512vbmi,avx512vl",  8,  256, 256, id::x86_avx512_permvar_qi_256),
    LookUp("vpshufb",   "avx512bw,avx512vl",    8,  512, 128, id::x86_avx512_pshuf_b_512),
    LookUp("vperm(q|pd)", "avx512vl",           64, 512, 512, id::x86_avx512_permvar_di_512),
    LookUp("vperm(d|ps)", "avx512vl",           32, 512, 512, id::x86_avx512_permvar_si_512),
    LookUp("vpermw",    "avx512bw,avx512vl",    16, 512, 512, id::x86_avx512_permvar_hi_512),
    LookUp("vpermb",    "avx512vbmi,avx512vl",  8,  512, 512, id::x86_avx512_permvar_qi_512),
};
// clang-format on

}  // namespace

llvm::ArrayRef<MachineForm> X86Forms() { return kForms; }

}  // namespace vplan
