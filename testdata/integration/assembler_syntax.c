// The assembly that reads ahead suits either syntax and either assembler, and needs no SSE2.
// REQUIRES: x86_64
// DEFINE: %{compile} = %clang -O2 -fpass-plugin=%plugin -mllvm -vplan-options=force,verify-each %s -o %t
// RUN: %{compile} -masm=intel -fno-integrated-as -Rpass=vplan 2>&1 | grep 'early exit' && %t
// RUN: %{compile} -masm=intel && %t
// RUN: %{compile} -fno-integrated-as && %t
// RUN: %{compile} -masm=intel -fno-integrated-as -march=x86-64-v3 -c
// RUN: %{compile} -masm=intel -fno-integrated-as -march=znver5 -c
// RUN: %{compile} -mno-sse2 && %t
// RUN: %{compile} -mno-sse && %t

__attribute__((noinline)) long position_of(const char* text, long n, char wanted) {
  for (long i = 0; i < n; ++i) {
    if (text[i] == wanted) return i;
  }
  return -1;
}

int dot(const short* a, const short* b, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

int main(void) {
  static char text[200];
  text[150] = 'x';
  return position_of(text, 200, 'x') != 150;
}
