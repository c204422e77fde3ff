#include "vplan/text/scanner.h"

#include "llvm/ADT/StringExtras.h"
#include "vplan/text/spellings.h"

namespace vplan::text {
namespace {

// Either ends a line. To the grammar, CRLF is a line end and a blank line.
constexpr llvm::StringLiteral kLineEnds = "\r\n";

}  // namespace

Scanner::Scanner(llvm::StringRef text, llvm::StringRef file_name)
    : text_(text), file_name_(file_name) {
  text_.consume_front("\xEF\xBB\xBF");
}

void Scanner::Fail(Position position, const llvm::Twine& message) {
  if (!ok()) return;
  const llvm::StringRef before = text_.take_front(position);
  const size_t line = before.count('\n') + before.count('\r') - before.count("\r\n") + 1;
  const size_t column = before.size() - (before.find_last_of(kLineEnds) + 1) + 1;
  status_ = absl::InvalidArgumentError(
      (file_name_ + ":" + llvm::Twine(line) + ":" + llvm::Twine(column) + ": " + message).str());
  next_ = text_.size();
}

void Scanner::Expected(const llvm::Twine& what) {
  std::string found = Cite(PeekWord().empty() ? Rest().take_front(1) : PeekWord());
  if (AtLineEnd()) found = Rest().empty() ? "the end of the file" : "the end of the line";
  Fail(Here(), "expected " + what + ", found " + found);
}

Scanner::Position Scanner::Here() {
  next_ = std::min(text_.find_first_not_of(" \t", next_), text_.size());
  const llvm::StringRef rest = text_.drop_front(next_);
  if (rest.starts_with(";") || rest.starts_with("//")) {
    next_ = std::min(text_.find_first_of(kLineEnds, next_), text_.size());
  }
  return next_;
}

void Scanner::Rewind(Position position) {
  if (ok()) next_ = position;
}

bool Scanner::NextLine() {
  while (Accept("\n") || Accept("\r")) continue;
  return !Rest().empty();
}

bool Scanner::AtLineEnd() { return Rest().empty() || kLineEnds.contains(Rest().front()); }

void Scanner::ExpectLineEnd() {
  if (!AtLineEnd()) Expected("the end of the line");
}

bool Scanner::At(llvm::StringRef punctuation) { return Rest().starts_with(punctuation); }

bool Scanner::Accept(llvm::StringRef punctuation) {
  if (!At(punctuation)) return false;
  next_ += punctuation.size();
  return true;
}

void Scanner::Expect(llvm::StringRef punctuation) {
  if (!Accept(punctuation)) Expected(Cite(punctuation));
}

llvm::StringRef Scanner::PeekWord() {
  const llvm::StringRef word = Rest().take_while(IsWordCharacter);
  const bool meets_arrow = word.ends_with("-") && Rest().drop_front(word.size()).starts_with(">");
  return word.drop_back(meets_arrow);
}

bool Scanner::AcceptWord(llvm::StringRef word) { return PeekWord() == word && Accept(word); }

void Scanner::ExpectWord(llvm::StringRef word) {
  if (!AcceptWord(word)) Expected(Cite(word));
}

llvm::StringRef Scanner::Word(const llvm::Twine& what) {
  const llvm::StringRef word = PeekWord();
  if (word.empty()) Expected(what);
  next_ += word.size();
  return word;
}

std::string Scanner::String() {
  const Position start = Here();
  if (!Accept("\"")) Expected("a string");
  std::string value;
  while (next_ < text_.size() && !kLineEnds.contains(text_[next_])) {
    const char c = text_[next_++];
    if (c == '"') return value;
    const llvm::StringRef escape = text_.substr(next_, 2);
    if (c != '\\') {
      value += c;
    } else if (escape.starts_with("\\") || escape.starts_with("\"")) {
      value += text_[next_++];
    } else if (escape.size() == 2 && llvm::all_of(escape, llvm::isHexDigit)) {
      value += llvm::fromHex(escape);
      next_ += 2;
    } else {
      Fail(next_ - 1, "a backslash must be followed by a backslash, a quote or two hex digits");
    }
  }
  Fail(start, "this string does not end on its line");
  return "";
}

std::string Scanner::Name() { return At("\"") ? String() : Word("a name").str(); }

int64_t Scanner::Integer(int64_t min, int64_t max) {
  int64_t value = 0;
  if (PeekWord().getAsInteger(10, value) || value < min || value > max) {
    Expected("a number from " + llvm::Twine(min) + " to " + llvm::Twine(max));
    return min;
  }
  next_ += PeekWord().size();
  return value;
}

uint64_t Scanner::Unsigned(uint64_t max) {
  uint64_t value = 0;
  if (PeekWord().getAsInteger(10, value) || value > max) {
    Expected("a number from 0 to " + llvm::Twine(max));
    return 0;
  }
  next_ += PeekWord().size();
  return value;
}

std::string Cite(llvm::StringRef text) {
  constexpr size_t kLongest = 60;
  const std::string quoted = Quote(text.take_front(kLongest));
  return "'" + quoted.substr(1, quoted.size() - 2) + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace vplan::text
