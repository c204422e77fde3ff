// Of many accesses to one array only near pairs are compared, which caps the lanes.
// RUN: %vplan-opt %s --function=far --options=force-vf=256,force-uf=2 | grep '(VF 256, UF 1,'
// RUN: %vplan-opt %s --function=near --options=force-vf=8,force-uf=1 --check | FileCheck %s

// CHECK: (VF 4, UF 1,
// CHECK: 1 loops checked

#define ROWS2(k) a[i + 300 * (k)] = i ^ (k), a[i + 300 * (k) + 300] = i + (k)
#define ROWS8(k) ROWS2(k), ROWS2(k + 2), ROWS2(k + 4), ROWS2(k + 6)
#define ROWS32(k) ROWS8(k), ROWS8(k + 8), ROWS8(k + 16), ROWS8(k + 24)

void far(long n, char* a) {
  for (long i = 0; i < n; i++) ROWS32(0), ROWS32(32), ROWS2(64);
}

void near(long n, char* a) {
  for (long i = 0; i < n; i++) ROWS32(0), ROWS32(32), a[i - 996] = a[i - 1000] * 3;
}
