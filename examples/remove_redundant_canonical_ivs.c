// The mask of a folded tail compares a vector of indices with the limit, and this loop has such a
// vector already. `remove-redundant-canonical-ivs` lets the mask use it.
// flags: -O3 --target=x86_64-linux-gnu -march=x86-64-v3

void number(long* out, long n) {
#pragma clang loop vectorize_predicate(enable)
  for (long i = 0; i < n; i++) out[i] = i;
}
