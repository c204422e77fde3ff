#include "trim.h"

const char* SkipSpaces(const char* text) {
  while (*text == ' ') ++text;
  return text;
}
