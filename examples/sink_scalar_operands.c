// SSE2 has no masked store, so each lane branches around its own. `sink-scalar-operands` moves the
// lane's address behind that branch, where the lanes that store nothing skip it.
// flags: -O3 --target=x86_64-linux-gnu -march=x86-64

void invert_positive(float* restrict out, const float* in, float scale, long n) {
#pragma clang loop vectorize(enable)
  for (long i = 0; i < n; i++)
    if (in[i] > 0) out[i] = scale / in[i];
}
