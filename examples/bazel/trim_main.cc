#include <cstdio>
#include <string>

#include "trim.h"

int main() { std::puts(SkipSpaces((std::string(1000, ' ') + "trimmed").c_str())); }
