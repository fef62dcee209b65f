#include "integrate/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "pendula/error.hpp"

namespace pendula::integrate {
namespace {

constexpr std::array<std::string_view, 5> solver_names{"simd", "cvode", "euler", "rk23", "rk45"};

}  // namespace

std::string_view name(Solver solver) { return solver_names.at(static_cast<std::size_t>(solver)); }

Solver parse_solver(std::string_view name) {
  const auto* found = std::ranges::find(solver_names, name);
  if (found == solver_names.end()) {
    throw InputError(
        fmt::format("solver '{}' is unknown; choose from {}", name, fmt::join(solver_names, ", ")));
  }
  return static_cast<Solver>(found - solver_names.begin());
}

double tolerance(const Options& options) {
  if (options.tolerance > 0) return options.tolerance;
  return is_refined(options.solver) ? 1e-5 : 1e-3;
}

}  // namespace pendula::integrate
