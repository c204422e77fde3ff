// A load faults when it leaves a 16-byte granule of tagged memory, so a search does not read ahead
// wherever the heap may have tags.
// DEFINE: %{compile} = %clang -O2 -fpass-plugin=%plugin -Rpass=vplan -Rpass-missed=vplan %s
// DEFINE: %{search} = %{compile} -DSEARCH_ONLY -S -o %t.s
// RUN: %{search} --target=aarch64-linux-gnu -march=armv8.5-a+memtag 2>&1 | FileCheck %s
// RUN: %{search} --target=aarch64-linux-android34 2>&1 | FileCheck %s
// RUN: %{search} --target=arm64e-apple-ios 2>&1 | FileCheck %s
// RUN: %{search} --target=aarch64-linux-gnu 2>&1 | grep 'early exit'
// RUN: %if qemu-aarch64 %{ %{compile} --target=aarch64-linux-gnu -march=armv8.5-a+memtag -static \
// RUN:   -fuse-ld=lld -o %t && qemu-aarch64 -cpu max %t %}

// CHECK: would read past the exit, which a sanitizer or memory tags forbid
__attribute__((noinline)) long word_length(const char* text) {
  long i = 0;
  while (text[i] > ' ') ++i;
  return i;
}

#ifndef SEARCH_ONLY
#include <arm_acle.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum { kProtTagged = 0x20 };

int main(void) {
  if (prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_SYNC, 0, 0, 0)) return 77;
  char* page =
      mmap(0, 4096, PROT_READ | PROT_WRITE | kProtTagged, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return 77;
  // What a tagging allocator returns for 16 bytes.
  char* block = (char*)((uintptr_t)page | (uintptr_t)5 << 56);
  __arm_mte_set_tag(block);
  for (int i = 0; i < 16; ++i) block[i] = i < 11 ? 'x' : 0;
  return word_length(block + 2) != 9;
}
#endif
