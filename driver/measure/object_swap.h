#ifndef DRIVER_MEASURE_OBJECT_SWAP_H_
#define DRIVER_MEASURE_OBJECT_SWAP_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "llvm/ADT/ArrayRef.h"

namespace vplan {

// A compile_commands.json does not tell how to link. So other objects take the place of a build's
// own for a while, and its own tool links them, whichever compiler it is set up for.
class ObjectSwap {
 public:
  // `command` brings the build in `directory` up to date. If it is empty, Make or Ninja does.
  ObjectSwap(std::string directory, std::string command);
  ObjectSwap(const ObjectSwap&) = delete;
  ObjectSwap& operator=(const ObjectSwap&) = delete;
  // Puts the build's own objects back, and links them again.
  ~ObjectSwap();

  bool has_tool() const { return !command_.empty(); }

  // Builds the project as it is, after undoing what an interrupted swap has left of `objects`.
  absl::Status Build(llvm::ArrayRef<std::string> objects);
  absl::Status Replace(const std::string& object, const std::string& replacement);
  absl::Status Link();

 private:
  void Restore(const std::string& object);
  bool UsesNinja() const;

  std::string directory_;
  std::string command_;
  std::vector<std::string> replaced_;
};

}  // namespace vplan

#endif  // DRIVER_MEASURE_OBJECT_SWAP_H_
