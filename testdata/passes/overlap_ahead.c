// The lanes that a loop reads ahead and then drops may lie in an array that it writes.
// RUN: %vplan-opt %s --check -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s
// CHECK: 1 loops checked, 0 not checked

void fill(unsigned char* to, const unsigned char* from, unsigned n, int at, unsigned char key) {
  long next = at;
  for (unsigned i = n; i-- > 0;) {
    to[next++] = 3;
    if (from[i] == key || from[i] == 127) break;
  }
}
