// The same recordings under several models, solvers or methods.
//
// The findings hold one table; * marks a column of texts, and <p> is a column for each parameter
// that any of the fits estimates, NaN where one does not.
//
//   comparison  fit*, <p>, objective, rms, avg, fit_percent, fpe, time, note*; by damping also
//               forecast_rms, by solver solver_error, and by law forecast_chi2. `time` is CPU
//               seconds. The note of the chosen fit begins with "best".
#pragma once

#include <string>
#include <string_view>

#include "analysis/review.hpp"

namespace pendula::analysis {

enum class By { damping, solver, method, law };
inline constexpr std::array<std::string_view, 4> by_names{"damping", "solver", "method", "law"};

inline std::string_view name(By by) { return by_names.at(static_cast<std::size_t>(by)); }

struct CompareOptions {
  By by = By::damping;
  methods::Options method;
  bool profile = false;
  bool accept_poor = false;
};

/// A fit is named after what was compared: `viscous+quadratic`, `rk45`, `gradient`. Where that
/// gives several fits, the rig's or run's name follows in brackets: `rk45[L100]`.
struct Comparison : Reviewed {
  /// By damping, the forecast rule's choice; by solver, the lowest objective among those without a
  /// bias; by method, the lowest objective. It is chosen over all rigs together, and so has no
  /// brackets. Empty if every fit failed.
  std::string best;
  problem::Findings findings;
};

/// Takes the study's whole Spec, before problem::split(). That model is reviewed first. Every row
/// takes what it adopted, and a rig for which it is refused has that refusal in place of rows.
Comparison compare(problem::Spec whole, const CompareOptions& options, tasks::Runner& runner);

}  // namespace pendula::analysis
