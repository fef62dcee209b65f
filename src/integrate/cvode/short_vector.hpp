// SUNDIALS' serial vector, with its most used operations as single loops. A pendulum has so few
// states that the library's choice among special cases costs more than the arithmetic, above all
// where it is built without optimisation, as in Debian.
#pragma once

#include <nvector/nvector_serial.h>

#include <cmath>

namespace pendula::integrate {

inline void linear_sum(double a, N_Vector x, double b, N_Vector y, N_Vector z) {
  for (int i = 0; i < NV_LENGTH_S(z); ++i) NV_Ith_S(z, i) = a * NV_Ith_S(x, i) + b * NV_Ith_S(y, i);
}

/// Clones have the same operations. In each, the result may be one of the operands.
inline N_Vector new_short_vector(sunindextype length, SUNContext context) {
  N_Vector vector = N_VNew_Serial(length, context);
  N_VEnableFusedOps_Serial(vector, SUNTRUE);
  vector->ops->nvlinearsum = linear_sum;
  vector->ops->nvscale = [](double a, N_Vector x, N_Vector z) {
    for (int i = 0; i < NV_LENGTH_S(z); ++i) NV_Ith_S(z, i) = a * NV_Ith_S(x, i);
  };
  vector->ops->nvwrmsnorm = [](N_Vector x, N_Vector weights) {
    double sum = 0;
    for (int i = 0; i < NV_LENGTH_S(x); ++i)
      sum += std::pow(NV_Ith_S(x, i) * NV_Ith_S(weights, i), 2);
    return std::sqrt(sum / static_cast<double>(NV_LENGTH_S(x)));
  };
  vector->ops->nvscaleaddmulti = [](int count, double* a, N_Vector x, N_Vector* y, N_Vector* z) {
    for (int k = 0; k < count; ++k) linear_sum(a[k], x, 1, y[k], z[k]);
    return 0;
  };
  vector->ops->nvlinearcombination = [](int count, double* a, N_Vector* x, N_Vector z) {
    for (int i = 0; i < NV_LENGTH_S(z); ++i) {
      double sum = 0;
      for (int k = 0; k < count; ++k) sum += a[k] * NV_Ith_S(x[k], i);
      NV_Ith_S(z, i) = sum;
    }
    return 0;
  };
  return vector;
}

}  // namespace pendula::integrate
