#include "integrate/options.hpp"

#include <array>

namespace pendula::integrate {

std::string_view name(Solver solver) {
  return std::array{"simd", "cvode", "euler", "rk23", "rk45"}.at(static_cast<std::size_t>(solver));
}

double tolerance(const Options& options) {
  if (options.tolerance > 0) return options.tolerance;
  return is_refined(options.solver) ? 1e-5 : 1e-3;
}

}  // namespace pendula::integrate
