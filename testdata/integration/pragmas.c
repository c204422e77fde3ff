// `#pragma clang loop` means what it means to clang's own vectorizer.
// RUN: %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -fpass-plugin=%plugin -Rpass=vplan \
// RUN:   -Rpass-missed=vplan -fno-caret-diagnostics -S -emit-llvm %s -o %t.ll 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: FileCheck %s --check-prefix=IR < %t.ll

// Nothing vectorizes the loops twice.
// RUN: %opt -load-pass-plugin=%plugin -passes=vplan-vectorize,loop-vectorize \
// RUN:   -pass-remarks='vplan|loop-vectorize' -disable-output %t.ll 2>&1 | not grep 'vectorized loop'

// IR-LABEL: @width_and_count(
// IR-COUNT-2: fmul <2 x float>
void width_and_count(float* a, long n) {
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop (VF 2, UF 2
#pragma clang loop vectorize_width(2) interleave_count(2)
  for (long i = 0; i < n; i++) a[i] *= 3;
}

// IR-LABEL: @disabled(
// IR-NOT: x float>
void disabled(float* a, long n) {
  // CHECK: :[[@LINE+2]]:{{.*}} loop not vectorized: a pragma disables
#pragma clang loop vectorize(disable) unroll(disable)
  for (long i = 0; i < n; i++) a[i] *= 3;
}

// IR-LABEL: @interleaved_only(
// IR-NOT: <8 x i32>
int interleaved_only(const int* a, long n) {
  int sum = 0;
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop (VF 1, UF 4
#pragma clang loop vectorize(disable) interleave_count(4)
  for (long i = 0; i < n; i++) sum += a[i];
  return sum;
}

// IR-LABEL: @not_interleaved(
int not_interleaved(const int* a, long n) {
  int sum = 0;
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop (VF 8, UF 1
#pragma clang loop interleave(disable)
  for (long i = 0; i < n; i++) sum += a[i];
  return sum;
}

// IR-LABEL: @reordered_sum(
// IR: fadd {{.*}}<8 x float>
float reordered_sum(const float* a, long n) {
  float sum = 0;
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop
#pragma clang loop vectorize(enable)
  for (long i = 0; i < n; i++) sum += a[i];
  return sum;
}

// IR-LABEL: @predicated(
// IR: @llvm.masked.store
// IR-NOT: store float
// IR: ret void
void predicated(float* a, long n) {
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop
#pragma clang loop vectorize_predicate(enable)
  for (long i = 0; i < n; i++) a[i] *= 3;
}

// IR-LABEL: @assumed_safe(
// IR: fadd <{{[0-9]+}} x float>
void assumed_safe(float* a, const int* index, long n) {
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop
#pragma clang loop vectorize(assume_safety)
  for (long i = 0; i < n; i++) a[i] += a[index[i]];
}

void opaque(long);
void declined(long n) {
  // CHECK: :[[@LINE+2]]:{{.*}} warning: loop not vectorized: the call to 'opaque'
#pragma clang loop vectorize(enable)
  for (long i = 0; i < n; i++) opaque(i);
}

// The unrolling is for the vector loop.
// IR-LABEL: @then_unrolled(
// IR-COUNT-4: fmul <4 x float>
void then_unrolled(float* a, long n) {
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop (VF 4, UF 1
#pragma clang loop vectorize_width(4) interleave_count(1) unroll_count(4)
  for (long i = 0; i < n; i++) a[i] *= 3;
}

void outer(float* restrict sums, const float* rows, long n, long m) {
  // CHECK: :[[@LINE+2]]:{{.*}} vectorized loop
#pragma clang loop vectorize(enable)
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < m; j++) sum += rows[j * n + i];
    sums[i] = sum;
  }
}
