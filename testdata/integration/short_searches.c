// A search that tends to end soon gets compact code, and ends in the right place at any length.
// DEFINE: %{compile} = %clang -fpass-plugin=%plugin -O2 %s
// RUN: %{compile} -mllvm -vplan-options=verify-each -march=native -o %t && %t
// RUN: %{compile} --target=x86_64-linux-gnu -march=x86-64-v3 -S -emit-llvm -o %t.ll -Rpass=vplan \
// RUN:   -fno-discard-value-names 2>&1 | FileCheck %s
// No side exit can stop these plans, so no burst ever grows to its longest.
// RUN: FileCheck /dev/null --allow-empty --implicit-check-not="i64 2048" < %t.ll

// CHECK: :[[@LINE+2]]:{{.*}} (VF 32, UF 1, early exit, scalar start
__attribute__((noinline)) const char* skip_spaces(const char* text) {
  while (*text == ' ' || *text == '\n') text++;
  return text;
}

// CHECK: :[[@LINE+2]]:{{.*}} UF 1, early exit, scalar start
__attribute__((noinline)) long trim_zeros(const char* digits, long length) {
  while (length > 0 && digits[length - 1] == '0') length--;
  return length;
}

enum { kLongest = 150 };

__attribute__((optnone)) int main(void) {
  static char text[kLongest + 2];
  for (long length = 0; length <= kLongest; length++) {
    for (long i = 0; i <= kLongest; i++) text[i] = i >= length ? 'x' : i % 3 ? ' ' : '\n';
    if (skip_spaces(text) != text + length) return 1;
    for (long i = 0; i <= kLongest; i++) text[i] = i >= length ? '0' : '7';
    if (trim_zeros(text, kLongest) != length || trim_zeros(text + length, kLongest - length)) return 2;
  }
  return 0;
}
