#ifndef VPLAN_CODEGEN_TALLY_H_
#define VPLAN_CODEGEN_TALLY_H_

#include <map>
#include <string>

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "vplan/ir/plan.h"

namespace vplan {

// Counts what one loop does while the program runs, and prints that to standard error when it ends:
//
//   vplan: blur.c:12:5: 480 runs; iterations: main 307200, epilogue 1920, scalar 1440
//   vplan: blur.c:12:5: 3 times false: the accesses at 13:9 and 13:16 do not overlap
//
// Threads may lose each other's counts.
class Tally {
 public:
  Tally(const VPlan& plan, llvm::Module& module);

  void CountRun(llvm::IRBuilderBase& builder) { Add(runs_, builder.getInt64(1), builder); }
  void CountIterations(llvm::StringRef section, llvm::Value* count, llvm::IRBuilderBase& builder);
  void CountGuard(llvm::StringRef why, llvm::Value* holds, llvm::IRBuilderBase& builder);

  // Adds the function that prints the counts.
  void Finish();

 private:
  using Counters =
      llvm::MapVector<std::string, llvm::GlobalVariable*, std::map<std::string, unsigned>>;

  llvm::GlobalVariable* NewCounter();
  void Count(Counters& counters, llvm::StringRef name, llvm::Value* amount,
             llvm::IRBuilderBase& builder);
  static void Add(llvm::GlobalVariable* counter, llvm::Value* amount, llvm::IRBuilderBase& builder);

  llvm::Module& module_;
  std::string position_;
  llvm::GlobalVariable* runs_;
  Counters iterations_;
  Counters failures_;
};

}  // namespace vplan

#endif  // VPLAN_CODEGEN_TALLY_H_
