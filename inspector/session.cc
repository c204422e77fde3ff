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

auto InterestOf(const LoopEntry& entry) {
  const trace::Loop& loop = *entry.loop;
  return std::tuple(BrokenStep(loop) || loop.nest.Broken(), loop.measured.share,
                    loop.vectorized || loop.nest.replaces_loop, !loop.steps.empty());
}

QString TextOf(const LoopEntry& entry) {
  const int line = static_cast<int>(entry.loop->place.line) - 1;
  return Qs(entry.trace->sources[entry.loop->source].text).section('\n', line, line).simplified();
}

std::vector<size_t> SiblingsOf(const LoopEntry& entry, const std::vector<LoopEntry>& loops) {
  auto owner = [](const LoopEntry& each) {
    return std::tie(each.trace->input, each.trace->functions[each.loop->function].name);
  };
  std::vector<size_t> siblings;
  for (size_t index = 0; index < loops.size(); ++index) {
    if (loops[index].what_if.isEmpty() && owner(loops[index]) == owner(entry))
      siblings.push_back(index);
  }
  return siblings;
}

}  // namespace

std::vector<LoopEntry> EntriesOf(const Traces& traces) {
  std::vector<LoopEntry> entries;
  for (const auto& trace : traces) {
    for (const trace::Loop& loop : trace->loops) entries.push_back({trace, &loop});
  }
  return entries;
}

std::optional<size_t> FindAgain(const std::vector<LoopEntry>& before, size_t index,
                                const std::vector<LoopEntry>& now) {
  const QString text = TextOf(before[index]);
  for (const bool by_text : {true, false}) {
    std::vector<size_t> old = SiblingsOf(before[index], before);
    std::vector<size_t> current = SiblingsOf(before[index], now);
    std::erase_if(old, [&](size_t each) { return by_text && TextOf(before[each]) != text; });
    std::erase_if(current, [&](size_t each) { return by_text && TextOf(now[each]) != text; });
    const size_t position = std::ranges::find(old, index) - old.begin();
    if (position < current.size()) return current[position];
  }
  return std::nullopt;
}

void Session::Reset(const Traces& traces) {
  // The panes point into the old traces until they have heard of the new ones.
  const std::vector<LoopEntry> old = std::exchange(loops_, EntriesOf(traces));
  problem_ = {};
  loop_index_ =
      loops_.empty() ? 0 : std::ranges::max_element(loops_, {}, InterestOf) - loops_.begin();
  Q_EMIT LoopsChanged();
  SetLoop(loop_index_);
}

void Session::Replace(std::vector<LoopEntry> loops) {
  const std::vector<LoopEntry> old = std::exchange(loops_, std::move(loops));
  problem_ = {};
  const LoopEntry* was = old.empty() ? nullptr : &old[loop_index_];
  const std::optional<size_t> found =
      was ? FindAgain(old, was->what_if.isEmpty() ? loop_index_ : was->origin, loops_)
          : std::nullopt;
  loop_index_ = found.value_or(0);
  for (size_t index = 0; found && !was->what_if.isEmpty() && index < loops_.size(); ++index) {
    if (loops_[index].what_if == was->what_if && loops_[index].origin == *found)
      loop_index_ = index;
  }
  const Selection selection = selection_;
  const bool at_end = !found || step_ + 1 >= was->loop->steps.size();
  Q_EMIT LoopsChanged();
  SetLoop(loop_index_, at_end ? std::nullopt : std::optional(step_));
  if (!found) return;
  if (!selection.live_in.empty()) return SelectLiveIn(selection.live_in);
  // The selection moves with its loop.
  const trace::Place place = {selection.place.line + loop()->place.line - was->loop->place.line,
                              selection.place.column};
  const trace::Recipe* same =
      selection.recipe && num_steps() > 0 ? history_->Follow(selection.recipe->id, step_) : nullptr;
  if (same && same->opcode == selection.recipe->opcode && same->place.column == place.column)
    return SelectRecipe(same);
  if (selection.place.line != 0) SelectPlace(place);
}

void Session::AddWhatIf(LoopEntry entry) {
  loops_.push_back(std::move(entry));
  Q_EMIT LoopsChanged();
  SetLoop(loops_.size() - 1);
}

void Session::SetProblem(Problem problem) {
  problem_ = std::move(problem);
  Q_EMIT StepChanged();
  Q_EMIT SelectionChanged();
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
    // A block has no loop whose heading could say so.
    return each.block->heading.find(" widened") != std::string::npos ||
           std::ranges::any_of(each.rows, [](const trace::Row& row) {
             return row.recipe->text.starts_with("WIDEN");
           });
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
