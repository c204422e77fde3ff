#include "driver/common/loop_position.h"

#include "driver/common/files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace vplan {
namespace {

std::string Hash(llvm::StringRef text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true, /*Width=*/16);
}

SourcePlace PlaceOf(const llvm::DILocation& location) {
  const llvm::DISubprogram* function = location.getScope()->getSubprogram();
  return {function->getName().str(), PathOf(location), location.getLine(), location.getColumn(),
          function->getLine()};
}

bool IsInRustLibrary(llvm::StringRef path) {
  return path.ends_with(".rs") &&
         (path.contains("library/core/src/") || path.contains("library/alloc/src/") ||
          path.contains("library/std/src/"));
}

}  // namespace

bool IsLibraryFile(llvm::StringRef path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
         path.starts_with("/usr/local/include/") || path.contains("/include/c++/") ||
         path.contains("/lib/clang/") || path.contains("/sysroot/usr/include/") ||
         IsInRustLibrary(path);
}

std::string PathOf(const llvm::DILocation& location) {
  return ResolvePath(location.getDirectory(), location.getFilename());
}

const llvm::DILocation* InUserCode(const llvm::DILocation* location) {
  for (const llvm::DILocation* at = location; at; at = at->getInlinedAt()) {
    if (at->getLine() != 0 && !IsLibraryFile(PathOf(*at))) return at;
  }
  return location;
}

LoopPosition PositionOf(const llvm::Loop& loop) {
  LoopPosition position = {.function = loop.getHeader()->getParent()->getName().str(),
                           .header = loop.getHeader()->getName().str(),
                           .depth = loop.getLoopDepth(),
                           .outer = !loop.isInnermost()};
  const llvm::Loop::LocRange range = loop.getLocRange();
  Locate(position, range.getStart(), range.getEnd() ? range.getEnd().getLine() : 0);
  return position;
}

void Locate(LoopPosition& position, const llvm::DILocation* start, unsigned last_line) {
  if (!start) return;
  const llvm::DILocation* lead = InUserCode(start);
  position.file = lead->getFilename().str();
  position.line = lead->getLine();
  position.column = lead->getColumn();
  position.last_line = std::max(start->getLine(), last_line);
  for (const llvm::DILocation* at = start; at; at = at->getInlinedAt()) {
    if (at == lead) position.lead = position.places.size();
    position.places.push_back(PlaceOf(*at));
  }
}

std::string FingerprintOf(const LoopPosition& position, SourceFiles& sources) {
  if (position.places.empty()) return "";
  const SourcePlace& own = position.places.front();
  const size_t last = std::min<size_t>(position.last_line, sources.Lines(own.path).size());
  std::string text;
  for (unsigned line = own.line; line <= last; ++line) text += sources.Line(own.path, line);
  std::erase_if(text, llvm::isSpace);
  return text.empty() ? "" : Hash(text);
}

std::string IdOf(const LoopPosition& position, SourceFiles& sources) {
  // LLVM gives the copies of a function a suffix.
  std::string text = llvm::StringRef(position.function).split('.').first.str();
  text += FingerprintOf(position, sources);
  for (const SourcePlace& place : position.places) {
    text += llvm::formatv(" {0}:{1}:{2}", llvm::sys::path::filename(place.path),
                          place.line - place.function_line, place.column);
  }
  return Hash(text);
}

}  // namespace vplan
