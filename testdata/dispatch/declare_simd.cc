// References in the `linear` clause, and variants that cannot be defined.
// REQUIRES: x86_64
// DEFINE: %{compile} = %clangxx -O3 -fverify-intermediate-code -fopenmp-simd -fpass-plugin=%plugin %s
// RUN: %{compile} -DBODIES -Rpass-missed=vplan -c -o %t.o 2>&1 | FileCheck %s
// RUN: %{compile} -mllvm -vplan-options=declare-simd %t.o -o %t && %t
// CHECK: variant '_ZGVbN4ls1u_strided' not defined: it depends on the size of what a pointer points to

#ifdef BODIES
extern "C" {
#pragma omp declare simd linear(ref(a)) linear(val(b)) linear(uval(c) : 3) notinbranch
int mix(const int& a, const int& b, const int& c) { return a + 10 * b + 100 * c; }

#pragma omp declare simd linear(in : step) uniform(step) notinbranch
int strided(const int* in, int step) { return *in; }
}
#else
using Ints = int __attribute__((vector_size(16)));
using Addresses = long __attribute__((vector_size(16)));
extern "C" Ints _ZGVbN4R4LU3_mix(const int* a, Addresses low, Addresses high, const int* c);

// Only this file can call its variants.
#pragma omp declare simd notinbranch
__attribute__((noinline)) static int local(int x) { return x * x; }

// LLVM makes it take the value, so its clause no longer fits.
#pragma omp declare simd linear(in) notinbranch
__attribute__((noinline)) static float promoted(const float* in) { return *in * 2; }
float half = 0.5f;

int values[64] = {1, 2, 3, 4};

int main(int argc, char** argv) {
  const long first = reinterpret_cast<long>(values);
  const Ints mixed = _ZGVbN4R4LU3_mix(values, Addresses{first + 12, first + 8},
                                      Addresses{first + 4, first}, values);
  for (int& value : values) value = local(value + argc);
  return mixed[0] != 141 || mixed[3] != 1014 || values[3] != 25 || promoted(&half + argc - 1) != 1;
}
#endif
