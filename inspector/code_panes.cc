#include "inspector/code_panes.h"

#include <QScrollBar>
#include <QSplitter>
#include <algorithm>
#include <set>

#include "inspector/code_view.h"
#include "inspector/theme.h"
#include "inspector/widgets.h"

namespace vplan::inspector {
namespace {

using Mark = CodeView::Mark;
using trace::Place;

constexpr QChar kSelected = u'▶';

QWidget* MakeIrPane(Session& session, bool is_input) {
  auto listing = [&session, is_input]() -> const trace::Listing* {
    if (!session.loop()) return nullptr;
    const trace::Function& function = session.trace()->functions[session.loop()->function];
    return is_input ? &function.input : &function.output;
  };
  auto place_of = [=](unsigned line) {
    const trace::Listing& ir = *listing();
    if (line > ir.lines.size() || line > ir.columns.size()) return Place();
    return Place{ir.lines[line - 1], ir.columns[line - 1], is_input ? line : 0};
  };
  auto* view = new CodeView(is_input ? "input-ir" : "output-ir",
                            [=, &session](unsigned line) { session.SelectPlace(place_of(line)); });
  QObject::connect(&session, &Session::LoopChanged, view, [=, &session] {
    view->SetText(listing() ? Qs(listing()->text) : "");
    if (!listing()) return view->setPlaceholderText("");
    const bool is_plan = session.trace()->functions[session.loop()->function].input.text.empty() ||
                         !session.loops()[session.loop_index()].what_if.isEmpty();
    view->setPlaceholderText(is_plan ? "This loop was planned from a plan, so there is no IR."
                                     : "No loop of this function was vectorized.");
    // The first instruction of the loop's body; in the output, the first of its vector code.
    std::vector<Place> places;
    for (const trace::Recipe& recipe : session.loop()->recipes) {
      if (recipe.opcode == "load" || recipe.opcode == "store") places.push_back(recipe.place);
    }
    places.resize(std::min<size_t>(places.size(), 1));
    places.push_back(session.loop()->place);
    for (const Place& place : places) {
      for (unsigned line = 1; line <= listing()->lines.size(); ++line) {
        if (Matches(place_of(line), place)) return view->ScrollToTop(line - std::min(line, 5U));
      }
    }
  });
  QObject::connect(&session, &Session::SelectionChanged, view, [=, &session] {
    const Theme theme = Theme::Current();
    std::vector<Mark> faults;
    std::vector<Mark> marks;
    for (unsigned line = 1; listing() && line <= listing()->lines.size(); ++line) {
      const Place place = place_of(line);
      for (const trace::Mention& subject : session.loop()->subjects) {
        if (is_input && Matches(place, subject.place)) faults.push_back({line, theme.removed, '!'});
      }
      if (Matches(place, session.selection().place))
        marks.push_back({line, theme.selected, kSelected});
    }
    if (!marks.empty() && !view->hasFocus()) view->Reveal(marks.front().line);
    marks.insert(marks.begin(), faults.begin(), faults.end());
    view->SetMarks(marks);
  });
  return view;
}

// The lines of the source that the loop's own recipes come from.
std::set<unsigned> LinesOf(const trace::Loop& loop) {
  std::set<unsigned> lines = {loop.place.line};
  for (const trace::Recipe& recipe : loop.recipes) lines.insert(recipe.place.line);
  for (const trace::Mention& subject : loop.subjects) lines.insert(subject.place.line);
  lines.erase(0);
  return lines;
}

// The label of the inner loop of `code` that has the most instructions from `lines`, or else the
// first such instruction.
unsigned StartOfLoop(const trace::Listing& code, const std::set<unsigned>& lines) {
  const QStringList text = Qs(code.text).split('\n');
  unsigned best = 0;
  unsigned label = 0;
  int most = 0;
  int count = 0;
  for (unsigned line = 1; line <= std::min<size_t>(text.size(), code.lines.size()); ++line) {
    if (!text[line - 1].startsWith(' ')) {
      label = text[line - 1].endsWith("# loop") ? line : 0;
      count = 0;
    } else if (lines.contains(code.lines[line - 1])) {
      if (best == 0) best = line;
      if (label != 0 && ++count > most) std::tie(best, most) = std::pair(label, count);
    }
    if (text[line - 1].trimmed().startsWith('j')) label = 0;
  }
  return best;
}

QWidget* MakeAssemblyView(Session& session, const char* name, const char* title,
                          trace::Listing trace::Function::* member) {
  auto listing = [&session, member]() -> const trace::Listing* {
    return session.loop() ? &(session.trace()->functions[session.loop()->function].*member)
                          : nullptr;
  };
  auto place_of = [=](unsigned line) {
    const trace::Listing& code = *listing();
    return line > code.lines.size() || line > code.columns.size()
               ? Place()
               : Place{code.lines[line - 1], code.columns[line - 1]};
  };
  auto* view =
      new CodeView(name, [=, &session](unsigned line) { session.SelectPlace(place_of(line)); });
  QObject::connect(&session, &Session::LoopChanged, view, [=, &session] {
    view->SetText(listing() ? Qs(listing()->text) : "");
    view->setPlaceholderText(listing() ? "There is assembly only for a loop that was opened from "
                                         "its source, its IR or its build."
                                       : "");
    if (listing()) view->ScrollToTop(StartOfLoop(*listing(), LinesOf(*session.loop())));
  });
  QObject::connect(&session, &Session::SelectionChanged, view, [=, &session] {
    std::vector<Mark> marks;
    for (unsigned line = 1; listing() && line <= listing()->lines.size(); ++line) {
      if (Matches(place_of(line), session.selection().place))
        marks.push_back({line, Theme::Current().selected, kSelected});
    }
    view->SetMarks(marks);
    // Guards and tails have the same places, so it stays near the loop that it shows.
    const auto top = static_cast<unsigned>(view->verticalScrollBar()->value());
    const auto next = std::ranges::upper_bound(marks, top, {}, &Mark::line);
    if (!marks.empty() && !view->hasFocus())
      view->Reveal(next == marks.end() ? marks.back().line : next->line);
  });
  return Column({new QLabel(title), view}, 1);
}

class PlanTextPane final : public CodeView {
 public:
  explicit PlanTextPane(Session& session)
      : CodeView("plan-text",
                 [this](unsigned line) { session_.SelectRecipe(lines_[line - 1].recipe); }),
        session_(session) {
    connect(&session, &Session::StepChanged, this, [this] { ShowStep(); });
    connect(&session, &Session::SelectionChanged, this, [this] { ShowSelection(); });
  }

