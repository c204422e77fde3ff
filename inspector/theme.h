#ifndef INSPECTOR_THEME_H_
#define INSPECTOR_THEME_H_

#include <QColor>
#include <QFont>
#include <QString>

#include "vplan/trace/history.h"

namespace vplan::inspector {

// No colour stands alone: each goes with a mark, a line style or a word.
struct Theme {
  // Light or dark, as the application's palette is.
  static Theme Current();
  static void Apply(bool dark);

  QColor FillOf(trace::Change change) const;

  bool dark;
  QColor canvas, block, title, border, text, faint;
  QColor loop, replicate;
  QColor selected, related, found;
  QColor added, removed, changed, moved;
  QColor data, mask, good, fault, heat;
};

QFont CodeFont();
QColor Translucent(QColor color, int alpha);
// "+", "-", "~", an arrow, or a space.
QChar MarkOf(trace::Change change);
// Qt takes a tooltip that looks like markup as markup.
QString PlainTip(const QString& text);

}  // namespace vplan::inspector

#endif  // INSPECTOR_THEME_H_
