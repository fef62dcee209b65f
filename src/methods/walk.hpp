// One start of a search over some coefficients, and the steps of the gradient method (Salamon et
// al., 28 to 35), without the physics.
#pragma once

#include <span>
#include <vector>

#include "methods/coefficients.hpp"
#include "methods/options.hpp"

namespace pendula::methods {

/// What a walk may do along one coefficient.
struct Range {
  double lower = 0;
  double upper = 0;
  double scale = 1;  ///< a step of 1 moves the coefficient by so much

  void serialize(auto& archive) { archive(lower, upper, scale); }
};

struct Walk {
  std::vector<double> position;
  std::vector<double> direction;  ///< of the last step; empty before the first
  double step = 0;
  double objective = 0;  ///< at `position`, once the walk is done
  int iteration = 0;
  bool done = false;
  search::Status status = search::Status::iteration_limit;
  std::vector<std::vector<double>> path;  ///< rows of the iteration, objective, step and position

  void serialize(auto& archive) {
    archive(position, direction, step, objective, iteration, done, status, path);
  }
};

Walk begin_walk(std::vector<double> position, std::span<const Range> ranges);

/// Takes the objective and its gradient at the walk's position, and steps or ends the walk.
void advance(Walk& walk, double objective, std::span<const double> gradient,
             std::span<const Range> ranges, const Options& options);

/// The fit at the end of the best walk, with the table `search_path`. All else stays as in `held`.
search::Fit fit_of_walks(const search::Fit& held, const Indices& indices,
                         const std::vector<Walk>& walks);

}  // namespace pendula::methods
