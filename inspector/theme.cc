#include "inspector/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>

namespace vplan::inspector {
namespace {

Theme Make(bool dark) {
  auto pick = [&](QRgb on_light, QRgb on_dark) { return QColor(dark ? on_dark : on_light); };
  return {.dark = dark,
          .canvas = pick(0xf4f5f7, 0x1b1d21),
          .block = pick(0xffffff, 0x26292e),
          .title = pick(0xe6e9ed, 0x353941),
          .border = pick(0x8b939e, 0x767e8a),
          .text = pick(0x1c2026, 0xe4e7eb),
          .faint = pick(0x69727d, 0x98a1ad),
          .loop = pick(0x1f5fbf, 0x7ab0ff),
          .replicate = pick(0xa85b00, 0xf0b060),
          .selected = pick(0xb7d5ff, 0x2c4f80),
          .related = pick(0xe3eeff, 0x283850),
          .found = pick(0xffe96b, 0x6b5c10),
          .added = pick(0xd8f5de, 0x1f4029),
          .removed = pick(0xfde0e0, 0x4d2628),
          .changed = pick(0xfff3cc, 0x463d1c),
          .moved = pick(0xebe2fb, 0x3a3055),
          .data = pick(0x0b7285, 0x56c8dc),
          .mask = pick(0x9c36b5, 0xdf9af0),
          .good = pick(0x1b7a35, 0x6fd18a),
          .fault = pick(0xc62828, 0xff8078),
          .heat = pick(0xff7a1a, 0xd9630a)};
}

}  // namespace

Theme Theme::Current() { return Make(QApplication::palette().window().color().lightness() < 128); }

void Theme::Apply(bool dark) {
  const Theme theme = Make(dark);
  QPalette palette(theme.title, dark ? QColor(0x2d3036) : QColor(0xeef0f2));
  for (QPalette::ColorRole role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                                   QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, theme.border);
  }
  palette.setColor(QPalette::Base, theme.block);
  palette.setColor(QPalette::ToolTipBase, theme.block);
  palette.setColor(QPalette::AlternateBase, theme.canvas);
  palette.setColor(QPalette::Highlight, theme.selected);
  palette.setColor(QPalette::PlaceholderText, theme.faint);
  QApplication::setStyle("Fusion");
  QApplication::setPalette(palette);
}

QColor Theme::FillOf(trace::Change change) const {
  const QColor fills[] = {Qt::transparent, added, removed, moved, changed};
  return fills[static_cast<size_t>(change)];
}

QFont CodeFont() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setFamilies({"DejaVu Sans Mono", font.family()});
  font.setStyleHint(QFont::Monospace);
  font.setPixelSize(12);
  // Unhinted text has the same width at every zoom, and in SVG.
  font.setHintingPreference(QFont::PreferNoHinting);
  return font;
}

QColor Translucent(QColor color, int alpha) {
  color.setAlpha(alpha);
  return color;
}

QChar MarkOf(trace::Change change) { return u" +-↕~"[static_cast<size_t>(change)]; }

QString PlainTip(const QString& text) {
  if (text.isEmpty()) return text;
  return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

}  // namespace vplan::inspector
