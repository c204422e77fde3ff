#include "inputs.h"

#include "buffers.h"

typedef enum {
  kNoise,
  kSmall,
  kEdges,
  kRuns,
  kRareOutliers,
  kRamp,
  kPatterns
} Pattern;

// Patterns repeat after this many elements, which bounds their cost. It is
// prime, so no lane sees the same element twice in a row.
enum { kPeriod = 331 };

int32_t pool[kPoolSize];
uint64_t notes;
void* loop_under_test;

static uint64_t edge_integer(size_t width) {
  uint64_t sign = (uint64_t)1 << (8 * width - 1);
  uint64_t bits = random_bits();
  return (bits & 4 ? sign : 0) + (bits & 3) - 2;
}

uint64_t random_integer(size_t width) {
  switch (random_in(0, 3)) {
    case 0:
      return random_bits();
    case 1:
      return edge_integer(width);
    default:
      return random_in(-3, 9);
  }
}

static double edge_real(void) {
  static const double kEdgeReals[] = {0.0,       -0.0, 0.0, -0.0, NAN, INFINITY,
                                      -INFINITY, 1,    -1,  0.5,  3e9, -1e30};
  return kEdgeReals[random_in(0, sizeof kEdgeReals / sizeof(double) - 1)];
}

static double noisy_real(void) { return random_in(-99999, 99999) * 0.00137; }

double random_real(void) {
  if (one_in(8)) return edge_real();
  return one_in(2) ? noisy_real() : (double)random_in(-3, 9);
}

int64_t random_distance(void) {
  int64_t distance =
      one_in(2) ? random_in(0, 5) : (2 << random_in(1, 5)) + random_in(-1, 1);
  if (one_in(6)) distance = random_in(0, 70);
  return one_in(2) ? distance : -distance;
}

size_t random_position(size_t n) {
  int64_t last = (int64_t)n, near = last < 3 ? last : 3;
  if (one_in(8)) return random_in(0, near);
  return one_in(2) ? last - random_in(0, near) : random_in(0, last);
}

// Whether a pattern that holds its value takes a new one here.
static int changes(Pattern pattern) {
  return one_in(pattern == kRuns ? 12 : 50);
}

static void repeat_period(unsigned char* data, size_t width, size_t count) {
  for (size_t done = kPeriod; done < count; done *= 2) {
    size_t more = count - done < done ? count - done : done;
    memcpy(data + done * width, data, more * width);
  }
}

// All targets are little-endian.
static void put(unsigned char* data, size_t width, size_t at, uint64_t value) {
  switch (width) {
    case 1:
      data[at] = value;
      break;
    case 2:
      memcpy(data + 2 * at, &value, 2);
      break;
    case 4:
      memcpy(data + 4 * at, &value, 4);
      break;
    default:
      memcpy(data + 8 * at, &value, 8);
  }
}

void* new_integers(size_t width, size_t count) {
  unsigned char* data = new_buffer(width * count, width);
  // The halves of a 128-bit integer are drawn apart.
  if (width == 16) width = 8, count *= 2;
  Pattern pattern = random_in(0, kPatterns - 1);
  uint64_t held = random_integer(width), step = one_in(2) ? 1 : -1;
  for (size_t at = 0; at < count && at < kPeriod; at++) {
    uint64_t value = held;
    if (pattern == kNoise) {
      value = random_bits();
    } else if (pattern == kSmall) {
      value = random_in(-2, 7);
    } else if (pattern == kEdges) {
      value = edge_integer(width);
    } else if (pattern == kRamp) {
      held += step * random_in(0, 2);
    } else if (changes(pattern)) {
      value = random_integer(width);
      if (pattern == kRuns) held = value;
    }
    put(data, width, at, value);
  }
  repeat_period(data, width, count);
  return data;
}

void* new_integers_in(size_t width, size_t count, int64_t low, int64_t high) {
  unsigned char* data = new_buffer(width * count, width);
  Pattern pattern = random_in(0, kPatterns - 1);
  int64_t held = random_in(low, high);
  for (size_t at = 0; at < count && at < kPeriod; at++) {
    if (pattern == kEdges) {
      held = one_in(2) ? low : high;
    } else if (pattern == kRamp) {
      held = held < high ? held + 1 : low;
    } else if (pattern == kNoise || pattern == kSmall || changes(pattern)) {
      held = random_in(low, high);
    }
    put(data, width, at, held);
  }
  repeat_period(data, width, count);
  return data;
}

void* new_reals(size_t width, size_t count) {
  void* data = new_buffer(width * count, width);
  arena.buffers[arena.count - 1].real_bytes = width;
  Pattern pattern = random_in(0, kPatterns - 1);
  double held = random_real(), step = one_in(2) ? 0.25 : -0.25;
  for (size_t at = 0; at < count && at < kPeriod; at++) {
    double value = held;
    if (pattern == kNoise) {
      value = noisy_real();
    } else if (pattern == kSmall) {
      // Zeros of both signs tie for the minimum or the maximum.
      value = (double)random_in(0, 5) * step;
      if (value == 0 && one_in(2)) value = -value;
    } else if (pattern == kEdges) {
      value = edge_real();
    } else if (pattern == kRamp) {
      held += step * (double)random_in(0, 2);
    } else if (changes(pattern)) {
      value = random_real();
      if (pattern == kRuns) held = value;
    }
    if (width == sizeof(float)) {
      ((float*)data)[at] = (float)value;
    } else {
      ((double*)data)[at] = value;
    }
  }
  repeat_period(data, width, count);
  return data;
}

void* new_whole_reals(size_t width, size_t count) {
  void* data = new_integers_in(width, count, -8, 8);
  arena.buffers[arena.count - 1].real_bytes = width;
  arena.buffers[arena.count - 1].zeros_alike = true;
  for (size_t at = 0; at < count && at < kPeriod; at++) {
    if (width == sizeof(float)) {
      ((float*)data)[at] = (float)((int32_t*)data)[at];
    } else {
      ((double*)data)[at] = (double)((int64_t*)data)[at];
    }
  }
  repeat_period(data, width, count);
  return data;
}

Pointer* new_pointers(size_t count, int with_nulls) {
  for (uint32_t at = 0; at < kPoolSize; at++) {
    pool[at] = (int32_t)scramble(at) % 100;
  }
  void* data = new_integers_in(sizeof(Pointer), count, with_nulls ? -60 : 0,
                               kPoolSize - 1);
  for (size_t at = 0; at < count && at < kPeriod; at++) {
    int64_t index = ((int64_t*)data)[at];
    ((Pointer*)data)[at] = index < 0 ? NULL : pool + index;
  }
  repeat_period(data, sizeof(Pointer), count);
  return data;
}

uint64_t bits_without_zero_sign(double value) {
  return value == 0 ? 0 : bits_of(value);
}

void note(uint64_t value) { KEEP(notes, value + 1); }

void note_byte_at(const void* address) { note(*(const unsigned char*)address); }

uint32_t scramble(uint32_t value) { return (value ^ value >> 3) * 2654435761u; }
