// Code that may not touch vector registers, as in a kernel, gets none even when a pragma asks.
// DEFINE: %{compile} = %clang -O2 -mgeneral-regs-only -fpass-plugin=%plugin -w -S %s -o -
// RUN: %{compile} --target=x86_64-linux-gnu | FileCheck %s
// RUN: %{compile} --target=aarch64-linux-gnu | FileCheck %s

// CHECK-LABEL: find:
// CHECK-NOT: {{xmm|ldr q}}
long find(const char* text, char wanted) {
  long i = 0;
#pragma clang loop vectorize_width(16)
  while (text[i] != wanted) i++;
  return i;
}
