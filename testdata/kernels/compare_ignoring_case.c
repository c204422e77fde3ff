// Compares two strings of different alignment, ignoring ASCII case.
// tier: idiom
// capability: early exits
#include "kernel.h"

static inline int fold(int c) { return c >= 'A' && c <= 'Z' ? c | 32 : c; }

KERNEL int compare(const uint8_t* left, const uint8_t* right) {
  for (;; left++, right++) {
    int a = fold(*left), b = fold(*right);
    if (a != b || a == 0) return a - b;
  }
}

static uint8_t *left, *right;

PREPARE(n) {
  size_t skew = n % 13;
  left = NEW(uint8_t, n + 1);
  right = NEW(uint8_t, skew + n + 1) + skew;
  for (size_t i = 0; i < n; i++) {
    left[i] = random_in('a', 'z');
    right[i] = left[i] - 32 * random_in(0, 1);
  }
  if (n % 2) right[n - 1 - random_in(0, n / 16)] = '#';
}

RUN(n) { return compare(left, right); }
