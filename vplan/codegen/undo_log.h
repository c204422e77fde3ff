#ifndef VPLAN_CODEGEN_UNDO_LOG_H_
#define VPLAN_CODEGEN_UNDO_LOG_H_

#include "vplan/codegen/emitter.h"

namespace vplan {

// Takes back the stores that precede an `exit-if`. They are only there before the vector phase, so
// this serves those who run a plan half way through the pipeline, and need not be fast. The log is
// a list on the stack, since a child loop may store any number of times.
class UndoLog {
 public:
  // Whether `loop` needs one.
  static bool IsNeeded(const VPRegionBlock& loop);

  // Opens an iteration.
  explicit UndoLog(Emitter& emitter);
  // Precedes a scalar store.
  void Record(const VPMemoryRecipe& store);
  // One of these closes the iteration.
  void Keep();
  void Undo();

 private:
  Emitter& emitter_;
  llvm::StructType* entry_type_;
  llvm::Value* stack_;
  llvm::Value* newest_;
};

}  // namespace vplan

#endif  // VPLAN_CODEGEN_UNDO_LOG_H_
