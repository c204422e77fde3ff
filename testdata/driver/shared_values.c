// Each round of MIX uses its input twice, so there are 2^40 paths through it. An analysis that walks
// paths and not values never ends, wherever the mixed value goes.
// DEFINE: %{plan} = timeout 100 env %vplan-opt %s --options=force,verify-each,max-steps=5000000
// RUN: %{plan} -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s
// RUN: %{plan} -- --target=x86_64-linux-gnu -march=znver5 -ffast-math | FileCheck %s
// CHECK-NOT: planning it takes more than
// CHECK: vectorized loop
// CHECK-NOT: planning it takes more than

// A budget that is too small declines the loop, with or without an observer.
// RUN: %vplan-opt %s --function=payload --options=max-steps=300 | FileCheck %s --check-prefix=BUDGET
// RUN: %vplan-opt %s --function=payload --options=max-steps=300,verify-each \
// RUN:   | FileCheck %s --check-prefix=BUDGET
// RUN: %vplan-opt %s --function=fields --options=max-steps=20000 | FileCheck %s --check-prefix=BUDGET
// BUDGET: loop not vectorized: planning it takes more than {{[0-9]+}} steps

#define TIMES_5(round) round round round round round
#define TIMES_40(round) TIMES_5(round round round round round round round round)
#define MIX(x) TIMES_40(x = (x ^ (x >> 7)) * 2654435761U;)

long payload(const unsigned* scores, int n) {
  unsigned best = 0, tag = 0;
  for (int i = 0; i < n; ++i) {
    const int improves = scores[i] > best;
    best = best > scores[i] ? best : scores[i];
    unsigned mixed = best;
    MIX(mixed)
    tag = improves ? mixed : tag;
  }
  return tag + best;
}

unsigned last_match(const unsigned* a, int n) {
  unsigned last = 0;
  for (int i = 0; i < n; ++i) {
    unsigned x = i;
    MIX(x)
    if (a[i] == 7) last = x;
  }
  return last;
}

int search(const unsigned* a, int n) {
  for (int i = 0; i < n; ++i) {
    unsigned x = a[i];
    MIX(x)
    if (x == 7) return i;
  }
  return -1;
}

unsigned recurrence(const unsigned* a, unsigned* restrict out, int n) {
  unsigned x = 1;
  for (int i = 0; i < n; ++i) {
    x += a[i];
    MIX(x)
    out[i] = x;
  }
  return x;
}

void address(const unsigned* a, unsigned* restrict out, int n) {
  for (int i = 0; i < n; ++i) {
    unsigned x = a[i];
    MIX(x)
    if (a[i] & 1) out[x]++;
  }
}

void scattered_fields(const unsigned char* flags, unsigned char* restrict out, long n, long gap) {
  for (long i = 0; i < n; ++i) {
    long x = i;
    TIMES_40(x += x + gap; x ^= x >> 3;)
    if (flags[i]) out[x] = 1, out[x + 1] = 2;
  }
}

int counter(const unsigned* a, unsigned* restrict out, int n, const int* limits) {
  int kept = 0;
  for (int i = 0; i < n; ++i) {
    int step = a[i] > 5, other = a[i] < 3, k = 0;
    TIMES_40({
      const int next = a[i] > limits[k] ? step : other;
      other = a[i] & limits[k++] ? step : other;
      step = next;
    })
    out[kept] = a[i];
    kept += step;
  }
  return kept;
}

void bitmap(const unsigned* a, unsigned char* restrict bits, unsigned n) {
  for (unsigned i = 0; i < n; ++i) {
    unsigned x = i & 7;
    MIX(x)
    bits[i / 8] |= (a[i] > 0) << (x & 7);
  }
}

void fields(const unsigned* a, unsigned* restrict out, int n) {
  for (int i = 0; i < n; ++i) {
    unsigned x = a[2 * i], y = a[2 * i + 1];
    TIMES_40(x = x * y + (y >> 3); y = y * x + (x >> 3);)
    out[2 * i] = x, out[2 * i + 1] = y;
  }
}

void narrow(const unsigned char* a, unsigned char* restrict out, int n) {
  for (int i = 0; i < n; ++i) {
    unsigned x = a[i];
    TIMES_40(x = (x + (x >> 1) + 3) & 255;)
    out[i] = x;
  }
}

void masks(const int* a, const int* b, int* restrict out, int n) {
  for (int i = 0; i < n; ++i) {
    _Bool c = a[i] > 0, d = a[i] & 4;
    int k = 0;
    TIMES_40(c = (c & (a[i] > b[k])) | (d & !c); d = (d | (a[i] == b[k++])) ^ c;)
    if (c) out[i] = b[i];
  }
}

void inner_bound(const unsigned* a, unsigned* restrict out, int n, unsigned seed) {
  MIX(seed)
  for (int i = 0; i < n; ++i) {
    unsigned x = a[i] + seed, sum = 0;
    MIX(x)
    for (unsigned k = 0; k < (x & 15); ++k) sum = sum * 3 + a[k + seed];
    out[i] = sum;
  }
}
