#include "driver/measure/shell.h"

#include <sys/wait.h>

#include <cstdlib>

namespace vplan {

std::string Quote(const llvm::Twine& word) {
  std::string quoted = "'";
  for (const char c : word.str()) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

std::string RunInShell(const llvm::Twine& command) {
  const int status = std::system(("exec >&2; " + command).str().c_str());
  if (status == 0) return "";
  return WIFSIGNALED(status) ? "was ended by signal " + std::to_string(WTERMSIG(status))
                             : "ended with status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace vplan
