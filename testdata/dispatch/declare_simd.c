// The variants of `declare simd` functions link with GCC's callers, and GCC's with ours.
// REQUIRES: x86_64, gcc, qemu-x86_64
// DEFINE: %{ours} = %clang -fopenmp-simd -fpass-plugin=%plugin -fverify-intermediate-code -Werror
// DEFINE: %{gcc} = gcc -O3 -fopenmp-simd -ffp-contract=off
// DEFINE: %{call} = %{gcc} -c %s -o %t.main.o
// DEFINE: %{link} = %clang %t.main.o %t.o -o %t

// RUN: %{ours} -O2 -g -ffp-contract=fast -DBODIES -c %s -o %t.o
// RUN: llvm-objdump -d --disassemble-symbols=_ZGVdN8vv_blend %t.o | FileCheck %s --implicit-check-not=rsp
// CHECK: vmulps {{.*}}ymm
// CHECK: vaddps {{.*}}ymm

// RUN: %{call} && %{link} && %t
// RUN: llvm-nm -u %t.main.o | FileCheck %s --check-prefix=CALLED
// CALLED-DAG: _ZGVbN4vv_blend
// CALLED-DAG: _ZGVbN4v_opaque
// RUN: %{call} -mavx && %{link} && qemu-x86_64 -cpu SandyBridge %t
// RUN: %{call} -mavx2 && %{link} && qemu-x86_64 -cpu Haswell %t
// RUN: %{call} -mavx512bw -mprefer-vector-width=512 && %{link} %if avx512f %{ && %t %}

// They are defined without optimization too, and before a link that optimizes.
// RUN: %{call} && %{ours} -O0 -DBODIES -c %s -o %t.o && %{link} && %t
// RUN: %{ours} -O2 -flto=thin -DBODIES -c %s -o %t.o && %{link} -flto=thin -fuse-ld=lld && %t
// RUN: %{ours} -O2 -flto -DBODIES -c %s -o %t.o
// RUN: %{link} -O2 -flto -fuse-ld=lld -Wl,--load-pass-plugin=%plugin && %t

// The calls that are written by hand suit GCC's own variants.
// RUN: %{gcc} -DBODIES -c %s -o %t.o && %{call} && %{link} && %t
// RUN: %{call} -mavx && %{link} && qemu-x86_64 -cpu SandyBridge %t
// RUN: %{call} -mavx512bw && %{link} %if avx512f %{ && %t %}

// RUN: %{ours} -O2 -mllvm -vplan-options=declare-simd -w -c %s -o %t.main.o
// RUN: llvm-nm -u %t.main.o | grep _ZGVbN4vv_blend
// RUN: %{gcc} -DBODIES -c %s -o %t.o && %{link} && %t
// RUN: %{ours} -O2 -mllvm -vplan-options=declare-simd -DBODIES -c %s -o %t.o && %{link} && %t

#define PURE __attribute__((const, nothrow))
#ifdef BODIES
#define BODY(...) {__VA_ARGS__}
#else
#define BODY(...) ;
#endif

#pragma omp declare simd notinbranch
PURE float blend(float x, float y) BODY(return x * y + 0.1f;)
#pragma omp declare simd inbranch
PURE int inverse(int x) BODY(return 1000 / x;)
#pragma omp declare simd uniform(table) linear(i : 2) notinbranch
double pick(const double* table, int i, short offset) BODY(return table[i] + offset;)
#pragma omp declare simd simdlen(8) notinbranch
PURE double wide(float x) BODY(return x * 0.3;)
#pragma omp declare simd linear(out) uniform(step) linear(k : step)
void put(long* out, int k, int step, char c) BODY(*out = k * 100 + c;)
#pragma omp declare simd
PURE unsigned char digits(unsigned x) BODY(int n = 1; for (; x >= 10; x /= 10) n++; return n;)
#pragma omp declare simd inbranch
PURE double half(double x) BODY(return x / 2;)
// Its variants call it, and must not come to call themselves.
#pragma omp declare simd notinbranch
PURE int opaque(int x) BODY(__asm__("" : "+r"(x)); return x + 1;)

#ifndef BODIES
enum { kCount = 259 };
float floats[kCount], blended[kCount];
double table[2 * kCount], picked[kCount], widened[kCount], halves[kCount];
int ints[kCount], inverses[kCount], next[kCount];
short shorts[kCount];
char chars[kCount];
unsigned char lengths[kCount];
long longs[kCount];

#define EACH _Pragma("omp simd") for (int i = 0; i < kCount; i++)