 private:
  void ShowStep() {
    lines_.clear();
    QStringList text;
    auto add = [&](const std::string& line, const trace::Row* row) {
      if (row && row->before) {
        text += Qs(line.substr(0, line.find_first_not_of(' ')) + row->before->text);
        lines_.push_back({nullptr, trace::Change::kRemoved});
      }
      text += Qs(line);
      lines_.push_back(row ? *row : trace::Row{});
    };
    if (session_.num_steps() > 0)
      session_.history().ForEachLine(session_.step(), session_.rows(), add);
    const int top = verticalScrollBar()->value();
    SetText(text.join('\n'));
    lines_.resize(blockCount());
    verticalScrollBar()->setValue(top);
    const auto change = std::ranges::find_if(
        lines_, [](const trace::Row& row) { return row.change != trace::Change::kNone; });
    if (change != lines_.end() && !session_.selection().recipe) Reveal(change - lines_.begin() + 1);
  }

  void ShowSelection() {
    const Theme theme = Theme::Current();
    const Selection& selection = session_.selection();
    std::vector<Mark> marks;
    for (unsigned line = 1; line <= lines_.size(); ++line) {
      const auto& [recipe, change, before] = lines_[line - 1];
      const bool differs = change != trace::Change::kNone;
      if (recipe && recipe == selection.recipe) {
        marks.push_back({line, theme.selected, differs ? MarkOf(change) : kSelected});
        Reveal(line);
      } else if (recipe && Matches(recipe->place, selection.place)) {
        marks.push_back({line, theme.related, differs ? MarkOf(change) : u'▷'});
      } else if (differs) {
        marks.push_back({line, theme.FillOf(change), MarkOf(change)});
      }
    }
    SetMarks(marks);
  }

  Session& session_;
  std::vector<trace::Row> lines_;
};

}  // namespace

QWidget* MakeSourcePane(Session& session) {
  auto* view = new CodeView("source", [&session](unsigned line) { session.SelectPlace({line}); });
  QObject::connect(&session, &Session::LoopChanged, view, [view, &session] {
    const trace::Loop* loop = session.loop();
    view->SetText(loop ? Qs(session.trace()->sources[loop->source].text) : "");
    view->setPlaceholderText(
        loop ? "There is no source. Compile with -gline-tables-only to link it." : "");
    if (loop) view->ScrollToTop(loop->place.line - std::min(loop->place.line, 3U));
  });
  QObject::connect(&session, &Session::SelectionChanged, view, [view, &session] {
    if (!session.loop()) return;
    const Theme theme = Theme::Current();
    const Place& place = session.selection().place;
    std::vector<Mark> marks = {{session.loop()->place.line, theme.title, u'↻'}};
    for (const trace::Mention& subject : session.loop()->subjects) {
      marks.push_back({subject.place.line, theme.removed, '!', subject.place.column});
    }
    marks.push_back({place.line, theme.selected, kSelected, place.column});
    view->SetMarks(marks);
    const std::vector<trace::Mention>& subjects = session.loop()->subjects;
    const Place& shown = place.line == 0 && !subjects.empty() ? subjects.front().place : place;
    view->Reveal(shown.line, shown.column);
  });
  return view;
}

QWidget* MakeAssemblyPane(Session& session) {
  auto* splitter = new QSplitter;
  splitter->addWidget(
      MakeAssemblyView(session, "assembly", " With VPlan", &trace::Function::assembly));
  splitter->addWidget(MakeAssemblyView(session, "clang-assembly", " Stock clang",
                                       &trace::Function::clang_assembly));
  return splitter;
}

QWidget* MakeInputIrPane(Session& session) { return MakeIrPane(session, true); }
QWidget* MakeOutputIrPane(Session& session) { return MakeIrPane(session, false); }
QWidget* MakePlanTextPane(Session& session) { return new PlanTextPane(session); }

}  // namespace vplan::inspector
