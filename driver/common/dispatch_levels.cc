#include "driver/common/dispatch_levels.h"

namespace vplan {
namespace {

using llvm::Triple;

constexpr uint32_t Bits(std::initializer_list<unsigned> positions) {
  uint32_t word = 0;
  for (const unsigned position : positions) word |= 1U << position;
  return word;
}

// Objects that are linked together share one test of the processor. A change to this table needs a
// new name for that test, in driver/dispatch/detection.cc.
// clang-format off
constexpr DispatchLevel kLevels[] = {
    {"x86-64-v2", Triple::x86_64, 1, false, "x86-64-v2",
     "sse3,ssse3,cx16,sse4.1,sse4.2,crc32,popcnt,sahf",
     {Bits({0, 9, 13, 19, 20, 23}), 0, 0, Bits({0}), 0}},
    // Bit 27 says that XCR0 can be read, and XCR0 which registers the system saves.
    {"x86-64-v3", Triple::x86_64, 2, true, "x86-64-v3",
     "fma,movbe,xsave,avx,f16c,bmi,avx2,bmi2,lzcnt",
     {Bits({12, 22, 26, 27, 28, 29}), Bits({3, 5, 8}), 0, Bits({5}), Bits({1, 2})}},
    {"x86-64-v4", Triple::x86_64, 3, true, "x86-64-v4",
     "avx512f,avx512dq,avx512cd,avx512bw,avx512vl",
     {0, Bits({16, 17, 28, 30, 31}), 0, 0, Bits({5, 6, 7})}},
    // What Ice Lake and Zen 4 add for bytes and words.
    {"avx512-vbmi2", Triple::x86_64, 4, false, "x86-64-v4",
     "avx512vbmi,avx512vbmi2,gfni,avx512vnni,avx512bitalg,avx512vpopcntdq",
     {0, 0, Bits({1, 6, 8, 11, 12, 14}), 0, 0}},

    {"dotprod", Triple::aarch64, 1, true,  "", "dotprod",      {Bits({20})}},
    {"sve",     Triple::aarch64, 2, true,  "", "fullfp16,sve", {Bits({9, 10, 22})}},
    {"sve2",    Triple::aarch64, 3, false, "", "sve2",         {0, Bits({1})}},
};
// clang-format on

}  // namespace

llvm::ArrayRef<DispatchLevel> DispatchLevels() { return kLevels; }

}  // namespace vplan
