// Runs loops that read ahead or spill backward natively, with their arrays at many places around a
// page boundary and against an inaccessible page, and compares them with unoptimized copies.

// RUN: %clang -O2 -DLOOPS -DPREFIX=fast_ -fpass-plugin=%plugin -march=native -c %s -o %t.fast.o
// RUN: %clang -O0 -DLOOPS -DPREFIX=slow_ -c %s -o %t.slow.o
// RUN: %clang -O1 %s %t.fast.o %t.slow.o -o %t
// RUN: %t

#include <stdint.h>

#define JOIN(a, b) a##b
#define NAME(prefix, name) JOIN(prefix, name)

// Each loop reads at most `n` bytes of `a` and `b`, whose last 8 end it, and writes to `out`.
#define LOOP(name) long NAME(PREFIX, name)(uint8_t * out, uint8_t * a, uint8_t * b, long n)

#ifdef LOOPS

LOOP(find) {
  uint8_t* p = a;
  while (*p > 1 && *p != 200) p++;
  return p - a;
}

LOOP(compare) {
  uint8_t* start = a;
  while (*a && *a == *b) a++, b++;
  return (a - start) * 1000 + *a - *b;
}

LOOP(mismatch) {
  long i = 0;
  while (i < n - 8 && a[i] == b[i]) i++;
  return i;
}

LOOP(mismatch_backward) {
  long i = n / 2 - 4;
  while (i > 0 && ((uint16_t*)a)[i - 1] == ((uint16_t*)b)[i - 1]) i--;
  return i;
}

LOOP(opposite_ways) {
  long i = 0;
  while (i < n - 8 && a[i] + b[n - 9 - i] > 8) i++;
  return i;
}

LOOP(every_third) {
  long i = 0;
  while (a[3 * i]) i++;
  return i;
}

LOOP(fields_backward) {
  for (long i = n / 8 - 2; i >= 0; i--)
    if (((uint16_t*)b)[4 * i] < 1024) return i;
  return -1;
}

LOOP(copy) {
  uint8_t* start = a;
  while ((*out++ = *a++)) {
  }
  return a - start;
}

LOOP(sum_while_equal) {
  unsigned sum = 0;
  for (; *a && *a == *b; a++, b++) sum += *a;
  return sum;
}

LOOP(filter_bytes) {
  long kept = 0;
  for (long i = 0; i < n && a[i]; i++)
    if (a[i] & 2) out[kept++] = a[i];
  return kept;
}

LOOP(filter_words) {
  long kept = 0;
  for (long i = 0; i < n / 4; i++)
    if (((uint32_t*)a)[i] % 8 < n % 9) ((uint32_t*)out)[kept++] = ((uint32_t*)b)[i];
  return kept;
}

#else

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef long Loop(uint8_t*, uint8_t*, uint8_t*, long);

#define ALL(X)                                                                         \
  X(find) X(compare) X(mismatch) X(mismatch_backward) X(opposite_ways) X(every_third) \
  X(fields_backward) X(copy) X(sum_while_equal) X(filter_bytes) X(filter_words)
#define DECLARE(name) Loop fast_##name, slow_##name;
#define LIST(name) {#name, fast_##name, slow_##name},
ALL(DECLARE)
static const struct {
  const char* name;
  Loop *fast, *slow;
} kLoops[] = {ALL(LIST)};

enum { kMost = 640 };
static long page;

// Two pages between two inaccessible ones.
static uint8_t* Arena(void) {
  uint8_t* start = mmap(0, 4 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + page, 2 * page, PROT_READ | PROT_WRITE)) exit(2);
  return start + page;
}

static uint8_t* Place(uint8_t* arena, long n) {
  switch (rand() % 4) {
    case 0:
      return arena;
    case 1:
      return arena + 2 * page - n;
    default:
      return arena + page - rand() % n / 4 * 4;
  }
}

int main(void) {
  page = sysconf(_SC_PAGESIZE);
  uint8_t *arena_a = Arena(), *arena_b = Arena(), *arena_out = Arena();
  for (int round = 0; round < 4000; round++) {
    const long n = 16 + rand() % (kMost / 8 - 2) * 8;
    uint8_t *a = Place(arena_a, n), *b = Place(arena_b, n), *out = Place(arena_out, n);
    for (long i = 0; i < n; i++) a[i] = b[i] = i < n - 8 ? 5 + rand() % 190 : 0;
    if (rand() % 2) a[rand() % n] = rand() % 2;
    if (rand() % 2) b[rand() % (n - 8)] = 3;
    for (size_t k = 0; k < sizeof kLoops / sizeof *kLoops; k++) {
      _Alignas(8) uint8_t expected[kMost] = {0};
      memset(out, 0, n);
      if (kLoops[k].fast(out, a, b, n) != kLoops[k].slow(expected, a, b, n) ||
          memcmp(out, expected, n)) {
        printf("%s differs in round %d\n", kLoops[k].name, round);
        return 1;
      }
    }
  }
  return 0;
}

#endif
