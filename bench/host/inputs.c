// Makes input that behaves like real data. Noise would not: it defeats compressors and branch
// predictors, and moves the time into the wrong loops.
#include "bench/host/inputs.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

#include "bench/host/workload.h"

enum { kArenaBytes = 256 << 20 };

static char* arena;
static size_t arena_used;
static uint64_t state;

void restart_inputs(void) {
  arena = mmap(NULL, kArenaBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(arena != MAP_FAILED, "out of memory");
  arena_used = 0;
  state = 1;
}

void* buffer(size_t bytes) {
  char* start = arena + arena_used;
  // The gap keeps buffers of a round size from sharing their page offset.
  arena_used += (bytes + 63) / 64 * 64 + 5 * 64;
  require(arena_used <= kArenaBytes, "the workload's buffers are too large");
  return start;
}

static uint32_t scramble(uint64_t x) {
  x = (x ^ x >> 31) * 0xd6e8feb86659fd93u;
  x = (x ^ x >> 29) * 0xd6e8feb86659fd93u;
  return x >> 32;
}

uint32_t random_below(uint32_t limit) { return (uint64_t)scramble(state++) * limit >> 32; }

float random_between(float low, float high) {
  return low + (high - low) * random_below(1 << 24) / (1 << 24);
}

static float lattice(int x, int y, uint32_t seed) {
  return scramble((uint64_t)seed << 32 | y << 16 | x) / 2147483648.0f - 1;
}

// Within (-1, 1), with features about `size` pixels wide.
static float smooth_noise(int x, int y, int size, uint32_t seed) {
  int column = x / size, row = y / size;
  float across = (float)(x % size) / size, down = (float)(y % size) / size;
  float top = lattice(column, row, seed) * (1 - across) + lattice(column + 1, row, seed) * across;
  float bottom =
      lattice(column, row + 1, seed) * (1 - across) + lattice(column + 1, row + 1, seed) * across;
  return top * (1 - down) + bottom * down;
}

typedef struct {
  float x, y, radius, colour[3], roughness;
} Object;

static Object random_object(int width, int height) {
  Object object = {random_between(0, width),
                   random_between(height / 4, height),
                   random_between(0.02f, 0.2f) * height,
                   {0},
                   random_between(0, 1)};
  float brightness = random_between(40, 210);
  for (int c = 0; c < 3; c++) object.colour[c] = brightness + random_between(-35, 35);
  return object;
}

uint8_t* photo(int width, int height, int channels) {
  enum { kObjects = 32 };
  Object objects[kObjects + 2];
  for (int i = 0; i < kObjects; i++) objects[i] = random_object(width, height);
  Object ground = {width / 2, 3.25f * height, 3 * height, {100, 120, 70}, 1.2f};
  Object sky = {0, 0, INFINITY, {130, 165, 215}, 0.05f};
  objects[kObjects] = ground;
  objects[kObjects + 1] = sky;
  uint32_t seed = random_below(1 << 30);
  uint8_t* pixels = buffer((size_t)width * height * channels);
  uint8_t* next = pixels;
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      const Object* seen = objects;
      while ((x - seen->x) * (x - seen->x) + (y - seen->y) * (y - seen->y) >
             seen->radius * seen->radius) {
        seen++;
      }
      float light = 35 * smooth_noise(x, y, 128, seed) + random_between(-1.5f, 1.5f);
      for (int size = 32; size >= 2; size /= 2) {
        light += seen->roughness * (18 + size / 2) * smooth_noise(x, y, size, seed + size);
      }
      for (int c = 0; c < channels; c++) {
        float tint = smooth_noise(x, y, 48, seed + 200 + c);
        float value = c == 3 ? 255 + 500 * tint : seen->colour[c] + light + 8 * tint;
        *next++ = fminf(fmaxf(value, 0), 255);
      }
    }
  }
  return pixels;
}

float* music(int frames, int channels) {
  enum { kBeat = 5512, kVoices = 3, kHarmonics = 5 };
  float* samples = BUFFER(float, frames*(size_t)channels);
  float pitch[kVoices] = {0};
  for (int i = 0; i < frames; i++) {
    int age = i % kBeat;
    for (int v = 0; v < kVoices; v++) {
      if (age == 0) pitch[v] = 0.0157f * exp2f(v + random_below(12) / 12.0f);
      float tone = 0;
      for (int h = 1; h <= kHarmonics; h++) tone += sinf(pitch[v] * h * age) / h;
      tone *= 0.14f * expf(-age / 4000.0f);
      for (int c = 0; c < channels; c++) samples[i * channels + c] += tone / (1 + (v + c) % 2);
    }
    float drum = 0.002f + 0.2f * expf(-age / 300.0f);
    for (int c = 0; c < channels; c++) samples[i * channels + c] += random_between(-drum, drum);
  }
  return samples;
}

char* prose(size_t bytes, int foreign) {
  static const char* const kPlain[] = {
      "the",  "of",    "and",     "a",      "to",     "in",        "river",    "was",
      "that", "quiet", "Harbour", "market", "seven,", "engineers", "measured", "bridge.",
      "with", "from",  "weather", "1984",   "slowly", "frequent",  "journey",  "exactly"};
  static const char* const kForeign[] = {"été",  "größer", "mañana", "река",
                                         "мост", "港",     "天気",   "🌉"};
  char* text = buffer(bytes + 1);
  memset(text, ' ', bytes);
  for (size_t used = 0;;) {
    const char* word = (int)random_below(100) < foreign
                           ? kForeign[random_below(sizeof kForeign / sizeof *kForeign)]
                           : kPlain[random_below(sizeof kPlain / sizeof *kPlain)];
    if (used + strlen(word) > bytes) return text;
    memcpy(text + used, word, strlen(word));
    used += strlen(word) + 1;
  }
}
