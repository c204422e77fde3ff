// A filter whose taps are clamped, mirrored or skipped at a border runs in vectors in the interior.
// It gives the results of its source for any radius, also where the output overlaps the input.
// DEFINE: %{compile} = %clang -fpass-plugin=%plugin -O3 %s
// DEFINE: %{options} = -mllvm -vplan-options=verify-each
// RUN: %{compile} %{options} -march=native -o %t && %t
// RUN: %{compile} %{options},disable=split-ranges -march=native -o %t && %t
// RUN: %{compile} %{options},disable=split-ranges,force-outer,force-vf=4 -o %t && %t
// RUN: %{compile} %{options} --target=x86_64-linux-gnu -march=x86-64-v3 -S -o %t.s -Rpass=vplan \
// RUN:   -fno-caret-diagnostics 2>&1 | FileCheck %s

int abs(int);
int memcmp(const void*, const void*, unsigned long);
int printf(const char*, ...);

enum { kSize = 1024 };

struct Filter {
  int width, height, radius;
  unsigned head, mask;
  const unsigned char* in;
  unsigned char* out;
};

#define FILTER(name, ...)                                                      \
  __attribute__((noinline)) void name(const struct Filter* f) { __VA_ARGS__; } \
  __attribute__((optnone, noinline)) void name##_as_written(const struct Filter* f) { __VA_ARGS__; }
#define CLAMP(at, size) ((at) < 0 ? 0 : (at) >= (size) ? (size) - 1 : (at))
#define LOCALS                                  \
  const int width = f->width, radius = f->radius; \
  const unsigned char* in = f->in;              \
  unsigned char* out = f->out;

// clang-format off
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
FILTER(clamped, LOCALS for (int x = 0; x < width; x++) {
  int sum = 0;
  for (int j = -radius; j <= radius; j++) sum += in[CLAMP(x + j, width)];
  out[x] = sum >> 2;
})

// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
FILTER(clamped_members, for (int x = 0; x < f->width; x++) {
  int sum = 0;
  for (int j = -f->radius; j <= f->radius; j++) sum += f->in[CLAMP(x + j, f->width)];
  f->out[x] = sum >> 2;
})

// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
FILTER(backward_taps, LOCALS for (int x = 0; x < width; x++) {
  int sum = 0;
  for (int j = 0; j < radius; j++) sum += j * in[CLAMP(x + 3 - 2 * j, width)];
  out[x] = sum >> 3;
})

// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
FILTER(mirrored, LOCALS for (int x = 0; x < width; x++) {
  int sum = 0;
  for (int j = -radius; j <= radius; j++) {
    const int at = abs(x + j);
    sum += in[at < width ? at : 2 * width - 1 - at];
  }
  out[x] = sum >> 2;
})

// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
FILTER(skipped, LOCALS for (int x = 0; x < width; x++) {
  int sum = 0;
  for (int j = -radius; j <= radius; j++) if (x + j >= 0 && x + j < width) sum += in[x + j];
  out[x] = sum >> 2;
})

// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
FILTER(skipped_members, for (int x = 0; x < f->width; x++) {
  int sum = 0;
  for (int j = -f->radius; j <= f->radius; j++) {
    if (x + j < 0 || x + j >= f->width) continue;
    sum += f->in[x + j];
  }
  f->out[x] = sum >> 2;
})

// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
FILTER(square, LOCALS const int height = f->height; for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) {
  unsigned char most = 0;
  for (int i = -radius; i <= radius; i++) for (int j = -radius; j <= radius; j++) {
    const unsigned char seen = in[CLAMP(y + i, height) * width + CLAMP(x + j, width)];
    if (seen > most) most = seen;
  }
  out[y * width + x] = most;
})

FILTER(leftward, LOCALS for (int x = width - 1; x >= 0; x--) {
  int sum = 0;
  for (int j = -radius; j <= radius; j++) sum += in[CLAMP(x + j, width)];
  out[x] = sum >> 2;
})

// The sum of the counters passes the end of its type.
FILTER(wrapping, LOCALS const unsigned head = f->head; for (unsigned x = 0; x < width; x++) {
  int sum = 0;
  for (int j = 0; j < radius; j++) sum += in[head + x + j < width ? head + x + j : 0];
  out[x] = sum >> 2;
})

// The output may start at the last entry of the table, or end at its first.
FILTER(look_up, LOCALS const int size = radius + 6; for (int x = 0; x < width; x++) {
  const int at = x * 37 % 32 - 9;
  out[x] = in[CLAMP(at, size)] + 1;
})

// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}in stretches
FILTER(ring, for (int x = 0; x < f->width; x++) f->out[(f->head + x) & f->mask] = f->in[x] + 1)
// clang-format on

static void run(void (*filter)(const struct Filter*), struct Filter f, int distance,
                unsigned char* bytes) {
  for (unsigned i = 0; i < kSize; i++) bytes[i] = i * 2654435761U >> 24;
  f.in = bytes + 100;
  f.out = bytes + 100 + distance;
  filter(&f);
}

static int differs(const char* name, void (*filter)(const struct Filter*),
                   void (*as_written)(const struct Filter*)) {
  static const int kDistances[] = {500, 0, 1, -1, 9, -9, 40};
  for (int width = 1; width < 140; width += width < 40 ? 1 : 11) {
    for (int radius = -1; radius < 40; radius += radius < 5 ? 1 : 15) {
      for (unsigned i = 0; i < sizeof kDistances / sizeof *kDistances; i++) {
        const struct Filter f = {width, 3, radius, -7U * i, i % 2 ? 63 : 127 - radius};
        unsigned char got[kSize];
        unsigned char wanted[kSize];
        run(filter, f, kDistances[i], got);
        run(as_written, f, kDistances[i], wanted);
        if (memcmp(got, wanted, kSize))
          return printf("%s differs: width %d, radius %d, case %u\n", name, width, radius, i);
      }
    }
  }
  return 0;
}

#define DIFFERS(name) differs(#name, name, name##_as_written)

int main(void) {
  return DIFFERS(clamped) || DIFFERS(clamped_members) || DIFFERS(backward_taps) ||
         DIFFERS(mirrored) || DIFFERS(skipped) || DIFFERS(skipped_members) || DIFFERS(square) ||
         DIFFERS(leftward) || DIFFERS(wrapping) || DIFFERS(look_up) || DIFFERS(ring);
}
