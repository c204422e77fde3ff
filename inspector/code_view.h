#ifndef INSPECTOR_CODE_VIEW_H_
#define INSPECTOR_CODE_VIEW_H_

#include <QPlainTextEdit>
#include <functional>
#include <map>
#include <vector>

namespace vplan::inspector {

// Read-only text with line numbers and marked lines. Lines and columns count from 1.
class CodeView : public QPlainTextEdit {
 public:
  struct Mark {
    unsigned line;
    QColor fill;
    QChar sign;           // Beside the line's number.
    unsigned column = 0;  // If given, the word that starts at this byte stands out.
  };

  CodeView(const QString& name, std::function<void(unsigned line)> on_click);

  // Keeps the scroll position if the text is the same.
  void SetText(const QString& text);
  // A later mark of a line wins.
  void SetMarks(const std::vector<Mark>& marks);
  const std::map<unsigned, QChar>& signs() const { return signs_; }
  // Scrolls only if it is out of sight.
  void Reveal(unsigned line, unsigned column = 0);
  void ScrollToTop(unsigned line);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void PlaceGutter();
  void PaintGutter();

  std::function<void(unsigned)> on_click_;
  QWidget* gutter_;
  QString text_;
  std::map<unsigned, QChar> signs_;
};

}  // namespace vplan::inspector

#endif  // INSPECTOR_CODE_VIEW_H_
