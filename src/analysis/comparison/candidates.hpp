// What a comparison tries, and how it chooses a damping model: by how well that forecasts. With
// correlated residuals, AIC and BIC nearly always add a false term, and so, often, does letting the
// best forecast win.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/comparison/compare.hpp"

namespace pendula::analysis {

struct Contender {
  std::string name;
  std::size_t terms = 0;  ///< by damping, it rises with their number
  double objective = 0;   ///< on the whole record, over all its fits; NaN if one failed
  double forecast = 0;    ///< by damping its error, NaN if there is none; by law, its χ²
};

struct Candidate : Contender {
  problem::Spec spec;  ///< whole
  methods::Options method;
  std::string note;                   ///< what a reader of the table must know of it
  std::optional<std::string> excuse;  ///< why it is not worth trying, though it could serve
  Reviewed fitted;  ///< to each rig or run, if they have coefficients of their own
  double seconds = 0;
  std::vector<double> forecasts;  ///< by damping, the error of each fit
};

/// The simplest model, or the default solver or method, comes first.
std::vector<Candidate> candidates(const problem::Spec& whole, const CompareOptions& options);

/// For each fit: the model is refitted to the first 60% of each run's motion, and its error is the
/// mean over the runs of its rms on the rest. Segments there get initial states of their own. Fits
/// of one name have the same runs, and the weights of the last of them serve for all.
void add_forecasts(std::vector<Candidate>& all, tasks::Runner& runner);

struct Choice {
  std::optional<std::size_t> best;  ///< nothing if every fit failed
  std::vector<std::size_t> close;   ///< those that a little other noise would have let win
  bool by_forecast = false;         ///< false if none could forecast, and objectives stood in
};

/// Of each number of terms, the model with the lowest objective stays in. Of those, the one with
/// fewest terms wins whose forecast error is at most 1.2 times the least. Errors below `floor` are
/// the solver's, and count as equal.
Choice choose(const std::vector<Contender>& contenders, double floor);

}  // namespace pendula::analysis
