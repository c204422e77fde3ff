// Vectorizes an IR file through the C API. Usage: vectorize FILE [OPTIONS]

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <vplan/vplan_c.h>

int main(int argc, char** argv) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMMemoryBufferRef buffer;
  LLVMModuleRef module;
  char* message;
  if (LLVMCreateMemoryBufferWithContentsOfFile(argc > 1 ? argv[1] : "", &buffer, &message) ||
      LLVMParseIRInContext2(context, buffer, &module, &message)) {
    fprintf(stderr, "%s\n", message);
    return 1;
  }
  const char* options = argc > 2 ? argv[2] : NULL;

  VPlanResultRef result = VPlanExplainModule(module, NULL, options);
  const char* error = VPlanGetError(result);
  if (error) fprintf(stderr, "%s\n", error);
  for (size_t i = 0; i < VPlanGetLoopCount(result); ++i) {
    const VPlanLoop* loop = VPlanGetLoop(result, i);
    printf("%s: %s\n", loop->function, loop->remark);
    if (*loop->cure) printf("  %s\n", loop->cure);
    for (size_t j = 0; j < loop->candidate_count; ++j) {
      const VPlanCandidate* candidate = VPlanGetCandidate(result, i, j);
      if (candidate->best) printf("  %.2f cycles, from %.2f\n", candidate->cost, loop->scalar_cost);
    }
  }
  const int status = error != NULL;
  VPlanDisposeResult(result);

  LLVMDisposeModule(module);
  LLVMDisposeMemoryBuffer(buffer);
  LLVMContextDispose(context);
  return status;
}
