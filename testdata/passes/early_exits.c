// DEFINE: %{opt} = %vplan-opt %s --check
// DEFINE: %{v3} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %{opt} --options=force-vf=4,force-uf=2 %{v3} | FileCheck %s
// RUN: %{opt} --options=force-vf=4,force-uf=2,tail=epilogue %{v3} | FileCheck %s
// RUN: %vplan-opt %s --function=length --options=no-read-ahead %{v3} | FileCheck %s --check-prefix=OFF
// RUN: %vplan-opt %s --function=length %{v3} -fsanitize=address | FileCheck %s --check-prefix=ASAN
// RUN: %vplan-opt %s --function=length --options=print-after=widen-exits %{v3} 2>&1 | FileCheck %s --check-prefix=PLAN

// One vector comes first. The loop probes a block that crosses a page, and skips to the exit.
// PLAN: head:
// PLAN: load-ahead
// PLAN: probe.round:
// PLAN: slide
// PLAN: found:
// PLAN: first-active-lane
// PLAN: exit-if {{.*}}, iv<main.loop>,
long length(const short* text) {
  long n = 0;
  // OFF: loop not vectorized: the load of 'text[n]' {{.*}} reading ahead is turned off
  // ASAN: loop not vectorized: the load of 'text[n]' {{.*}} a sanitizer or memory tags forbid
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  while (text[n]) n++;
  return n;
}

unsigned narrow_length(const short* text) {
  unsigned n = 0;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  while (text[n] > 1) n++;
  return n;
}

// The second string may be read only where the first goes on.
int compare(const char* a, const char* b) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  while (*a && *a == *b) a++, b++;
  return *a - *b;
}

int last_above(const float* samples, float floor, int n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  for (int i = n - 1; i >= 0; i--)
    if (samples[i] > floor) return i;
  return -1;
}

// The store comes before the exit, and may overlap what decides it.
void copy(char* to, const char* from) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  while ((*to++ = *from++)) {
  }
}

int sum_until(const int* keys, const int* values, int key, long n) {
  unsigned sum = 0;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  for (long i = 0; i < n && keys[i] != key; i++) sum += values[i];
  return sum;
}

struct Entry {
  short key, value, age;
};

int look_up(const struct Entry* entries, short key, int n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  for (int i = 0; i < n; i++)
    if (entries[i].key == key) return entries[i].value;
  return -1;
}

// Unrolled by hand, and with too long a stride unless that is undone.
const int* find(const int* at, long rounds, int key) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  for (; rounds > 0; rounds--, at += 5) {
    if (at[0] == key) return at;
    if (at[1] == key) return at + 1;
    if (at[2] == key) return at + 2;
    if (at[3] == key) return at + 3;
    if (at[4] == key) return at + 4;
  }
  return 0;
}

long indirect(const int* table, const int* indices, long n) {
  // CHECK: :[[#@LINE+1]]:3: loop not vectorized: an exit depends on the load of 'table[indices[i]]'
  for (long i = 0; i < n; i++)
    if (table[indices[i]]) return i;
  return n;
}

long both(const int* a, const int* b, long n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}side exit
  for (long i = 0; i < n; i++)
    if (a[i] == 1 && b[i] == 2) return i;
  return n;
}

long divides(const int* divisors, int value, long n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}early exit
  for (long i = 0; i < n; i++)
    if (value % divisors[i] == 0) return i;
  return n;
}
