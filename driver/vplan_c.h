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

// A way to vectorize a loop that was considered. Later versions may add fields at the end.
typedef struct {
  const char* name;     // "VF 8, UF 2, scalar tail".
  const char* refusal;  // Why it is not possible, or empty.
  LLVMBool best;
  // In cycles per iteration of the source loop, and 0 if it is refused. `cost` is the total, with
  // guards and the remainder; the others are what bounds the body.
  double cost;
  double throughput;
  double latency;
  double penalties;
} VPlanCandidate;

// Later versions may add fields at the end.
typedef struct {
  const char* function;
  const char* file;  // Empty without debug locations, and the line is then 0.
  unsigned line;
  unsigned column;
  VPlanVerdict verdict;
  const char* remark;  // "vectorized loop (...)" or "loop not vectorized: CAUSE".
  // These four are 0 unless the loop is vectorized.
  unsigned vf;
  LLVMBool scalable;  // Whether `vf` counts in units of vscale.
  unsigned uf;
  double gain;  // The estimated speed against the scalar loop.
  // The rest is empty or 0 unless the result comes from VPlanExplainModule.
  const char* cure;    // A change to the source under which a declined loop is vectorized.
  double scalar_cost;  // Cycles per iteration; 0 if the loop was declined before it was priced.
  size_t candidate_count;
} VPlanLoop;

// Vectorizes the loops of `module`, whose variables should be in registers, as
// after -O1. A null `machine` stands for the one that the module names, or else
// for the host's architecture. `options` is null or a list such as
// "force-vf=4,verify-each". The result is never null.
VPlanResultRef VPlanVectorizeModule(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                    const char* options);

// Does the same to `module`, and also records cures, costs and a trace. That takes longer.
VPlanResultRef VPlanExplainModule(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                  const char* options);

// What these return lives as long as the result.

// Null on success. After an error the module is as it was.
const char* VPlanGetError(VPlanResultRef result);
size_t VPlanGetLoopCount(VPlanResultRef result);
// Null if there is no such loop.
const VPlanLoop* VPlanGetLoop(VPlanResultRef result, size_t index);
// Null if there is no such loop or candidate.
const VPlanCandidate* VPlanGetCandidate(VPlanResultRef result, size_t loop, size_t index);
// Each step of each loop, as the JSON that vplan-inspector opens. Null after an error, and unless
// the result comes from VPlanExplainModule.
const char* VPlanGetTrace(VPlanResultRef result);
// The plans that options such as `print-after` ask for.
const char* VPlanGetLog(VPlanResultRef result);

void VPlanDisposeResult(VPlanResultRef result);

const char* VPlanGetVersion(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // DRIVER_VPLAN_C_H_
