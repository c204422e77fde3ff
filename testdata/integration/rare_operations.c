// LLVM's backends abort on a scalable operation that the target lacks, so the planner must ask for
// none, even when it is forced.
// DEFINE: %{compile} = %clang -O1 -fno-math-errno -fpass-plugin=%plugin -c %s -o %t.o -Rpass=vplan \
// DEFINE:   -mllvm -vplan-options=scalable,force,force-uf=1,verify-each
// DEFINE: %{sve} = %{compile} --target=aarch64-linux-gnu -march=armv9-a+sve2
// DEFINE: %{rvv} = %{compile} --target=riscv64-linux-gnu -march=rv64gcv
// RUN: %{sve} -mllvm -vplan-options=force-vf=1 2>&1 | grep 'vectorized loop'
// RUN: %{sve} -mllvm -vplan-options=force-vf=2,tail=fold 2>&1 | grep 'VF vscale x 2'
// RUN: %{sve} -mllvm -vplan-options=force-vf=16,tail=scalar 2>&1 | grep 'VF vscale x 16'
// RUN: %{rvv} -mllvm -vplan-options=force-vf=1,tail=fold 2>&1 | grep 'VF vscale x 1'
// RUN: %{rvv} -mllvm -vplan-options=force-vf=16,tail=scalar 2>&1 | grep 'VF vscale x 16'

#define LOOP(name, Out, In, body)                                            \
  void name(Out* restrict out, const In* a, const In* b, In x, long n) { \
    for (long i = 0; i < n; i++) body;                                       \
  }
#define FOLD(name, Type, step)               \
  Type name(const Type* a, Type r, long n) { \
    _Pragma("clang fp reassociate(on)");     \
    for (long i = 0; i < n; i++) r = step;   \
    return r;                                \
  }

typedef unsigned char u8;
typedef unsigned long u64;
typedef __bf16 bf16;

LOOP(remainders, float, float, out[i] = __builtin_fmodf(a[i], b[i]))
LOOP(sines, double, double, out[i] = __builtin_sin(a[i]))
LOOP(powers, float, float, out[i] = __builtin_powif(a[i], n))
LOOP(scaled, float, int, out[i] = __builtin_ldexpf(x, a[i]))
LOOP(rounded, long, float, out[i] = __builtin_lrintf(a[i]) + __builtin_lroundf(b[i]))
LOOP(classes, int, double, out[i] = __builtin_isnormal(a[i]))
LOOP(minimum_numbers, float, float, out[i] = __builtin_fminimum_numf(a[i], b[i]))
LOOP(halves, _Float16, _Float16, out[i] = a[i] * b[i] + x)
LOOP(half_to_long, long, _Float16, out[i] = a[i])
LOOP(brain_floats, bf16, bf16, out[i] = a[i] > x ? a[i] * b[i] : x)
LOOP(high_products, u64, u64, out[i] = (unsigned __int128)a[i] * b[i] >> 64)
LOOP(wide, __int128, __int128, out[i] = a[i] + b[i])
LOOP(odd_width, int, int, out[i] = (_BitInt(19))a[i] / (_BitInt(19))(b[i] | 1))
LOOP(byte_quotients, u8, u8, if (b[i]) out[i] = a[i] % b[i])
LOOP(bits, u8, u8, out[i] = __builtin_bitreverse8(a[i]) + __builtin_rotateleft8(a[i], b[i]))
LOOP(counts, u64, u64, out[i] = __builtin_ctzl(a[i]) + __builtin_popcountl(__builtin_bswap64(b[i])))
LOOP(overflows, int, int, out[i] = __builtin_mul_overflow(a[i], b[i], &x))
LOOP(pointers, const u8*, u8, out[i] = a[i] ? a + i : b + x)
LOOP(byte_gather, u8, u8, out[b[i]] = a[b[n - i]])
LOOP(fifths, u8, u8, if (b[i]) out[i] = a[5 * i] + a[5 * i + 1] + a[5 * i + 4])
LOOP(thirds, u64, u8, (out[3 * i] = a[i], out[3 * i + 1] = b[i], out[3 * i + 2] = x))
LOOP(backwards, _Float16, _Float16, if (b[i] > 0) out[n - i] = a[n - i])
LOOP(changes, u8, u8, (out[i] = (a[i] > 9) != (x > 9), x = a[i]))
LOOP(packed, u8, u8, if (a[i] > x) * out++ = a[i])
FOLD(product, int, r* a[i])
FOLD(float_product, float, r* a[i])
FOLD(half_sum, _Float16, r + a[i])
FOLD(brain_maximum, bf16, __builtin_elementwise_maximum(r, a[i]))
FOLD(number_maximum, double, __builtin_fmaximum_num(r, a[i]))
FOLD(last_positive, short, a[i] > 0 ? a[i] : r)
FOLD(parity, _Bool, r ^ a[i])
