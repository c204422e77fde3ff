// VPlan's C API. No function prints, exits or aborts on bad input. Threads may
// call them at once, each with an LLVMContextRef and a target machine of its
// own.

#ifndef DRIVER_VPLAN_C_H_
#define DRIVER_VPLAN_C_H_

#include <llvm-c/TargetMachine.h>
#include <llvm-c/Types.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct VPlanOpaqueResult* VPlanResultRef;

typedef enum {
  VPlanVectorized = 0,
  VPlanDeclined = 1,
  VPlanOtherLevel = 2,  // A loop inside it or around it is vectorized instead.
  VPlanFailed = 3,      // A bug in VPlan was caught. The loop stays scalar.
} VPlanVerdict;

// Later versions may add fields at the end.
typedef struct {
  const char* function;
  const char* file;  // Empty without debug locations, and the line is then 0.
  unsigned line;
  unsigned column;
  VPlanVerdict verdict;
  const char* remark;  // "vectorized loop (...)" or "loop not vectorized: CAUSE".
  // The rest is 0 unless the loop is vectorized.
  unsigned vf;
  LLVMBool scalable;  // Whether `vf` counts in units of vscale.
  unsigned uf;
  double gain;  // The estimated speed against the scalar loop.
} VPlanLoop;

// Vectorizes the loops of `module`, whose variables should be in registers, as
// after -O1. A null `machine` stands for the one that the module names, or else
// for the host's architecture. `options` is null or a list such as
// "force-vf=4,verify-each". The result is never null.
VPlanResultRef VPlanVectorizeModule(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                    const char* options);

// What these four return lives as long as the result.

// Null on success. After an error the module is as it was.
const char* VPlanGetError(VPlanResultRef result);
size_t VPlanGetLoopCount(VPlanResultRef result);
// Null if there is no such loop.
const VPlanLoop* VPlanGetLoop(VPlanResultRef result, size_t index);
// The plans that options such as `print-after` ask for.
const char* VPlanGetLog(VPlanResultRef result);

void VPlanDisposeResult(VPlanResultRef result);

const char* VPlanGetVersion(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // DRIVER_VPLAN_C_H_
