// Each run's residuals and Jacobian are computed once, in a task. The verdict and the sigmas are
// pure functions of what is kept of them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "analysis/diagnostics/verdict.hpp"
#include "methods/options.hpp"

namespace pendula::analysis {

/// The block jackknife leaves out so many parts of the record in turn.
inline constexpr std::size_t jackknife_blocks = 8;

/// One run's share of the objective's model, over the parameters of its rig and the damping.
struct RunModels {
  double distance = 0;
  problem::Quadratic whole;
  std::vector<problem::Quadratic> without_block;
  problem::Quadratic rescaled;  ///< `whole`, with the gradient of a sigma in the recording's scale
  problem::Quadratic rounded;   ///< with that of a sigma in the reading at rest
  double range_at_rest = 0;     ///< of that reading's error
  problem::Quadratic calibrated;  ///< `whole`, with the sensors' errors eliminated
  Eigen::VectorXd diagonal;       ///< of `whole`'s Hessian, had the states and offsets been held

  void serialize(auto& archive) {
    archive(distance, whole, without_block, rescaled, rounded, range_at_rest, calibrated, diagonal);
  }
};

struct Examined {
  search::Fit fit;
  std::vector<RunModels> models;  ///< for each run; none if the fit is to have no sigmas
  std::vector<Pattern> patterns;  ///< for each run; none if the fit failed
  Judgement judgement;
  std::vector<problem::Point> shifts;  ///< what each correction or other input did to the point
  std::vector<double> amplitudes;  ///< one link: the median of each rig's runs; NaN if it has none

  /// It is not good, and yet has not failed.
  bool may_improve() const { return judgement.verdict != Verdict::good && !patterns.empty(); }
};

std::vector<Examined> examine(std::vector<search::Fit> fits, tasks::Runner& runner);

/// Makes another model of a fit's, or declines to.
using Variant = std::function<std::optional<problem::Spec>(const Examined&)>;

/// The examined fits of the variants, each under the number of the fit that it was made of.
using Variants = std::map<std::size_t, Examined>;

Variants fit_variants(const std::vector<Examined>& fits, const Variant& variant,
                      const methods::Options& options, tasks::Runner& runner);

}  // namespace pendula::analysis
