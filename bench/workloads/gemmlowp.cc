// gemmlowp multiplies 8-bit matrices, as in a quantized network. Its SIMD build is AVX2 assembly.
// packages: libgemmlowp-dev
// plain: -U__SSE4_1__ -U__SSE3__ -DGEMMLOWP_ALLOW_SLOW_SCALAR_FALLBACK
// simd: -DGEMMLOWP_ENABLE_AVX2
#include <gemmlowp/public/gemmlowp.h>

#include "bench/host/workload.h"

namespace {

constexpr int kFilters = 96, kDepth = 288, kPixels = 196;

gemmlowp::GemmContext context;
uint8_t *weights, *activations, *result;

void Multiply(int rows, int depth, int columns) {
  using gemmlowp::MapOrder;
  using gemmlowp::MatrixMap;
  MatrixMap<const uint8_t, MapOrder::RowMajor> left(weights, rows, depth);
  MatrixMap<const uint8_t, MapOrder::ColMajor> right(activations, depth, columns);
  MatrixMap<uint8_t, MapOrder::ColMajor> product(result, rows, columns);
  gemmlowp::OutputStageQuantizeDownInt32ByFixedPoint scale{1'500'000'000, 9, 128};
  auto stages = std::make_tuple(scale, gemmlowp::OutputStageSaturatingCastToUint8());
  gemmlowp::GemmWithOutputPipeline<uint8_t, uint8_t, gemmlowp::DefaultL8R8BitDepthParams>(
      &context, left, right, &product, -128, -128, stages);
  output(result, rows * columns);
}

}  // namespace

SETUP() {
  weights = static_cast<uint8_t*>(buffer(kFilters * kDepth));
  for (int i = 0; i < kFilters * kDepth; i++) weights[i] = random_below(128) + random_below(128);
  activations = photo(kDepth, kPixels, 1);
  result = BUFFER(uint8_t, 4 * kFilters * kPixels);
}

STEP(convolution_3x3) { Multiply(kFilters, kDepth, kPixels); }
STEP(convolution_1x1) { Multiply(kFilters, kDepth / 9, 4 * kPixels); }
