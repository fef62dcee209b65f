// The first stage of a fit: many starts, at a loose tolerance.
//
// One link's objective is a narrow trough among side troughs, a swing apart. A descent on the whole
// record and one on a growing horizon each miss it on some recordings, so the starts take turns at
// both. The data give no start for a user's terms, which therefore take the growing horizon. Other
// models are screened on short segments, where the objective has one trough.
#pragma once

#include <memory>
#include <vector>

#include "search/fit.hpp"

namespace pendula::search {

class Screening {
 public:
  Screening(const problem::Problem& problem, const FitOptions& options);

  /// The problem that the descents' points and objectives belong to.
  const problem::Problem& problem() const { return problem_; }

  std::size_t batches() const;
  std::vector<Descent> run(std::size_t batch) const;

  /// Whether an objective equals the best, as far as screening can tell.
  bool reaches(double objective, double best) const;

 private:
  struct Survey;

  const Survey& survey() const;
  std::size_t starts_on_route(std::size_t route) const;
  problem::Point start_on(std::size_t route, std::size_t number) const;

  problem::Problem problem_;
  FitOptions options_;
  std::shared_ptr<Survey> survey_;
  std::size_t routes_;
  std::size_t batch_size_;
  std::size_t informed_;  ///< starts from the data and from the study, on each route
};

/// Carries a point of Screening::problem() over to the whole problem: if it is of segments, through
/// segments that double in length.
problem::Point lengthen_segments(const problem::Problem& screened, problem::Point point,
                                 const problem::Problem& whole);

}  // namespace pendula::search
