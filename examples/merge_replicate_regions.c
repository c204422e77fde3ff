// SSE2 has no masked store, so each lane branches around each of the two. `merge-replicate-regions`
// puts both behind one branch.
// flags: -O3 --target=x86_64-linux-gnu -march=x86-64

void split_positive(int* restrict low, int* restrict high, const int* in, long n) {
#pragma clang loop vectorize(enable)
  for (long i = 0; i < n; i++) {
    if (in[i] > 0) {
      low[i] = in[i] & 0xFFFF;
      high[i] = in[i] >> 16;
    }
  }
}
