// RUN: %clang -O3 -S -o /dev/null -fpass-plugin=%plugin -Rpass-missed=vplan -fno-caret-diagnostics %s 2>&1 | FileCheck %s
// RUN: %clang -O3 -S -o /dev/null -fpass-plugin=%plugin -Rpass-missed=vplan -fno-caret-diagnostics -g %s 2>&1 | FileCheck %s
// RUN: %vplan-opt %s | FileCheck %s

void filter(int n, const float* in, float* out) {
  // CHECK: remarks.c:[[#@LINE+1]]:3: {{.*}}loop not vectorized: the store to 'port[i]' ([[#@LINE+1]]:{{[0-9]+}}) is volatile
  for (volatile float* port = out; n > 0; n--) { int i = n; port[i] = in[i]; }
}

void log_value(int);
void calls(int n) {
  // CHECK: remarks.c:[[#@LINE+1]]:3: {{.*}}the call to 'log_value' ([[#@LINE+1]]:31) may write to memory
  for (int i = 0; i < n; i++) log_value(i);
}

void chase(int n, int* next, const int* restrict index) {
  // CHECK: remarks.c:[[#@LINE+1]]:3: {{.*}}loop not vectorized: {{.*}}'next[next[i]]'
  for (int i = 0; i < n && next[i] >= 0; i++) next[next[i]] = index[i];
}
