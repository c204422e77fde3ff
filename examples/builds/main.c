#include <stdio.h>

#include "search.h"

int values[4096] = {[3000] = 7};

int main(int argc, char** argv) {
  printf("found %zu with %s\n", first_above(values, 4000 + argc, argc), vectorizer());
}
