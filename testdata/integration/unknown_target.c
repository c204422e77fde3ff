// BPF has 64-bit pointers and no vectors. Its loops stay as they are, even when forced.
// RUN: %clang -O2 --target=bpfel -fpass-plugin=%plugin -mllvm -vplan-options=force-vf=4 -c %s -o %t \
// RUN:   -Rpass=vplan -Rpass-missed=vplan 2>&1 | FileCheck %s

// CHECK: loop not vectorized: the target is not a processor with vector instructions that VPlan knows
int strip_blanks(char* restrict out, const char* in, int n) {
  int kept = 0;
  for (int i = 0; i < n; ++i) {
    if (in[i] > ' ') out[kept++] = in[i];
  }
  return kept;
}
