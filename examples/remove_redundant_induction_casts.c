// An unsigned index may wrap, so the compiler cannot take `first + i` for a walk through memory.
// `remove-redundant-induction-casts` tests before the loop that it does not, and the lanes are then
// loaded as one vector.
// flags: -O3 --target=x86_64-linux-gnu -march=x86-64-v3

int sum_of_window(const int* values, unsigned first, unsigned count) {
  int sum = 0;
  for (unsigned i = 0; i < count; i++) sum += values[first + i] * values[first + i] >> 3;
  return sum;
}
