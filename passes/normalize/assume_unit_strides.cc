#include "passes/normalize/assume_unit_strides.h"

#include <map>

#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/dependences.h"

namespace vplan {
namespace {

// More elements side by side are a row of a block, and so few iterations are its rows.
constexpr int64_t kMaxChannels = 4;
constexpr uint64_t kMaxBlockRows = 32;

// What the streams that move by a multiple of one symbol say of its value.
struct Guess {
  int64_t elements = 0;  // The most that one of them touches in an iteration.
  bool is_pitch = false;
  const VPMemoryRecipe* witness = nullptr;
};

void Consider(const Stream& stream, unsigned symbol, AffineAnalysis& affine,
              const Skeleton& skeleton, Guess& guess) {
  const int64_t bytes = stream.accesses.front().bytes;
  const int64_t elements = (stream.high - stream.low) / bytes;
  // In `for (i = first; i < n; i += step)`, `first` is no column.
  const bool steps_counter = skeleton.LimitDependsOn(affine.atom(symbol).value);
  const bool has_column = llvm::any_of(stream.affine->base.terms(), [&](const auto& term) {
    return term.first.size() == 1 &&
           affine.atom(term.first.front()).value->scalar_type()->isIntegerTy();
  });
  // A side of a square is a pitch, and so is the length of what a child loop walks.
  const bool is_count = !affine.Of(skeleton.limit())
                             .TermsWith([&](unsigned id) {
                               return affine.atom(id).value == affine.atom(symbol).value;
                             })
                             .IsZero();
  guess.is_pitch |= is_count || !stream.simple || (has_column && !steps_counter) ||
                    elements > kMaxChannels || (elements > 1 && (stream.low < 0 || steps_counter));
  if (stream.affine->stride.CoefficientOf(symbol).AsConstant() != bytes ||
      elements <= guess.elements)
    return;
  guess.elements = elements;
  guess.witness = stream.accesses.front().recipe;
}

}  // namespace

PassResult AssumeUnitStrides(const Skeleton& skeleton, const PassContext& context) {
  const LoopAttributes& loop = skeleton.loop->loop();
  if (skeleton.plan().info().hints.optimize_size ||
      (loop.max_trips != 0 && loop.max_trips <= kMaxBlockRows)) {
    return PassResult::Unchanged();
  }
  DependenceGraph graph(*skeleton.loop);
  AffineAnalysis& affine = graph.affine();
  std::map<unsigned, Guess> guesses;
  for (const Stream& stream : graph.streams()) {
    if (!stream.affine || stream.affine->stride.terms().size() != 1) continue;
    const Polynomial::Monomial& symbols = stream.affine->stride.terms().begin()->first;
    if (symbols.size() == 1 && affine.atom(symbols.front()).value->scalar_type()->isIntegerTy())
      Consider(stream, symbols.front(), affine, skeleton, guesses[symbols.front()]);
  }

  bool changed = false;
  for (const auto& [symbol, guess] : guesses) {
    if (guess.is_pitch || !guess.witness) continue;
    VPBuilder guards = skeleton.InGuards();
    const auto [value, extension] = affine.atom(symbol);
    skeleton.Require(
        guards.Compare(
            Predicate::kEq,
            guards.Resize(value, skeleton.plan().index_type(), extension == Extension::kSigned),
            guards.Index(guess.elements)),
        "the access at " + PositionOf(*guess.witness) + " has a stride of " +
            (guess.elements == 1 ? "one element" : std::to_string(guess.elements) + " elements"),
        tuning::kGuessedStride);
    AssumeValue(symbol, guess.elements, affine, *skeleton.loop);
    changed = true;
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
