#ifndef VPLAN_FRONTEND_NESTS_STEADY_LOADS_H_
#define VPLAN_FRONTEND_NESTS_STEADY_LOADS_H_

#include <vector>

#include "llvm/IR/Instructions.h"
#include "vplan/frontend/nests/import_nest.h"

namespace vplan::nest {

// A nest may load a matrix's `data` and `columns` again and again, since a store might change them.
// It then has no steady addresses or counts. While this object lives, the nest uses copies of such
// loads that stand before it. The guard must see to it that nothing writes what they read.
class SteadyLoads {
 public:
  SteadyLoads(llvm::Loop& root, const SourceAnalyses& analyses);
  SteadyLoads(const SteadyLoads&) = delete;
  SteadyLoads& operator=(const SteadyLoads&) = delete;
  ~SteadyLoads();

  const std::vector<llvm::LoadInst*>& loads() const { return loads_; }
  // Each after those that it uses.
  const std::vector<llvm::Instruction*>& copies() const { return copies_; }

 private:
  void Copy(llvm::Instruction& instruction);
  void Forget();

  llvm::Loop& root_;
  llvm::ScalarEvolution& evolution_;
  std::vector<llvm::LoadInst*> loads_;
  std::vector<llvm::Instruction*> copies_;
  std::vector<std::pair<llvm::Use*, llvm::Value*>> uses_;  // With what each was.
};

}  // namespace vplan::nest

#endif  // VPLAN_FRONTEND_NESTS_STEADY_LOADS_H_
