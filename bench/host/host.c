// Loads builds of one workload and runs their steps.
//   host check LIBRARY          prints each step's name and the hash of its output
//   host time LIBRARY...        prints each step's name and its best nanoseconds in each build
//   host repeat LIBRARY [STEP]  gives each step, or that one, an equal time; for a profiler
#include <dlfcn.h>
#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/host/inputs.h"
#include "bench/host/workload.h"

enum { kMaxBuilds = 8, kMaxSteps = 64, kMinRounds = 5 };
static const double kBatchNs = 3e5, kTimeNs = 6e8, kRepeatNs = 2e9;

typedef struct {
  const char* name;
  void (*run)(void);
  double best;
} Step;

static Step steps[kMaxBuilds][kMaxSteps];
static int build_count, step_count;
static bool checking;
static uint64_t hash;
static size_t hashed_bytes;

void require(int holds, const char* message) {
  if (holds) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

void register_step(const char* name, void (*run)(void)) {
  require(step_count < kMaxSteps, "too many steps");
  steps[build_count][step_count++] = (Step){name, run, INFINITY};
}

void output(const void* data, size_t bytes) {
  if (!checking) return;
  for (size_t i = 0; i < bytes; i++) {
    hash = (hash ^ hash >> 32 ^ ((const uint8_t*)data)[i]) * 0x9e3779b97f4a7c15u;
  }
  hashed_bytes += bytes;
}

static void load(const char* path) {
  require(build_count < kMaxBuilds, "too many builds");
  step_count = 0;
  restart_inputs();
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  require(library != NULL, dlerror());
  void (*setup)(void) = (void (*)(void))dlsym(library, "setup_workload");
  require(setup && step_count, "a workload needs a SETUP and a STEP");
  setup();
  build_count++;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static uint64_t hash_of(const Step* step) {
  hash = 1;
  hashed_bytes = 0;
  step->run();
  require(hashed_bytes > 0, "the step gave no output");
  return hash;
}

static void check(void) {
  checking = true;
  for (const Step* step = steps[0]; step < steps[0] + step_count; step++) {
    printf("%s ", step->name);
    fflush(stdout);  // A crash then names its step.
    uint64_t first = hash_of(step);
    require(hash_of(step) == first, "the output changes when the step is repeated");
    printf("%016" PRIx64 "\n", first);
  }
}

static double time_batch(const Step* step, int calls) {
  double start = now();
  for (int i = 0; i < calls; i++) step->run();
  return (now() - start) / calls;
}

static void race(void) {
  double end = now() + kTimeNs;
  for (int round = 0; round < kMinRounds || now() < end; round++) {
    for (int s = 0; s < step_count; s++) {
      for (int turn = 0; turn < build_count; turn++) {
        Step* step = &steps[(round + turn) % build_count][s];
        step->best = fmin(step->best, time_batch(step, 1 + kBatchNs / step->best));
      }
    }
  }
  for (int s = 0; s < step_count; s++) {
    printf("%s", steps[0][s].name);
    for (int b = 0; b < build_count; b++) printf(" %.1f", steps[b][s].best);
    printf("\n");
  }
}

static void repeat(const char* only) {
  bool found = false;
  for (const Step* step = steps[0]; step < steps[0] + step_count; step++) {
    if (only && strcmp(only, step->name)) continue;
    found = true;
    double end = now() + kRepeatNs / (only ? 1 : step_count);
    for (double ns = INFINITY; now() < end;) ns = time_batch(step, 1 + kBatchNs / ns);
  }
  require(found, "no such step");
}

int main(int argc, char** argv) {
  const char* usage = "usage: host check LIBRARY | time LIBRARY... | repeat LIBRARY [STEP]";
  require(argc >= 3, usage);
  // Keeps freed memory, so that steps which allocate do not time page faults.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  load(argv[2]);
  if (!strcmp(argv[1], "check")) {
    check();
  } else if (!strcmp(argv[1], "repeat")) {
    repeat(argv[3]);
  } else {
    require(!strcmp(argv[1], "time"), usage);
    for (int i = 3; i < argc; i++) load(argv[i]);
    race();
  }
  return 0;
}
