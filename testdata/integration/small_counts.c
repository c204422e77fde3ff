// A nest over interleaved channels gets a copy for each of 1 to 4 of them.
// DEFINE: %{compile} = %clang -fpass-plugin=%plugin -mllvm -vplan-options=verify-each %s
// DEFINE: %{remarks} = --target=x86_64-linux-gnu -march=x86-64-v3 -c -o %t.o -Rpass=vplan -fno-caret-diagnostics
// RUN: %{compile} -O2 -g -o %t && %t
// RUN: %{compile} -O3 -march=native -o %t && %t
// RUN: %{compile} -O2 %{remarks} 2>&1 | FileCheck %s --implicit-check-not="inner count"
// RUN: %{compile} -Os %{remarks} 2>&1 | FileCheck /dev/null --allow-empty --implicit-check-not="inner count"

#define GAINS                             \
  for (int frame = 0; frame < n; frame++) \
    for (int c = 0; c < channels; c++) out[frame * channels + c] = in[frame * channels + c] * gains[c]

#define MIX                                                                       \
  short last = 0;                                                                 \
  for (int frame = 0; frame < n; frame++) {                                       \
    short sum = 1;                                                                \
    for (int c = 0; c < channels; c++) sum = 3 * sum + in[frame * channels + c]; \
    out[frame] = last = sum;                                                      \
  }                                                                               \
  return last

// Each frame needs the one before it, so the copies are taken out again.
#define DIVIDE                            \
  for (int frame = 1; frame < n; frame++) \
    for (int c = 0; c < channels; c++)    \
  out[frame * channels + c] = 30000 / (out[(frame - 1) * channels + c] | 1)

#define BOTH(type, name, body)                                                                     \
  __attribute__((noinline)) type name(short* out, const short* in, const short* gains, int n,      \
                                      int channels) {                                              \
    body;                                                                                          \
  }                                                                                                \
  __attribute__((optnone)) type slow_##name(short* out, const short* in, const short* gains, int n, \
                                            int channels) {                                        \
    body;                                                                                          \
  }

// CHECK-COUNT-4: :[[@LINE+1]]:{{.*}}vectorized loop {{.*}}for an inner count of {{[1-4]}}
BOTH(void, scale, GAINS)
// CHECK-COUNT-4: :[[@LINE+1]]:{{.*}}vectorized loop {{.*}}for an inner count of {{[1-4]}}
BOTH(short, mix, MIX)
BOTH(void, divide, DIVIDE)

// The second count is loaded in the first nest, so only that one gets copies.
// CHECK-COUNT-4: :[[@LINE+3]]:{{.*}}vectorized loop {{.*}}for an inner count of {{[1-4]}}
void chained(int* restrict a, int* restrict b, const long* counts, long n, long channels) {
  long count, i = 0;
  do {
    long c = 0;
    count = counts[i];
    do a[i * channels + c] += count;
    while (++c < channels);
  } while (++i < n);
  i = 0;
  do {
    long c = 0;
    do b[i * count + c] += 3;
    while (++c < count);
  } while (++i < n);
}

enum { kSize = 1024 };
static short got[kSize], wanted[kSize], in[kSize], gains[] = {2, 3, 5, 7, 11, 13};

int main(void) {
  for (int i = 0; i < kSize; i++) in[i] = i * 37 % 201;
  for (int channels = -1; channels <= 6; channels++) {
    for (int n = 0; n < 150; n++) {
      scale(got, in, gains, n, channels), slow_scale(wanted, in, gains, n, channels);
      divide(got, in, gains, n, channels), slow_divide(wanted, in, gains, n, channels);
      if (__builtin_memcmp(got, wanted, sizeof got)) return 1;
      if (mix(got, in, gains, n, channels) != slow_mix(wanted, in, gains, n, channels)) return 2;
      if (__builtin_memcmp(got, wanted, sizeof got)) return 3;
    }
  }
  return 0;
}
