// Vector IR for which LLVM's backend would make correct but slow code.
// DEFINE: %{compile} = %clang -O3 -fpass-plugin=%plugin --target=x86_64-linux-gnu %s -S -o -
// RUN: %{compile} -DSPREAD -march=znver5 -mllvm -vplan-options=force-vf=4,force-uf=1,tail=scalar \
// RUN:   | FileCheck %s --check-prefix=SPREAD --implicit-check-not=kshift
// RUN: %{compile} -DSUMS -march=x86-64-v3 | FileCheck %s --check-prefix=SUMS
// RUN: %{compile} -DCHAINS -march=x86-64-v3 -mllvm -vplan-options=force-vf=64 -emit-llvm \
// RUN:   | FileCheck %s --check-prefix=CHAINS --implicit-check-not='insertelement <64'

#ifdef SPREAD
// The mask of three fields is not put together bit by bit.
// SPREAD: vmovups %zmm{{.*}} {%k
void brighten(float* restrict rgb, const float* light, const int* is_lit, long n) {
  for (long i = 0; i < n; i++)
    for (int k = 0; is_lit[i] && k < 3; k++) rgb[3 * i + k] += light[i] * (k + 2);
}
#endif

#ifdef SUMS
// Each iteration waits for one addition.
// SUMS:      vpmuludq
// SUMS:      vpaddq
// SUMS-NEXT: ARITH_FENCE
// SUMS:      vpaddq {{%ymm[0-9]+}}, [[SUM:%ymm[0-9]+]], [[SUM]]
void accumulate(unsigned long* restrict out, const unsigned long* in, long n) {
  unsigned long sums[4] = {};
  for (long i = 0; i < n; i++, in += 4) {
    for (int k = 0; k < 4; k++) {
      const unsigned long mixed = in[k] ^ (k + 77);
      sums[k] += in[k ^ 1] + (mixed & 0xffffffff) * (mixed >> 32);
    }
  }
  for (int k = 0; k < 4; k++) out[k] = sums[k];
}
#endif

#ifdef CHAINS
// Here it is the compiler that would be slow, in its SLP vectorizer.
// CHAINS: insertelement <16 x i8>
// CHAINS: store <64 x i8>
void pick(char* restrict out, const char* table, const int* indices, long n) {
  for (long i = 0; i < n; i++) out[i] = table[indices[i]];
}
#endif
