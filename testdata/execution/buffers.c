#include "buffers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernel.h"

// Kernels call back with no context, so the state has to be global.
Arena arena;
static const size_t* requested_page_starts;
static uint64_t random_state;

void die(const char* message) {
  fprintf(stderr, "error: %s\n", message);
  exit(2);
}

// A 64-bit linear congruential step, with the weak low bits mixed away.
uint64_t random_bits(void) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  uint64_t bits = (random_state ^ random_state >> 32) * 0xD6E8FEB86659FD93u;
  return bits ^ bits >> 32;
}

int64_t random_in(int64_t low, int64_t high) {
  uint64_t choices = (uint64_t)high - (uint64_t)low + 1;
  uint64_t pick = (unsigned __int128)random_bits() * choices >> 64;
  return (int64_t)((uint64_t)low + (choices ? pick : random_bits()));
}

void create_arena(int slot_shift) {
  arena.slot_shift = slot_shift;
  arena.slots =
      mmap(NULL, (size_t)kMaxBuffers << slot_shift, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena.slots == MAP_FAILED) die("cannot reserve memory for the buffers");
}

void* new_buffer(size_t bytes, size_t alignment) {
  size_t index = arena.count;
  if (index == kMaxBuffers) die("the kernel asks for too many buffers");
  if (bytes > ((size_t)1 << arena.slot_shift) - 4 * (size_t)kPageBytes) {
    die("the kernel asks for too large a buffer");
  }
  // Unequal offsets in the page keep the buffers out of each other's cache
  // sets.
  size_t lead = requested_page_starts ? -requested_page_starts[index]
                                      : (48 + 400 * index) & -alignment;
  lead %= kPageBytes;
  Buffer* buffer = &arena.buffers[arena.count++];
  buffer->pages = arena.slots + (index << arena.slot_shift) + kPageBytes;
  buffer->page_bytes = (lead + bytes + kPageBytes - 1) & -(size_t)kPageBytes;
  buffer->data = buffer->pages + lead;
  buffer->bytes = bytes;
  buffer->alignment = alignment;
  buffer->real_bytes = 0;
  buffer->zeros_alike = false;
  memset(buffer->pages, kFiller, lead);
  memset(buffer->data, 0, bytes);
  memset(buffer->data + bytes, kFiller, buffer->page_bytes - lead - bytes);
  return buffer->data;
}

void* find_symbol(const char* library, const char* stem, const char* suffix) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (!handle) die(dlerror());
  char name[128];
  snprintf(name, sizeof name, "%s%s", stem, suffix);
  return dlsym(handle, name);
}

Kernel load_kernel(const char* library, const char* suffix) {
  Kernel kernel = {find_symbol(library, "prepare", suffix),
                   find_symbol(library, "run", suffix)};
  if (!kernel.prepare || !kernel.run) {
    die("a kernel file must define PREPARE and RUN");
  }
  return kernel;
}

void prepare_kernel(const Kernel* kernel, size_t n, const size_t* page_starts) {
  arena.count = 0;
  requested_page_starts = page_starts;
  random_state = n * 0x9E3779B97F4A7C15u;
  kernel->prepare(n);
}
