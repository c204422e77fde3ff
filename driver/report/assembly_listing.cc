#include "driver/report/assembly_listing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace vplan {
namespace {

using llvm::StringRef;

// `directive` ends as in "# vector.h:9:3 @[ a.c:12:5 ]".
trace::Place PlaceIn(StringRef file, StringRef directive) {
  const std::string name = llvm::sys::path::filename(file).str() + ":";
  for (size_t at = directive.find(name); at != StringRef::npos; at = directive.find(name, at + 1)) {
    StringRef rest = directive.substr(at + name.size());
    trace::Place place;
    if (at == 0 || !StringRef(" /").contains(directive[at - 1]) ||
        rest.consumeInteger(10, place.line))
      continue;
    if (rest.consume_front(":")) rest.consumeInteger(10, place.column);
    return place;
  }
  return {};
}

// A '#' before a space starts a comment, and on Arm one before a digit a number.
StringRef WithoutComment(StringRef line) {
  return line.split("# ").first.split("// ").first.rtrim();
}

}  // namespace

trace::Listing ListAssembly(StringRef assembly, StringRef symbol, StringRef file) {
  trace::Listing listing;
  const size_t start = assembly.find(("\n" + symbol + ":").str());
  if (start == StringRef::npos) return listing;
  trace::Place place;
  for (const StringRef line : llvm::split(assembly.substr(start + 1), '\n')) {
    const StringRef code = WithoutComment(line).ltrim();
    if (code.starts_with(".Lfunc_end")) break;
    if (code.starts_with(".loc")) place = PlaceIn(file, line);
    const bool is_label = code.starts_with(".LBB");
    // The comment may follow its label on a line of its own.
    if (code.empty() && line.contains("Inner Loop Header") && listing.text.ends_with(":\n"))
      listing.text.insert(listing.text.size() - 1, "  # loop");
    if (code.empty() || (code.starts_with(".") && !is_label)) continue;
    const auto [operation, operands] = code.split('\t');
    std::string text = operation.str();
    if (!code.ends_with(":")) {
      text.resize(std::max<size_t>(text.size() + 1, 12), ' ');
      text = "  " + text + operands.str();
    }
    listing.text += StringRef(text).rtrim().str() +
                    (is_label && line.contains("Inner Loop Header") ? "  # loop\n" : "\n");
    listing.lines.push_back(is_label ? 0 : place.line);
    listing.columns.push_back(is_label ? 0 : place.column);
  }
  return listing;
}

}  // namespace vplan
