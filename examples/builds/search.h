#ifndef SEARCH_H_
#define SEARCH_H_

#include <stddef.h>

// `size` if there is none.
size_t first_above(const int* values, size_t size, int limit);

const char* vectorizer(void);

#endif  // SEARCH_H_
