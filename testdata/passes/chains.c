// Recurrences that look serial, and have an exact parallel form.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=fold %{check}

unsigned hash(const unsigned char* a, unsigned h, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}multiply-add chain
  for (int i = 0; i < n; i++) h = (h << 5) - h + a[i];
  return h;
}

unsigned horner(const unsigned* a, unsigned x, unsigned value, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}multiply-add chain
  for (int i = n - 1; i >= 0; i--) value = value * x + a[i];
  return value;
}

void prefix_hashes(unsigned* restrict b, const unsigned* a, unsigned h, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}multiply-add chain
  for (int i = 0; i < n; i++) b[i] = h = h * 33 + a[i];
}

unsigned noise(unsigned* b, unsigned state, unsigned factor, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}multiply-add chain
  for (int i = 0; i < n; i++) b[i] = state = state * factor + 12345;
  return state;
}

unsigned powers(unsigned* b, unsigned power, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}multiply-add chain
  for (int i = 0; i < n; i++) b[i] = power *= 7;
  return power;
}

unsigned masked(const unsigned* a, unsigned h, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}multiply-add chain
  for (int i = 0; i < n; i++) h = (h * 31 + a[i]) & 0xFFF;
  return h;
}

unsigned chirp(unsigned* b, unsigned phase, unsigned rate, unsigned sweep, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) b[i] = phase += rate += sweep;
  return phase;
}

unsigned adler(const unsigned char* a, unsigned low, unsigned high, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) high += low += a[i];
  return high ^ low << 16;
}

unsigned older_sum(const unsigned short* a, unsigned low, unsigned high, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) high += low, low += a[i];
  return high ^ low << 16;
}

unsigned capped(const unsigned char* a, unsigned sum, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}saturating sum
  for (int i = 0; i < n; i++) sum = sum + a[i] > 1000 ? 1000 : sum + a[i];
  return sum;
}

unsigned drained(const unsigned short* a, unsigned left, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}saturating sum
  for (int i = 0; i < n; i++) left = left > a[i] ? left - a[i] : 0;
  return left;
}

// A term that may be negative leaves the bound again, so this takes a scan.
int both_ways(const signed char* a, int sum, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}saturating sum, scan
  for (int i = 0; i < n; i++) sum = sum + a[i] > 100 ? 100 : sum + a[i];
  return sum;
}

int best_stretch(const int* a, int sum, int n) {
  int best = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}saturating sum, scan
  for (int i = 0; i < n; i++) {
    sum += a[i];
    if (sum < 0) sum = 0;
    if (sum > best) best = sum;
  }
  return best;
}

// A sum that wraps has no such form.
unsigned wraps(const unsigned* a, unsigned sum, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized: {{.*}}previous iteration
  for (int i = 0; i < n; i++) sum = sum + a[i] > 100 ? 100 : sum + a[i];
  return sum;
}

// CHECK: loops checked, 0 not checked
