// What a workload file sees of the host. The host is built once, so that every build of a
// workload gets the same input, and making it counts towards neither compile time nor size.
#ifndef VPLAN_BENCH_HOST_WORKLOAD_H_
#define VPLAN_BENCH_HOST_WORKLOAD_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Runs once, untimed.
void setup_workload(void);
#define SETUP() void setup_workload(void)

// One timed use of the library. It must do the same work and give the same output each time,
// and should take at most about 20 ms.
void register_step(const char* name, void (*run)(void));
#define STEP(name)                                                 \
  static void step_##name(void);                                   \
  __attribute__((constructor)) static void register_##name(void) { \
    register_step(#name, step_##name);                             \
  }                                                                \
  static void step_##name(void)

// Adds bytes to the step's result. Costs nothing while timing.
void output(const void* data, size_t bytes);
// Ends the run with this message unless `holds`.
void require(int holds, const char* message);

// Zeroed, aligned to 64 bytes, never freed.
void* buffer(size_t bytes);
#define BUFFER(type, count) ((type*)buffer(sizeof(type) * (count)))

uint32_t random_below(uint32_t limit);
float random_between(float low, float high);
// Interleaved grey, RGB or RGBA pixels: gradients, textured objects with sharp edges, some grain.
uint8_t* photo(int width, int height, int channels);
// Interleaved samples within (-1, 1) at 44.1 kHz: plucked notes and a drum.
float* music(int frames, int channels);
// Words and spaces in UTF-8, ended by a zero byte. `foreign` percent of the words are not ASCII.
char* prose(size_t bytes, int foreign);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif  // VPLAN_BENCH_HOST_WORKLOAD_H_
