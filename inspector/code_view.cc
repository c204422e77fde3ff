#include "inspector/code_view.h"

#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>

#include "inspector/theme.h"

namespace vplan::inspector {

CodeView::CodeView(const QString& name, std::function<void(unsigned)> on_click)
    : on_click_(std::move(on_click)), gutter_(new QWidget(this)) {
  setObjectName(name);
  setReadOnly(true);
  setAcceptDrops(false);
  setFont(CodeFont());
  setLineWrapMode(NoWrap);
  setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
  gutter_->installEventFilter(this);
  connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
}

void CodeView::SetText(const QString& text) {
  if (text == text_) return;
  SetMarks({});
  setPlainText(text_ = text);
  PlaceGutter();
}

void CodeView::SetMarks(const std::vector<Mark>& marks) {
  signs_.clear();
  QList<QTextEdit::ExtraSelection> selections;
  QList<QTextEdit::ExtraSelection> words;
  for (const Mark& mark : marks) {
    const QTextBlock block = document()->findBlockByNumber(static_cast<int>(mark.line) - 1);
    if (!block.isValid()) continue;
    signs_[mark.line] = mark.sign;
    QTextEdit::ExtraSelection& line = selections.emplace_back();
    line.cursor = QTextCursor(block);
    line.format.setBackground(mark.fill);
    line.format.setProperty(QTextFormat::FullWidthSelection, true);

    const QByteArray bytes = block.text().toUtf8();
    if (mark.column == 0 || mark.column > bytes.size()) continue;
    QTextEdit::ExtraSelection& word = words.emplace_back();
    word.cursor = QTextCursor(block);
    word.cursor.setPosition(block.position() +
                            QString::fromUtf8(bytes.left(mark.column - 1)).size());
    word.cursor.movePosition(QTextCursor::Right, QTextCursor::KeepAnchor);
    if (word.cursor.selectedText().front().isLetter()) {
      word.cursor.movePosition(QTextCursor::Left, QTextCursor::KeepAnchor);
      word.cursor.movePosition(QTextCursor::EndOfWord, QTextCursor::KeepAnchor);
    }
    const Theme theme = Theme::Current();
    word.format.setBackground(mark.sign == '!' ? theme.fault : theme.loop);
    word.format.setForeground(theme.block);
  }
  setExtraSelections(selections + words);
  gutter_->update();
}

void CodeView::Reveal(unsigned line, unsigned column) {
  const int visible = viewport()->height() / fontMetrics().lineSpacing();
  const int offset = static_cast<int>(line) - 1 - verticalScrollBar()->value();
  if (line != 0 && (offset < 0 || offset >= visible)) {
    verticalScrollBar()->setValue(static_cast<int>(line) - 1 - visible / 3);
  }
  if (line == 0 || column == 0) return;
  constexpr int kColumnsAfter = 14;
  const QString text = document()->findBlockByNumber(static_cast<int>(line) - 1).text();
  const QString before = QString::fromUtf8(text.toUtf8().left(column - 1)).replace('\t', "    ");
  const int left = fontMetrics().horizontalAdvance(before);
  const int right = left + kColumnsAfter * fontMetrics().horizontalAdvance('0');
  QScrollBar* bar = horizontalScrollBar();
  if (left >= bar->value() && right <= bar->value() + viewport()->width()) return;
  // A line that has not been drawn has not widened the range yet.
  bar->setMaximum(std::max(bar->maximum(), right - viewport()->width()));
  bar->setValue(right - viewport()->width());
}

void CodeView::ScrollToTop(unsigned line) {
  verticalScrollBar()->setValue(static_cast<int>(line) - 1);
  horizontalScrollBar()->setValue(0);
}

void CodeView::PlaceGutter() {
  const int digits = QString::number(blockCount()).size();
  const int width = text_.isEmpty() ? 0 : (digits + 3) * fontMetrics().horizontalAdvance('0');
  setViewportMargins(width, 0, 0, 0);
  gutter_->setGeometry(contentsRect().x(), contentsRect().y(), width, contentsRect().height());
}

void CodeView::PaintGutter() {
  const Theme theme = Theme::Current();
  QPainter painter(gutter_);
  painter.setFont(font());
  painter.fillRect(gutter_->rect(), theme.canvas);
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    QRectF box = blockBoundingGeometry(block).translated(contentOffset());
    if (box.top() > gutter_->height()) break;
    box = QRectF(3, box.top(), gutter_->width() - 7, fontMetrics().height());
    const unsigned line = block.blockNumber() + 1;
    painter.setPen(theme.faint);
    painter.drawText(box, Qt::AlignRight, QString::number(line));
    if (const auto sign = signs_.find(line); sign != signs_.end()) {
      painter.setPen(sign->second == '!' ? theme.fault : theme.text);
      painter.drawText(box, Qt::AlignLeft, sign->second);
    }
  }
}

void CodeView::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  PlaceGutter();
}

void CodeView::mouseReleaseEvent(QMouseEvent* event) {
  QPlainTextEdit::mouseReleaseEvent(event);
  if (event->button() == Qt::LeftButton && !textCursor().hasSelection() && !text_.isEmpty()) {
    on_click_(textCursor().blockNumber() + 1);
  }
}

bool CodeView::eventFilter(QObject* watched, QEvent* event) {
  if (watched != gutter_ || event->type() != QEvent::Paint) {
    return QPlainTextEdit::eventFilter(watched, event);
  }
  PaintGutter();
  return true;
}

}  // namespace vplan::inspector
