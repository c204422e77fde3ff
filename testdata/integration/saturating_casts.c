// Each saturating cast gives what the scalar one does, at each edge of its range.
// REQUIRES: x86_64
// DEFINE: %{cc} = %clang -O2 -fno-strict-float-cast-overflow -fpass-plugin=%plugin -Rpass=vplan %s -o %t
// RUN: %{cc} -mllvm -vplan-options=force,verify-each 2>&1 | grep -c 'vectorized loop' | grep -x 16
// RUN: %t
// RUN: %{cc} -mllvm -vplan-options=force,verify-each -march=native && %t

#include <stdint.h>

enum { kCount = 66 * 12 + 8 };
static double edges[kCount] = {__builtin_nan(""), __builtin_inf(), -__builtin_inf(), -0.0, -0.9};

#define CHECK_CAST(From, To)                                             \
  {                                                                      \
    static From in[kCount];                                              \
    static To out[kCount];                                               \
    volatile From* scalar_in = in;                                       \
    for (int i = 0; i < kCount; i++) scalar_in[i] = edges[i];            \
    for (int i = 0; i < kCount; i++) out[i] = in[i];                     \
    for (int i = 0; i < kCount; i++) wrong += out[i] != (To)scalar_in[i]; \
  }
#define CHECK_SIZE(bits)            \
  CHECK_CAST(float, int##bits##_t)  \
  CHECK_CAST(float, uint##bits##_t) \
  CHECK_CAST(double, int##bits##_t) \
  CHECK_CAST(double, uint##bits##_t)

int main(void) {
  volatile double* next = edges + 8;
  for (double p = 1; next != edges + kCount; p *= 2) {
    const double near[] = {p, p - 0.5, p - 1, p + 1, p * (1 - 0x1p-24), p * (1 - 0x1p-53)};
    for (int i = 0; i < 12; i++) *next++ = i % 2 ? near[i / 2] : -near[i / 2];
  }
  int wrong = 0;
  CHECK_SIZE(8) CHECK_SIZE(16) CHECK_SIZE(32) CHECK_SIZE(64)
  return wrong != 0;
}
