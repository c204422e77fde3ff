// Copies the doubles that are not NaN, with pointers.
// tier: idiom
// capability: conditional counters
#include "kernel.h"

KERNEL double* drop_nan(double* restrict out, const double* first, const double* last) {
  while (first != last) {
    double reading = *first++;
    if (reading == reading) *out++ = reading;
  }
  return out;
}

static double *in, *out;

PREPARE(n) {
  in = NEW(double, n);
  out = NEW(double, n);
  for (size_t i = 0; i < n; i++) in[i] = random_in(0, 3) ? random_in(-999, 999) / 7.0 : NAN;
}

RUN(n) { return drop_nan(out, in, in + n) - out; }
