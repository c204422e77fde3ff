// The code by which a program hands a sample of its events to driver/measure/runtime.c:
//
//   if ((countdown.left -= amount + VPLAN_EVENT_WEIGHT) < 0) vplan_count(site, amount, &countdown);

#ifndef DRIVER_LLVM_COUNTDOWN_H_
#define DRIVER_LLVM_COUNTDOWN_H_

#include "llvm/IR/IRBuilder.h"

namespace vplan {

// Notes that, if `condition` holds, the event `site` happens here with `amount` iterations. It adds
// no block.
void MarkEvent(uint64_t site, llvm::Value* amount, llvm::Value* condition,
               llvm::IRBuilderBase& builder);

// Replaces the marks in `function` by their code.
void EmitEvents(llvm::Function& function);

}  // namespace vplan

#endif  // DRIVER_LLVM_COUNTDOWN_H_
