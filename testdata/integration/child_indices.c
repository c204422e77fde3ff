// Child loops whose indices may wrap, or whose bounds and pointers are reloaded, run in vectors under
// a guard. They give the results and the `errno` of their source, whether or not the guard holds.
// DEFINE: %{compile} = %clang -fpass-plugin=%plugin -O3 -ffp-contract=off %s
// DEFINE: %{options} = -mllvm -vplan-options=verify-each,disable=reshape-nests
// RUN: %{compile} %{options} -march=native -lm -o %t && %t
// RUN: %{compile} %{options},force-outer,force-vf=4 -lm -o %t && %t
// RUN: %{compile} %{options} --target=x86_64-linux-gnu -march=x86-64-v3 -S -o %t.s -Rpass=vplan \
// RUN:   -fno-caret-diagnostics 2>&1 | FileCheck %s

float sqrtf(float);
int* __errno_location(void);
int memcmp(const void*, const void*, unsigned long);
int printf(const char*, ...);

enum { kSize = 1 << 16 };

struct Picture {
  unsigned width, height, first;
  unsigned char* bytes;
  float* reals;
  const struct Picture* self;  // Null if there is no row.
};

struct Output {
  float reals[80];
  unsigned char bytes[80];
  struct Picture picture;  // So that a store of a byte might change it.
  int error;
  unsigned hash;  // Of the picture.
};

#define PARAMETERS const struct Picture *p, float *reals, unsigned char *bytes
#define NEST(name, ...)                                            \
  __attribute__((noinline)) void name(PARAMETERS) { __VA_ARGS__; } \
  __attribute__((optnone, noinline)) void name##_as_written(PARAMETERS) { __VA_ARGS__; }
#define COLUMNS for (unsigned x = 0; x < p->width; x++)
#define ROWS for (unsigned y = 0; y < p->height; y++)
// Under `optnone`, clang would fuse a single expression whatever the flags say.
#define ADD(a, b) { const float product = (a) * (b); sum += product; }

// clang-format off
// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
NEST(sums, COLUMNS { unsigned sum = 0; ROWS sum += p->bytes[y * p->width + x]; bytes[x] = sum; })

// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
NEST(wraps_upward, COLUMNS {
  float sum = 0;
  ROWS sum += p->reals[(unsigned short)(p->first + y * p->width + x)];
  reals[x] = sum;
})

// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
NEST(wraps_downward, COLUMNS {
  float sum = 0;
  ROWS sum += p->reals[(unsigned short)(p->first - y * p->width + x)];
  reals[x] = sum;
})

// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
NEST(two_levels, COLUMNS {
  float sum = 0;
  ROWS for (unsigned k = 0; k < p->height; k++) ADD(p->reals[y * p->width + x + k], p->reals[y * p->height + k])
  reals[x] = sum;
})

// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
NEST(inclusive_steps, COLUMNS {
  unsigned char most = 0;
  for (unsigned long y = 1; y <= p->height; y += 3) most ^= p->bytes[y * p->width + x];
  bytes[x] = most;
})

// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
NEST(two_pointers, COLUMNS {
  unsigned char most = 0;
  ROWS most |= p->self->bytes[y * p->width + x];
  bytes[x] = most;
})

// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop ({{.*}}outer loop
NEST(stores_in_child, COLUMNS {
  unsigned char sum = 0;
  ROWS p->bytes[y * p->width + x] = sum += p->bytes[y * p->width + x];
  bytes[x] = sum;
})

// The root of a sum of squares needs no side exit.
// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop (VF {{[0-9]+}}, UF {{[0-9]+}}, outer loop
NEST(norms, COLUMNS {
  float sum = 0;
  ROWS ADD(p->reals[y * p->width + x], p->reals[y * p->width + x])
  reals[x] = sqrtf(sum);
})

NEST(negative_start, COLUMNS {
  float sum = -9000;
  ROWS ADD(p->reals[y * p->width + x], p->reals[y * p->width + x])
  reals[x] = sqrtf(sum) > 0;
})

NEST(mixed_products, COLUMNS {
  float sum = 0;
  ROWS ADD(p->reals[y * p->width + x], p->reals[y])
  reals[x] = sqrtf(sum) > 0;
})
// clang-format on

static unsigned char all_bytes[kSize];
static float all_reals[kSize];

// With `in_place`, the nest writes the last row that it reads.
static struct Output run(void (*nest)(PARAMETERS), struct Picture picture, int in_place) {
  for (unsigned i = 0; i < kSize; i++) {
    all_bytes[i] = i * 2654435761U >> 24;
    all_reals[i] = all_bytes[i] - 128;
  }
  struct Output out = {.picture = picture};
  out.picture.self = picture.height ? &out.picture : 0;
  const unsigned last = (picture.height - 1) * picture.width + 1;
  *__errno_location() = 0;
  nest(&out.picture, in_place ? all_reals + last : out.reals, in_place ? all_bytes + last : out.bytes);
  out.error = *__errno_location();
  for (unsigned i = 0; i < kSize; i++) out.hash = out.hash * 31 + all_bytes[i];
  for (unsigned x = 0; in_place && x < picture.width; x++)
    out.reals[x] = all_reals[last + x], out.bytes[x] = all_bytes[last + x];
  return out;
}

static int differs(const char* name, void (*nest)(PARAMETERS), void (*as_written)(PARAMETERS)) {
  static const unsigned kFirsts[] = {0, 100, 279, 280, 30000, kSize - 351, kSize - 350, kSize - 349, kSize - 9};
  for (unsigned height = 0; height < 6; height++) {
    for (unsigned i = 0; i < 2 * sizeof kFirsts / sizeof *kFirsts; i++) {
      const struct Picture picture = {70, height, kFirsts[i / 2], all_bytes, all_reals, 0};
      const int in_place = i % 2 && height > 0;
      const struct Output got = run(nest, picture, in_place);
      const struct Output wanted = run(as_written, picture, in_place);
      if (memcmp(got.reals, wanted.reals, sizeof got.reals) ||
          memcmp(got.bytes, wanted.bytes, sizeof got.bytes) || got.error != wanted.error ||
          got.hash != wanted.hash)
        return printf("%s differs for %u rows from %u\n", name, height, picture.first);
    }
  }
  return 0;
}

#define DIFFERS(name) differs(#name, name, name##_as_written)

int main(void) {
  return DIFFERS(sums) || DIFFERS(wraps_upward) || DIFFERS(wraps_downward) || DIFFERS(two_levels) ||
         DIFFERS(inclusive_steps) || DIFFERS(norms) || DIFFERS(negative_start) ||
         DIFFERS(mixed_products) || DIFFERS(two_pointers) || DIFFERS(stores_in_child);
}
