// The multi-start fit.
#pragma once

#include <cstdint>
#include <vector>

#include "problem/findings.hpp"
#include "problem/problem.hpp"
#include "search/descent/levenberg_marquardt.hpp"
#include "tasks/stage.hpp"

namespace pendula::search {

struct FitOptions {
  std::size_t starts = 8;  ///< low-discrepancy points, beside the starts from the data
  std::uint64_t seed = 1;
  integrate::Device device{};  ///< of the starts' descents
};

/// Where the objective is flat, the far end counts as so many sigmas away. The truth lies nearer
/// than that, and so within two sigma, four times in five at the least.
inline constexpr double sigmas_across_plateau = 2.5;

/// An estimate, by any method.
struct Fit {
  problem::Problem problem;  ///< as it was finally solved: a robust loss leaves its weights here
  problem::Point point;
  problem::Steps steps;
  double objective = 0;     ///< NaN if every start failed
  double solver_error = 0;  ///< the largest difference from CVODE at `point`, in rad
  std::vector<Descent> starts;
  std::size_t reached = 0;  ///< how many starts reached the best value
  problem::Findings findings;
  std::vector<Descent> probes;  ///< a profile, where that is known to be far from a parabola
};

/// Fits each problem; all of them share each stage.
std::vector<Fit> fit(const std::vector<problem::Problem>& stated, const FitOptions& options,
                     tasks::Runner& runner);

/// The last stage of fit(): takes each point to the deepest trough nearby, and confirms it.
void polish(std::vector<Fit>& fits, tasks::Runner& runner);

/// Gives each fit the objective of its point, at steps that CVODE has confirmed or else a warning.
void confirm(std::vector<Fit>& fits, tasks::Runner& runner);

/// A warning if `error`, measured `where`, is above the tolerance of a solver that has one.
std::optional<problem::Warning> tolerance_warning(const problem::Spec& spec, double error,
                                                  std::string_view where);

/// How far `objective` lies above `least`, as χ² if the residuals are white.
double chi_square_between(const problem::Spec& spec, double least, double objective);

inline double chi_square_between(const Fit& fit, double objective) {
  return chi_square_between(fit.problem.spec(), fit.objective, objective);
}

/// One descent from a point near the optimum, at steps that meet the tolerance there.
Descent refine(const problem::Problem& problem, const problem::Point& start);

}  // namespace pendula::search
