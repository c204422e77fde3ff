#include "driver/llvm/build_caches.h"

#include <unistd.h>

#include "driver/common/files.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace vplan {

std::optional<llvm::StringRef> CacheThatIgnoresEnvironment() {
  const std::string contents = ReadFile("/proc/self/cmdline").value_or("");
  const llvm::StringRef command = contents;
  if (command.contains("=vplan-key-")) return std::nullopt;
  if (command.contains("-thinlto-cache-dir")) return "ThinLTO's cache";

  llvm::SmallString<128> parent;
  if (llvm::sys::fs::real_path("/proc/" + llvm::Twine(::getppid()) + "/exe", parent)) {
    return std::nullopt;
  }
  for (const llvm::StringRef cache : {"ccache", "sccache"}) {
    if (llvm::sys::path::filename(parent) == cache) return cache;
  }
  return std::nullopt;
}

}  // namespace vplan
