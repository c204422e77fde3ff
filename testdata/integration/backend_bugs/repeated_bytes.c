// LLVM's instruction selection never ends on arithmetic next to a shuffle that repeats bytes.
// REQUIRES: x86_64
// DEFINE: %{compile} = timeout 60 env %clang -O3 -fpass-plugin=%plugin -mllvm -vplan-options=verify-each %s
// RUN: %{compile} -march=icelake-server -c -o %t.o -Rpass=vplan 2>&1 | grep -c 'vectorized loop' | grep -x 4
// RUN: %{compile} -march=znver4 -c -o %t.o
// RUN: %{compile} -march=x86-64-v4 -mprefer-vector-width=512 -o %t
// RUN: %if avx512f %{ %t %}

__attribute__((noinline)) void enlarge(unsigned char* restrict out, const unsigned char* in, unsigned n) {
  for (unsigned i = 0; i < n; i++) out[i] = in[i / 2] * 2;
}

void enlarge_and_add(unsigned char* restrict out, const unsigned char* in, unsigned n) {
  for (unsigned i = 0; i < n; i++) out[i] = in[i / 4] + in[i / 4];
}

void enlarge_and_halve(unsigned char* restrict out, const unsigned char* in, unsigned n) {
  for (unsigned i = 0; i < n; i++) out[i] = in[i / 8] >> 1;
}

void enlarge_signed(signed char* restrict out, const signed char* in, unsigned long n) {
  for (unsigned long i = 0; i < n; i++) out[i] = in[i >> 1] * 4 - 1;
}

int main(void) {
  static unsigned char in[150], out[300];
  volatile unsigned n = 300;
  in[149] = 21;
  enlarge(out, in, n);
  return out[299] != 42;
}
