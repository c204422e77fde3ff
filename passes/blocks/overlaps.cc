#include "passes/blocks/overlaps.h"

#include <numeric>

#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

constexpr size_t kMaxTests = 12;
constexpr int kMaxDepth = 12;
// A longer row would too often cross into another page.
constexpr int64_t kMaxBytesInPage = 256;

std::string Name(const VPMemoryRecipe& access) {
  return (access.MayWrite() ? "the store at " : "the load at ") + PositionOf(access);
}

// `polynomial` as a multiple of one whose coefficients have no common divisor.
std::pair<int64_t, Polynomial> Factor(const Polynomial& polynomial) {
  int64_t factor = 0;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    if (!llvm::isInt<32>(coefficient)) return {1, polynomial};
    factor = std::gcd(factor, coefficient);
  }
  if (polynomial.terms().begin()->second < 0) factor = -factor;
  Polynomial rest;
  for (const auto& [monomial, coefficient] : polynomial.terms())
    rest = rest + Polynomial(coefficient / factor, monomial);
  return {factor, rest};
}

}  // namespace

Overlaps::Overlaps(const BlockView& view, Places& places)
    : view_(view), places_(places), accesses_(AccessesOf(view)) {}

bool Overlaps::AreKnownApart(const VPMemoryRecipe& a, const VPMemoryRecipe& b) {
  view_.plan().Spend(1);
  const Place first = places_.Of(a);
  const Place second = places_.Of(b);
  if (first.row == second.row) return first.end() <= second.offset || second.end() <= first.offset;
  return view_.plan().SeparationOf(a, b) == Separation::kDisjoint;
}

bool Overlaps::AreApart(const VPMemoryRecipe& a, const VPMemoryRecipe& b) {
  return AreKnownApart(a, b) ||
         separated_.contains(std::minmax({places_.Of(a).row, places_.Of(b).row}));
}

bool Overlaps::CanSeparate(const VPMemoryRecipe& a, const VPMemoryRecipe& b) {
  const unsigned first = places_.Of(a).row;
  const unsigned second = places_.Of(b).row;
  return AreApart(a, b) || (first != second && IsKnownInGuards(first) && IsKnownInGuards(second));
}

void Overlaps::Separate(const VPMemoryRecipe& a, const VPMemoryRecipe& b) {
  if (!AreApart(a, b)) separated_[std::minmax({places_.Of(a).row, places_.Of(b).row})] = {&a, &b};
}

bool Overlaps::KeepInPage(const VPMemoryRecipe& access) {
  const unsigned number = places_.Of(access).row;
  const Row& row = places_.row(number);
  if (!row.is_touched || row.end - row.begin > kMaxBytesInPage || !IsKnownInGuards(number))
    return false;
  in_page_.try_emplace(number, &access);
  return true;
}

// The value, computed again among the guards, or null.
VPValue* Overlaps::InGuards(VPValue* value, int depth) {
  const VPRecipe* def = view_.DefOf(value);
  if (!def) return value;
  if (auto known = in_guards_.find(value); known != in_guards_.end()) return known->second;
  bool can_move = depth < kMaxDepth && def->IsPure() && def->form() == Form::kScalar &&
                  !def->Is(Opcode::kFreeze);
  if (const auto* load = dyn_cast<VPMemoryRecipe>(def); load && !load->mask()) {
    const auto position = llvm::find(accesses_, load);
    can_move = position != accesses_.end() &&
               std::all_of(accesses_.begin(), position, [&](const VPMemoryRecipe* earlier) {
                 return earlier->MayRead() || AreKnownApart(*earlier, *load);
               });
  }
  llvm::SmallVector<VPValue*, 3> operands;
  for (VPValue* operand : def->operands()) {
    if (can_move) operands.push_back(InGuards(operand, depth + 1));
    can_move = can_move && operands.back();
  }
  VPBuilder builder = VPBuilder::AtEnd(view_.guards);
  return in_guards_[value] =
             can_move ? builder.Insert(def->CloneWith(operands, value->type()))->result() : nullptr;
}

bool Overlaps::IsKnownInGuards(unsigned row) {
  const Polynomial start = places_.row(row).start;
  return view_.guards && llvm::all_of(start.terms(), [&](const auto& term) {
           return llvm::all_of(term.first, [&](unsigned atom) {
             return InGuards(places_.affine().atom(atom).value) != nullptr;
           });
         });
}

// The address of a masked access may be made of poison.
VPValue* Overlaps::Expand(const Polynomial& polynomial) {
  VPBuilder builder = VPBuilder::AtEnd(view_.guards);
  return places_.Expand(polynomial, builder,
                        [&](VPValue* value) { return builder.Freeze(InGuards(value)); });
}

