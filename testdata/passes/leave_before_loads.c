// An exit that needs a conditional load or a division.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=scalar %{check}

long find_key(const char* tags, const long* keys, char tag, long key, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}side exit
  for (long i = 0; i < n; i++)
    if (tags[i] == tag && keys[i] == key) return i;
  return -1;
}

int copy_until_marked(int* restrict out, const int* in, const short* marks, int n) {
  int i = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}side exit
  for (; i < n; i++) {
    if (in[i] < 0 && marks[i] != 0) break;
    out[i] = in[i];
  }
  return i;
}

// The divisors after the exit may be zero. No side exit is needed for that.
int find_ratio(const int* a, const int* b, int ratio, int n) {
  int i = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}early exit
  while (i < n && a[i] / b[i] != ratio) i++;
  return i;
}

int find_multiple(const unsigned char* a, const unsigned char* b, int n) {
  int i = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}early exit
  while (i < n && a[i] % b[i] != 0) i++;
  return i;
}

// CHECK: {{^}}4 loops checked, 0 not checked
