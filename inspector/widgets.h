// Small things that several panes need.

#ifndef INSPECTOR_WIDGETS_H_
#define INSPECTOR_WIDGETS_H_

#include <QBoxLayout>
#include <QLabel>
#include <initializer_list>

namespace vplan::inspector {

// Never takes its text as markup, and never makes its pane wider.
inline QLabel* MakeLabel(const QString& name) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  QSizePolicy policy = label->sizePolicy();
  policy.setHorizontalPolicy(QSizePolicy::Ignored);
  label->setSizePolicy(policy);
  return label;
}

template <typename Widget, typename... Arguments>
Widget* Named(const QString& name, Arguments... arguments) {
  auto* widget = new Widget(arguments...);
  widget->setObjectName(name);
  return widget;
}

// Lays `parts` out in `parent`. Part number `growing` takes the spare room; a null part is a gap.
inline QWidget* Arrange(QBoxLayout::Direction direction, std::initializer_list<QWidget*> parts,
                        int growing, QWidget* parent) {
  auto* layout = new QBoxLayout(direction, parent);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(4);
  for (QWidget* part : parts) part ? layout->addWidget(part) : layout->addStretch();
  layout->setStretch(growing, 1);
  return parent;
}

inline QWidget* Row(std::initializer_list<QWidget*> parts, int growing,
                    QWidget* parent = new QWidget) {
  return Arrange(QBoxLayout::LeftToRight, parts, growing, parent);
}

inline QWidget* Column(std::initializer_list<QWidget*> parts, int growing,
                       QWidget* parent = new QWidget) {
  return Arrange(QBoxLayout::TopToBottom, parts, growing, parent);
}

inline QFont Bold(QFont font) {
  font.setBold(true);
  return font;
}

}  // namespace vplan::inspector

#endif  // INSPECTOR_WIDGETS_H_
