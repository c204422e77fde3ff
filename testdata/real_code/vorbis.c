// Decodes mono and stereo sounds with stb_vorbis.

#include <stb/stb_vorbis.h>

#include "digest.h"

HELPER void decode(const char* path) {
  int bytes, channels, rate;
  uint8_t* file = read_file(path, &bytes);
  short* samples = NULL;
  int frames =
      stb_vorbis_decode_memory(file, bytes, &channels, &rate, &samples);
  require(frames > 0, "cannot decode the sound");
  digest(path, frames, samples, sizeof(short) * frames * channels);

  enum { kFrames = 1001 };
  static float reals[2 * kFrames];
  static short mixed[2 * kFrames];
  stb_vorbis* stream = stb_vorbis_open_memory(file, bytes, NULL, NULL);
  for (int turn = 0; frames > 0; turn++) {
    short* planes[] = {mixed, mixed + kFrames};
    if (turn % 3 == 0) {
      frames = stb_vorbis_get_samples_float_interleaved(stream, channels, reals,
                                                        channels * kFrames);
    } else if (turn % 3 == 1) {
      frames = stb_vorbis_get_samples_short_interleaved(stream, 2, mixed,
                                                        2 * kFrames);
    } else {
      frames =
          stb_vorbis_get_samples_short(stream, 3 - channels, planes, kFrames);
    }
    digest("  floats", turn, reals, sizeof reals);
    digest("  remixed", turn, mixed, sizeof mixed);
  }
  stb_vorbis_close(stream);
  free(file), free(samples);
}

int main(void) {
  decode("/usr/share/sounds/freedesktop/stereo/complete.oga");
  decode("/usr/share/sounds/freedesktop/stereo/audio-channel-front-left.oga");
}
