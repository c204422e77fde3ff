// Plain clang emits no bodies for the variants that `declare simd` promises, so calls take an option.
// REQUIRES: x86_64
// DEFINE: %{compile} = %clang -O2 -fopenmp-simd -fpass-plugin=%plugin
// RUN: %{compile} -fopenmp -S %s -o - | not grep _ZGV
// RUN: %{compile} -fopenmp -mllvm -vplan-options=declare-simd -c %s -o %t.main.o
// RUN: %clang -O2 -DVARIANTS %t.main.o %s -o %t
// RUN: %t

#ifdef VARIANTS
typedef int Ints __attribute__((vector_size(16)));

// The two differ, so that the caller can tell which one ran.
int step(int x) { return x + 1; }
Ints _ZGVbN4v_step(Ints x) { return x + 2; }
#else
#pragma omp declare simd notinbranch
__attribute__((const)) int step(int x);

int values[64];

int main(int argc, char** argv) {
  for (int i = 0; i < 64; i++) values[i] = step(values[i] + argc);
  return values[argc] != 3;
}
#endif
