#ifndef DRIVER_REPORT_IR_LISTING_H_
#define DRIVER_REPORT_IR_LISTING_H_

#include <string>

#include "llvm/ADT/DenseMap.h"
#include "vplan/ir/attributes.h"
#include "vplan/trace/trace.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace vplan {

// A function as text, with the place of each instruction. Code that was inlined
// from another file than `file` gets the position of its call.
class IrListing {
 public:
  IrListing() = default;
  IrListing(const llvm::Function& function, llvm::StringRef file);

  const trace::Listing& listing() const { return listing_; }
  // Does not look behind the handle, which may be gone by now.
  trace::Place Locate(const Origin& origin) const;

 private:
  trace::Listing listing_;
  llvm::DenseMap<const void*, trace::Place> places_;
};

}  // namespace vplan

#endif  // DRIVER_REPORT_IR_LISTING_H_
