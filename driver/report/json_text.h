#ifndef DRIVER_REPORT_JSON_TEXT_H_
#define DRIVER_REPORT_JSON_TEXT_H_

#include "llvm/Support/JSON.h"

namespace vplan {

// Names, paths and source need not be UTF-8.
inline std::string JsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

}  // namespace vplan

#endif  // DRIVER_REPORT_JSON_TEXT_H_
