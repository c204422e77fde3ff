// Checksums that take a remainder in each iteration.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=scalar %{check}

unsigned adler(const unsigned char* data, unsigned a, unsigned b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}in stretches, scan
  for (int i = 0; i < n; i++) {
    a = (a + data[i]) % 65521;
    b = (b + a) % 65521;
  }
  return b << 16 | a;
}

unsigned fletcher(const unsigned char* data, int n) {
  unsigned a = 0, b = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}in stretches, scan
  for (int i = 0; i < n; i++) {
    a = (a + data[i]) % 255;
    b = (b + a) % 255;
  }
  return b << 8 | a;
}

int subtracted(const unsigned char* data, int a, int b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}in stretches, scan
  for (int i = 0; i < n; i++) {
    a += data[i];
    if (a >= 255) a -= 255;
    b += a;
    b = b < 255 ? b : b - 255;
  }
  return b << 8 | a;
}

// One subtraction is not enough for such terms, so this is no remainder.
unsigned outruns(const unsigned char* data, unsigned a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}loop not vectorized
  for (int i = 0; i < n; i++) {
    a += data[i];
    if (a >= 200) a -= 200;
  }
  return a;
}

// Each remainder is used.
void published(unsigned* restrict out, const unsigned char* data, unsigned a, int n) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}}reduction
  for (int i = 0; i < n; i++) out[i] = a = (a + data[i]) % 255;
}

// CHECK: loops checked, 0 not checked
