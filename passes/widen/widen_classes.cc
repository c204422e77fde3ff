// A test such as `kFlags[c] & kDigit` needs one bit of each entry. The low half of the byte looks
// up a column of such bits, and the high half picks one: two shuffles for a table of any size.

#include <bitset>

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/ConstantRange.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

constexpr unsigned kBytes = 256;
constexpr unsigned kRows = 16;

// The bytes for which a comparison of their entry in a constant table holds.
struct ByteClass {
  VPValue* byte;
  std::bitset<kBytes> members;
};

std::optional<ByteClass> ClassOf(const VPRecipe& test) {
  const llvm::APInt* other = test.Is(Opcode::kICmp) ? AsInteger(test.operand(1)) : nullptr;
  if (!other) return std::nullopt;
  VPValue* entry = test.operand(0);
  const llvm::APInt* flags = nullptr;
  Match(entry, And(Bind(entry), Bind(flags)));
  const auto* load = DefinedBy<VPMemoryRecipe>(entry);
  const std::optional<TableLookup> lookup = load ? TableLookup::Of(*load) : std::nullopt;
  if (!lookup || lookup->bytes.empty() || lookup->index->bits() != 8 ||
      entry->bits() > kIndexBits ||
      (load->access() == Access::kTable && load->table_entries() <= 2 * kRows)) {
    return std::nullopt;
  }
  const auto passing = llvm::ConstantRange::makeExactICmpRegion(
      test.Get<llvm::CmpInst::Predicate>(Attr::kPredicate), *other);
  ByteClass found{lookup->index};
  for (size_t byte = 0; byte < std::min<size_t>(kBytes, lookup->bytes.size() / lookup->entry_bytes);
       ++byte) {
    const llvm::APInt value(entry->bits(), lookup->Entry(byte));
    found.members[byte] = passing.contains(flags ? value & *flags : value);
  }
  return found;
}

VPValue* TestMembers(ByteClass set, VPRecipe& test, Widener& widener) {
  VPValue* bytes = widener.Vector(set.byte);
  VPBuilder before = widener.InPreheader().From(test);
  VPBuilder builder = VPBuilder::Before(&test);
  auto look_up = [&](VPValue* index, llvm::function_ref<unsigned(unsigned)> entry) {
    const auto entries = llvm::map_to_vector(
        llvm::seq(kRows), [&](unsigned i) { return before.Int(bytes, entry(i)); });
    VPValue* table =
        before.Value(Opcode::kBuild, entries,
                     VPType::Vector(bytes->scalar_type(), llvm::ElementCount::getFixed(kRows)));
    return builder.Value(Opcode::kPermute, {table, index}, bytes->type());
  };
  // Most classes hold all of the upper half or none of it.
  const bool is_inverted = set.members.test(kBytes - 1);
  if (is_inverted) set.members.flip();
  const bool has_upper_half = (set.members >> kBytes / 2).any();
  VPValue* low = builder.Binary(Opcode::kAnd, bytes, builder.Int(bytes, kRows - 1));
  auto column_from = [&](unsigned first) {
    return look_up(low, [&](unsigned i) {
      unsigned bits = 0;
      for (const unsigned row : llvm::seq(8)) bits |= set.members[first + kRows * row + i] << row;
      return bits;
    });
  };
  VPValue* column = column_from(0);
  if (has_upper_half) {
    VPValue* upper = column_from(kBytes / 2);
    column = builder.Select(builder.Compare(Predicate::kSlt, bytes, builder.Int(bytes, 0)), upper,
                            column);
  }
  VPValue* bit =
      look_up(builder.Binary(Opcode::kLShr, bytes, builder.Int(bytes, 4)),
              [&](unsigned row) { return row < 8 || has_upper_half ? 1U << row % 8 : 0; });
  return builder.Compare(is_inverted ? Predicate::kEq : Predicate::kNe,
                         builder.Binary(Opcode::kAnd, column, bit), builder.Int(bytes, 0));
}

}  // namespace

void WidenClassTests(Widener& widener) {
  const VPType table =
      VPType::Vector(widener.plan().IntType(8), llvm::ElementCount::getFixed(kRows));
  if (widener.lanes().isScalable() || !widener.target().Supports(Feature::kPermute, table)) return;
  for (VPRecipe* test : RecipesIn(widener.loop())) {
    const std::optional<ByteClass> set = ClassOf(*test);
    if (!set || widener.IsUniform(set->byte) || !widener.IsOrdinary(*test)) continue;
    widener.Instead(test, [set, test, &widener] {
      widener.Define(test->result(), TestMembers(*set, *test, widener));
    });
  }
}

}  // namespace vplan
