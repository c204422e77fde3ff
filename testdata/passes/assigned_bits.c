// Bits of a bitmap that are set or cleared.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=scalar %{check}
// RUN: %{run},force-vf=16,force-uf=1,tail=fold %{check}

void either(unsigned char* map, const int* a, unsigned long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}bit packing
  for (unsigned long i = 0; i < n; i++) {
    if (a[i] > 0) {
      map[i >> 3] |= 1 << (i & 7);
    } else {
      map[i >> 3] &= ~(1 << (i & 7));
    }
  }
}

void clear(unsigned long* restrict map, const float* a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}bit packing
  for (int i = 0; i < n; i++)
    if (a[i] != a[i]) map[i / 64] &= ~(1UL << i % 64);
}

void assign_high_first(unsigned* restrict map, const short* a, unsigned long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}bit packing
  for (unsigned long i = 0; i < n; i++) {
    unsigned bit = 31 - i % 32;
    map[i / 32] = (map[i / 32] & ~(1U << bit)) | (unsigned)(a[i] == 7) << bit;
  }
}

// It also clears the bit of the next iteration.
void clear_two(unsigned* restrict map, const int* a, unsigned long n) {
  // CHECK: :[[@LINE+2]]:
  // CHECK-NOT: bit packing
  for (unsigned long i = 0; i < n; i++)
    if (a[i] > 0) map[i / 32] &= ~(3U << i % 32);
}

// CHECK: loops checked, 0 not checked