// Null unless the rows are evenly spaced. They must all be touched, so that the span cannot wrap.
std::optional<Overlaps::Span> Overlaps::SpanOf(const std::set<unsigned>& rows) const {
  const Row& origin = places_.row(*rows.begin());
  Span span{.first = origin.start, .begin = origin.begin, .end = origin.end};
  int64_t least = 0;
  int64_t unit = 0;
  for (const unsigned number : llvm::drop_begin(rows)) {
    const Row& row = places_.row(number);
    const auto [multiple, step] = Factor(row.start - origin.start);
    if (!row.is_touched || !origin.is_touched || (unit != 0 && step != span.step))
      return std::nullopt;
    span.step = step;
    unit = std::gcd(unit, multiple);
    least = std::min(least, multiple);
    span.last = std::max(span.last, multiple);
    span.begin = std::min(span.begin, row.begin);
    span.end = std::max(span.end, row.end);
  }
  if (unit == 0) return span;
  span.first = span.first + span.step * Polynomial(least);
  span.step = span.step * Polynomial(unit);
  span.last = (span.last - least) / unit;
  return span;
}

// The distance from `b` to `a` must lie outside an interval, which one comparison can tell.
VPValue* Overlaps::AreDisjoint(const Span& a, const Span& b) {
  auto length = [](const Span& span) {
    return span.step * Polynomial(span.last) + Polynomial(span.end - span.begin);
  };
  VPBuilder builder = VPBuilder::AtEnd(view_.guards);
  VPValue* reach = Expand(length(a) - Polynomial(1));
  VPValue* distance = builder.Add(Expand(a.first - b.first + Polynomial(a.begin - b.begin)), reach);
  return builder.Compare(Predicate::kUge, distance, builder.Add(reach, Expand(length(b))));
}

VPValue* Overlaps::StepsForward(const Span& span, int64_t least) {
  VPBuilder builder = VPBuilder::AtEnd(view_.guards);
  return builder.Compare(Predicate::kSge, Expand(span.step), builder.Index(least));
}

std::optional<Refusal> Overlaps::AddGuards() {
  std::map<unsigned, std::set<unsigned>> areas;
  for (const auto& [rows, accesses] : separated_) {
    for (const unsigned row : {rows.first, rows.second}) areas[places_.row(row).area].insert(row);
  }
  // One test serves all the rows of an area if they form a span.
  std::map<unsigned, std::set<unsigned>> tested_with;
  for (const auto& [area, rows] : areas) {
    const bool is_span = SpanOf(rows).has_value();
    for (const unsigned row : rows) tested_with[row] = is_span ? rows : std::set{row};
  }
  std::map<std::pair<unsigned, unsigned>, Pair> tests;
  for (const auto& [rows, accesses] : separated_) {
    tests.try_emplace(
        std::minmax({*tested_with[rows.first].begin(), *tested_with[rows.second].begin()}),
        accesses);
  }
  if (tests.size() > kMaxTests) {
    const auto& [a, b] = tests.begin()->second;
    return Refusal{"too many of its accesses may overlap, such as {0} and {1}",
                   {Subject::Of(*a), Subject::Of(*b)},
                   Cure::kRestrict};
  }
  std::set<unsigned> checked;
  for (const auto& [rows, accesses] : tests) {
    auto span_of = [&](unsigned row) { return SpanOf(tested_with[row]).value_or(Span()); };
    for (const VPMemoryRecipe* access : {accesses.first, accesses.second}) {
      const unsigned row = *tested_with[places_.Of(*access).row].begin();
      const Span span = span_of(row);
      if (span.last == 0 || !checked.insert(row).second) continue;
      const bool must_be_apart = tests.contains({row, row});
      view_.Require(
          StepsForward(span, must_be_apart ? span.end - span.begin : 0),
          "the rows of " + Name(*access) + (must_be_apart ? " follow each other" : " go upward"));
    }
    if (rows.first == rows.second) continue;
    view_.Require(AreDisjoint(span_of(rows.first), span_of(rows.second)),
                  Name(*accesses.first) + " and " + Name(*accesses.second) + " do not overlap");
  }
  for (const auto& [number, access] : in_page_) {
    const Row& row = places_.row(number);
    VPBuilder builder = VPBuilder::AtEnd(view_.guards);
    VPValue* within = builder.Binary(Opcode::kAnd, Expand(row.start + Polynomial(row.begin)),
                                     builder.Index(kPageBytes - 1));
    view_.Require(
        builder.Compare(Predicate::kUle, within, builder.Index(kPageBytes - row.end + row.begin)),
        Name(*access) + " stays within a page");
  }
  return std::nullopt;
}

}  // namespace vplan
