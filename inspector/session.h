#ifndef INSPECTOR_SESSION_H_
#define INSPECTOR_SESSION_H_

#include <QObject>
#include <QStringList>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "vplan/trace/history.h"

namespace vplan::inspector {

using Traces = std::vector<std::shared_ptr<const trace::Trace>>;

struct LoopEntry {
  std::shared_ptr<const trace::Trace> trace;
  const trace::Loop* loop;
  QString what_if;  // The assumptions, if it was planned again.
  // And then the flags for vplan-opt, and the index of the loop that it came from.
  QStringList flags;
  size_t origin = 0;
};

// What the last load could not do.
struct Problem {
  QString message;
  bool is_stale = false;  // The loops are those of the load before it.
};

std::vector<LoopEntry> EntriesOf(const Traces& traces);

// The index in `now` of `before[index]`, which is no what-if: the loop with the same text in the
// same function, or else the one in the same position among that function's loops.
std::optional<size_t> FindAgain(const std::vector<LoopEntry>& before, size_t index,
                                const std::vector<LoopEntry>& now);

struct Selection {
  const trace::Recipe* recipe = nullptr;  // In the current step.
  std::string live_in;
  trace::Place place;
};

// What the user is looking at. The panes show it and change it, and know nothing of each other.
class Session : public QObject {
  Q_OBJECT

 public:
  // Opens the first loop with a broken plan, else the hottest, else the first vectorized one.
  void Reset(const Traces& traces);
  // Takes a new load of the same document, and stays at the same loop, step and selection.
  void Replace(std::vector<LoopEntry> loops);
  // Adds it, and opens it.
  void AddWhatIf(LoopEntry entry);

  const Problem& problem() const { return problem_; }
  void SetProblem(Problem problem);

  // Has every pane draw itself anew, at the same loop and step.
  void Repaint();

  const std::vector<LoopEntry>& loops() const { return loops_; }
  size_t loop_index() const { return loop_index_; }
  // Both are null if there are no loops.
  const trace::Loop* loop() const { return loops_.empty() ? nullptr : loops_[loop_index_].loop; }
  const trace::Trace* trace() const {
    return loops_.empty() ? nullptr : loops_[loop_index_].trace.get();
  }
  // Opens at `step` if the loop has it, else at the step that broke the plan, else at the last.
  void SetLoop(size_t index, std::optional<size_t> step = std::nullopt);

  size_t num_steps() const { return loop() ? loop()->steps.size() : 0; }
  size_t step() const { return step_; }
  // The selection follows its recipe.
  void SetStep(size_t step);
  // What the pass of a step does.
  QString SummaryOf(size_t step) const;
  // Whether rows are marked with their changes, and against which step; by default the previous.
  void SetDiff(bool on, std::optional<size_t> base = std::nullopt);

  // These need a loop.
  const trace::History& history() const { return *history_; }
  const std::vector<trace::BlockRows>& rows() const { return rows_; }
  // Cycles per source iteration, by recipe id.
  const std::unordered_map<unsigned, double>& costs() const { return costs_; }

  const Selection& selection() const { return selection_; }
  void SelectRecipe(const trace::Recipe* recipe);
  void SelectLiveIn(const std::string& name);
  void SelectPlace(const trace::Place& place);
  // `sink` is the other end of a dependence to draw, or 0.
  void SelectMention(const trace::Mention& mention, unsigned sink = 0);
  // The recipe ids, in any step, of the dependence to draw; at first the one that blocks the loop.
  std::pair<unsigned, unsigned> dependence() const { return dependence_; }

 Q_SIGNALS:
  // Each is followed by those below it.
  void LoopsChanged();
  void LoopChanged();
  void StepChanged();
  void SelectionChanged();

 private:
  void Select(Selection selection);
  void UpdateRows();

  std::vector<LoopEntry> loops_;
  Problem problem_;
  size_t loop_index_ = 0;
  size_t step_ = 0;
  bool diff_ = true;
  std::optional<size_t> base_;
  std::optional<trace::History> history_;
  std::vector<trace::BlockRows> rows_;
  std::unordered_map<unsigned, double> costs_;
  Selection selection_;
  unsigned followed_ = 0;  // Outlasts the steps in which nothing stands for it.
  bool follows_remainder_ = false;
  std::pair<unsigned, unsigned> dependence_;
};

inline QString Qs(const std::string& text) { return QString::fromStdString(text); }

}  // namespace vplan::inspector

#endif  // INSPECTOR_SESSION_H_
