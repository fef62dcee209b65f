#include "integrate/integrator.hpp"

#include <cmath>

#include "integrate/interpreted/interpreted.hpp"
#include "integrate/tuned.hpp"

namespace pendula::integrate {

double lane_step(double level) { return std::exp2(-level / 4.0); }

double error_scale(const model::Family& family, std::span<const double> output) {
  const auto [low, high] = std::ranges::minmax(output);
  return family.is_pendulum() || low == high ? 1 : std::min(1.0, high - low);
}

double step_tolerance(double level) { return std::pow(10.0, -level / 4.0); }

std::vector<std::unique_ptr<Integrator>> prepare(const model::Family& family,
                                                 const std::vector<const model::TermInfo*>& damping,
                                                 std::span<const Window> windows,
                                                 const Options& options) {
  Equations equations{static_cast<int>(family.coordinates)};
  for (const model::TermInfo* term : damping) equations.include(*term);
  if (family.equations) return prepare_interpreted(family, damping, equations, windows, options);
  std::vector<std::unique_ptr<Integrator>> integrators;
  for (const auto& [run, first, last] : windows) {
    integrators.push_back(
        std::make_unique<TunedIntegrator>(equations, Samples(*run, first, last), options));
  }
  return integrators;
}

}  // namespace pendula::integrate
