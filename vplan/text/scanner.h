#ifndef VPLAN_TEXT_SCANNER_H_
#define VPLAN_TEXT_SCANNER_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

namespace vplan::text {

// Reads words, strings and punctuation, within a line. It keeps the first error
// and then stands at the end of the text, so callers need check only before
// they rely on what they read.
class Scanner {
 public:
  using Position = size_t;

  Scanner(llvm::StringRef text, llvm::StringRef file_name);

  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }
  void Fail(Position position, const llvm::Twine& message);
  // Fails with "expected WHAT, found ...".
  void Expected(const llvm::Twine& what);

  // Where the next token starts.
  Position Here();
  void Rewind(Position position);

  // Skips blank lines. False at the end of the text.
  bool NextLine();
  bool AtLineEnd();
  void ExpectLineEnd();

  bool At(llvm::StringRef punctuation);
  bool Accept(llvm::StringRef punctuation);
  void Expect(llvm::StringRef punctuation);

  // Empty if no word comes next.
  llvm::StringRef PeekWord();
  bool AcceptWord(llvm::StringRef word);
  void ExpectWord(llvm::StringRef word);
  llvm::StringRef Word(const llvm::Twine& what);

  std::string String();
  // A word or a string.
  std::string Name();
  int64_t Integer(int64_t min, int64_t max);
  uint64_t Unsigned(uint64_t max);

 private:
  llvm::StringRef Rest() { return text_.drop_front(Here()); }

  llvm::StringRef text_;
  llvm::StringRef file_name_;
  Position next_ = 0;
  absl::Status status_;
};

// `text` in single quotes, cut short if it is long, for a message.
std::string Cite(llvm::StringRef text);

}  // namespace vplan::text

#endif  // VPLAN_TEXT_SCANNER_H_
