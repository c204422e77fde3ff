// Prints a line for each result, so that a mismatch names the call that made
// it.

#ifndef VPLAN_TESTDATA_REAL_CODE_DIGEST_H_
#define VPLAN_TESTDATA_REAL_CODE_DIGEST_H_

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// The vectorizer under test must have no hand in these.
#define HELPER __attribute__((noinline, optnone, unused)) static

HELPER void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "error: %s\n", what);
  exit(1);
}

HELPER void digest(const char* what, int variant, const void* data, size_t bytes) {
  require(data != NULL, what);
  uint64_t hash = bytes;
  for (size_t at = 0; at < bytes; at++) {
    hash = (hash + ((const uint8_t*)data)[at]) * 0x9E3779B97F4A7C15u;
    hash ^= hash >> 29;
  }
  printf("%s %d: %016llx\n", what, variant, (unsigned long long)hash);
}

// A gradient with flat patches and noise, which gives each codec some of
// everything.
HELPER uint8_t* new_picture(size_t bytes) {
  uint8_t* picture = malloc(bytes);
  uint32_t noise = 1;
  for (size_t at = 0; at < bytes; at++) {
    noise = noise * 1664525 + 1013904223;
    picture[at] = at / 97 % 3 ? at / 5 + (noise >> (at / 301 % 2 ? 24 : 29)) : 200;
  }
  return picture;
}

HELPER uint8_t* read_file(const char* path, int* bytes) {
  enum { kLimit = 4 << 20 };
  FILE* file = fopen(path, "rb");
  if (!file) perror(path);
  require(file != NULL, "a package from tools/build/packages.txt is missing");
  uint8_t* data = malloc(kLimit);
  *bytes = fread(data, 1, kLimit, file);
  fclose(file);
  return data;
}

#endif  // VPLAN_TESTDATA_REAL_CODE_DIGEST_H_
