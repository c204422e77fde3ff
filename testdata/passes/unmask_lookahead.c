// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --emit=plan --options=force-vf=16,force-uf=1,tail=scalar %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check --options=verify-each,force-vf=4,tail=fold %{flags} \
// RUN:   | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan rises {
// CHECK-NOT: branch-on-mask
int rises(const short* a, long n) {
  int count = 0;
  for (long i = 0; i < n; i++) count += a[i] > 0 && a[i + 2] > a[i];
  return count;
}

// CHECK-LABEL: plan line_end {
// CHECK: load-ahead
long line_end(const char* text, long n) {
  for (long i = 0; i < n; i++)
    if (text[i] == '\r' && text[i + 1] == '\n') return i;
  return n;
}

// No earlier iteration covers the first one's load.
// CHECK-LABEL: plan looks_back {
// CHECK: branch-on-mask
int looks_back(const short* a, long n) {
  int count = 0;
  for (long i = 0; i < n; i++) count += a[i] > 0 && a[i - 2] > a[i];
  return count;
}

// The text may end at the other exit, so nothing is sure to read past that.
long line_or_text_end(const char* text, const char* stop, long n) {
  // REPORT: :[[@LINE+1]]:3: loop not vectorized: {{.*}}only under a condition
  for (long i = 0; i < n; i++) {
    if (text[i] == '\r' && text[i + 1] == '\n') return i;
    if (stop[i]) return -i;
  }
  return n;
}

// REPORT: 3 loops checked, 0 not checked
