// Tools attribute a version to its source, and `-g` does not change its code.
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -O2 -fpass-plugin=%plugin \
// DEFINE:   -fverify-intermediate-code -mllvm -vplan-options=dispatch -c %s -o %t.o
// RUN: %{compile} && llvm-objcopy -O binary -j .text %t.o %t.plain
// RUN: %{compile} -g && llvm-objcopy -O binary -j .text %t.o %t.debug
// RUN: cmp %t.plain %t.debug
// RUN: llvm-dwarfdump --verify --quiet %t.o
// RUN: llvm-objdump -d --no-show-raw-insn %t.o | awk '/vpmulld.*ymm/ { print "0x" $1 }' | tr -d : \
// RUN:   | llvm-symbolizer --obj=%t.o --pretty-print | FileCheck %s
// RUN: llvm-dwarfdump --name=part.loop.x86_64_v3 --show-children %t.o | FileCheck %s --check-prefix=VARIABLE
// VARIABLE: DW_AT_location
// VARIABLE: DW_AT_abstract_origin {{.*}}"factor"
// RUN: llvm-objdump -t %t.o | grep -c 'F .text' > %t.functions
// RUN: llvm-dwarfdump --eh-frame %t.o | grep -c ' FDE ' | diff %t.functions -

// CHECK: whole.x86_64_v3 at {{.*}}debug_info.c:[[@LINE+2]]:
void whole(int* data, int n) {
  for (int i = 0; i < n; i++) data[i] *= data[i];
}

// CHECK: part at {{.*}}debug_info.c:[[@LINE+5]]:
// CHECK-NEXT: (inlined by) part.loop.x86_64_v3 at {{.*}}debug_info.c:[[@LINE+3]]:
void part(int* data, int n, int factor) {
  __asm__ volatile("");
  for (int i = 0; i < n; i++) {
    const int product = data[i] * factor;
    data[i] = product + 1;
  }
}
