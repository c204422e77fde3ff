// Random inputs for generated loops. Each array follows one pattern, such as
// noise, long runs, a ramp or edge values, so that masks come out all-on,
// all-off and mixed.

#ifndef VPLAN_TESTDATA_EXECUTION_INPUTS_H_
#define VPLAN_TESTDATA_EXECUTION_INPUTS_H_

#include "kernel.h"

#define INTEGERS(type, count) ((type*)new_integers(sizeof(type), count))
#define INTEGERS_IN(type, count, low, high) ((type*)new_integers_in(sizeof(type), count, low, high))
#define REALS(type, count) ((type*)new_reals(sizeof(type), count))

void* new_integers(size_t width, size_t count);
void* new_integers_in(size_t width, size_t count, int64_t low, int64_t high);
void* new_reals(size_t width, size_t count);

// These favour small values and edge values.
uint64_t random_integer(size_t width);
double random_real(void);

// From -70 to 70, and often at or next to a vector length.
int64_t random_distance(void);

// Below n or, at times, n itself. Both ends are favoured.
size_t random_position(size_t n);

static inline int one_in(int64_t chances) { return !random_in(0, chances - 1); }

// Folds a live-out into a result. The bits of a NaN are unspecified.
#define KEEP(result, value) ((result) = (result) * 1000003 + (uint64_t)(value))
#define KEEP_REAL(result, value) KEEP(result, (value) != (value) ? 1 : bits_of(value))

#endif  // VPLAN_TESTDATA_EXECUTION_INPUTS_H_
