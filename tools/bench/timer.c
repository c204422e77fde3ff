// Times builds of one kernel on the same memory.
//
//   timer N LIBRARY...
//
// Prints the bytes in the kernel's buffers, then the nanoseconds that a call
// takes in each library.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "buffers.h"

enum { kSlotShift = 30, kMostRounds = 30, kFewestRounds = 3 };
static const double kBatchNanoseconds = 2e5;
static const double kNanosecondsPerBuild = 5e7;

typedef struct {
  Kernel kernel;
  size_t calls_per_batch;
  double best;
} Contender;

static unsigned char* initial_contents[kMaxBuffers];

static void* allocate(size_t bytes) {
  void* memory = malloc(bytes + 1);
  if (!memory) die("out of memory");
  return memory;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

// Each batch starts from the same input, since a kernel may work in place.
static double run_batch(const Contender* contender, size_t n) {
  for (size_t k = 0; k < arena.count; k++) {
    memcpy(arena.buffers[k].data, initial_contents[k], arena.buffers[k].bytes);
  }
  double start = now();
  for (size_t left = contender->calls_per_batch; left > 0; left--) {
    contender->kernel.run(n);
  }
  return now() - start;
}

int main(int argc, char** argv) {
  if (argc < 3) die("usage: timer N LIBRARY...");
  size_t n = strtoul(argv[1], NULL, 10), count = argc - 2, total_bytes = 0;
  create_arena(kSlotShift);
  Contender* contenders = allocate(count * sizeof(Contender));
  for (size_t k = 0; k < count; k++) {
    contenders[k] = (Contender){load_kernel(argv[k + 2], ""), 1, 1e18};
    prepare_kernel(&contenders[k].kernel, n, NULL);
  }
  for (size_t k = 0; k < arena.count; k++) {
    const Buffer* buffer = &arena.buffers[k];
    initial_contents[k] = allocate(buffer->bytes);
    memcpy(initial_contents[k], buffer->data, buffer->bytes);
    total_bytes += buffer->bytes;
  }

  // Builds take turns, so that a change of clock speed falls on all of them. A
  // batch too short to time is doubled and does not count as a round.
  double deadline = now() + kNanosecondsPerBuild * (double)count;
  for (int round = 0; round < kMostRounds; round++) {
    if (round >= kFewestRounds && now() > deadline) break;
    for (Contender* each = contenders; each < contenders + count; each++) {
      double elapsed = run_batch(each, n);
      while (elapsed < kBatchNanoseconds) {
        each->calls_per_batch *= 2;
        elapsed = run_batch(each, n);
      }
      double per_call = elapsed / (double)each->calls_per_batch;
      if (per_call < each->best) each->best = per_call;
    }
  }
  printf("%zu\n", total_bytes);
  for (size_t k = 0; k < count; k++) printf("%.3f\n", contenders[k].best);
  free(contenders);
  return 0;
}
