// The first stage of a fit: many starts, at a loose tolerance.
//
// One link's objective is a narrow trough among side troughs, a swing apart. A descent on the whole
// record and one on a growing horizon each miss it on some recordings, so the starts take turns at
// both. The data give no start for a user's terms, which therefore take the growing horizon. Other
// models are screened on short segments, where the objective has one trough. That fails if their
// outputs do not show the state, or if a drive's phase ties the segments together. Such a model is
// also screened on the first few periods, from scattered states.
#pragma once

#include <memory>
#include <vector>

#include "search/fit.hpp"

namespace pendula::search {

class Screening {
 public:
  /// With `early`, a model without ω0 is screened on its first periods, and not on short segments.
  Screening(const problem::Problem& problem, const FitOptions& options, bool early = false);

  /// The problem that the descents' points and objectives belong to.
  const problem::Problem& problem() const { return problem_; }

  std::size_t batches() const;
  std::vector<Descent> run(std::size_t batch) const;
  std::vector<Descent> run_all() const;

  /// Whether an objective equals the best, as far as screening can tell.
  bool reaches(double objective, double best) const;

  /// Carries a point of problem() over to the whole problem, through segments or horizons that
  /// double in length.
  problem::Point carried_to(const problem::Problem& whole, problem::Point point) const;

 private:
  struct Survey;

  const Survey& survey() const;
  std::size_t starts_on_route(std::size_t route) const;
  problem::Point start_on(std::size_t route, std::size_t number) const;

  problem::Problem problem_;
  FitOptions options_;
  bool early_;
  std::shared_ptr<Survey> survey_;
  std::size_t routes_;
  std::size_t batch_size_;
  std::size_t informed_;  ///< starts from the data and from the study, on each route
};

/// The one or two screenings that the problem needs.
std::vector<Screening> screenings_of(const problem::Problem& problem, const FitOptions& options);

/// Whether a parameter that the user has guessed has grown tenfold, or a singular one shrunk so.
bool has_run_away(const problem::Problem& problem, const Descent& descent);

/// A few steps from each point, enough to rank them. A lone point takes none.
std::vector<Descent> after_descent(const problem::Problem& problem,
                                   const std::vector<problem::Point>& points);

}  // namespace pendula::search
