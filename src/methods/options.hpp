// Which estimator to use, and its settings.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "search/fit.hpp"
#include "search/sweep/grid.hpp"

namespace pendula::methods {

enum class Method { lm, gradient, bisection, intersection, finite_difference, energy };

inline constexpr std::array all_methods{
    Method::lm,           Method::gradient,          Method::bisection,
    Method::intersection, Method::finite_difference, Method::energy};
inline constexpr std::array<std::string_view, all_methods.size()> method_names{
    "lm", "gradient", "bisection", "intersection", "finite_difference", "energy"};

inline std::string_view name(Method method) {
  return method_names.at(static_cast<std::size_t>(method));
}

/// The terms to fit where the user names none: those of the method's paper if it cannot serve the
/// usual three.
inline std::vector<std::string> default_damping(Method method) {
  if (method == Method::bisection || method == Method::finite_difference) return {"viscous"};
  if (method == Method::intersection) return {"viscous", "quadratic"};
  return problem::Spec{}.damping;
}

enum class Average { aligned, printed };
enum class Derivatives { smoothed, plain };
enum class Optimiser { nnls, bfgs };

struct Options {
  Method method = Method::lm;
  search::FitOptions fit;

  // gradient
  double w1 = 0.9;
  double w2 = 0.5;
  int iterations = 5000;

  // intersection: the study's sweep. Without axes, a grid about an estimate from the data.
  search::Grid grid;

  // finite_difference
  Average average = Average::aligned;

  // energy, and the closure of any fit
  Derivatives derivatives = Derivatives::smoothed;
  int window = 0;  ///< samples in the smoothing window; 0 follows the sample rate
  Optimiser optimiser = Optimiser::nnls;
};

}  // namespace pendula::methods
