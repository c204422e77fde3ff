// What the runtime shares with the program that it measures, and with vplan-opt. This is C.

#ifndef DRIVER_MEASURE_RUNTIME_H_
#define DRIVER_MEASURE_RUNTIME_H_

#include <stdint.h>

enum {
  // An event weighs so many iterations more than it has.
  VPLAN_EVENT_WEIGHT = 16,
  // Counts are kept in these parts of one.
  VPLAN_UNIT = 256,
  VPLAN_TICKS_PER_SECOND = 1000,
  VPLAN_MODULES = 256,
  VPLAN_PATH_BYTES = 4096,
  VPLAN_ENTRIES = 1 << 19,
  VPLAN_MODULE_SHIFT = 48,
};

// Each thread has one in each executable and library.
struct vplan_countdown {
  int64_t left;
  int64_t period;  // The mean of `left` after a sample. While it is 0, each event is counted.
  int64_t samples;
};

// The key of an event is its site plus a bucket of trip counts, and `sum` has its iterations. The
// key of an address has the top bit set, and its module's number above the address; `count` then
// has its samples, and `sum` its ticks.
struct vplan_entry {
  uint64_t key;
  uint64_t count;
  uint64_t sum;
};

// The file that VPLAN_TABLE names. All processes of a run map it, so it survives their crashes.
struct vplan_table {
  uint64_t module_hashes[VPLAN_MODULES];
  char module_paths[VPLAN_MODULES][VPLAN_PATH_BYTES];
  struct vplan_entry entries[VPLAN_ENTRIES];
};

#endif  // DRIVER_MEASURE_RUNTIME_H_
