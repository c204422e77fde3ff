#include "driver/report/ir_listing.h"

#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/FormattedStream.h"

namespace vplan {
namespace {

class PlaceFinder final : public llvm::AssemblyAnnotationWriter {
 public:
  PlaceFinder(llvm::StringRef file, llvm::DenseMap<const void*, trace::Place>& places)
      : file_(file), places_(places) {}

  void emitInstructionAnnot(const llvm::Instruction* instruction,
                            llvm::formatted_raw_ostream& out) override {
    const llvm::DILocation* at = instruction->getDebugLoc();
    while (at && at->getFilename() != file_) at = at->getInlinedAt();
    places_[static_cast<const llvm::Value*>(instruction)] = {
        at ? at->getLine() : 0, at ? at->getColumn() : 0, out.getLine() + 1};
  }

 private:
  llvm::StringRef file_;
  llvm::DenseMap<const void*, trace::Place>& places_;
};

}  // namespace

IrListing::IrListing(const llvm::Function& function, llvm::StringRef file) {
  PlaceFinder finder(file, places_);
  llvm::raw_string_ostream out(listing_.text);
  function.print(out, &finder);
  const size_t count = llvm::StringRef(listing_.text).count('\n') + 1;
  listing_.lines.resize(count);
  listing_.columns.resize(count);
  for (const auto& [instruction, place] : places_) {
    listing_.lines[place.ir - 1] = place.line;
    listing_.columns[place.ir - 1] = place.column;
  }
}

trace::Place IrListing::Locate(const Origin& origin) const {
  return places_.lookup_or(origin.handle, trace::Place{origin.line, origin.column});
}

}  // namespace vplan
