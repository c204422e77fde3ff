#ifndef DRIVER_MEASURE_SOURCE_FILE_H_
#define DRIVER_MEASURE_SOURCE_FILE_H_

#include <string>
#include <vector>

#include "driver/report/finding.h"

namespace vplan {

// Some bytes of one line, and what takes their place. New lines may come before that line's own
// text.
struct Replacement {
  size_t offset;
  size_t size;
  std::string text;
};

// The bytes of a file, as clang counts them, and changes to them.
class SourceFile {
 public:
  explicit SourceFile(std::string text);

  llvm::StringRef text() const { return text_; }
  // Past the end if there is no such line.
  size_t OffsetOf(unsigned line, unsigned column) const;

  // Puts `lines` before the statement at `offset`, with its indentation. None unless it starts a
  // line.
  std::optional<Replacement> Precede(size_t offset, llvm::ArrayRef<std::string> lines) const;

  std::vector<LineEdit> EditsOf(std::vector<Replacement> replacements) const;
  // The file with `edits`, in which each old line keeps its number.
  std::string Edited(llvm::ArrayRef<LineEdit> edits) const;
  // In the unified format.
  std::string Diff(llvm::StringRef name, llvm::ArrayRef<LineEdit> edits) const;

 private:
  unsigned LineOf(size_t offset) const;
  // With a CR at its end, but no LF.
  llvm::StringRef Line(unsigned number) const;

  std::string text_;
  std::vector<size_t> starts_;
};

}  // namespace vplan

#endif  // DRIVER_MEASURE_SOURCE_FILE_H_
