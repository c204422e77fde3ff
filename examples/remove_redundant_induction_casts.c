// An unsigned index may wrap, so the compiler cannot take `first + i` for a
// walk through memory. The pass `remove-redundant-induction-casts` tests before
// the loop that it does not, and the lanes are then loaded as one vector.
//
//   vplan-opt FILE --emit=plan -- -march=x86-64-v3
//   vplan-opt FILE --emit=plan --options=disable=remove-redundant-induction-casts --
//   -march=x86-64-v3
//
// flags: -march=x86-64-v3

int sum_of_window(const int* values, unsigned first, unsigned count) {
  int sum = 0;
  for (unsigned i = 0; i < count; i++) sum += values[first + i] * values[first + i] >> 3;
  return sum;
}