__attribute__((noinline)) void call(int step) {
  EACH blended[i] = blend(floats[i], floats[i]);
  EACH inverses[i] = ints[i] ? inverse(ints[i]) : -1;
  EACH picked[i] = pick(table, 2 * i, shorts[i]);
  EACH widened[i] = wide(floats[i]);
  EACH put(&longs[i], i * step, step, chars[i]);
  EACH lengths[i] = digits(ints[i] * ints[i]);
  EACH halves[i] = table[i] > 20 ? half(table[i]) : 1;
  EACH next[i] = opaque(ints[i]);
}

// GCC's vectorizer does not call all kinds of variant.
#define VECTOR(type, lanes) __typeof__(type __attribute__((vector_size(sizeof(type) * lanes))))
typedef VECTOR(int, 4) Ints;
typedef VECTOR(float, 4) Floats;
typedef VECTOR(double, 2) Doubles;
typedef VECTOR(char, 16) Chars;
typedef struct {
  double lanes[8];
} EightDoubles;

int call_by_hand(void) {
  Ints _ZGVbM4v_inverse(Ints, Ints);
  Doubles _ZGVbM2v_half(Doubles, Doubles);
  Doubles _ZGVbN2ul2v_pick(const double*, int, VECTOR(short, 2));
  EightDoubles _ZGVbN8v_wide(Floats, Floats);
  Chars _ZGVbN16v_digits(Ints, Ints, Ints, Ints);
  void _ZGVbM16l8ls2uv_put(long*, int, int, Chars, Chars);
  const Ints ten = {1, 10, 100, 0};
  long out[16] = {0};
  _ZGVbM16l8ls2uv_put(out, 1, 2, (Chars){1, 2, 3, 4}, (Chars){0, -1, 0, -1});
  int right = out[0] == 0 && out[1] == 302 && out[2] == 0 && out[3] == 704 &&
              _ZGVbM4v_inverse(ten, ten != 0)[2] == 10 &&
              _ZGVbM2v_half((Doubles){1, 3}, (Doubles){0, 1})[1] == 1.5 &&
              _ZGVbN2ul2v_pick(table, 4, (VECTOR(short, 2)){7, -9})[1] == table[6] - 9 &&
              _ZGVbN8v_wide((Floats){0}, (Floats){1, 2, 3, 4}).lanes[6] == 3 * 0.3 &&
              _ZGVbN16v_digits(ten, ten, ten, ten * ten)[14] == 5;
#ifdef __AVX__
  Ints _ZGVcM4v_inverse(Ints, Ints);
  VECTOR(double, 4) _ZGVcN4ul2v_pick(const double*, int, VECTOR(short, 4));
  right &= _ZGVcM4v_inverse(ten, ten != 0)[1] == 100 &&
           _ZGVcN4ul2v_pick(table, 0, (VECTOR(short, 4)){1, 2, 3, 4})[3] == table[6] + 4;
#endif
#ifdef __AVX512BW__
  VECTOR(int, 16) _ZGVeM16v_inverse(VECTOR(int, 16), unsigned);
  void _ZGVeM64l8ls2uv_put(long*, int, int, VECTOR(char, 64), unsigned long);
  long more[64] = {0};
  _ZGVeM64l8ls2uv_put(more, 0, 1, (VECTOR(char, 64)){0} + 7, 1UL << 50);
  right &= _ZGVeM16v_inverse((VECTOR(int, 16)){0} + 8, 1 << 9)[9] == 125 && more[50] == 5007 &&
           more[18] == 0;
#endif
  return right;
}

int main(int argc, char** argv) {
  for (volatile int i = 0; i < kCount; i++) {
    floats[i] = i * 0.37f;
    table[2 * i] = i * 0.5;
    ints[i] = i % 3 * i;
    shorts[i] = 100 - i;
    chars[i] = i % 50;
  }
  call(argc + 2);
  for (volatile int i = 0; i < kCount; i++) {
    if (blended[i] != blend(floats[i], floats[i]) || inverses[i] != (ints[i] ? 1000 / ints[i] : -1) ||
        picked[i] != table[2 * i] + shorts[i] || widened[i] != floats[i] * 0.3 ||
        longs[i] != i * 300 + chars[i] || lengths[i] != digits(ints[i] * ints[i]) ||
        halves[i] != (table[i] > 20 ? table[i] / 2 : 1) || next[i] != ints[i] + 1)
      return 1;
  }
  return !call_by_hand();
}
#endif
