// Random inputs for generated loops. Each array follows one pattern, such as
// noise, long runs, a ramp or edge values, so that masks come out all-on,
// all-off and mixed.

#ifndef VPLAN_TESTDATA_EXECUTION_INPUTS_H_
#define VPLAN_TESTDATA_EXECUTION_INPUTS_H_

#include "kernel.h"

#define INTEGERS(type, count) ((type*)new_integers(sizeof(type), count))
#define INTEGERS_IN(type, count, low, high) ((type*)new_integers_in(sizeof(type), count, low, high))
#define REALS(type, count) ((type*)new_reals(sizeof(type), count))
#define WHOLE_REALS(type, count) ((type*)new_whole_reals(sizeof(type), count))
#define POINTERS(count, with_nulls) new_pointers(count, with_nulls)

// Pointers that serve as data point in here. It never moves and never changes,
// so buffers that hold such pointers can be compared.
typedef const int32_t* Pointer;
enum { kPoolSize = 256 };
extern int32_t pool[kPoolSize];

void* new_integers(size_t width, size_t count);
void* new_integers_in(size_t width, size_t count, int64_t low, int64_t high);
void* new_reals(size_t width, size_t count);
Pointer* new_pointers(size_t count, int with_nulls);

// Whole numbers from -8 to 8, on which fast-math is exact but for the sign of a
// zero. That sign is not compared in this buffer.
void* new_whole_reals(size_t width, size_t count);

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
#define KEEP_WHOLE(result, value) KEEP(result, bits_without_zero_sign(value))

// Out of line, where fast-math cannot drop the work.
uint64_t bits_without_zero_sign(double value);

// Calls that the compiler cannot see into. `notes` sums up the arguments of
// `note` and their order, and is compared after each run.
extern uint64_t notes;
void note(uint64_t value);
void note_byte_at(const void* address);
__attribute__((const)) uint32_t scramble(uint32_t value);

#define TWICE(statement) statement statement
#define EIGHT_TIMES(statement) TWICE(TWICE(TWICE(statement)))

// Another build of `loop` if the harness has one, or else `loop` itself.
extern void* loop_under_test;
#define UNDER_TEST(loop) (loop_under_test ? (__typeof__(&loop))loop_under_test : loop)

#endif  // VPLAN_TESTDATA_EXECUTION_INPUTS_H_
