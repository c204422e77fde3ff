#include "search.h"

__attribute__((noinline)) size_t first_above(const int* values, size_t size, int limit) {
  size_t i = 0;
  while (i < size && values[i] <= limit) i++;
  return i;
}

const char* vectorizer(void) {
#ifdef __VPLAN__
  return "VPlan";
#else
  return "the compiler's own vectorizer";
#endif
}
