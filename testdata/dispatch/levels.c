// Each processor runs the richest version that it, its system and VPLAN_MAX_LEVEL allow. The option
// `count` shows the version that ran, since without -g it names a loop by its function.
// REQUIRES: x86_64, qemu-x86_64, qemu-aarch64
// DEFINE: %{compile} = %clang -O2 -fpass-plugin=%plugin %s -mllvm -vplan-options=count,force
// DEFINE: %{ran} = 2>&1 | FileCheck %s --implicit-check-not=runs --match-full-lines -DNAME
// CHECK: vplan: [[NAME]]: 1 runs{{.*}}

// RUN: %{compile},dispatch=x86-64-v2+x86-64-v3+x86-64-v4+avx512-vbmi2 -o %t
// RUN: qemu-x86_64 -cpu qemu64 %t %{ran}=dot
// RUN: qemu-x86_64 -cpu Nehalem %t %{ran}=dot.x86_64_v2
// RUN: qemu-x86_64 -cpu SandyBridge %t %{ran}=dot.x86_64_v2
// RUN: qemu-x86_64 -cpu Haswell %t %{ran}=dot.x86_64_v3
// RUN: qemu-x86_64 -cpu Haswell,-bmi2 %t %{ran}=dot.x86_64_v2
// This one has AVX2, but its system does not save the registers.
// RUN: qemu-x86_64 -cpu Haswell,-xsave %t %{ran}=dot.x86_64_v2
// RUN: %if avx512f %{ env VPLAN_MAX_LEVEL=x86-64-v4 %t %{ran}=dot.x86_64_v4 %}

// The variable lowers the level, and never raises it.
// RUN: env VPLAN_MAX_LEVEL=baseline %t %{ran}=dot
// RUN: env VPLAN_MAX_LEVEL=x86-64 %t %{ran}=dot
// RUN: env VPLAN_MAX_LEVEL=x86-64-v2 qemu-x86_64 -cpu Haswell %t %{ran}=dot.x86_64_v2
// RUN: env VPLAN_MAX_LEVEL=x86-64-v4 qemu-x86_64 -cpu Nehalem %t %{ran}=dot.x86_64_v2
// RUN: env VPLAN_MAX_LEVEL= qemu-x86_64 -cpu Haswell %t %{ran}=dot.x86_64_v3
// RUN: env VPLAN_MAX_LEVEL=avx2 %t %{ran}=dot
// RUN: env VPLAN_MAX_LEVEL=avx2 %t 2>&1 | FileCheck %s --check-prefix=NAMES
// NAMES: VPLAN_MAX_LEVEL is none of baseline, x86-64, x86-64-v2, {{.*}}; taking baseline

// A level that the baseline has, or that a flag forbids, gets no version.
// RUN: %{compile},dispatch -march=x86-64-v3 -S -o - | FileCheck %s --check-prefix=ONLY -DLEVEL=v4 --implicit-check-not=x86_64_v3
// RUN: %{compile},dispatch -mno-avx512f -S -o - | FileCheck %s --check-prefix=ONLY -DLEVEL=v3 --implicit-check-not=x86_64_v4
// ONLY: dot.x86_64_[[LEVEL]]:

// RUN: %{compile},dispatch --target=aarch64-linux-gnu -static -fuse-ld=lld -o %t.arm
// RUN: qemu-aarch64 -cpu cortex-a72 %t.arm %{ran}=dot
// RUN: qemu-aarch64 -cpu neoverse-n1 %t.arm %{ran}=dot.dotprod
// RUN: qemu-aarch64 -cpu max,sve=off %t.arm %{ran}=dot.dotprod
// RUN: qemu-aarch64 -cpu max %t.arm %{ran}=dot.sve
// RUN: env VPLAN_MAX_LEVEL=dotprod qemu-aarch64 -cpu max %t.arm %{ran}=dot.dotprod

signed char a[1000] = {1, 2, [999] = 3}, b[1000] = {4, 5, [999] = -6};

__attribute__((noinline)) int dot(const signed char* x, const signed char* y, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

int main(int argc, char** argv) { return dot(a, b, 999 + argc) != -4; }
