#include "driver/measure/source_file.h"

#include "driver/report/sort_by.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace vplan {

SourceFile::SourceFile(std::string text) : text_(std::move(text)) {
  for (size_t i = 0; i < text_.size(); ++i) {
    if (i == 0 || text_[i - 1] == '\n') starts_.push_back(i);
  }
}

size_t SourceFile::OffsetOf(unsigned line, unsigned column) const {
  return line == 0 || line > starts_.size() ? text_.size() : starts_[line - 1] + column - 1;
}

unsigned SourceFile::LineOf(size_t offset) const {
  return llvm::upper_bound(starts_, offset) - starts_.begin();
}

llvm::StringRef SourceFile::Line(unsigned number) const {
  return text().substr(OffsetOf(number, 1)).split('\n').first;
}

std::optional<Replacement> SourceFile::Precede(size_t offset,
                                               llvm::ArrayRef<std::string> lines) const {
  const size_t start = OffsetOf(LineOf(offset), 1);
  const llvm::StringRef indentation = text().slice(start, offset);
  if (!indentation.trim().empty()) return std::nullopt;
  Replacement insertion = {start, 0};
  for (const std::string& line : lines)
    insertion.text +=
        indentation.str() + line + (Line(LineOf(offset)).ends_with("\r") ? "\r\n" : "\n");
  return insertion;
}

std::vector<LineEdit> SourceFile::EditsOf(std::vector<Replacement> replacements) const {
  SortBy(replacements, [](const Replacement& each) { return each.offset; });
  std::vector<LineEdit> edits;
  for (const auto& [offset, size, text] : llvm::reverse(replacements)) {
    const unsigned line = LineOf(offset);
    if (edits.empty() || edits.front().line != line)
      edits.insert(edits.begin(), {line, Line(line).str()});
    edits.front().text.replace(offset - OffsetOf(line, 1), size, text);
  }
  return edits;
}

std::string SourceFile::Edited(llvm::ArrayRef<LineEdit> edits) const {
  std::string edited = text_;
  for (auto [line, text] : llvm::reverse(edits)) {
    if (const size_t last = text.rfind('\n'); last != std::string::npos)
      text.insert(last + 1, "#line " + std::to_string(line) + "\n");
    edited.replace(OffsetOf(line, 1), Line(line).size(), text);
  }
  return edited;
}

std::string SourceFile::Diff(llvm::StringRef name, llvm::ArrayRef<LineEdit> edits) const {
  constexpr unsigned kContext = 2;
  const char* tab = name.contains(' ') ? "\t" : "";
  std::string diff = llvm::formatv("--- {0}{1}\n+++ {0}{1}\n", name, tab);
  size_t all_added = 0;
  while (!edits.empty()) {
    const unsigned first = edits.front().line - std::min(edits.front().line - 1, kContext);
    std::string hunk;
    size_t added = 0;
    unsigned line = first;
    auto add = [&](char sign, llvm::StringRef text, bool is_last) {
      hunk += sign + text.str() + "\n";
      if (is_last && line == starts_.size() && !text_.ends_with('\n'))
        hunk += "\\ No newline at end of file\n";
    };
    for (unsigned last = edits.front().line; line <= std::min<size_t>(last, starts_.size());
         ++line) {
      if (edits.empty() || edits.front().line != line) {
        add(' ', Line(line), true);
        continue;
      }
      llvm::SmallVector<llvm::StringRef> lines;
      llvm::StringRef(edits.consume_front().text).split(lines, '\n');
      const bool stays = lines.back() == Line(line);
      if (!stays) add('-', Line(line), true);
      for (const llvm::StringRef text : llvm::ArrayRef(lines).drop_back()) add('+', text, false);
      add(stays ? ' ' : '+', lines.back(), true);
      added += lines.size() - 1;
      last = !edits.empty() && edits.front().line <= line + 2 * kContext ? edits.front().line
                                                                         : line + kContext;
    }
    diff += llvm::formatv("@@ -{0},{1} +{2},{3} @@\n{4}", first, line - first, first + all_added,
                          line - first + added, hunk);
    all_added += added;
  }
  return diff;
}

}  // namespace vplan
