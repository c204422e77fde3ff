// Recurrences that have a vector form once they are rewritten.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=scalar %{check}

int best_run(const short* a, int n) {
  int run = 0, best = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) {
    run = run + a[i] > a[i] ? run + a[i] : a[i];
    if (run > best) best = run;
  }
  return best;
}

void tank(int* restrict out, const short* flow, int n) {
  int level = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) {
    level += flow[i];
    out[i] = level = level < 0 ? 0 : level > 5000 ? 5000 : level;
  }
}

int spread(const int* a, int n) {
  int low = a[0], high = a[0];
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (int i = 1; i < n; i++) {
    if (a[i] < low) {
      low = a[i];
    } else if (a[i] > high) {
      high = a[i];
    }
  }
  return high - low;
}

float least_or_nan(const float* a, float least, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (int i = 0; i < n; i++) least = a[i] < least || a[i] != a[i] ? a[i] : least;
  return least;
}

void alternate(float* a, int n) {
  float sign = 1;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (int i = 0; i < n; i++) a[i] *= sign, sign = -sign;
}

unsigned hash_of_letters(const unsigned char* text, int n) {
  unsigned hash = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}multiply-add chain
  for (int i = 0; i < n; i++)
    if (text[i] != ' ') hash = hash * 31 + text[i];
  return hash;
}

unsigned changing_factor(const unsigned* factor, const unsigned* term, int n) {
  unsigned value = 1;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}multiply-add chain
  for (int i = 0; i < n; i++) value = value * factor[i] + term[i];
  return value;
}

void peak_of_each_run(int* restrict out, const int* a, int n) {
  int peak = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) out[i] = peak = a[i] % 4 == 0 ? -5 : a[i] > peak ? a[i] : peak;
}

void parity_of_each_run(char* restrict out, const char* a, int n) {
  char parity = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) out[i] = parity = a[i] < 0 ? 0 : parity ^ a[i];
}

void distance_to_mark(int* restrict out, const char* marks, int n) {
  int distance = 9;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}saturating sum
  for (int i = 0; i < n; i++)
    out[i] = distance = marks[i] > 99 ? 0 : distance + 1 > 9 ? 9 : distance + 1;
}

// The sum can sink without end where it does not start again, past any floor that stands in.
void sinks(int* restrict out, const short* a, int n) {
  int level = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}loop not vectorized: the variable 'level'
  for (int i = 0; i < n; i++) out[i] = level = a[i] == 7 ? 0 : level + a[i] > 9 ? 9 : level + a[i];
}

// CHECK: loops checked, 0 not checked
