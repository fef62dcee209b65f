#include "integrate/cvode/short_vector.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <vector>

namespace pendula::integrate {
namespace {

/// What a run of operations leaves in three vectors like this one, with results over operands.
std::vector<double> after_operations(N_Vector model, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> u(-2, 2);
  std::array<N_Vector, 3> v{};
  for (N_Vector& vector : v) {
    vector = N_VClone(model);
    for (int i = 0; i < NV_LENGTH_S(model); ++i) NV_Ith_S(vector, i) = u(random);
  }
  std::array factors{u(random), u(random), u(random)};
  N_VLinearSum(factors[0], v[0], factors[1], v[1], v[1]);
  N_VScale(factors[2], v[1], v[2]);
  N_VScaleAddMulti(2, factors.data(), v[0], &v[1], &v[1]);
  N_VLinearCombination(3, factors.data(), v.data(), v[0]);
  std::vector<double> numbers{N_VWrmsNorm(v[0], v[1])};
  for (N_Vector vector : v) {
    numbers.insert(numbers.end(), NV_DATA_S(vector), NV_DATA_S(vector) + NV_LENGTH_S(vector));
    N_VDestroy(vector);
  }
  N_VDestroy(model);
  return numbers;
}

TEST(ShortVector, AgreesWithTheLibrarysOwn) {
  SUNContext context = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
  ASSERT_EQ(SUNContext_Create(SUN_COMM_NULL, &context), 0);
#else
  ASSERT_EQ(SUNContext_Create(nullptr, &context), 0);
#endif
  for (unsigned length = 1; length < 10; ++length) {
    const auto own = after_operations(new_short_vector(length, context), length);
    const auto library = after_operations(N_VNew_Serial(length, context), length);
    for (std::size_t i = 0; i < own.size(); ++i) EXPECT_NEAR(own[i], library[i], 1e-12);
  }
  SUNContext_Free(&context);
}

}  // namespace
}  // namespace pendula::integrate
