// Reports and traces show each version, and say why a loop has none.
// DEFINE: %{opt} = %vplan-opt %s --options=dispatch
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64
// RUN: %{opt} %{flags} | FileCheck %s
// RUN: %{opt} --format=json %{flags} | FileCheck %s --check-prefix=JSON
// RUN: %{opt} --explain %{flags} | FileCheck %s --check-prefix=EXPLAIN
// RUN: %{opt} --check %{flags} | grep ' 0 not checked'
// RUN: %{opt} %{flags} -Os | not grep 'v3 version'
// RUN: %{opt} -- --target=x86_64-w64-mingw32 | grep 'cannot test the processor on this operating'

// The remarks of clang are the same: none comes from a copy that was only tried.
// RUN: %clang --target=x86_64-linux-gnu -O3 -fpass-plugin=%plugin -mllvm -vplan-options=dispatch \
// RUN:   -Rpass=vplan -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=remark \
// RUN:   --check-prefix=REMARK
// REMARK-COUNT-5: remark

// JSON: "dispatch": "x86-64-v3"
// JSON: "dispatch": "x86-64-v4"
// JSON: "no_dispatch": "it would gain too little
// EXPLAIN: x86-64-v3 version
// EXPLAIN: x86-64-v4 version

void square(int* data, int n) {
  // CHECK: reports.c:[[@LINE+3]]:3: vectorized loop (VF 4,
  // CHECK: reports.c:[[@LINE+2]]:3: vectorized loop (VF 8, UF {{.}}, x86-64-v3 version,
  // CHECK: reports.c:[[@LINE+1]]:3: vectorized loop (VF 16, UF {{.}}, x86-64-v4 version,
  for (int i = 0; i < n; i++) data[i] *= data[i];
}

void few(short* data, unsigned n) {
  // CHECK: reports.c:[[@LINE+1]]:3: {{.*}}; no version for a richer processor: it would gain too little
  for (unsigned i = 0; i < (n & 8) + 1; i++) data[i] = data[i] * data[i] + (data[i] >> 3);
}

__attribute__((ms_abi)) void foreign(int* data, int n) {
  // CHECK: reports.c:[[@LINE+1]]:3: {{.*}}: its function has a calling convention or a mode of its own
  for (int i = 0; i < n; i++) data[i] *= data[i];
}
