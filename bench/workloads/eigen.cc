// Eigen's dense algebra and array expressions. Its SIMD build uses FMA and reorders sums.
// packages: libeigen3-dev
// flags: -I/usr/include/eigen3
// plain: -DEIGEN_DONT_VECTORIZE
#include <Eigen/Cholesky>
#include <Eigen/Core>

#include "bench/host/workload.h"

namespace {

constexpr int kSide = 160, kPoints = 4099;

Eigen::MatrixXf left, right, product;
Eigen::MatrixXd covariance;
Eigen::VectorXf weights, response;
Eigen::ArrayXf signal, gain, shaped;
Eigen::Matrix4f pose;
Eigen::Matrix4Xf points, moved;

template <typename Dense>
void Fill(Dense& dense, int rows, int columns) {
  dense.resize(rows, columns);
  for (int i = 0; i < dense.size(); i++) dense.data()[i] = random_between(-1, 1);
}

template <typename Dense>
void Output(const Dense& dense) {
  output(dense.data(), dense.size() * sizeof *dense.data());
}

}  // namespace

SETUP() {
  Fill(left, kSide, kSide);
  Fill(right, kSide, kSide);
  Fill(covariance, kSide, kSide);
  covariance.diagonal().setConstant(kSide);
  Fill(weights, kSide, 1);
  Fill(signal, kPoints, 1);
  Fill(gain, kPoints, 1);
  Fill(pose, 4, 4);
  Fill(points, 4, kPoints);
  moved = points;
}

STEP(matrix_product) { Output(product.noalias() = left * right); }
STEP(matrix_times_vector) { Output(response.noalias() = left * weights); }
STEP(cholesky) { Output(covariance.llt().matrixLLT()); }
STEP(array_expression) { Output(shaped = (signal * gain + 0.25f).max(0.f).min(0.9f) - gain.abs()); }
STEP(centre_rows) { Output(product = left.colwise() - weights); }
STEP(row_maxima) { Output(response = left.cwiseAbs().rowwise().maxCoeff()); }

STEP(transform_points) {
  for (int i = 0; i < kPoints; i++) moved.col(i) = pose * points.col(i);
  Output(moved);
}
