#ifndef DRIVER_REPORT_ASSEMBLY_LISTING_H_
#define DRIVER_REPORT_ASSEMBLY_LISTING_H_

#include "llvm/ADT/StringRef.h"
#include "vplan/trace/trace.h"

namespace vplan {

// The labels and instructions of the function `symbol`, from assembly with LLVM's comments. Each
// has its place in `file`, through whatever was inlined there.
trace::Listing ListAssembly(llvm::StringRef assembly, llvm::StringRef symbol, llvm::StringRef file);

}  // namespace vplan

#endif  // DRIVER_REPORT_ASSEMBLY_LISTING_H_
