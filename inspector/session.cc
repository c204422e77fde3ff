#include "inspector/session.h"

#include <algorithm>

namespace vplan::inspector {
namespace {

std::optional<size_t> BrokenStep(const trace::Loop& loop) {
  for (size_t step = 0; step < loop.steps.size(); ++step) {
    if (!loop.steps[step].error.empty()) return step;
  }
  return std::nullopt;
}

int InterestOf(const LoopEntry& entry) {
  if (BrokenStep(*entry.loop)) return 3;
  return entry.loop->vectorized ? 2 : !entry.loop->steps.empty();
}

}  // namespace

void Session::Reset(const Traces& traces) {
  // The panes point into the old traces until they have heard of the new ones.
  const std::vector<LoopEntry> old = std::exchange(loops_, {});
  for (const auto& trace : traces) {
    for (const trace::Loop& loop : trace->loops) loops_.push_back({trace, &loop});
  }
  loop_index_ = 0;
  for (size_t index = 0; index < loops_.size(); ++index) {
    if (InterestOf(loops_[index]) > InterestOf(loops_[loop_index_])) loop_index_ = index;
  }
  Q_EMIT LoopsChanged();
  SetLoop(loop_index_);
}

void Session::AddWhatIf(std::shared_ptr<const trace::Trace> trace, const QString& assumptions) {
  loops_.push_back({trace, &trace->loops.front(), assumptions});
  Q_EMIT LoopsChanged();
  SetLoop(loops_.size() - 1);
}

void Session::Repaint() {
  Q_EMIT LoopsChanged();
  SetLoop(loop_index_, step_);
}

void Session::SetLoop(size_t index, std::optional<size_t> step) {
  loop_index_ = index;
  step_ = followed_ = 0;
  base_.reset();
  history_.reset();
  selection_ = {};
  dependence_ = {};
  if (const trace::Loop* current = loop()) {
    history_.emplace(*current);
    step_ = BrokenStep(*current).value_or(std::max<size_t>(num_steps(), 1) - 1);
    if (step && *step < num_steps()) step_ = *step;

    if (current->subjects.size() >= 2) {
      dependence_ = {current->subjects[0].recipe, current->subjects[1].recipe};
    }
  }
  UpdateRows();
  Q_EMIT LoopChanged();
  Q_EMIT StepChanged();
  Q_EMIT SelectionChanged();
}

void Session::UpdateRows() {
  rows_.clear();
  costs_.clear();
  if (num_steps() == 0) return;
  rows_ = history_->Diff(diff_ ? base_.value_or(step_ - (step_ > 0)) : step_, step_);
  for (const auto& [id, cycles] : loop()->scalar.recipes) costs_[id] = cycles;
  // The few recipes that outlast widening cost something else before it.
  const bool widened = std::ranges::any_of(rows_, [](const trace::BlockRows& each) {
    return each.block->heading.find(" widened") != std::string::npos;
  });
  if (!widened || !loop()->best) return;
  const trace::Cost& vector_cost = loop()->candidates[*loop()->best].cost;
  for (const auto& [id, cycles] : history_->CyclesAt(step_, vector_cost)) costs_[id] = cycles;
}

void Session::SetStep(size_t step) {
  if (step >= num_steps()) return;
  step_ = step;
  UpdateRows();
  selection_.recipe = history_->Follow(followed_, step, follows_remainder_);
  Q_EMIT StepChanged();
  Q_EMIT SelectionChanged();
}

QString Session::SummaryOf(size_t step) const {
  for (const trace::PassSummary& pass : trace()->passes) {
    if (pass.name == loop()->steps[step].pass) return Qs(pass.summary);
  }
  return step == 0 ? "Copies the loop into a plan" : "";
}

void Session::SetDiff(bool on, std::optional<size_t> base) {
  diff_ = on;
  base_ = base;
  SetStep(step_);
}

void Session::Select(Selection selection) {
  selection_ = std::move(selection);
  followed_ = selection_.recipe ? selection_.recipe->id : 0;
  follows_remainder_ = std::ranges::any_of(rows_, [&](const trace::BlockRows& block) {
    return block.block->remainder &&
           std::ranges::count(block.rows, selection_.recipe, &trace::Row::recipe) > 0;
  });
  Q_EMIT SelectionChanged();
}

void Session::SelectRecipe(const trace::Recipe* recipe) {
  Select({.recipe = recipe, .place = recipe ? recipe->place : trace::Place()});
}

void Session::SelectLiveIn(const std::string& name) { Select({.live_in = name}); }

void Session::SelectPlace(const trace::Place& place) {
  Select({.recipe = num_steps() > 0 ? history_->Find(place, step_) : nullptr, .place = place});
}

void Session::SelectMention(const trace::Mention& mention, unsigned sink) {
  if (sink != 0) dependence_ = {mention.recipe, sink};
  const trace::Recipe* recipe = num_steps() > 0 ? history_->Follow(mention.recipe, step_) : nullptr;
  recipe ? SelectRecipe(recipe) : SelectPlace(mention.place);
}

}  // namespace vplan::inspector
