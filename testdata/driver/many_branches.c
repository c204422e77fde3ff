// Even a forced UF is lowered where LLVM would take minutes over a branch for each lane.
//
// RUN: %vplan-opt %s --options=force-vf=16,force-uf=4 -- --target=x86_64-linux-gnu -march=x86-64-v3 \
// RUN:   | FileCheck %s

#define ONE(row) \
  if (in[i] > row) out[1000 * row + i] = row
#define FOUR(row) \
  ONE(row);       \
  ONE((row + 1)); \
  ONE((row + 2)); \
  ONE((row + 3))

void levels(char* restrict out, const char* in, unsigned char n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (VF 16, UF 2,
  for (long i = 0; i < n; i++) {
    FOUR(0);
    FOUR(4);
    FOUR(8);
  }
}
