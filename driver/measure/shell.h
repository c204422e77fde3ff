#ifndef DRIVER_MEASURE_SHELL_H_
#define DRIVER_MEASURE_SHELL_H_

#include <string>

#include "llvm/ADT/Twine.h"

namespace vplan {

// `word` as one word of a shell's command.
std::string Quote(const llvm::Twine& word);

// Runs `command` in `sh`, with its output on standard error. Ctrl+C ends it and not us. Returns ""
// if it succeeds, and else a phrase such as "ended with status 2".
std::string RunInShell(const llvm::Twine& command);

}  // namespace vplan

#endif  // DRIVER_MEASURE_SHELL_H_
