// The sample covariance of a table with one observation per row, straight from its definition.
// Each sum walks down two columns, and is stored on both sides of the diagonal.
#include "kernel.h"

KERNEL void covariance(double* cov, double* mean, const double* data, int samples, int variables) {
  for (int v = 0; v < variables; v++) {
    mean[v] = 0;
    for (int s = 0; s < samples; s++) mean[v] += data[s * variables + v];
    mean[v] /= samples;
  }
  for (int p = 0; p < variables; p++)
    for (int q = p; q < variables; q++) {
      double sum = 0;
      for (int s = 0; s < samples; s++)
        sum += (data[s * variables + p] - mean[p]) * (data[s * variables + q] - mean[q]);
      cov[p * variables + q] = cov[q * variables + p] = sum / (samples - 1);
    }
}

static double *data, *mean, *cov;
static int samples, variables;

PREPARE(n) {
  variables = n <= 70 ? n : 40 + n / 100;
  samples = variables * 3 / 2 + 2;
  data = NEW(double, samples* variables);
  mean = NEW(double, variables);
  cov = NEW(double, variables* variables);
  for (int i = 0; i < samples * variables; i++) data[i] = random_in(0, 9999) / 333.0;
}

RUN(n) {
  covariance(cov, mean, data, samples, variables);
  return 0;
}
